"""Weigh a plan's clauses by the collection's statistics, which count live documents only.

BM25 is Lucene's. A clause adds `count × idf × tf / (tf + k1 × (1 − b + b × length / mean length))`,
with `idf = ln(1 + (N − df + 0.5) / (df + 0.5))`.

The cosine is ANPE's. A document weighs a unit `tf / max tf × ln(N / df)`, a query weighs it
`(0.5 + 0.5 × tf / max tf) × ln(N / df)`, and a channel scores the cosine of the two vectors.

Either way a clause adds its WEIGHT times a factor of at most 1 that depends on the document.
"""

import math
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, helper
from arsearch.compute.strings import ABSENT, Strings, find_from, hash_of, prefetch_strings
from arsearch.indexing.postings import BLOCK, Postings, block_of, count_below, decode, gallop, prefetch_block
from arsearch.indexing.snapshot import Part
from arsearch.indexing.units import CHANNELS, NO_SECOND, list_number
from arsearch.retrieval.plan import (
    BOOST,
    CHANNEL,
    COUNT,
    DF,
    FIRST,
    FIRST_BLOCK,
    LAST_BLOCK,
    ORDER,
    SECOND,
    START,
    WEIGHT,
    Plan,
)

# Columns of `Scorer.channels`. BM25's length term is BASE + SLOPE × length; the cosine has 0 for both.
CHANNEL_WEIGHT, BASE, SLOPE = range(3)
ALL_ALLOWED = np.zeros(0, bool)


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
    live: Array  # bool, or empty if none is deleted
    documents: int  # Deleted ones included.

    @classmethod
    def of(cls, part: Part) -> "Lists":
        segment = part.segment
        return cls(
            segment.keys, segment.postings, part.deleted, part.live if len(part.deleted) else ALL_ALLOWED, segment.size
        )


@helper
def locate(lists: Lists, plan: Plan, start: int, stop: int, spare: Array) -> None:
    """Give some clauses their START, the value that a posting for document 0 would have, and its block.

    Each step is taken for all of them together, so that their cache misses overlap.
    """
    clauses, firsts = plan.clauses, lists.postings.firsts
    for clause in range(start, stop):
        spare[clause - start] = hash_of(plan.keys, clauses[clause, FIRST])
    prefetch_strings(lists.keys, spare[: stop - start])
    for clause in range(start, stop):
        first, second = find_from(lists.keys, plan.keys, clauses[clause, FIRST]), NO_SECOND
        if clauses[clause, SECOND] != NO_SECOND:
            second = find_from(lists.keys, plan.keys, clauses[clause, SECOND])
            first = ABSENT if second == ABSENT else first
        value = list_number(clauses[clause, CHANNEL], first, second, lists.keys.size[0]) * lists.documents
        clauses[clause, START], clauses[clause, FIRST_BLOCK] = ABSENT if first == ABSENT else value, 0
    size = len(firsts) - 1
    while size > 1:
        half = size >> 1
        for clause in range(start & NON_NEGATIVE, stop):
            block = clauses[clause, FIRST_BLOCK]
            clauses[clause, FIRST_BLOCK] += half * (firsts[block + half & NON_NEGATIVE] <= clauses[clause, START])
        size -= half
    for clause in range(start, stop):
        prefetch_block(lists.postings, clauses[clause, FIRST_BLOCK])


@helper
def count_documents(lists: Lists, plan: Plan, queries: int, values: Array, tfs: Array) -> None:
    """Add the segment's live documents to each clause's DF. The arrays are room for a block."""
    postings, clauses = lists.postings, plan.clauses
    for low in range(0, plan.starts[queries], BLOCK):
        high = min(low + BLOCK, plan.starts[queries])
        locate(lists, plan, low, high, values)
        for clause in range(low, high):
            stop = clauses[clause, START] + lists.documents * (clauses[clause, START] != ABSENT)
            clauses[clause, LAST_BLOCK] = block_of(postings, stop - 1, clauses[clause, FIRST_BLOCK])
        for clause in range(low, high):
            prefetch_block(postings, clauses[clause, LAST_BLOCK])
        for clause in range(low, high):
            start, first, last = clauses[clause, START], clauses[clause, FIRST_BLOCK], clauses[clause, LAST_BLOCK]
            if start != ABSENT:
                clauses[clause, DF] += _live_postings(lists, start, first, last, values, tfs)


@helper
def _live_postings(lists: Lists, start: int, first: int, last: int, values: Array, tfs: Array) -> int:
    """Count the list that begins at a value in the first block, and ends in the last."""
    postings, deleted = lists.postings, lists.deleted
    decode(postings, first, values, tfs)
    df = (last - first) * BLOCK - count_below(values, 0, BLOCK, start)
    if last != first:
        decode(postings, last, values, tfs)
    df += count_below(values, 0, BLOCK, start + lists.documents)
    # Only the blocks that a deleted document falls in are read.
    block, dead = first, 0
    while dead < len(deleted) and block <= last:
        block = block_of(postings, start + deleted[dead], block)
        decode(postings, block, values, tfs)
        stop = count_below(values, 0, BLOCK, start + lists.documents)
        for i in range(count_below(values, 0, BLOCK, start) & NON_NEGATIVE, stop):
            df -= not lists.live[values[i] - start & NON_NEGATIVE]
        block, dead = block + 1, gallop(deleted, dead, postings.firsts[block + 1] - start)
    return df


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
            while hole - gap >= start and _yield(plan, clauses[hole - gap, ORDER]) < _yield(plan, clause):
                clauses[hole, ORDER] = clauses[hole - gap, ORDER]
                hole -= gap
            clauses[hole, ORDER] = clause


@helper
def _yield(plan: Plan, clause: int) -> float:
    """The weight that a clause brings for each posting that it costs."""
    return plan.amounts[clause, WEIGHT] / (plan.clauses[clause, DF] + 1)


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
