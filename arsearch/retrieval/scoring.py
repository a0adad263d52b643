"""Find a segment's best documents, by block-max MaxScore over windows of document numbers.

In each window, clauses add their scores one after another, by falling weight per posting. Once k
documents are known, a posting is scored only if its document could still reach the k-th score,
given its total so far and the most that this block and the later clauses can add. A block in which
no document could is not decoded. The result is exactly that of scoring every document.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.intrinsics import lowest_bit
from arsearch.compute.kernels import NON_NEGATIVE, Array, helper
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.postings import BLOCK, Postings, count_below, decode, extremes
from arsearch.indexing.units import ROOT
from arsearch.retrieval.best import offer
from arsearch.retrieval.plan import CHANNEL, DF, FIRST_BLOCK, ORDER, START, WEIGHT, Plan
from arsearch.retrieval.weights import BASE, CHANNEL_WEIGHT, SLOPE, Lists, Scorer, cosine_idf, locate, weigh

# A window is 62 cells, which one integer can flag, of 2 ** shift documents each. Windows start
# small, so that there is soon a k-th score to prune with.
CELLS, FIRST_SHIFT, LAST_SHIFT = 62, 3, 8
ALL_CELLS, MAX_PLACES = 2**CELLS - 1, CELLS << LAST_SHIFT
# Every match adds at least this, so a total of 0 means unseen. It rounds to 0 in a score.
TRACE = 1e-200
# Bounds are compared with this much slack, which covers the rounding of scores.
SLACK = 1 - 1e-6
# Columns of `Workspace.cursors`: a clause, its list's first value, its channel, a block, and the
# next posting in that block, or UNREAD if the block is not decoded yet.
CLAUSE, LIST_START, LIST_CHANNEL, BLOCK_NUMBER, NEXT = range(5)
UNREAD = -1
LONG = 255


class Documents(NamedTuple):
    """What scoring needs to know of a segment's documents."""

    first: int  # The snapshot's number for the first of them.
    ids: Strings  # The whole snapshot's.
    sizes: Array  # float32, channel after channel: lengths for BM25, vector norms for the cosine
    short_sizes: Array  # uint8: the same, since bytes stay in the cache, or LONG to refer to `sizes`
    allowed: Array  # bool, or empty if all are


class Workspace(NamedTuple):
    totals: Array  # float64: the score of each place in the window, 0 between windows
    peaks: Array  # float64: the highest total in each cell
    seen: Array  # int64: the places that have a total
    cursors: Array  # int64: a row for each clause that the segment has
    values: Array  # int64: each cursor's decoded block
    tfs: Array  # int64
    bounds: Array  # float64: the most that each cursor, with all after it, can add in the window

    @classmethod
    def for_clauses(cls, clauses: int) -> "Workspace":
        seen, cursors = np.empty(MAX_PLACES + 1, np.int64), np.empty((clauses, NEXT + 1), np.int64)
        values, tfs = np.empty((2, clauses * BLOCK), np.int64)
        return cls(np.zeros(MAX_PLACES), np.empty(CELLS), seen, cursors, values, tfs, np.empty(clauses + 1))


class Window(NamedTuple):
    """The documents from `low` up to `high`. A document's *place* is its number less `low`."""

    low: int
    high: int
    shift: int


@helper
def offer_documents(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    query: int,
    work: Workspace,
    scores: Array,
    found: Array,
    size: int,
) -> int:
    """Offer one query's documents to the heap of its best, which has `size` so far; return the new size."""
    weigh(scorer, plan, plan.starts[query], plan.starts[query + 1])
    cursors = _open_cursors(scorer, lists, plan, query, work)
    threshold, window = _threshold(scores, size), Window(0, 0, FIRST_SHIFT - 1)
    while cursors and window.high < lists.documents:
        shift = min(window.shift + 1, LAST_SHIFT)
        window = Window(window.high, min(window.high + (CELLS << shift), lists.documents), shift)
        _bound_cursors(scorer, lists.postings, plan, work, cursors, window)
        seen, cells = 0, _open_cells(documents.allowed, work, window)
        for cursor in range(cursors):
            if _next_document(lists.postings, work, cursor) < window.high:
                cells &= _cells_reaching(work, threshold - work.bounds[cursor])
                if not cells:
                    break
                needed = threshold - work.bounds[cursor + 1]
                seen = _add_clause(scorer, lists, documents, plan, work, cursor, window, cells, needed, seen)
        for i in range(seen if _cells_reaching(work, threshold) else 0):
            place = work.seen[i] & NON_NEGATIVE
            total = work.totals[place]
            if total >= threshold and (not len(documents.allowed) or documents.allowed[window.low + place]):
                size = offer(scores, found, documents.ids, size, total, documents.first + window.low + place)
                threshold = _threshold(scores, size)
        for i in range(seen):
            work.totals[work.seen[i] & NON_NEGATIVE] = 0.0
    return size


@helper
def _threshold(scores: Array, size: int) -> float:
    """Return what a document must score to enter the heap."""
    return scores[0] * SLACK if size == len(scores) - 1 else 0.0


@helper
def _open_cursors(scorer: Scorer, lists: Lists, plan: Plan, query: int, work: Workspace) -> int:
    locate(lists, plan, plan.starts[query], plan.starts[query + 1], work.values)
    count, clauses, cursors = 0, plan.clauses, work.cursors
    for position in range(plan.starts[query], plan.starts[query + 1]):
        clause = clauses[position, ORDER]
        start, channel = clauses[clause, START], clauses[clause, CHANNEL]
        if start != ABSENT and clauses[clause, DF] and scorer.channels[channel, CHANNEL_WEIGHT]:
            cursors[count, CLAUSE], cursors[count, LIST_START], cursors[count, LIST_CHANNEL] = clause, start, channel
            cursors[count, BLOCK_NUMBER], cursors[count, NEXT] = clauses[clause, FIRST_BLOCK], UNREAD
            count += 1
    return count


@helper
def _next_document(postings: Postings, work: Workspace, cursor: int) -> int:
    """Return a number that none of the cursor's remaining documents is below."""
    block, at = work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT]
    value = work.values[cursor * BLOCK + at] if 0 <= at < BLOCK else postings.firsts[block + (at == BLOCK)]
    return value - work.cursors[cursor, LIST_START]


@helper
def _bound_cursors(scorer: Scorer, postings: Postings, plan: Plan, work: Workspace, count: int, window: Window) -> None:
    """Move the cursors to the window, and set their bounds."""
    bound = work.bounds[count] = 0.0
    for cursor in range(count - 1, -1, -1):
        start, block = work.cursors[cursor, LIST_START], work.cursors[cursor, BLOCK_NUMBER]
        while postings.firsts[block + 1 & NON_NEGATIVE] <= start + window.low:
            block += 1
            work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT] = block, UNREAD
        if _next_document(postings, work, cursor) < window.high:
            channel, divisor = work.cursors[cursor, LIST_CHANNEL], np.inf
            base, slope = scorer.channels[channel, BASE], scorer.channels[channel, SLOPE]
            while postings.firsts[block & NON_NEGATIVE] < start + window.high:
                divisor, block = min(divisor, _least_divisor(postings, block, base, slope)), block + 1
            bound += plan.amounts[work.cursors[cursor, CLAUSE], WEIGHT] / divisor
        work.bounds[cursor] = bound


@helper
def _least_divisor(postings: Postings, block: int, base: float, slope: float) -> float:
    """A posting adds its clause's weight over 1 + base / tf + slope × length / tf, or less for the cosine."""
    tf, spacing = extremes(postings, block)
    return 1 + base / tf + slope * spacing


@helper
def _open_cells(allowed: Array, work: Workspace, window: Window) -> int:
    """Clear the cells' peaks; return a bit for each cell that may have an allowed document."""
    for cell in range(CELLS):
        work.peaks[cell] = 0.0
    if not len(allowed):
        return ALL_CELLS
    cells = 0
    for start in range(window.low, window.high, 1 << window.shift):
        if allowed[start] or sum(allowed[start : start + (1 << window.shift)]):
            cells |= 1 << (start - window.low >> window.shift)
    return cells


@helper
def _cells_reaching(work: Workspace, total: float) -> int:
    if total <= 0:
        return ALL_CELLS
    cells = 0
    for cell in range(CELLS):
        cells |= (work.peaks[cell] >= total) * (1 << cell)
    return cells


@helper
def _add_clause(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    work: Workspace,
    cursor: int,
    window: Window,
    cells: int,
    needed: float,
    seen: int,
) -> int:
    """Add a clause's scores, in the flagged cells, to the totals that it may raise to `needed`.

    Return how many places are now seen.
    """
    clause, channel = work.cursors[cursor, CLAUSE], work.cursors[cursor, LIST_CHANNEL]
    block, at = work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT]
    values, tfs, postings = work.values[cursor * BLOCK :], work.tfs[cursor * BLOCK :], lists.postings
    weight, base, slope = plan.amounts[clause, WEIGHT], scorer.channels[channel, BASE], scorer.channels[channel, SLOPE]
    # Both models add factor × tf / (saturation × tf + base + scale × size).
    factor, saturation, scale = weight, 1.0, slope
    row = max(channel, ROOT)  # The first three channels have equal lengths, so they share the cache.
    if scorer.is_cosine:
        factor, saturation, scale = weight * cosine_idf(scorer.documents, plan.clauses[clause, DF]), 0.0, 1.0
        row = channel
    origin, first = work.cursors[cursor, LIST_START] + window.low, row * lists.documents + window.low
    limit, sizes, short_sizes = (
        origin + window.high - window.low,
        documents.sizes[first:],
        documents.short_sizes[first:],
    )
    while postings.firsts[block & NON_NEGATIVE] < limit:
        start, following = postings.firsts[block & NON_NEGATIVE], postings.firsts[block + 1 & NON_NEGATIVE]
        if _overlaps(cells, window.shift, max(start, origin) - origin, min(following, limit) - origin - 1):
            if at == UNREAD:
                decode(postings, block, values, tfs)
                at = 0
            at = at if at == BLOCK or values[at] >= origin else count_below(values, at, BLOCK, origin)
            stop = BLOCK if following <= limit else count_below(values, at, BLOCK, limit)
            hopeful = needed - weight / _least_divisor(postings, block, base, slope)
            flags = _postings_reaching(work.totals, values[at:stop], origin, hopeful)
            while flags:
                i, flags = at + lowest_bit(flags) & NON_NEGATIVE, flags & flags - 1
                place = values[i] - origin & NON_NEGATIVE
                size = 1.0 * short_sizes[place] if short_sizes[place] < LONG else 1.0 * sizes[place]
                gain = factor * tfs[i] / (saturation * tfs[i] + base + scale * size) + TRACE
                seen = _raise_total(work, place, window.shift, gain, seen)
            at = stop
        if following > limit:
            break
        block, at = block + 1, UNREAD
    work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT] = block, at
    return seen


@helper
def _overlaps(cells: int, shift: int, first: int, last: int) -> bool:
    """Whether a flagged cell has any of the places from `first` to `last`."""
    return (cells & (2 << (last >> shift)) - 1) >> (first >> shift) != 0


@helper
def _postings_reaching(totals: Array, values: Array, origin: int, total: float) -> int:
    """Return a bit for each posting whose document has that total. A branch would be mispredicted."""
    if total <= 0 and len(values):
        return (2 << len(values) - 1) - 1
    flags = 0
    for i in range(len(values) - 1, -1, -1):
        flags += flags + (totals[values[i & NON_NEGATIVE] - origin & NON_NEGATIVE] >= total)
    return flags


@helper
def _raise_total(work: Workspace, place: int, shift: int, gain: float, seen: int) -> int:
    before, cell = work.totals[place], place >> shift & NON_NEGATIVE
    work.totals[place], work.peaks[cell] = before + gain, max(work.peaks[cell], before + gain)
    work.seen[seen & NON_NEGATIVE] = place
    return seen + (before == 0)
