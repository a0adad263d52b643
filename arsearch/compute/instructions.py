"""Compile `intrinsics.py`: each function here writes LLVM's instructions for its namesake there."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, registry

from arsearch.compute import intrinsics
from arsearch.compute.intrinsics import LANES

INT32, INT64 = ir.IntType(32), ir.IntType(64)
# By the processor's feature: how many 32-bit words one instruction permutes, and its name.
PERMUTATIONS = {"+avx512f": (16, "llvm.x86.avx512.permvar.si.512"), "+avx2": (8, "llvm.x86.avx2.permd")}


def teach_numba(options: dict[str, Any]) -> None:
    _teach(intrinsics.lowest_bit, _lowest_bit, types.int64, options)
    _teach(intrinsics.bit_count, _bit_count, types.int64, options)
    _teach(intrinsics.prefetch, _prefetch, types.void, options)
    _teach(intrinsics.eight_bytes, _eight_bytes, types.int64, options)
    _teach(intrinsics.at_least, _at_least, types.int64, options)
    _teach(intrinsics.agreeing, _agreeing, types.int64, options)
    if _permutation():
        _teach(intrinsics.unpack_lanes, _unpack_lanes, types.void, options)
        _teach(intrinsics.count_packed, _count_packed, types.int64, options)
    else:
        for function in (intrinsics.packed_at, intrinsics.unpack_lanes, intrinsics.count_packed):
            extending.register_jitable(**options)(function)


def _teach(function: Callable[..., Any], write: Callable[..., Any], result: Any, options: dict[str, Any]) -> None:
    """`write` gets a builder, then a pointer for each array and an int64 for each number."""

    def typer(*kinds: Any) -> Any:
        return result(*(kind if isinstance(kind, types.Array) else types.int64 for kind in kinds))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = (
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        )
        return write(builder, *arguments) or context.get_dummy_value()

    vars(typer)["pysig"] = parameters = inspect.signature(function)
    extending.type_callable(function)(lambda context: typer)
    extending.lower_builtin(function, *[types.Any] * len(parameters.parameters))(lower)


def _permutation() -> tuple[int, str] | None:
    features = registry.cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return next((way for feature, way in PERMUTATIONS.items() if feature in features), None)


def _lowest_bit(builder: Any, flags: Any) -> Any:
    return builder.cttz(flags, cgutils.false_bit)


def _bit_count(builder: Any, flags: Any) -> Any:
    return builder.ctpop(flags)


def _prefetch(builder: Any, array: Any, index: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
    function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
    hints = map(INT32, (0, 3, 1))  # To read, into every cache, as data.
    builder.call(function, [builder.bitcast(builder.gep(array, [index]), cgutils.voidptr_t), *hints])


def _eight_bytes(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(_address(builder, data, start, INT64), align=1)


def _at_least(builder: Any, array: Any, start: Any, least: Any) -> Any:
    kind = ir.VectorType(array.type.pointee, LANES)
    values = builder.load(_address(builder, array, start, kind), align=1)
    return builder.bitcast(builder.icmp_unsigned(">=", values, _repeated(builder, least, kind)), INT64)


def _agreeing(builder: Any, lanes: Any, mask: Any, bits: Any) -> Any:
    kind = ir.VectorType(INT32, LANES)
    values = builder.and_(
        builder.load(_address(builder, lanes, INT64(0), kind), align=4), _repeated(builder, mask, kind)
    )
    return builder.bitcast(builder.icmp_unsigned("==", values, _repeated(builder, bits, kind)), INT64)


def _unpack_lanes(builder: Any, data: Any, start: Any, width: Any, base: Any, lanes: Any) -> None:
    for first, values in _unpacked(builder, data, start, width):
        total = builder.add(values, _repeated(builder, base, values.type))
        builder.store(total, _address(builder, lanes, INT64(first), values.type), 4)


def _count_packed(builder: Any, data: Any, start: Any, width: Any, most: Any) -> Any:
    count = INT64(0)
    for _, values in _unpacked(builder, data, start, width):
        flags = builder.icmp_unsigned("<=", values, _repeated(builder, most, values.type))
        bits = builder.zext(builder.bitcast(flags, ir.IntType(values.type.count)), INT64)
        count = builder.add(count, builder.ctpop(bits))
    return count


def _unpacked(builder: Any, data: Any, start: Any, width: Any) -> Iterator[tuple[int, Any]]:
    """Each lane picks the two words that its integer may span, and shifts them as one."""
    count, name = _permutation() or (0, "")
    kind = ir.VectorType(INT32, count)
    permute = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 2), name)
    shift = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), f"llvm.fshr.v{count}i32")
    positions = builder.mul(_repeated(builder, width, kind), kind(list(range(count))))
    words = builder.lshr(positions, kind([5] * count))
    mask = _repeated(builder, builder.sub(builder.shl(INT64(1), width), INT64(1)), kind)
    for first in range(0, LANES, count):
        at = builder.add(start, builder.mul(width, INT64(first // 8)))
        loads = (builder.load(_address(builder, data, builder.add(at, INT64(skip)), kind), align=1) for skip in (4, 0))
        high, low = (builder.call(permute, [loaded, words]) for loaded in loads)
        yield first, builder.and_(builder.call(shift, [high, low, positions]), mask)


def _address(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    one = builder.insert_element(kind(None), builder.trunc(value, kind.element), INT32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(INT32, kind.count)(None))
