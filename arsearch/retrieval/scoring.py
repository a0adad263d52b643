"""Find a segment's best documents, by MaxScore over windows of document numbers.

Clauses are taken by falling weight. Once k documents are known, the lightest clauses together
cannot reach the k-th score, so only the heavier, *essential* ones can bring a new document. The
rest are read only for the documents that may still get there. The result is exactly that of
scoring every document.
"""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.postings import BLOCK, decode, first_from, seek
from arsearch.retrieval.best import offer, sort_best_first
from arsearch.retrieval.plan import CHANNEL, DF, ORDER, WEIGHT, Plan
from arsearch.retrieval.weights import BASE, CHANNEL_WEIGHT, SLOPE, Lists, Scorer, cosine_idf, list_start, weigh

WINDOW = 4096
UNSEEN = -1.0
# Bounds are compared with this much slack, which covers the rounding of scores.
SLACK = 1 - 1e-6
# Columns of `Workspace.cursors`.
CLAUSE, START, RANK, VALUE = range(4)


class Documents(NamedTuple):
    """What scoring needs to know of a segment's documents."""

    ids: Strings
    sizes: Array  # float32 [CHANNELS, documents]: lengths for BM25, vector norms for the cosine
    allowed: Array  # bool, or empty if all are


class Workspace(NamedTuple):
    totals: Array  # float64: each score in the window, UNSEEN between windows
    seen: Array  # int64: the window's documents that have one
    rows: Array  # int64: decoded postings
    cursors: Array  # int64: a row for each clause that the segment has
    bounds: Array  # float64: the most that each of those, with all after it, can add

    @classmethod
    def for_clauses(cls, clauses: int) -> "Workspace":
        seen, rows = np.empty(WINDOW + 1, np.int64), np.empty((WINDOW + BLOCK, 2), np.int64)
        return cls(
            np.full(WINDOW, UNSEEN),
            seen,
            rows,
            np.empty((clauses, VALUE + 1), np.int64),
            np.empty(clauses + 1),
        )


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
    size = high = 0
    threshold = floor * SLACK
    while True:
        while essential and work.bounds[essential - 1] < threshold:
            essential -= 1
        low = lists.documents
        for cursor in range(essential):
            low = min(low, work.cursors[cursor, VALUE] - work.cursors[cursor, START])
        if low >= lists.documents:
            break
        high, seen = min(low + WINDOW, lists.documents), 0
        for cursor in range(essential):
            seen = _add_clause(scorer, lists, documents, plan, work, cursor, low, low, high, seen, True)
        for cursor in range(essential, count):
            seen, first, last = _keep_hopeful(work, seen, threshold - work.bounds[cursor])
            if not seen:
                break
            _add_clause(scorer, lists, documents, plan, work, cursor, low, low + first, low + last + 1, seen, False)
        for place in work.seen[:seen]:
            total, work.totals[place] = work.totals[place], UNSEEN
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
        start = list_start(lists, plan, clause) if counts else ABSENT
        if start != ABSENT:
            work.cursors[count, CLAUSE], work.cursors[count, START] = clause, start
            work.cursors[count, RANK], work.cursors[count, VALUE] = first_from(lists.postings, start)
            count += work.cursors[count, VALUE] < start + lists.documents
    work.bounds[count] = 0.0
    for cursor in range(count - 1, -1, -1):
        work.bounds[cursor] = work.bounds[cursor + 1] + plan.amounts[work.cursors[cursor, CLAUSE], WEIGHT]
    return count


@helper
def _keep_hopeful(work: Workspace, seen: int, needed: float) -> tuple[int, int, int]:
    """Drop the documents below `needed`; return how many stay, and the first and last of their places."""
    kept, first, last = 0, WINDOW, 0
    for place in work.seen[:seen]:
        if work.totals[place] >= needed:
            work.seen[kept] = place
            kept, first, last = kept + 1, min(first, place), max(last, place)
        else:
            work.totals[place] = UNSEEN
    return kept, first, last


@helper
def _add_clause(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    work: Workspace,
    cursor: int,
    window: int,
    low: int,
    high: int,
    seen: int,
    is_essential: bool,
) -> int:
    """Add a clause's scores for the documents from `low` up to `high`; return how many are now seen."""
    cursors, totals = work.cursors, work.totals
    clause, start = cursors[cursor, CLAUSE], cursors[cursor, START]
    if cursors[cursor, VALUE] >= start + high:
        return seen
    rank, value = seek(lists.postings, cursors[cursor, RANK], cursors[cursor, VALUE], start + low)
    count, cursors[cursor, RANK], cursors[cursor, VALUE] = decode(lists.postings, rank, value, start + high, work.rows)
    channel, weight = plan.clauses[clause, CHANNEL], plan.amounts[clause, WEIGHT]
    base, slope = scorer.channels[channel, BASE], scorer.channels[channel, SLOPE]
    if scorer.is_cosine:
        weight *= cosine_idf(scorer.documents, plan.clauses[clause, DF])
    for row in range(count):
        document, tf = work.rows[row, 0] - start, work.rows[row, 1]
        total = totals[document - window]
        if is_essential or total != UNSEEN:
            size = documents.sizes[channel, document]
            work.seen[seen] = document - window
            seen += total == UNSEEN
            totals[document - window] = max(total, 0.0) + weight * tf / (
                size if scorer.is_cosine else tf + base + slope * size
            )
    return seen
