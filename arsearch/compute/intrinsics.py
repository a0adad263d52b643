"""What a processor does in one instruction and Python cannot say. Each has a plain twin for interpreted kernels."""

import importlib
from typing import Any


def lowest_bit(flags: int) -> int:
    """Return the number of the lowest bit that is set."""
    return (flags & -flags).bit_length() - 1


def prefetch(array: Any, index: int) -> None:
    """Start to bring an element into the cache, without waiting for it. Any index is harmless."""


def eight_bytes(data: Any, start: int) -> int:
    """Read them as one little-endian integer. They must all be within the array."""
    return int.from_bytes(data[start : start + 8], "little", signed=True)


def teach_numba(options: dict[str, Any]) -> None:
    extending, numbers, cgutils, types, ir = map(
        importlib.import_module,
        ("numba.extending", "numba.cpython.unsafe.numbers", "numba.core.cgutils", "numba.core.types", "llvmlite.ir"),
    )

    def address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        return builder.bitcast(builder.gep(array.data, [values[1]]), cgutils.voidptr_t)

    def emit_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        hints = map(cgutils.int32_t, (0, 3, 1))  # To read, into every cache, as data.
        builder.call(function, [address_of(context, builder, signature, values), *hints])

    def emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, signature, values)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    def teach(function: Any, result: Any, emit: Any) -> None:
        native = extending.intrinsic(lambda _, array, index: (result(array, types.int64), emit))
        extending.overload(function, options)(lambda array, index: lambda array, index: native(array, index))

    teach(prefetch, types.void, emit_prefetch)
    teach(eight_bytes, types.int64, emit_load)
    trailing_zeros = numbers.trailing_zeros
    extending.overload(lowest_bit, options)(lambda flags: lambda flags: trailing_zeros(flags))
