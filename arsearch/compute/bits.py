"""Integers packed at any width into an array of uint32, with a spare word at its end."""

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, kernel


def bit_array(bits: int) -> Array:
    return np.zeros(bits // 32 + 2, np.uint32)


@helper
def bit_length(value: int) -> int:
    length = 0
    while value >> length:
        length += 1
    return length


@helper
def read_narrow(words: Array, position: int, width: int) -> int:
    """Read an integer of at most 32 bits."""
    word = position >> 5 & NON_NEGATIVE
    return (words[word] | words[word + 1] << 32) >> (position & 31) & (1 << width) - 1


@helper
def read_bits(words: Array, position: int, width: int) -> int:
    if width <= 32:
        return read_narrow(words, position, width)
    return read_narrow(words, position, 32) | read_narrow(words, position + 32, width - 32) << 32


@helper
def write_bits(words: Array, position: int, value: int) -> None:
    """Write a non-negative integer where the array is still zero."""
    word, shift = position >> 5, position & 31
    words[word] |= (value & 0xFFFFFFFF >> shift) << shift
    value >>= 32 - shift
    while value:
        word += 1
        words[word] |= value & 0xFFFFFFFF
        value >>= 32


def pack(values: Array, width: int) -> Array:
    words = bit_array(len(values) * width)
    _pack(values, width, words)
    return words


def unpack(words: Array, width: int, start: int, stop: int) -> Array:
    """Return the packed integers from number `start` up to `stop`, as int32."""
    expect((stop - start) * 0.3e-6)
    values = np.empty(stop - start, np.int32)
    _unpack(words, width, int(start), values)
    return values


@kernel
def _pack(values: Array, width: int, words: Array) -> None:
    for i in range(len(values)):
        write_bits(words, i * width, values[i])


@kernel
def _unpack(words: Array, width: int, start: int, values: Array) -> None:
    for i in range(len(values)):
        values[i] = read_narrow(words, (start + i) * width, width)
