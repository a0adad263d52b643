"""A segment's inverted files, all as one compressed, increasing sequence of integers.

A posting's *value* is `list number × documents + document`, and it carries a term frequency.
So a list is a range of values, its df is the number of postings in that range, and there is no
dictionary of lists to store: this matters for phrases, most of which occur once.

Postings are packed in blocks of 64. A block stores its first value whole; each posting is then
its tf − 1 and its gap from the one before, at the widths that the block needs. A *cursor* is a
posting's rank in the sequence together with its value.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.bits import bit_array, bit_length, read_bits, read_narrow, write_bits
from arsearch.compute.kernels import Array, expect, helper, kernel

BLOCK_BITS, BLOCK = 6, 64
END = 2**63 - 1


class Postings(NamedTuple):
    firsts: Array  # int64: each block's first value, then END
    layouts: Array  # int64: each block's position in `bits`, its gap width and its tf width
    bits: Array  # uint32


def pack_postings(values: Array, count: int, end: int) -> Postings:
    """Pack `values[:count]`, in any order, counting repeats as tf. The array is overwritten.

    It has room for a block more, because the last block is filled with the values just below `end`.
    """
    values[:count].sort()
    frequencies = np.empty(count + BLOCK, np.int32)
    distinct = _count_repeats(values, count, frequencies)
    size = (distinct // BLOCK + 1) * BLOCK
    values[distinct:size], frequencies[distinct:size] = np.arange(end - (size - distinct), end), 1
    layouts = np.empty(size // BLOCK, np.int64)
    bits = bit_array(_lay_out(values, frequencies, layouts))
    _write_blocks(values, frequencies, layouts, bits)
    return Postings(values[:size:BLOCK].copy(), layouts, bits)


def concatenate(parts: Sequence[Postings]) -> Postings:
    """Join packed channels, given in increasing order."""
    starts = np.cumsum([0, *(32 * len(part.bits) for part in parts)])
    layouts = [part.layouts + (start << 12) for part, start in zip(parts, starts, strict=False)]
    firsts = np.concatenate([*(part.firsts for part in parts), [END]])
    return Postings(firsts, np.concatenate(layouts), np.concatenate([part.bits for part in parts]))


@kernel
def _count_repeats(values: Array, count: int, frequencies: Array) -> int:
    distinct, previous, run = 0, -1, 0
    for i in range(count):
        is_new = values[i] != previous
        previous, run, distinct = values[i], 1 if is_new else run + 1, distinct + is_new
        values[distinct - 1], frequencies[distinct - 1] = previous, run
    return distinct


@kernel
def _lay_out(values: Array, frequencies: Array, layouts: Array) -> int:
    position = 0
    for block in range(len(layouts)):
        gaps, repeats = 0, frequencies[block * BLOCK] - 1
        for i in range(block * BLOCK + 1, (block + 1) * BLOCK):
            gaps, repeats = gaps | values[i] - values[i - 1], repeats | frequencies[i] - 1
        layouts[block] = position << 12 | bit_length(gaps) << 6 | bit_length(repeats)
        position += BLOCK * (bit_length(gaps) + bit_length(repeats))
    return position


@kernel
def _write_blocks(values: Array, frequencies: Array, layouts: Array, bits: Array) -> None:
    for block in range(len(layouts)):
        position, gap_width, tf_width = _locate(layouts, block * BLOCK)
        for i in range(block * BLOCK, (block + 1) * BLOCK):
            write_bits(bits, position, frequencies[i] - 1)
            write_bits(bits, position + tf_width, values[i] - values[i - 1] if i % BLOCK else 0)
            position += tf_width + gap_width


@helper
def _locate(layouts: Array, rank: int) -> tuple[int, int, int]:
    """Return a posting's bit position, and its block's gap width and tf width."""
    layout = layouts[rank >> BLOCK_BITS]
    gap_width, tf_width = layout >> 6 & 63, layout & 63
    return (layout >> 12) + (rank & BLOCK - 1) * (gap_width + tf_width), gap_width, tf_width


@helper
def seek(postings: Postings, rank: int, value: int, target: int) -> tuple[int, int]:
    """Move a cursor forward to the first posting whose value is at least `target`."""
    firsts, block = postings.firsts, rank >> BLOCK_BITS
    if value >= target:
        return rank, value
    if firsts[block + 1] <= target:
        step = 1
        while firsts[min(block + 2 * step, len(firsts) - 1)] <= target:
            step *= 2
        while step:
            block += step if firsts[min(block + step, len(firsts) - 1)] <= target else 0
            step >>= 1
        rank, value = block << BLOCK_BITS, firsts[block]
    position, gap_width, tf_width = _locate(postings.layouts, rank)
    while value < target:
        rank, position = rank + 1, position + gap_width + tf_width
        if rank & BLOCK - 1 == 0:
            return rank, firsts[block + 1]
        value += read_bits(postings.bits, position + tf_width, gap_width)
    return rank, value


@helper
def first_from(postings: Postings, target: int) -> tuple[int, int]:
    """Return a cursor at the first posting whose value is at least `target`."""
    return seek(postings, 0, postings.firsts[0], target)


@helper
def decode(postings: Postings, rank: int, value: int, limit: int, out: Array) -> tuple[int, int, int]:
    """Write the value and tf of each posting below `limit` to a row of `out` (int64).

    Stop early when `out` cannot take another block. Return the number of rows and the new cursor.
    """
    count = 0
    while value < limit and count + BLOCK <= len(out):
        position, gap_width, tf_width = _locate(postings.layouts, rank)
        while value < limit:
            out[count, 0], out[count, 1] = value, read_narrow(postings.bits, position, tf_width) + 1
            count, rank, position = count + 1, rank + 1, position + gap_width + tf_width
            if rank & BLOCK - 1 == 0:
                value = postings.firsts[rank >> BLOCK_BITS]
                break
            value += read_bits(postings.bits, position + tf_width, gap_width)
    return count, rank, value


def read_range(postings: Postings, start: int, limit: int, chunk: int = 1 << 20) -> Iterator[Array]:
    """Yield rows of (value, tf) for the values from `start` up to `limit`, a chunk at a time."""
    cursor = np.empty(2, np.int64)
    remaining = _open_range(postings, start, limit, cursor)
    expect(remaining * 0.8e-6)
    while remaining:
        rows = np.empty((min(remaining, chunk) + BLOCK, 2), np.int64)
        count = _read_on(postings, cursor, limit, rows)
        remaining -= count
        yield rows[:count]


@kernel
def _open_range(postings: Postings, start: int, limit: int, cursor: Array) -> int:
    rank, value = first_from(postings, start)
    cursor[0], cursor[1] = rank, value
    return seek(postings, rank, value, limit)[0] - rank


@kernel
def _read_on(postings: Postings, cursor: Array, limit: int, rows: Array) -> int:
    count, cursor[0], cursor[1] = decode(postings, cursor[0], cursor[1], limit, rows)
    return count
