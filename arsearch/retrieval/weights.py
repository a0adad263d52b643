"""Weigh a plan's clauses by the collection's statistics, which count live documents only.

BM25 is Lucene's. A clause adds `count × idf × tf / (tf + k1 × (1 − b + b × length / mean length))`,
with `idf = ln(1 + (N − df + 0.5) / (df + 0.5))`.

The cosine is ANPE's. A document weighs a unit `tf / max tf × ln(N / df)`, a query weighs it
`(0.5 + 0.5 × tf / max tf) × ln(N / df)`, and a channel scores the cosine of the two vectors.

Either way a clause adds its WEIGHT times a factor of at most 1 that depends on the document.
"""

import math
from typing import NamedTuple

from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings, find_from
from arsearch.indexing.postings import Postings, first_from, seek
from arsearch.indexing.units import CHANNELS, NO_SECOND, list_number
from arsearch.retrieval.plan import BOOST, CHANNEL, COUNT, DF, FIRST, ORDER, SECOND, WEIGHT, Plan

# Columns of `Scorer.channels`. BM25's length term is BASE + SLOPE × length.
CHANNEL_WEIGHT, BASE, SLOPE = range(3)


class Scorer(NamedTuple):
    """A ranking with the statistics of one commit."""

    channels: Array  # float64
    documents: int
    is_cosine: bool


class Lists(NamedTuple):
    """What it takes to find a segment's posting lists."""

    keys: Strings
    postings: Postings
    deleted: Array  # int64, increasing
    documents: int  # Deleted ones included.


@helper
def list_start(lists: Lists, plan: Plan, clause: int) -> int:
    """Return the value that the clause's posting for document 0 would have, or ABSENT."""
    first, second = find_from(lists.keys, plan.keys, plan.clauses[clause, FIRST]), NO_SECOND
    if plan.clauses[clause, SECOND] != NO_SECOND:
        second = find_from(lists.keys, plan.keys, plan.clauses[clause, SECOND])
        first = ABSENT if second == ABSENT else first
    if first == ABSENT:
        return ABSENT
    return list_number(plan.clauses[clause, CHANNEL], first, second, lists.keys.size[0]) * lists.documents


@helper
def count_documents(lists: Lists, plan: Plan, queries: int) -> None:
    """Add the segment's live documents to each clause's DF."""
    for clause in range(plan.starts[queries]):
        start = list_start(lists, plan, clause)
        if start == ABSENT:
            continue
        first, value = first_from(lists.postings, start)
        rank, dead, low = first, 0, 0
        # Leapfrog between the list and the deleted documents, so that the shorter sets the cost.
        while low < len(lists.deleted) and value < start + lists.documents:
            high = len(lists.deleted)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if start + lists.deleted[middle] < value else (low, middle)
            if low < len(lists.deleted):
                rank, value = seek(lists.postings, rank, value, start + lists.deleted[low])
                dead += value == start + lists.deleted[low]
                low += 1
        plan.clauses[clause, DF] += seek(lists.postings, rank, value, start + lists.documents)[0] - first - dead


@helper
def cosine_idf(documents: int, df: int) -> float:
    return math.log(documents / df)


@helper
def weigh(scorer: Scorer, plan: Plan, start: int, stop: int) -> None:
    """Set the WEIGHT and ORDER of one query's clauses. Those that no document has weigh nothing."""
    clauses, amounts = plan.clauses, plan.amounts
    for clause in range(start, stop):
        df = clauses[clause, DF]
        idf = math.log(1 + (scorer.documents - df + 0.5) / (df + 0.5)) if df else 0.0
        weight = scorer.channels[clauses[clause, CHANNEL], CHANNEL_WEIGHT]
        amounts[clause, WEIGHT] = weight * amounts[clause, COUNT] * amounts[clause, BOOST] * idf
    if scorer.is_cosine:
        for channel in range(CHANNELS):
            _weigh_for_cosine(scorer, plan, start, stop, channel)
    # A Shell sort: there are usually a dozen clauses, but a phrase's neighbours can be thousands.
    for clause in range(start, stop):
        clauses[clause, ORDER] = clause
    gap = stop - start
    while gap > 1:
        gap = gap * 3 // 8 | 1
        for position in range(start + gap, stop):
            clause, hole = clauses[position, ORDER], position
            while hole - gap >= start and amounts[clauses[hole - gap, ORDER], WEIGHT] < amounts[clause, WEIGHT]:
                clauses[hole, ORDER] = clauses[hole - gap, ORDER]
                hole -= gap
            clauses[hole, ORDER] = clause


@helper
def _weigh_for_cosine(scorer: Scorer, plan: Plan, start: int, stop: int, channel: int) -> None:
    clauses, amounts = plan.clauses, plan.amounts
    max_count = squares = 0.0
    for clause in range(start, stop):
        if clauses[clause, CHANNEL] == channel and clauses[clause, DF]:
            max_count = max(max_count, amounts[clause, COUNT])
    for clause in range(start, stop):
        if clauses[clause, CHANNEL] == channel and clauses[clause, DF]:
            idf = cosine_idf(scorer.documents, clauses[clause, DF])
            amounts[clause, WEIGHT] = (0.5 + 0.5 * amounts[clause, COUNT] / max_count) * idf * amounts[clause, BOOST]
            squares += amounts[clause, WEIGHT] ** 2
    for clause in range(start, stop):
        if clauses[clause, CHANNEL] == channel and squares:
            amounts[clause, WEIGHT] *= scorer.channels[channel, CHANNEL_WEIGHT] / math.sqrt(squares)
