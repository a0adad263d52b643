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

from arsearch.compute.bits import WIDEST_UNALIGNED, bit_length, read_bits, write_all
from arsearch.compute.intrinsics import LANE_BITS, LANES, SPARE_BYTES, WIDEST_LANE, count_packed, prefetch, unpack_lanes
from arsearch.compute.kernels import Array, expect, helper, interpret, kernel

BLOCK, BLOCK_BITS = LANES, LANE_BITS
END = 2**63 - 1
BY_REPEATS = np.zeros(0, np.int32)
# A layout holds, from its high bits down: position in bits, offset width, tf width.
POSITION_SHIFT, WIDTH_SHIFT = 12, 5
MAX_WIDTH, MAX_TF_WIDTH = 127, 31
CACHE_LINE, BYTES_AHEAD, BLOCKS_AHEAD = 64, 1024, 32


class Postings(NamedTuple):
    """Posting `i` is in block `i >> BLOCK_BITS`. Block 0 is a sentinel, below every value."""

    firsts: Array  # int64: each block's first value, then END
    layouts: Array  # int64
    data: Array  # uint8


def pack_postings(values: Array, end: int, frequencies: Array = BY_REPEATS) -> Postings:
    """Pack sorted values, for `concatenate`. The last block is filled with the values just below `end`.

    A value's tf is the number of times that it comes, unless frequencies (int32) are given.
    """
    blocks = len(values) // BLOCK + 1
    # Memory that is never written is never taken from the system.
    firsts, layouts, words = (
        np.empty(blocks, np.int64),
        np.empty(blocks, np.int64),
        np.empty(3 * BLOCK * blocks, np.uint32),
    )
    blocks, bits = _pack(values, frequencies, end, firsts, layouts, words, np.empty(2 * BLOCK, np.int64))
    return Postings(firsts[:blocks], layouts[:blocks], words[: bits // 32].view(np.uint8))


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


def data_around(postings: Postings, begin: int, end: int) -> Array:
    """Return the bytes that hold a range of postings, and that decided where it begins and ends."""
    first, stop = (min(begin, end) - 1) >> BLOCK_BITS, ((max(begin, end) - 1) >> BLOCK_BITS) + 1
    start, *rest = (postings.layouts[first : stop + 1][:: stop - first] >> (POSITION_SHIFT + 3)).tolist()
    return postings.data[start : rest[0] if rest else None]


@kernel
def _pack(
    values: Array, frequencies: Array, end: int, firsts: Array, layouts: Array, words: Array, spare: Array
) -> tuple[int, int]:
    """Return the number of blocks, and of bits."""
    block, tfs, at, blocks, position, size = spare[:BLOCK], spare[BLOCK:], 0, 0, 0, BLOCK
    while size == BLOCK:
        size, at = _take_block(values, frequencies, at, block, tfs)
        for i in range(size, BLOCK):
            block[i], tfs[i] = end - BLOCK + i, 1
        repeats = 0
        for i in range(BLOCK):
            repeats |= tfs[i] - 1
        width, tf_width = bit_length(block[BLOCK - 1] - block[0]), bit_length(repeats)
        width = width if width <= WIDEST_UNALIGNED else 64
        firsts[blocks], layouts[blocks] = block[0], (position << POSITION_SHIFT) | (width << WIDTH_SHIFT) | tf_width
        write_all(words, position, block, block[0], width)
        write_all(words, position + BLOCK * width, tfs[: BLOCK if tf_width else 0], 1, tf_width)
        blocks, position = blocks + 1, position + BLOCK * (width + tf_width)
    return blocks, position


@helper
def _take_block(values: Array, frequencies: Array, at: int, block: Array, tfs: Array) -> tuple[int, int]:
    """Copy the next distinct values, and their tfs; return how many, and where the rest start."""
    place, previous, tf = -1, -1, 0
    while at < len(values):
        is_new, previous = values[at] != previous, values[at]
        place += is_new
        if place == BLOCK:
            return BLOCK, at
        tf = frequencies[at] if len(frequencies) else (tf & (is_new - 1)) + 1  # A branch would be mispredicted.
        block[place], tfs[place], at = previous, tf, at + 1
    return place + 1, at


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
    position, width, _ = _unpacked(layout)
    if width <= WIDEST_LANE:
        return block * BLOCK + count_packed(postings.data, position >> 3, width, min(offset, 1 << WIDEST_LANE)) - 1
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
