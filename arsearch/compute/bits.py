"""Integers packed at any width into an array of bytes, with eight spare bytes at its end."""

import numpy as np

from arsearch.compute.intrinsics import eight_bytes
from arsearch.compute.kernels import Array, expect, helper, kernel

# One load reads an integer of up to this many bits, wherever it starts in a byte.
WIDEST_UNALIGNED = 56
ALL_BITS = 2**63 - 1


def bit_array(bits: int) -> Array:
    """Return zeros to write to, as uint32. They are read through a view as uint8."""
    return np.zeros(bits // 32 + 3, np.uint32)


@helper
def bit_length(value: int) -> int:
    length = 0
    while value >> length:
        length += 1
    return length


@helper
def read_bits(data: Array, position: int, width: int) -> int:
    """Read a non-negative integer. One wider than WIDEST_UNALIGNED must start on a byte."""
    return (eight_bytes(data, position >> 3) >> (position & 7)) & (ALL_BITS >> max(63 - width, 0))


@helper
def write_bits(words: Array, position: int, value: int) -> None:
    """Write a non-negative integer where the array is still zero."""
    word, shift = position >> 5, position & 31
    words[word] |= (value & (0xFFFFFFFF >> shift)) << shift
    value >>= 32 - shift
    while value:
        word += 1
        words[word] |= value & 0xFFFFFFFF
        value >>= 32


def pack(values: Array, width: int) -> Array:
    words = bit_array(len(values) * width)
    _pack(values, width, words)
    return words.view(np.uint8)


def unpack(data: Array, width: int, start: int, stop: int) -> Array:
    """Return the packed integers from number `start` up to `stop`, as int32."""
    expect((stop - start) * 0.3e-6)
    values = np.empty(stop - start, np.int32)
    _unpack(data, width, int(start), values)
    return values


@kernel
def _pack(values: Array, width: int, words: Array) -> None:
    for i in range(len(values)):
        write_bits(words, i * width, values[i])


@kernel
def _unpack(data: Array, width: int, start: int, values: Array) -> None:
    for i in range(len(values)):
        values[i] = read_bits(data, (start + i) * width, width)
