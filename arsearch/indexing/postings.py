"""A segment's inverted files, all as one compressed, increasing sequence of integers.

A posting's *value* is `list number × documents + document`, and it carries a term frequency.
So a list is a range of values, its df is the number of postings in that range, and there is no
dictionary of lists to store: this matters for phrases, most of which occur once.

Postings are packed in blocks of 64. A block stores its first value whole; each posting is then
its tf − 1 and its gap from the one before, at the widths that the block needs. Blocks are
decoded whole, which takes no branch. A block also knows its *spacing*, the least length / tf of
its documents, which bounds their BM25 scores whatever the parameters and the collection.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.bits import bit_array, bit_length, read_bits, read_narrow, write_bits
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, kernel

BLOCK = 64
END = 2**63 - 1
# A layout holds, from its high bits down: position, spacing in quarters, gap width, tf width.
POSITION_SHIFT, SPACING_SHIFT, MAX_SPACING = 24, 12, 4095


class Postings(NamedTuple):
    firsts: Array  # int64: each block's first value, then END
    layouts: Array  # int64: each block's position in `bits`, its spacing and its two widths
    bits: Array  # uint32


def pack_postings(values: Array, count: int, end: int, lengths: Array) -> Postings:
    """Pack `values[:count]`, in any order, counting repeats as tf. `lengths` (int32) are the documents'.

    The array is overwritten. It has room for a block more, because the last block is filled with
    the values just below `end`.
    """
    values[:count].sort()
    frequencies = np.empty(count + BLOCK, np.int32)
    distinct = _count_repeats(values, count, frequencies)
    size = (distinct // BLOCK + 1) * BLOCK
    values[distinct:size], frequencies[distinct:size] = np.arange(end - (size - distinct), end), 1
    layouts = np.empty(size // BLOCK, np.int64)
    bits = bit_array(_lay_out(values, frequencies, lengths, layouts))
    _write_blocks(values, frequencies, layouts, bits)
    return Postings(values[:size:BLOCK].copy(), layouts, bits)


def concatenate(parts: Sequence[Postings]) -> Postings:
    """Join packed channels, given in increasing order."""
    starts = np.cumsum([0, *(32 * len(part.bits) for part in parts)])
    layouts = [part.layouts + (start << POSITION_SHIFT) for part, start in zip(parts, starts, strict=False)]
    firsts = np.concatenate([*(part.firsts for part in parts), [END]])
    return Postings(firsts, np.concatenate(layouts), np.concatenate([part.bits for part in parts]))


def stored_bytes(postings: Postings, start: int, limit: int) -> int:
    """Return the size of the blocks that begin from value `start` up to `limit`, with their headers."""
    first, stop = np.searchsorted(postings.firsts, [start, limit]).tolist()
    low, high = np.append(postings.layouts >> POSITION_SHIFT, 8 * postings.bits.nbytes)[[first, stop]].tolist()
    return (high - low) // 8 + (stop - first) * (postings.firsts.itemsize + postings.layouts.itemsize)


@kernel
def _count_repeats(values: Array, count: int, frequencies: Array) -> int:
    distinct, previous, run = 0, -1, 0
    for i in range(count):
        is_new = values[i] != previous
        previous, run, distinct = values[i], 1 if is_new else run + 1, distinct + is_new
        values[distinct - 1], frequencies[distinct - 1] = previous, run
    return distinct


@kernel
def _lay_out(values: Array, frequencies: Array, lengths: Array, layouts: Array) -> int:
    position, list_start = 0, 0
    for block in range(len(layouts)):
        gaps, repeats, spacing, previous = 0, 0, 1.0 * MAX_SPACING, values[block * BLOCK]
        for i in range(block * BLOCK & NON_NEGATIVE, (block + 1) * BLOCK):
            gaps, repeats, previous = gaps | values[i] - previous, repeats | frequencies[i] - 1, values[i]
            if previous - list_start >= len(lengths):
                list_start = previous - previous % len(lengths)
            spacing = min(spacing, 4.0 * lengths[previous - list_start & NON_NEGATIVE] / frequencies[i])
        gap_width, tf_width = bit_length(gaps), bit_length(repeats)
        layouts[block] = position << POSITION_SHIFT | int(spacing) << SPACING_SHIFT | gap_width << 6 | tf_width
        position += BLOCK * (gap_width + tf_width)
    return position


@kernel
def _write_blocks(values: Array, frequencies: Array, layouts: Array, bits: Array) -> None:
    for block in range(len(layouts)):
        position, gap_width, tf_width = _layout(layouts, block)
        for i in range(block * BLOCK, (block + 1) * BLOCK):
            write_bits(bits, position, frequencies[i] - 1)
            write_bits(bits, position + tf_width, values[i] - values[i - 1] if i % BLOCK else 0)
            position += tf_width + gap_width


@helper
def _layout(layouts: Array, block: int) -> tuple[int, int, int]:
    """Return a block's bit position, gap width and tf width."""
    layout = layouts[block & NON_NEGATIVE]
    return layout >> POSITION_SHIFT, layout >> 6 & 63, layout & 63


@helper
def extremes(postings: Postings, block: int) -> tuple[int, float]:
    """Return what no tf in the block exceeds, and what no length / tf falls below."""
    layout = postings.layouts[block & NON_NEGATIVE]
    return 1 << (layout & 63), (layout >> SPACING_SHIFT & MAX_SPACING) / 4


@helper
def prefetch_block(postings: Postings, block: int) -> None:
    position, gap_width, tf_width = _layout(postings.layouts, block)
    for word in range(position >> 5, (position >> 5) + 2 * (gap_width + tf_width) + 16, 16):  # A cache line each.
        prefetch(postings.bits, word)


@helper
def decode(postings: Postings, block: int, values: Array, tfs: Array) -> None:
    """Write a block's postings to the start of the two arrays (int64)."""
    position, gap_width, tf_width = _layout(postings.layouts, block)
    value, width, tf_mask = postings.firsts[block], gap_width + tf_width, (1 << tf_width) - 1
    if width <= 16:  # As in the long lists, where the time goes: one read serves two postings.
        for i in range(0, BLOCK, 2):
            pair = read_narrow(postings.bits, position + i * width, 2 * width)
            for j, entry in ((i, pair & (1 << width) - 1), (i + 1, pair >> width)):
                value += entry >> tf_width
                values[j], tfs[j] = value, (entry & tf_mask) + 1
    else:
        for i in range(BLOCK):
            value += read_bits(postings.bits, position + i * width + tf_width, gap_width)
            values[i], tfs[i] = value, read_narrow(postings.bits, position + i * width, tf_width) + 1


@helper
def count_below(array: Array, start: int, stop: int, target: int) -> int:
    """Bisect `array[start:stop]`, which increases; return the position of the first element from `target` on."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start, size = start + half * (array[start + half - 1 & NON_NEGATIVE] < target), size - half
    return start + (size > 0 and array[start] < target)


@helper
def gallop(array: Array, start: int, target: int) -> int:
    """Do as `count_below` does from `start` to the end, and sooner if the answer is near."""
    step = 1
    while start + step <= len(array) and array[start + step - 1 & NON_NEGATIVE] < target:
        start, step = start + step, 4 * step
    return count_below(array, start, min(start + step - 1, len(array)), target)


@helper
def block_of(postings: Postings, target: int, known: int) -> int:
    """Return the last block that starts at or before the value, given one that is not after it."""
    return gallop(postings.firsts, known + 1, target + 1) - 1


def read_range(postings: Postings, start: int, limit: int, blocks: int = 1 << 11) -> Iterator[tuple[Array, Array]]:
    """Yield the values from `start` up to `limit`, with their tfs, some blocks at a time."""
    first, last = np.searchsorted(postings.firsts[:-1], [start, limit], "right").clip(1).tolist()
    expect((last - first) * BLOCK * 0.6e-6)
    for block in range(first - 1, last, blocks):
        values, tfs = np.empty((2, min(blocks, last - block) * BLOCK), np.int64)
        _decode_from(postings, block, values, tfs)
        wanted = slice(*np.searchsorted(values, [start, limit]))
        yield values[wanted], tfs[wanted]


@kernel
def _decode_from(postings: Postings, block: int, values: Array, tfs: Array) -> None:
    for at in range(0, len(values), BLOCK):
        decode(postings, block + at // BLOCK, values[at:], tfs[at:])
