"""The sieve: a 16-bit *estimate* for each document of a *window*, which its score cannot exceed.

An estimate takes each length as a little shorter, rounds each gain up, and adds all of a group's alternatives. So it is
cheap to work out for a whole block at once, and only the few documents with the best need exact scores.

Lists come by falling weight per posting. As in MaxScore, once the remaining ones could lift only a few *survivors* to
the score that is needed, long lists are sought for those and no longer read.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.intrinsics import at_least, bit_count, lanes_of, lowest_bit
from arsearch.compute.kernels import Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.lengths import least_size
from arsearch.indexing.postings import BLOCK, BLOCK_BITS, blocks_of, prefetch_list, read_documents, read_tfs, tf_at
from arsearch.retrieval.matching.lists import Lists, find_all, is_sought, postings_of
from arsearch.retrieval.matching.scratch import BATCH, Scratch
from arsearch.retrieval.query.plan import record
from arsearch.retrieval.ranking.cursors import Among, Documents, share_kept
from arsearch.retrieval.ranking.shortlist import NO_KEY, document_of, estimate_of, keep, key_of

# A cell has an estimate above a *mark* for each of a short query's words. All the weights add up to RANGE. Each list
# may add 1 by rounding, so the cells are capped again after so many.
MARK_BITS, RANGE, LISTS_PER_CAP = 3, 7000, 1000
MARKS, MOST = (1 << MARK_BITS) - 1, (1 << (16 - MARK_BITS)) - 1
EVERY_DOCUMENT = -1
SAMPLED_CHUNKS, SURVIVOR_COST = 128, 28  # The second is in postings read.

# The window has `size` documents from `low` on, in so many `chunks`; the last holds only spare cells, where other
# postings land. `unit` is the estimate for a score of 1. `added` counts the lists, which could add `most`.
_STATE = record("low size chunks survivors added words", "unit most")


class Curve(NamedTuple):
    """A cursor's formula in estimates. Single precision doubles the lanes of a vector."""

    factor: np.float32
    saturation: np.float32
    base: np.float32
    scale: np.float32
    most: np.float32


class Sieve(NamedTuple):
    state: Array  # One row.
    cells: Array  # uint16: for each document; 0 between calls
    is_touched: Array  # uint8: for each *chunk*, a block's worth of cells, whether any may be other than 0
    survivors: Array  # int64
    sizes: Array  # uint8[BLOCK]
    gains: Array  # uint16[BLOCK]

    @classmethod
    def new(cls, documents: int) -> Sieve:
        chunks = documents // BLOCK + 2
        cells, is_touched = lanes_of(np.uint16, chunks * BLOCK), lanes_of(np.uint8, chunks + BLOCK)
        survivors = np.empty(documents + 1, np.int64)
        return cls(np.zeros(1, _STATE), cells, is_touched, survivors, lanes_of(np.uint8), lanes_of(np.uint16))


@helper
def open_sieve(sieve: Sieve, cursors: Array, among: Among, low: int, size: int) -> None:
    state, total = sieve.state[0], 0.0
    state.low, state.size, state.chunks = low, size, (size >> BLOCK_BITS) + 2
    state.survivors, state.added, state.words, state.most = EVERY_DOCUMENT, 0, 0, 0.0
    for number in range(len(cursors)):
        total += cursors[number].weight
        state.words |= cursors[number].words
    state.unit = RANGE / total if total else 0.0
    if among.is_listed:
        state.survivors = len(among.listed)
        for i in range(len(among.listed)):
            sieve.survivors[i] = among.listed[i]


@helper
def next_postings(sieve: Sieve, lists: Lists, cursors: Array) -> int:
    """Return about how many the next list has in the window."""
    cursor = cursors[sieve.state[0].added]
    return (cursor.end - cursor.begin) * sieve.state[0].size // lists.documents


@helper
def add_next(
    sieve: Sieve, lists: Lists, documents: Documents, among: Among, cursors: Array, threshold: float, scratch: Scratch
) -> None:
    """Add the next list's gains: to every document, or at least to those that may yet reach the threshold."""
    state = sieve.state[0]
    cursor, following = cursors[state.added], cursors[min(state.added + 1, len(cursors) - 1)]
    needed, postings = int((threshold - cursor.bound) * state.unit), next_postings(sieve, lists, cursors)
    is_long, are_few = needed > 0 and postings > state.chunks, 0 <= state.survivors < postings // 4
    if is_long and (are_few or SURVIVOR_COST * _about(sieve, needed) < postings):
        state.survivors = take_best(sieve, among, 1.0, needed, NO_KEY, sieve.survivors)[0]
    curve, marks = _curve_of(cursor, state.unit), _marks_of(cursor.words, state.words)
    sizes = documents.coarse_sizes[cursor.row * lists.documents + state.low :]
    if state.survivors != EVERY_DOCUMENT and is_sought(cursor, state.survivors * (lists.documents // state.size)):
        _seek(sieve, lists, cursors[state.added : state.added + 1], curve, marks, sizes, scratch)
    else:
        prefetch_list(postings_of(lists, following), max(following.begin, following.block * BLOCK), following.end)
        _read(sieve, lists, cursor, curve, marks, sizes, postings < state.chunks, scratch)
    state.added, state.most = state.added + 1, state.most + cursor.weight * state.unit
    if state.added % LISTS_PER_CAP == 0:
        cap = (int(state.most) + 1) << MARK_BITS
        for document in range(state.size):
            sieve.cells[document] = min(sieve.cells[document], cap | (sieve.cells[document] & MARKS))


@helper
def take_best(sieve: Sieve, among: Among, share: float, least: int, below: int, out: Array) -> tuple[int, int]:
    """Fill `out` with the documents that have the best keys below one, and estimates of `least` or more.

    Return their number, and the lowest key if some may have been left out, or else 0.
    """
    cells, survivors, low, size = sieve.cells, sieve.state[0].survivors, sieve.state[0].low, 0
    allowed = among.allowed[low:]
    for i in range(survivors):
        if cells[sieve.survivors[i] - low] >> MARK_BITS >= least:
            size, least = _consider(cells[sieve.survivors[i] - low], sieve.survivors[i], share, least, below, out, size)
    for first in range(0, sieve.state[0].chunks if survivors == EVERY_DOCUMENT else 0, BLOCK):
        touched = at_least(sieve.is_touched, first, 1)
        while touched:
            start, touched = (first + lowest_bit(touched)) * BLOCK, touched & (touched - 1)
            bits = at_least(cells, start, min(max(least, 1), MOST) << MARK_BITS)
            if bits and start + BLOCK <= len(allowed):
                bits &= at_least(allowed, start, 1)
            while bits:
                document, bits = start + lowest_bit(bits), bits & (bits - 1)
                if not len(allowed) or allowed[document]:
                    size, least = _consider(cells[document], low + document, share, least, below, out, size)
    lowest = out[0] if size == len(out) else 0
    for i in range(size):
        out[i] = document_of(out[i])
    return size, lowest


@helper
def clear(sieve: Sieve) -> None:
    for first in range(0, sieve.state[0].chunks, BLOCK):
        touched = at_least(sieve.is_touched, first, 1)
        while touched:
            start, touched = (first + lowest_bit(touched)) * BLOCK, touched & (touched - 1)
            for i in range(BLOCK):
                sieve.cells[start + i] = 0
        for i in range(BLOCK):
            sieve.is_touched[first + i] = 0


@helper
def _curve_of(cursor: Row, unit: float) -> Curve:
    """The margins cover the rounding of single precision, and a size of 0."""
    factor, most = np.float32(cursor.factor * unit * 1.00001), np.float32(cursor.weight * unit * 1.00001)
    return Curve(factor, np.float32(cursor.saturation), np.float32(cursor.base + 1e-20), np.float32(cursor.scale), most)


@helper
def _gain(curve: Curve, tf: int, coarse_size: int) -> int:
    size, frequency = np.float32(np.int32(least_size(coarse_size))), np.float32(tf)
    gain = curve.factor * frequency / (curve.saturation * frequency + curve.base + curve.scale * size)
    return (int(np.int32(gain if gain < curve.most else curve.most)) + 1) << MARK_BITS


@helper
def _marks_of(words: int, all_words: int) -> int:
    """Give each of the query's first words a mark, and any later word all of them."""
    marks = 0
    for mark in range(MARK_BITS):
        marks |= (words & all_words & -all_words != 0) << mark
        all_words &= all_words - 1
    return MARKS if words & all_words else marks


@helper
def _read(
    sieve: Sieve, lists: Lists, cursor: Row, curve: Curve, marks: int, sizes: Array, is_sparse: bool, scratch: Scratch
) -> None:
    postings, cells, lanes, state = postings_of(lists, cursor), sieve.cells, scratch.lanes, sieve.state[0]
    origin, size = cursor.origin + state.low, state.size
    for block in blocks_of(max(cursor.begin, cursor.block * BLOCK), cursor.end):
        if postings.firsts[block] >= origin + size:
            break
        cursor.block = block
        if postings.firsts[block + 1] <= origin:
            continue
        read_documents(postings, block, origin, size, lanes)
        read_tfs(postings, block, scratch.tfs)
        for i in range(BLOCK):
            sieve.sizes[i] = sizes[lanes[i]]
        for i in range(BLOCK):
            sieve.gains[i] = _gain(curve, scratch.tfs[i], sieve.sizes[i])
        for i in range(BLOCK):
            cells[lanes[i]] = ((cells[lanes[i]] + sieve.gains[i]) | marks) & 0xFFFF  # A spare cell may overflow.
        if is_sparse:
            for i in range(BLOCK):
                sieve.is_touched[lanes[i] >> BLOCK_BITS] = 1
    for chunk in range(0 if is_sparse else state.chunks):
        sieve.is_touched[chunk] = 1
    for i in range(BLOCK):
        cells[size + i] = 0


@helper
def _seek(sieve: Sieve, lists: Lists, cursors: Array, curve: Curve, marks: int, sizes: Array, scratch: Scratch) -> None:
    postings, cells, survivors = postings_of(lists, cursors[0]), sieve.cells, sieve.state[0].survivors
    for start in range(0, survivors, BATCH):
        batch = sieve.survivors[start : min(start + BATCH, survivors)]
        find_all(lists, cursors, batch, scratch.found)
        for i in range(len(batch)):
            if scratch.found[i] != ABSENT:
                at = batch[i] - sieve.state[0].low
                gain = _gain(curve, tf_at(postings, scratch.found[i]), sizes[at])
                cells[at], sieve.is_touched[at >> BLOCK_BITS] = (cells[at] + gain) | marks, 1


@helper
def _about(sieve: Sieve, least: int) -> int:
    """Return about how many documents have an estimate or more, by a sample."""
    count, step = 0, sieve.state[0].chunks // SAMPLED_CHUNKS + 1
    for chunk in range(0, sieve.state[0].chunks, step):
        count += bit_count(at_least(sieve.cells, chunk * BLOCK, min(least, MOST) << MARK_BITS))
    return count * step


@helper
def _consider(cell: int, document: int, share: float, least: int, below: int, out: Array, size: int) -> tuple[int, int]:
    """Shortlist a document if it may be among the best; return how many are, and the least estimate now."""
    estimate = int((cell >> MARK_BITS) * share_kept(cell & MARKS, share)) + 1
    if estimate < least or key_of(estimate, document) >= below:
        return size, least
    size = keep(out, size, key_of(estimate, document))
    return size, max(least, estimate_of(out[0]) - 1) if size == len(out) else least
