"""Kernel helpers that add clauses to the plan that is being drafted.

A query is not tagged, being too short to give context: every adjacent pair of its lemmas is looked up.
"""

import math
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alternatives import ALTERNATIVE_COLUMNS, MAX_ALTERNATIVES
from arsearch.compute.kernels import Array, Row, helper
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import COLUMN, HAS_PAIRS, HAS_SINGLES, KINDS, NO_SECOND
from arsearch.retrieval.query.plan import CLAUSES, IS_ALTERNATIVE, IS_LOOSE, QUERIES, WORD_BITS, Plan, record

# Log frequencies in the lexicon, in hundredths: all rarer words count alike, and a typical one counts 1.
RARE_WORD, TYPICAL_WORD = 800, 1000
CHANNEL_COUNT = len(COLUMN)
# `words` counts those that rank. `previous` and `current` are the last two's lemmas, while nothing parts them.
_PROGRESS = record("token words previous current")


class Draft(NamedTuple):
    progress: Array  # One row.
    latest: Array  # For each key, the last clause that has it first.
    leaders: Array  # For each channel, the groups of the last word: of its key, and of its pair.
    alternatives: Array

    @classmethod
    def new(cls, keys: int) -> Draft:
        alternatives = np.empty((MAX_ALTERNATIVES, ALTERNATIVE_COLUMNS), np.int32)
        return cls(
            np.zeros(1, _PROGRESS), np.empty(keys, np.int64), np.empty((CHANNEL_COUNT, 2), np.int64), alternatives
        )


@helper
def next_row(plan: Plan, table: int) -> int:
    plan.sizes[table] += 1
    return plan.sizes[table] - 1


@helper
def word_boost(frequency: int, commonness: float) -> float:
    return math.exp((TYPICAL_WORD - max(frequency, RARE_WORD)) / 100 * commonness)


@helper
def open_word(draft: Draft, plan: Plan, leaf: Row, lemma: int) -> None:
    """Start the next word that ranks. An alternative goes on with the last, and so joins its groups."""
    if not leaf.role & IS_ALTERNATIVE:
        progress = draft.progress[0]
        progress.previous, progress.current = progress.current, lemma
        progress.words += 1
        plan.queries[plan.sizes[QUERIES]].loose_words += leaf.role & IS_LOOSE != 0
        for channel in range(CHANNEL_COUNT):
            draft.leaders[channel, 0] = draft.leaders[channel, 1] = ABSENT


@helper
def rank_word(draft: Draft, plan: Plan, policy: Array, leaf: Row, row: Array, boost: float) -> None:
    """Add a described word's clause in each channel that ranks, and those of its pair with the word before."""
    previous = draft.progress[0].previous
    for place in range(2 * CHANNEL_COUNT):
        channel, is_pair = place >> 1, place & 1
        first, second = (previous, row[pieces.TERM]) if is_pair else (row[COLUMN[channel]], NO_SECOND)
        has_list = (HAS_PAIRS if is_pair else HAS_SINGLES)[channel] and (KINDS[channel] >> row[pieces.KIND]) & 1
        if policy[channel].weight and has_list and first != ABSENT:
            number = clause_for(draft, plan, channel, channel, first, second, draft.leaders[channel, is_pair])
            draft.leaders[channel, is_pair] = plan.clauses[number].group
            count_in(draft, plan.clauses[number], leaf, leaf.weight if is_pair else boost)


@helper
def clause_for(draft: Draft, plan: Plan, unit: int, channel: int, first: int, second: int, group: int) -> int:
    """Return the current query's clause for a list, in a group or else leading its own; add it if there is none."""
    number = ABSENT if first == ABSENT else draft.latest[first]
    while number >= plan.queries[plan.sizes[QUERIES]].first_clause:
        clause = plan.clauses[number]
        is_in_group = clause.group == (number if group == ABSENT else group)
        if clause.channel == channel and clause.second == second and clause.unit == unit and is_in_group:
            return number
        number = clause.next
    number = next_row(plan, CLAUSES)
    clause = plan.clauses[number]
    clause.unit, clause.channel, clause.first, clause.second = unit, channel, first, second
    clause.group = number if group == ABSENT else group
    clause.is_loose = clause.df = clause.words = clause.last_word = 0
    clause.count = clause.boost = 0.0
    if first != ABSENT:
        clause.next, draft.latest[first] = draft.latest[first], number
    return number


@helper
def any_clause_for(draft: Draft, plan: Plan, channel: int, key: int) -> int:
    """Return a clause of the current query that names a key's list, however it scores."""
    number = draft.latest[key]
    while number >= plan.queries[plan.sizes[QUERIES]].first_clause:
        if plan.clauses[number].channel == channel and plan.clauses[number].second == NO_SECOND:
            return number
        number = plan.clauses[number].next
    return clause_for(draft, plan, channel, channel, key, NO_SECOND, ABSENT)


@helper
def count_in(draft: Draft, clause: Row, leaf: Row, boost: float) -> None:
    """Count the current word as an occurrence of a clause's unit: once, even if its alternatives share a root."""
    word = draft.progress[0].words
    if not clause.count:
        clause.boost = boost
        clause.words = (1 << (word % WORD_BITS)) | (1 << ((word - (clause.second != NO_SECOND)) % WORD_BITS))
    clause.count += clause.last_word != word
    clause.last_word = word
    clause.is_loose |= leaf.role & (IS_LOOSE | IS_ALTERNATIVE) != 0
