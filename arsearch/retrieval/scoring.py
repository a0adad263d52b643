"""Find a segment's best documents, by MaxScore over windows of document numbers.

Clauses are taken by falling weight per posting. Once k documents are known, the last clauses
together cannot reach the k-th score, so only the first, *essential* ones can bring a new document. The
rest are read only where some document may still get there. The result is exactly that of scoring
every document. The inner loops count with booleans rather than branch, as data is unpredictable.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, helper
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.postings import BLOCK, count_below, decode
from arsearch.indexing.units import ROOT
from arsearch.retrieval.best import offer, sort_best_first
from arsearch.retrieval.plan import CHANNEL, DF, ORDER, WEIGHT, Plan
from arsearch.retrieval.weights import BASE, CHANNEL_WEIGHT, SLOPE, Lists, Scorer, cosine_idf, locate, weigh

# A window is 62 cells, which one integer can flag, of 2 ** shift documents each. Windows start
# small, so that there is soon a k-th score to prune with.
CELLS, FIRST_SHIFT, LAST_SHIFT = 62, 3, 8
WINDOW = 64 << LAST_SHIFT
# Every match adds at least this, so a total of 0 means unseen. It rounds to 0 in a score.
TRACE = 1e-200
# Bounds are compared with this much slack, which covers the rounding of scores.
SLACK = 1 - 1e-6
# Columns of `Workspace.cursors`: the clause, its list's first value, a block, and the next posting
# in that block, or UNREAD if the block is not decoded yet.
CLAUSE, START, BLOCK_NUMBER, NEXT = range(4)
UNREAD = -1
LONG = 255


class Documents(NamedTuple):
    """What scoring needs to know of a segment's documents."""

    ids: Strings
    sizes: Array  # float32, channel after channel: lengths for BM25, vector norms for the cosine
    short_sizes: Array  # uint8: the same where a size is a whole number below LONG, since bytes stay in the cache
    allowed: Array  # bool, or empty if all are


class Workspace(NamedTuple):
    totals: Array  # float64: the score of each place in the window, 0 between windows
    seen: Array  # int64: the places that have one
    cursors: Array  # int64: a row for each clause that the segment has
    values: Array  # int64: each cursor's decoded block
    tfs: Array  # int64
    chosen: Array  # int64: positions in a block
    bounds: Array  # float64: the most that each cursor, with all after it, can add

    @classmethod
    def for_clauses(cls, clauses: int) -> "Workspace":
        seen, cursors = np.empty(WINDOW + 1, np.int64), np.empty((clauses, NEXT + 1), np.int64)
        values, tfs = np.empty((2, clauses * BLOCK), np.int64)
        return cls(np.zeros(WINDOW), seen, cursors, values, tfs, np.empty(BLOCK + 1, np.int64), np.empty(clauses + 1))


@helper
def best_documents(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    query: int,
    work: Workspace,
    floor: float,
    scores: Array,
    found: Array,
) -> int:
    """Write one query's best documents that score at least `floor`, best first; return their number."""
    weigh(scorer, plan, plan.starts[query], plan.starts[query + 1])
    essential = count = _open_cursors(scorer, lists, plan, query, work)
    size, high, shift, threshold = 0, 0, FIRST_SHIFT - 1, floor * SLACK
    while essential and high < lists.documents:
        shift = min(shift + 1, LAST_SHIFT)
        low, high = high, min(high + (CELLS << shift), lists.documents)
        while essential and work.bounds[essential - 1] < threshold:
            essential -= 1
        seen, cells = 0, -1
        for cursor in range(count):
            if cursor >= essential:
                seen, cells = _keep_hopeful(work, seen, threshold - work.bounds[cursor], shift)
                if not seen:
                    break
            seen = _add_clause(scorer, lists, documents, plan, work, cursor, low, high, seen, cells, shift)
        for place in work.seen[:seen]:
            total, work.totals[place] = work.totals[place], 0.0
            if total >= threshold and (not len(documents.allowed) or documents.allowed[low + place]):
                size = offer(scores, found, documents.ids, size, total, low + place)
                threshold = max(threshold, scores[0] * SLACK) if size == len(scores) - 1 else threshold
    sort_best_first(scores, found, documents.ids, size)
    return size


@helper
def _open_cursors(scorer: Scorer, lists: Lists, plan: Plan, query: int, work: Workspace) -> int:
    count = 0
    for position in range(plan.starts[query], plan.starts[query + 1]):
        clause = plan.clauses[position, ORDER]
        counts = plan.clauses[clause, DF] > 0 and scorer.channels[plan.clauses[clause, CHANNEL], CHANNEL_WEIGHT] > 0
        start, block = locate(lists, plan, clause) if counts else (ABSENT, 0)
        if start != ABSENT:
            work.cursors[count, CLAUSE], work.cursors[count, START] = clause, start
            work.cursors[count, BLOCK_NUMBER], work.cursors[count, NEXT] = block, UNREAD
            count += 1
    work.bounds[count] = 0.0
    for cursor in range(count - 1, -1, -1):
        work.bounds[cursor] = work.bounds[cursor + 1] + plan.amounts[work.cursors[cursor, CLAUSE], WEIGHT]
    return count


@helper
def _keep_hopeful(work: Workspace, seen: int, needed: float, shift: int) -> tuple[int, int]:
    """Drop the documents below `needed`; return how many stay, and a bit for each cell that has one."""
    kept = cells = 0
    for position in range(seen):
        place = work.seen[position] & WINDOW - 1
        stays = work.totals[place] >= needed
        work.totals[place] *= stays
        work.seen[kept & NON_NEGATIVE] = place
        kept, cells = kept + stays, cells | stays * (1 << (place >> shift))
    return kept, cells


@helper
def _add_clause(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    work: Workspace,
    cursor: int,
    low: int,
    high: int,
    seen: int,
    cells: int,
    shift: int,
) -> int:
    """Add a clause's scores in the window; return how many places are now seen.

    If `cells` is -1 the clause is essential. If not, it adds only to the documents already seen.
    """
    clause, start = work.cursors[cursor, CLAUSE], work.cursors[cursor, START]
    block, at = work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT]
    values, tfs, firsts = work.values[cursor * BLOCK :], work.tfs[cursor * BLOCK :], lists.postings.firsts
    channel, weight = plan.clauses[clause, CHANNEL], plan.amounts[clause, WEIGHT]
    # Both models add weight × tf / (saturation × tf + base + slope × size).
    saturation, base, slope = 1.0, scorer.channels[channel, BASE], scorer.channels[channel, SLOPE]
    row = max(channel, ROOT)  # The first three channels have equal lengths, so they share the cache.
    if scorer.is_cosine:
        weight *= cosine_idf(scorer.documents, plan.clauses[clause, DF])
        saturation, base, slope, row = 0.0, 0.0, 1.0, channel
    origin, limit, first = start + low, start + high, row * lists.documents + low
    sizes, short_sizes = documents.sizes[first:], documents.short_sizes[first:]
    while firsts[block] < limit:
        if _overlaps(cells, shift, max(firsts[block], origin) - origin, min(firsts[block + 1], limit) - origin - 1):
            if at == UNREAD:
                decode(lists.postings, block, values, tfs)
                at = 0
            at = at if at == BLOCK or values[at] >= origin else count_below(values, at, BLOCK, origin)
            stop = BLOCK if firsts[block + 1] <= limit else count_below(values, at, BLOCK, limit)
            if cells < 0:
                for i in range(at & NON_NEGATIVE, stop):
                    place = values[i] - origin & WINDOW - 1
                    work.seen[seen & NON_NEGATIVE] = place
                    seen += work.totals[place] == 0
                    work.totals[place] += _gain(
                        weight, tfs[i], saturation, base + slope * _size(short_sizes, sizes, place)
                    )
            else:
                wanted = 0
                for i in range(at & NON_NEGATIVE, stop):
                    work.chosen[wanted & NON_NEGATIVE] = i
                    wanted += work.totals[values[i] - origin & WINDOW - 1] != 0
                for i in work.chosen[:wanted]:
                    place = values[i] - origin & WINDOW - 1
                    work.totals[place] += _gain(
                        weight, tfs[i], saturation, base + slope * _size(short_sizes, sizes, place)
                    )
            at = stop
        if firsts[block + 1] > limit:
            break
        block, at = block + 1, UNREAD
    work.cursors[cursor, BLOCK_NUMBER], work.cursors[cursor, NEXT] = block, at
    return seen


@helper
def _overlaps(cells: int, shift: int, first: int, last: int) -> bool:
    """Whether a flagged cell has any of the places from `first` to `last`."""
    return last >= 0 and (cells & (2 << (last >> shift)) - 1) >> (first >> shift) != 0


@helper
def _size(short_sizes: Array, sizes: Array, place: int) -> float:
    return 1.0 * short_sizes[place] if short_sizes[place] < LONG else 1.0 * sizes[place]


@helper
def _gain(weight: float, tf: int, saturation: float, size_term: float) -> float:
    return weight * tf / (saturation * tf + size_term) + TRACE
