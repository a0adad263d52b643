"""A segment's inverted files, all as one compressed, increasing sequence of integers.

A posting's *value* is `list number × documents + document`, and it carries a term frequency.
So a list is a range of values, its df is the number of postings in that range, and there is no
dictionary of lists to store: this matters for phrases, most of which occur once.

Postings are packed in blocks of 64. A block stores its first value whole, then each posting's
*offset* from that, then each one's tf − 1, at the widths that the block needs. Offsets take three bits
more than gaps would, and in return any posting is read, or sought by bisection, with nothing to decode.
A block also knows its *spacing*, the least length / tf of its documents, which bounds their BM25
scores whatever the parameters and the collection.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.bits import WIDEST_UNALIGNED, bit_array, bit_length, read_bits, write_bits
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, interpret, kernel
from arsearch.compute.strings import ABSENT

BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
END = 2**63 - 1
# A layout holds, from its high bits down: position in bits, spacing in quarters, offset width, tf width.
POSITION_SHIFT, SPACING_SHIFT, WIDTH_SHIFT = 24, 12, 5
MAX_SPACING, MAX_WIDTH, MAX_TF_WIDTH = 4095, 127, 31
CACHE_LINE = 64


class Postings(NamedTuple):
    """Posting `i` is in block `i >> BLOCK_BITS`. Block 0 is a sentinel, below every value."""

    firsts: Array  # int64: each block's first value, then END
    layouts: Array  # int64
    data: Array  # uint8


def count_repeats(values: Array, count: int) -> tuple[int, Array]:
    """Sort `values[:count]` and keep each once; return how many that leaves, and their frequencies."""
    values[:count].sort()
    frequencies = np.empty(count + BLOCK, np.int32)
    return _count_repeats(values, count, frequencies), frequencies


def pack_postings(values: Array, frequencies: Array, count: int, end: int, lengths: Array) -> Postings:
    """Pack `count` increasing values, for `concatenate`. `lengths` (int32) are the documents'.

    Both arrays have room for a block more, because the last is filled with the values just below `end`.
    """
    size = (count // BLOCK + 1) * BLOCK
    values[count:size], frequencies[count:size] = np.arange(end - (size - count), end), 1
    layouts = np.empty(size // BLOCK, np.int64)
    words = bit_array(_lay_out(values, frequencies, lengths, layouts))
    _write_blocks(values, frequencies, layouts, words)
    return Postings(values[:size:BLOCK].copy(), layouts, words.view(np.uint8))


def concatenate(parts: Sequence[Postings]) -> Postings:
    """Join packed runs of values, given in increasing order."""
    starts = np.cumsum([0, *(8 * len(part.data) for part in parts)])
    layouts = [part.layouts + (start << POSITION_SHIFT) for part, start in zip(parts, starts, strict=False)]
    return Postings(
        np.concatenate([[-1], *(part.firsts for part in parts), [END]]),
        np.concatenate([[0], *layouts]),
        np.concatenate([*(part.data for part in parts), np.zeros(8, np.uint8)]),
    )


def stored_bytes(postings: Postings, start: int, limit: int) -> int:
    """Return the size of the blocks that begin from value `start` up to `limit`, with their headers."""
    first, stop = np.searchsorted(postings.firsts, [start, limit]).tolist()
    low, high = np.append(postings.layouts >> POSITION_SHIFT, 8 * len(postings.data))[[first, stop]].tolist()
    return (high - low) // 8 + (stop - first) * (postings.firsts.itemsize + postings.layouts.itemsize)


@kernel
def _count_repeats(values: Array, count: int, frequencies: Array) -> int:
    distinct, previous, run = 0, -1, 0
    for i in range(count):
        is_new = values[i] != previous
        previous = values[i]
        run = 1 if is_new else run + 1
        distinct += is_new
        values[distinct - 1], frequencies[distinct - 1] = previous, run
    return distinct


@kernel
def _lay_out(values: Array, frequencies: Array, lengths: Array, layouts: Array) -> int:
    position, origin = 0, 0
    for block in range(len(layouts)):
        repeats, spacing = 0, 1.0 * MAX_SPACING
        for i in range((block * BLOCK) & NON_NEGATIVE, (block + 1) * BLOCK):
            repeats |= frequencies[i] - 1
            if values[i] - origin >= len(lengths):
                origin = values[i] - values[i] % len(lengths)
            spacing = min(spacing, 4.0 * lengths[(values[i] - origin) & NON_NEGATIVE] / frequencies[i])
        width, tf_width = bit_length(values[(block + 1) * BLOCK - 1] - values[block * BLOCK]), bit_length(repeats)
        width = width if width <= WIDEST_UNALIGNED else 64
        widths = (width << WIDTH_SHIFT) | tf_width
        layouts[block] = (position << POSITION_SHIFT) | (int(spacing) << SPACING_SHIFT) | widths
        position += BLOCK * (width + tf_width)
    return position


@kernel
def _write_blocks(values: Array, frequencies: Array, layouts: Array, words: Array) -> None:
    for block in range(len(layouts)):
        position, width, tf_width = _unpacked(layouts[block])
        start = (block * BLOCK) & NON_NEGATIVE
        for i in range(BLOCK):
            write_bits(words, position + i * width, values[start + i] - values[start])
        for i in range(BLOCK if tf_width else 0):
            write_bits(words, position + BLOCK * width + i * tf_width, frequencies[start + i] - 1)


@helper
def _unpacked(layout: int) -> tuple[int, int, int]:
    """Return a block's position, offset width and tf width."""
    return layout >> POSITION_SHIFT, (layout >> WIDTH_SHIFT) & MAX_WIDTH, layout & MAX_TF_WIDTH


@helper
def offset_in(data: Array, layout: int, i: int) -> int:
    """Return how far a block's i-th value lies above its first."""
    position, width, _ = _unpacked(layout)
    return read_bits(data, position + i * width, width)


@helper
def tf_in(data: Array, layout: int, i: int) -> int:
    position, width, tf_width = _unpacked(layout)
    return read_bits(data, position + BLOCK * width + i * tf_width, tf_width) + 1


@helper
def value_at(postings: Postings, posting: int) -> int:
    block = (posting >> BLOCK_BITS) & NON_NEGATIVE
    return postings.firsts[block] + offset_in(postings.data, postings.layouts[block], posting & (BLOCK - 1))


@helper
def tf_at(postings: Postings, posting: int) -> int:
    return tf_in(postings.data, postings.layouts[(posting >> BLOCK_BITS) & NON_NEGATIVE], posting & (BLOCK - 1))


@helper
def extremes(layout: int) -> tuple[int, float]:
    """Return what no tf in the block exceeds, and what no length / tf falls below."""
    return 1 << (layout & MAX_TF_WIDTH), ((layout >> SPACING_SHIFT) & MAX_SPACING) / 4


@helper
def blocks_of(begin: int, end: int) -> range:
    """Return the blocks that hold some of the postings from `begin` up to `end`."""
    return range((begin >> BLOCK_BITS) & NON_NEGATIVE, ((end - 1) >> BLOCK_BITS) + 1)


@helper
def within(block: int, begin: int, end: int) -> range:
    """Return the places in a block of the postings from `begin` up to `end`."""
    return range(max(begin - block * BLOCK, 0), min(end - block * BLOCK, BLOCK))


@helper
def prefetch_block(postings: Postings, block: int) -> None:
    position, width, _ = _unpacked(postings.layouts[block & NON_NEGATIVE])
    for line in range(width // 8 + 2):
        prefetch(postings.data, (position >> 3) + line * CACHE_LINE)


@helper
def last_at_most(array: Array, value: int, at: int, count: int) -> int:
    """Return the place of the last element that is at most the value, of `count` increasing ones from one that is."""
    while count > 1:
        half = count >> 1
        at += half * (array[(at + half) & NON_NEGATIVE] <= value)
        count -= half
    return at


@helper
def gallop(postings: Postings, value: int, block: int) -> int:
    """Return the last block that starts at or below the value, from one that does; the sooner, the nearer it is."""
    step, blocks = 2, len(postings.layouts)
    while block + step < blocks and postings.firsts[(block + step) & NON_NEGATIVE] <= value:
        block += step
        step *= 4
    return last_at_most(postings.firsts, value, block, min(step, blocks - block))


@helper
def last_posting(postings: Postings, value: int, block: int) -> int:
    """Return the block's last posting that is at or below the value, as its first is."""
    layout, offset = postings.layouts[block & NON_NEGATIVE], value - postings.firsts[block & NON_NEGATIVE]
    i = 0
    for bit in range(BLOCK_BITS - 1, -1, -1):
        i += (1 << bit) * (offset_in(postings.data, layout, i + (1 << bit)) <= offset)
    return block * BLOCK + i


@helper
def seek(postings: Postings, value: int, known: int) -> int:
    """Return the first posting at or above the value, given an earlier posting that is below it."""
    return last_posting(postings, value - 1, gallop(postings, value - 1, known >> BLOCK_BITS)) + 1


@helper
def find_all(postings: Postings, origin: int, begin: int, end: int, documents: Array, found: Array) -> None:
    """Write the posting of each document, or ABSENT, among some of the list whose values start at `origin`.

    The range is not empty. Each step is taken for all the documents together, so that their waits overlap.
    """
    block, count = (begin - 1) >> BLOCK_BITS, ((end - 1) >> BLOCK_BITS) - ((begin - 1) >> BLOCK_BITS) + 1
    for i in range(len(documents)):
        found[i] = block
    while count > 1:
        half = count >> 1
        for i in range(len(documents)):
            found[i] += half * (postings.firsts[(found[i] + half) & NON_NEGATIVE] <= origin + documents[i])
        count -= half
    for i in range(len(documents)):
        position, width, _ = _unpacked(postings.layouts[found[i] & NON_NEGATIVE])
        prefetch(postings.data, (position >> 3) + 4 * width)
        found[i] *= BLOCK
    for bit in range(BLOCK_BITS - 1, -1, -1):
        for i in range(len(documents)):
            posting = found[i] + (1 << bit)
            found[i] += (1 << bit) * (value_at(postings, posting) <= origin + documents[i])
    for i in range(len(documents)):
        found[i] |= ABSENT * (value_at(postings, found[i]) != origin + documents[i])


def read_range(postings: Postings, start: int, limit: int, chunk: int = 1 << 17) -> Iterator[tuple[Array, Array]]:
    """Yield the values from `start` up to `limit`, with their tfs, some at a time."""
    begin, end = (interpret(seek, postings, value, 0) for value in (start, limit))
    expect((end - begin) * 1.5e-6)
    for at in range(begin, end, chunk):
        values, tfs = np.empty((2, min(chunk, end - at)), np.int64)
        _read_from(postings, at, values, tfs)
        yield values, tfs


@kernel
def _read_from(postings: Postings, begin: int, values: Array, tfs: Array) -> None:
    for i in range(len(values)):
        values[i], tfs[i] = value_at(postings, begin + i), tf_at(postings, begin + i)
