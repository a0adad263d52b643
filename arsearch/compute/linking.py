"""Have numba optimise a kernel once, as a whole, and trust that its indexes are not negative.

Left alone, it optimises each helper with all that it calls, and makes machine code that nothing will run.
A helper five calls deep is so compiled six times. And it tests the sign of every index, which keeps loops from
being unrolled or vectorised.

This leans on numba's private methods: see `_LAST_KNOWN_NUMBA`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage, parse_assembly
from numba import types
from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.imputils import lower_constant
from numba.extending import models, register_model
from numba.np import arrayobj

_NARROW = {types.int8, types.int16, types.int32, types.uint8, types.uint16, types.uint32}


class _Helper(types.Dispatcher):
    """Takes every integer as an int64, so that one version of a helper serves all its callers."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        widened = [types.int64 if kind in _NARROW else kind for kind in map(types.unliteral, args)]
        return super().get_call_type(context, tuple(widened), kws)


register_model(_Helper)(models.OpaqueModel)
lower_constant(_Helper)(lambda context, builder, kind, function: context.get_dummy_value())
_dispatchers: list[Any] = []  # A type refers to its dispatcher only weakly.


def register_helper(function: Callable[..., Any], dispatcher: Any) -> None:
    _dispatchers.append(dispatcher)
    dispatcher.typingctx.insert_global(function, _Helper(dispatcher))


class _Library(JITCodeLibrary):
    """One function's code. Only a kernel has a wrapper by which Python calls it; the rest stay as LLVM's input."""

    is_kernel = False

    def add_ir_module(self, module: Any) -> None:
        self.is_kernel |= any(function.name.startswith("_ZN7cpython") for function in module.functions)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy each function, since the whole is optimised later."""
        settings = vars(config)
        usual, settings["OPT"] = settings["OPT"], min(settings["OPT"], 1)
        try:
            super()._optimize_functions(module)
        finally:
            settings["OPT"] = usual

    def _optimize_final_module(self) -> None:
        if self.is_kernel:
            for function in self._final_module.functions:
                if function.linkage == Linkage.linkonce_odr:
                    function.linkage = Linkage.internal
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self.is_kernel:
            super()._finalize_final_module()
        self._finalized = True

    def serialize_using_object_code(self) -> Any:
        """numba keeps bitcode for inlining, which is slower to load than the code. Only the names in it are needed."""
        name, kind, (code, _) = super().serialize_using_object_code()
        defined = *self._final_module.functions, *self._final_module.global_variables
        names = "\n".join(f'@"{own.name}" = global i8 0' for own in defined if not own.is_declaration)
        return name, kind, (code, parse_assembly(names).as_bitcode())

    @property
    def codegen(self) -> Any:
        # numba stores a pointer in each function's machine code, and a helper has none.
        return self._codegen if self.is_kernel else SimpleNamespace(set_env=lambda name, environment: None)


def _index_as_it_is(context: Any, builder: Any, kind: Any, index: Any, size: Any) -> Any:
    return context.cast(builder, index, kind, types.intp)


@contextmanager
def optimised_once(codegen: Any) -> Iterator[None]:
    """Use it under numba's compiler lock, so that the program's own functions compile as usual."""
    codegen._library_class = _Library
    usual, arrayobj.fix_integer_index = arrayobj.fix_integer_index, _index_as_it_is
    try:
        yield
    finally:
        del codegen._library_class
        arrayobj.fix_integer_index = usual
