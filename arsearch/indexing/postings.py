"""A segment's inverted files, all as one compressed, increasing sequence of integers.

A posting's *value* is `list number × documents + document`, and it carries a term frequency.
So a list is a range of values, its df is the number of postings in that range, and there is no
dictionary of lists to store: this matters for phrases, most of which occur once.

Postings are packed in blocks of 64. A block stores its first value whole, then each posting's
*offset* from that, then each one's tf − 1, at the widths that the block needs. Offsets take three bits
more than gaps would. In return any posting is read, or sought by bisection, with nothing to decode,
and a whole block is unpacked in a few vector instructions.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.bits import WIDEST_UNALIGNED, bit_array, bit_length, read_bits, write_all
from arsearch.compute.intrinsics import LANES, SPARE_BYTES, WIDEST_LANE, prefetch, unpack_lanes
from arsearch.compute.kernels import Array, expect, helper, interpret, kernel

BLOCK, BLOCK_BITS = LANES, LANES.bit_length() - 1
END = 2**63 - 1
# A layout holds, from its high bits down: position in bits, offset width, tf width.
POSITION_SHIFT, WIDTH_SHIFT = 12, 5
MAX_WIDTH, MAX_TF_WIDTH = 127, 31
CACHE_LINE, BYTES_AHEAD, BLOCKS_AHEAD = 64, 1024, 32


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


def pack_postings(values: Array, frequencies: Array, count: int, end: int) -> Postings:
    """Pack `count` increasing values, for `concatenate`.

    Both arrays have room for a block more, because the last is filled with the values just below `end`.
    """
    size = (count // BLOCK + 1) * BLOCK
    values[count:size], frequencies[count:size] = np.arange(end - (size - count), end), 1
    layouts = np.empty(size // BLOCK, np.int64)
    words = bit_array(_lay_out(values, frequencies, layouts))
    _write_blocks(values, frequencies, layouts, words)
    return Postings(values[:size:BLOCK].copy(), layouts, words.view(np.uint8))


def concatenate(parts: Sequence[Postings]) -> Postings:
    """Join packed runs of values, given in increasing order."""
    starts = np.cumsum([0, *(8 * len(part.data) for part in parts)])
    layouts = [part.layouts + (start << POSITION_SHIFT) for part, start in zip(parts, starts, strict=False)]
    return Postings(
        np.concatenate([[-1], *(part.firsts for part in parts), [END]]),
        np.concatenate([[0], *layouts]),
        np.concatenate([*(part.data for part in parts), np.zeros(SPARE_BYTES, np.uint8)]),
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
def _lay_out(values: Array, frequencies: Array, layouts: Array) -> int:
    position = 0
    for block in range(len(layouts)):
        start, repeats = block * BLOCK, 0
        for i in range(start, start + BLOCK):
            repeats |= frequencies[i] - 1
        width, tf_width = bit_length(values[start + BLOCK - 1] - values[start]), bit_length(repeats)
        width = width if width <= WIDEST_UNALIGNED else 64
        layouts[block] = (position << POSITION_SHIFT) | (width << WIDTH_SHIFT) | tf_width
        position += BLOCK * (width + tf_width)
    return position


@kernel
def _write_blocks(values: Array, frequencies: Array, layouts: Array, words: Array) -> None:
    for block in range(len(layouts)):
        (position, width, tf_width), start = _unpacked(layouts[block]), block * BLOCK
        write_all(words, position, values[start : start + BLOCK], values[start], width)
        if tf_width:
            write_all(words, position + BLOCK * width, frequencies[start : start + BLOCK], 1, tf_width)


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
    block = posting >> BLOCK_BITS
    return postings.firsts[block] + offset_in(postings.data, postings.layouts[block], posting & (BLOCK - 1))


@helper
def tf_at(postings: Postings, posting: int) -> int:
    return tf_in(postings.data, postings.layouts[posting >> BLOCK_BITS], posting & (BLOCK - 1))


@helper
def read_documents(postings: Postings, block: int, origin: int, documents: int, lanes: Array) -> None:
    """Unpack a block of the list whose values start at `origin`, and fetch ahead.

    Where lane i has another list's posting, it gets `documents + i`. So an array with a block to spare
    takes all the lanes in a loop of fixed length, which is far quicker than one that must be told where to stop.
    """
    layout, first = postings.layouts[block], postings.firsts[block] - origin
    position, width, _ = _unpacked(layout)
    prefetch(postings.layouts, block + BLOCKS_AHEAD)
    prefetch(postings.firsts, block + BLOCKS_AHEAD)
    for line in range(2):
        prefetch(postings.data, (position >> 3) + BYTES_AHEAD + line * CACHE_LINE)
    if width <= WIDEST_LANE and first > -(1 << WIDEST_LANE):
        unpack_lanes(postings.data, position >> 3, width, first, lanes)
    else:
        for i in range(BLOCK):
            lanes[i] = max(min(first + offset_in(postings.data, layout, i), documents), -1)
    if first < 0 or postings.firsts[block + 1] > origin + documents:
        for i in range(BLOCK):
            lanes[i] = lanes[i] if 0 <= lanes[i] < documents else documents + i


@helper
def read_tfs(postings: Postings, block: int, lanes: Array) -> None:
    position, width, tf_width = _unpacked(postings.layouts[block])
    unpack_lanes(postings.data, (position + BLOCK * width) >> 3, tf_width, 1, lanes)


@helper
def blocks_of(begin: int, end: int) -> range:
    """Return the blocks that hold some of the postings from `begin` up to `end`."""
    return range(begin >> BLOCK_BITS, ((end - 1) >> BLOCK_BITS) + 1)


@helper
def within(block: int, begin: int, end: int) -> range:
    """Return the places in a block of the postings from `begin` up to `end`."""
    return range(max(begin - block * BLOCK, 0), min(end - block * BLOCK, BLOCK))


@helper
def prefetch_block(postings: Postings, block: int) -> None:
    position, width, _ = _unpacked(postings.layouts[block])
    for third in range(4):
        prefetch(postings.data, (position >> 3) + third * 3 * width)


@helper
def prefetch_list(postings: Postings, begin: int, end: int) -> None:
    """Fetch as much of a list as comes before what `read_documents` fetches ahead."""
    first, last = begin >> BLOCK_BITS, end >> BLOCK_BITS
    for block in range(first, min(last, first + BLOCKS_AHEAD), CACHE_LINE // 8):
        prefetch(postings.layouts, block + CACHE_LINE // 8)
        prefetch(postings.firsts, block + CACHE_LINE // 8)
    start = _unpacked(postings.layouts[first])[0] >> 3
    for byte in range(start, start + min(2 * (end - begin + BLOCK), BYTES_AHEAD), CACHE_LINE):
        prefetch(postings.data, byte)


@helper
def count_up_to(postings: Postings, values: Array, out: Array) -> None:
    """For each value, write how many postings are at or below it.

    Each step is taken for all the values together, so that their cache misses overlap.
    """
    for i in range(len(values)):
        out[i] = 0
    count = len(postings.layouts)
    while count > 1:
        half = count >> 1
        for i in range(len(values)):
            out[i] += half * (postings.firsts[out[i] + half] <= values[i])
        count -= half
    for i in range(len(values)):
        prefetch_block(postings, out[i])
    for i in range(len(values)):
        out[i] = last_posting(postings, values[i], out[i]) + 1


@helper
def last_posting(postings: Postings, value: int, block: int) -> int:
    """Return the block's last posting that is at or below the value, as its first is."""
    layout, offset = postings.layouts[block], value - postings.firsts[block]
    i = 0
    for bit in range(BLOCK_BITS - 1, -1, -1):
        i += (1 << bit) * (offset_in(postings.data, layout, i + (1 << bit)) <= offset)
    return block * BLOCK + i


def read_range(postings: Postings, start: int, limit: int, chunk: int = 1 << 17) -> Iterator[tuple[Array, Array]]:
    """Yield the values from `start` up to `limit`, with their tfs, some at a time."""
    interpret(count_up_to, postings, np.array([start - 1, limit - 1]), ends := np.empty(2, np.int64))
    begin, end = ends.tolist()
    expect((end - begin) * 1.5e-6)
    for at in range(begin, end, chunk):
        values, tfs = np.empty((2, min(chunk, end - at)), np.int64)
        _read_from(postings, at, values, tfs)
        yield values, tfs


@kernel
def _read_from(postings: Postings, begin: int, values: Array, tfs: Array) -> None:
    for i in range(len(values)):
        values[i], tfs[i] = value_at(postings, begin + i), tf_at(postings, begin + i)
