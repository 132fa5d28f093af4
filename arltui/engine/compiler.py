"""What spares Numba work as it compiles the kernels. It changes no result, and saves about a quarter of the time.

Some of the names here are not public, so pyproject.toml holds Numba to the versions that were tried.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox


class EntryCompiler(Compiler):  # type: ignore[misc]
    """Without the passes for comprehensions and whole-array arithmetic, which would have to allocate."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in (InlineClosureLikes, NopythonRewrites)]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(EntryCompiler):
    """Leaves optimizing and machine code to the entry. Numba would do both for a kernel, and again for each caller."""

    def define_pipelines(self) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "external":
                function.linkage = "linkonce_odr"  # may be dropped where nothing calls it
        self._shared_module = self._final_module.clone()  # what callers get
        super()._optimize_final_module()  # drops them all


def pass_whole(kind: type) -> None:
    """Numba would take this named tuple apart at every call, into seven arguments for each array."""
    typeof_impl.register(kind, lambda value, context: _Bundle([typeof_impl(each, context) for each in value], kind))


class _Bundle(types.NamedTuple):  # type: ignore[misc]
    pass


@register_model(_Bundle)
class _OneArgument(models.TupleModel):  # type: ignore[misc]
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@unbox(_Bundle)  # type: ignore[untyped-decorator]
def _unbox(kind: _Bundle, value: Any, c: Any) -> Any:
    fields = cgutils.alloca_once(c.builder, c.context.get_value_type(kind))
    _fill(fields, kind, value, c)
    return NativeValue(c.builder.load(fields))


def _fill(fields: Any, kind: _Bundle, value: Any, c: Any) -> None:
    """With no checks and nothing to release later: `kind` was read from this very tuple, which outlives the call."""
    for place, member in enumerate(kind):
        item, field = c.pyapi.tuple_getitem(value, place), cgutils.gep_inbounds(c.builder, fields, 0, place)
        if isinstance(member, _Bundle):
            _fill(field, member, item, c)
        elif isinstance(member, types.Array):
            c.pyapi.numba_array_adaptor(item, c.builder.bitcast(field, cgutils.voidptr_t))
        else:
            native = c.unbox(member, item)
            c.builder.store(native.value, field)
            if native.cleanup:
                native.cleanup()
