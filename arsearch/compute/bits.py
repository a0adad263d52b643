"""Integers packed at any width into an array of bytes, with spare bytes at its end."""

import numpy as np

from arsearch.compute.intrinsics import SPARE_BYTES, eight_bytes
from arsearch.compute.kernels import Array, expect, helper, kernel

# One load reads an integer of up to this many bits, wherever it starts in a byte.
WIDEST_UNALIGNED = 56
ALL_BITS = 2**63 - 1
MOST_AT_ONCE = 32  # With the 31 bits that may be waiting to be written, they fill an integer.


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
def write_all(words: Array, position: int, values: Array, base: int, width: int) -> None:
    """Write the values less a base to words (uint32), one after another, from a position that starts one."""
    word, held, size = position >> 5, 0, 0
    for i in range(len(values)):
        value, left = values[i] - base, width
        while left > MOST_AT_ONCE:
            word, held, size = _write_bits(words, word, held, size, value & ((1 << MOST_AT_ONCE) - 1), MOST_AT_ONCE)
            value, left = value >> MOST_AT_ONCE, left - MOST_AT_ONCE
        word, held, size = _write_bits(words, word, held, size, value, left)
    words[word] = held


@helper
def _write_bits(words: Array, word: int, held: int, size: int, value: int, width: int) -> tuple[int, int, int]:
    """A word is stored each time, full or not, since a branch would be mispredicted."""
    held, size = held | (value << size), size + width
    words[word] = held & 0xFFFFFFFF
    return word + (size >> 5), held >> (size & 32), size & 31


def pack(values: Array, width: int) -> Array:
    words = np.zeros((len(values) * width + 8 * SPARE_BYTES) // 32 + 1, np.uint32)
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
    write_all(words, 0, values, 0, width)


@kernel
def _unpack(data: Array, width: int, start: int, values: Array) -> None:
    for i in range(len(values)):
        values[i] = read_bits(data, (start + i) * width, width)
