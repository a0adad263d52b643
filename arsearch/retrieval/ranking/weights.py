"""Weigh a plan's clauses by the collection's statistics, which count live documents only.

BM25 is Lucene's. A clause adds `count × idf × tf / (tf + k1 × (1 − b + b × length / mean length))`,
with `idf = ln(1 + (N − df + 0.5) / (df + 0.5))`.

The cosine is ANPE's. A document weighs a unit `tf / max tf × ln(N / df)`, a query weighs it
`(0.5 + 0.5 × tf / max tf) × ln(N / df)`, and a channel scores the cosine of the two vectors.

Either way a clause adds its `weight` times a factor of at most 1 that depends on the document. Under BM25
the clauses of a group all take the highest df among them, so that a rare variant cannot win by its idf.
"""

import math
from typing import NamedTuple

from arsearch.compute.intrinsics import bit_count
from arsearch.compute.kernels import Array, Row, helper
from arsearch.retrieval.query.plan import Plan


class Scorer(NamedTuple):
    """A ranking with the statistics of one commit."""

    policy: Array  # POLICY, for each channel
    documents: int
    is_cosine: bool
    long_query: int  # In words.


@helper
def cosine_idf(documents: int, df: int) -> float:
    return math.log(documents / df)


@helper
def is_scored(scorer: Scorer, clause: Row) -> bool:
    return clause.df > 0 and clause.count > 0 and scorer.policy[clause.unit].weight > 0


@helper
def weigh(scorer: Scorer, plan: Plan, query: Row) -> None:
    """Set the weight and the order of one query's clauses. Those that no document has weigh nothing."""
    clauses, start, stop, words = plan.clauses, query.first_clause, query.end_clause, 0
    for number in range(start, stop):
        clauses[number].group_df, clauses[number].merit = 0, 0.0
    for number in range(start, stop):
        leader = clauses[clauses[number].group]
        leader.group_df = max(leader.group_df, clauses[number].df)
    for number in range(start, stop):
        clause = clauses[number]
        clause.weight, df = 0.0, clauses[clause.group].group_df
        if is_scored(scorer, clause):
            idf = math.log(1 + (scorer.documents - df + 0.5) / (df + 0.5))
            clause.weight = scorer.policy[clause.unit].weight * clause.count * clause.boost * idf
            words |= clause.words
    query.share = _one_word_share(scorer, words)
    for channel in range(len(scorer.policy) if scorer.is_cosine else 0):
        _weigh_for_cosine(scorer, clauses[start:stop], channel)
    query.end_scored = _order(scorer, clauses, start, stop)


@helper
def _one_word_share(scorer: Scorer, words: int) -> float:
    """A document with just one of a short query's words must not win by repeating it, or by having it in its title."""
    count = bit_count(words)
    return count / scorer.long_query if 1 < count < scorer.long_query else 1.0


@helper
def _weigh_for_cosine(scorer: Scorer, clauses: Array, channel: int) -> None:
    max_count = squares = 0.0
    for i in range(len(clauses)):
        if clauses[i].unit == channel and is_scored(scorer, clauses[i]):
            max_count = max(max_count, clauses[i].count)
    for i in range(len(clauses)):
        clause = clauses[i]
        if clause.unit == channel and is_scored(scorer, clause):
            idf = cosine_idf(scorer.documents, clause.df)
            clause.weight = (0.5 + 0.5 * clause.count / max_count) * idf * clause.boost
            squares += clause.weight**2
    for i in range(len(clauses) if squares else 0):
        if clauses[i].unit == channel:
            clauses[i].weight *= scorer.policy[channel].weight / math.sqrt(squares)


@helper
def _order(scorer: Scorer, clauses: Array, start: int, end: int) -> int:
    """List the clauses that score, with groups in order of the weight that they bring for each posting that they cost.

    Return where the list ends. It is a Shell sort: there are usually a dozen, but a word's phrases can be thousands.
    """
    stop = start
    for number in range(start, end):
        leader = clauses[clauses[number].group]
        leader.merit = max(leader.merit, clauses[number].weight / (leader.group_df + 1))
        clauses[stop].order = number
        stop += is_scored(scorer, clauses[number])
    gap = stop - start
    while gap > 1:
        gap = (gap * 3 // 8) | 1
        for position in range(start + gap, stop):
            number, hole = clauses[position].order, position
            while hole - gap >= start and _comes_before(clauses, number, clauses[hole - gap].order):
                clauses[hole].order = clauses[hole - gap].order
                hole -= gap
            clauses[hole].order = number
    return stop


@helper
def _comes_before(clauses: Array, one: int, other: int) -> bool:
    group, other_group = clauses[one].group, clauses[other].group
    own, others = clauses[group].merit, clauses[other_group].merit
    return own > others or (own == others and group < other_group)
