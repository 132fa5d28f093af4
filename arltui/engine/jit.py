"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they do without Numba's reference counting, which would take most of a step's time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HERE = Path(__file__).parent
_SOURCES = [*sorted(_HERE.rglob("*.py")), _HERE.parent / "layout" / "settings.py"]
_FINGERPRINT = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def kernel(function: F) -> F:
    """A function that kernels may call. From Python it stays plain Python."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def entry(function: Callable[..., None]) -> Any:
    """A kernel that Python calls."""
    # Numba's cache watches only the function's own file. With every source in its name, no change is missed.
    function.__qualname__ += f"_{_FINGERPRINT}"
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # nowhere to write a cache: compile in each process
        return njit(nogil=True, **_OPTIONS)(function)
