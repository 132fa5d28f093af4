"""How kernels are compiled and cached. Numba is imported only when the first one is needed."""

import contextlib
import hashlib
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", bound=type)

# Kernels allocate nothing, so they do without Numba's reference counting, which would take most of a step's time.
# `_nrt` is not a public option, so pyproject.toml holds Numba to the versions that were tried.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HERE = Path(__file__).parent
_ENTRY = "entry_"  # begins the name under which an entry is compiled
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_bundles: list[type] = []
_registering = threading.Lock()


def kernel(function: F) -> F:
    """A function that kernels may call. From Python it stays plain Python."""
    _unregistered.append((function, {"forceinline": True}))
    return function


def cold_kernel(function: F) -> F:
    """A kernel that most steps do not reach. Left out of line, it costs the loop less to compile and to run."""
    _unregistered.append((function, {}))
    return function


def bundle(kind: T) -> T:
    """A named tuple of many arrays, which kernels pass on whole. It compiles sooner, but no kernel may make one."""
    _bundles.append(kind)
    return kind


class Entry:
    """A kernel that Python calls. It is compiled, or read from the cache, on its first call."""

    def __init__(self, function: Callable[..., Any], name: str, parts: Iterable[Callable[..., Any]] = ()) -> None:
        """`parts` are the kernels that it calls and that may come from outside the engine."""
        self._function, self._name, self._parts = function, name, tuple(parts)
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        compiled = self._compiled or self._dispatcher()
        try:
            return compiled(*arguments)
        except OSError:  # the cache could not be written, as on a full disk; the kernel has yet to run
            if not self._is_loaded(arguments):
                self._start_afresh()
        except Exception:
            if self._is_loaded(arguments):
                raise
            self._start_afresh()
        return self._compiled(*arguments)

    def _is_loaded(self, arguments: tuple[Any, ...]) -> bool:
        import numba

        return self._compiled is self._function or tuple(map(numba.typeof, arguments)) in self._compiled.signatures

    def _start_afresh(self) -> None:
        """Discard a cache that cannot be read, or do without it."""
        try:
            self._jit(cached=True).recompile()
        except OSError:
            self._compiled = self._jit(cached=False)

    def _dispatcher(self) -> Any:
        from numba import config
        from numba.extending import register_jitable

        from arltui.engine.compiler import KernelCompiler, pass_whole

        with _registering:
            while _bundles:
                pass_whole(_bundles.pop())
            while _unregistered:
                function, options = _unregistered.pop()
                register_jitable(pipeline_class=KernelCompiler, **options, **_OPTIONS)(function)
            if self._compiled is None:
                # Numba's cache watches only the function's own file. With every source in its name, no change is
                # missed. A rule typed at a prompt has no file, and is not cached.
                files = {*_sources(), *(Path(inspect.getfile(part)) for part in (self._function, *self._parts))}
                cached = all(file.is_file() for file in files)
                content = b"".join(file.read_bytes() for file in sorted(files) if cached)
                digest = hashlib.sha256(content + repr((self._name, vars(config)["BOUNDSCHECK"])).encode()).hexdigest()
                self._function.__qualname__ = f"{_ENTRY}{self._function.__name__}_{digest[:12]}"
                self._compiled = self._jit(cached)
        return self._compiled

    def _jit(self, cached: bool) -> Any:
        from numba import njit

        from arltui.engine.compiler import EntryCompiler

        options = {"nogil": True, "pipeline_class": EntryCompiler, **_OPTIONS}
        try:
            return njit(cache=cached, **options)(self._function)
        except RuntimeError:  # nowhere to write a cache: compile in each process
            return njit(**options)(self._function)


@cache
def _sources() -> list[Path]:
    return list(_HERE.rglob("*.py"))


def on_compiling(announce: Callable[[], object]) -> contextlib.AbstractContextManager[None]:
    """Call `announce` once, if anything in this block has to be compiled."""
    return _at_pass("", announce)


def on_kernels_compiled(act: Callable[[], object]) -> contextlib.AbstractContextManager[None]:
    """Call `act` once, when an entry in this block has had its kernels compiled and is itself about to be."""
    return _at_pass(f"native_lowering [{_ENTRY}", act)


@contextlib.contextmanager
def _at_pass(prefix: str, act: Callable[[], object]) -> Iterator[None]:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        heard = False

        def on_start(self, happening: Any) -> None:
            if not self.heard and happening.data["name"].startswith(prefix):
                self.heard = True
                act()

        def on_end(self, happening: Any) -> None:
            pass

    with event.install_listener("numba:run_pass", Listener()):
        yield
