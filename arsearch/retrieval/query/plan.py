"""A plan: queries as tables that kernels can run.

A query's *leaves* are its runs of words. Each *word* has *choices*, the keys by which a piece of
text may be that word. A *clause* names one posting list, and a *need* says that a match is in one of
some lists. Keys are numbers in `Plan.keys`.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.channels import NO_CHANNEL, NO_SECOND
from arsearch.retrieval.query.tree import IN_ORDER

(
    RANKS,  # Its words have clauses in the ranking's channels.
    IS_MARKED,  # Its occurrences are highlighted.
    IS_LOOSE,  # Its words stand each alone, and its stop words are dropped.
    IS_PREFIX,
    IS_KEY,  # Its text is a key, not to be analysed.
    IS_COMPUTED,  # No stored list serves it, so one is computed.
    IS_ALTERNATIVE,  # To the word before it.
    KEEPS_PAUSE,  # Where it has punctuation, a match has too.
    ENDS_QUERY,
) = (1 << bit for bit in range(9))
NO_CONJUNCTION, MAIN_CONJUNCTION = -1, 0
SEARCHED_FIELDS = 0


def record(integers: str, reals: str = "") -> np.dtype[np.void]:
    """Describe a table's rows: 64-bit fields with these names."""
    return np.dtype([(name, np.int64) for name in integers.split()] + [(name, np.float64) for name in reals.split()])


def copy_of(records: Array) -> Array:
    """As bytes, since numpy copies records field by field."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)


class Leaf(NamedTuple):
    """What the planner is told of a run of words."""

    role: int
    level: int  # The channel whose key a piece must share with a word.
    lists: int = NO_CHANNEL  # The channel whose lists hold every document with such a piece.
    conjunction: int = NO_CONJUNCTION  # The leaves of one are sought together.
    scope: int = SEARCHED_FIELDS  # Its number among the request's.
    slop: int = IN_ORDER
    weight: float = 1.0


LEAF = np.dtype(
    record("role level lists conjunction scope slop", "weight").descr
    # The planner adds these. `is_read`: its lists only narrow the documents down. `clause`: its computed list.
    + record("first_word end_word is_read clause").descr
)
pack_leaf = struct.Struct("=6qd32x").pack
# `share` is the part of its score that a document keeps if it has just one of the words.
QUERY = record("first_clause end_clause end_scored loose_words lacks_word", "share")
# A word's choices are those that match, up to `end_matching`; those that are also highlighted, up to `end_shown`;
# and those that are highlighted if nothing else is, up to `end_choice`. `is_stop`: a stop word may match it.
# `is_listed`: its choices' lists hold all its documents. Only a plain word has a `query`. With a `doubt`, the
# collection may show that it is a name, and its `root` wrong.
WORD = record(
    "first_choice end_matching end_shown end_choice is_stop is_listed follows_pause query doubt root", "boost"
)
# `row` is the channel's in a segment's keys, or PREFIX_ROW. `clause` has its list to match by, `ranking` to rank by.
# `kinds` has a bit for each kind of piece that it takes.
CHOICE = record("row key clause kinds ranking is_spelling", "name_weight")
PREFIX_ROW = -1
NEED = record("conjunction first_choice end_choice is_met")
# A clause names a list of a `channel`, or with no `first` a computed one, and scores it as the channel `unit` does.
# Clauses with one `group`, the number of the first, score as one word. `words` has a bit for each query word that it
# stands for. `next` chains those with the same first key, and `order` lists those that score by falling `merit`.
CLAUSE = record(
    "channel first second group unit words is_loose last_word df group_df next order", "merit count boost weight"
)
WORD_BITS = 15
# For each channel: its weight; the two terms of BM25's `k1 × (1 − b + b × length / mean length)`; and the power of a
# word's count in the lexicon by which its clauses are divided.
POLICY = record("is_indexed is_damped has_alternatives", "weight base slope commonness")
QUERIES, LEAVES, WORDS, CHOICES, NEEDS, CLAUSES = range(6)


class Clause(NamedTuple):
    channel: int
    first: str
    second: str = ""  # Of a pair.
    frequency: float = 1.0
    boost: float = 1.0
    group: int = ABSENT  # A number that it shares with its alternatives.
    unit: int = NO_CHANNEL  # If it scores as another channel than its own.
    words: int = 0

    @property
    def identity(self) -> tuple[int, str, str, int]:
        return self.channel, self.first, self.second, self.channel if self.unit == NO_CHANNEL else self.unit


class Plan(NamedTuple):
    queries: Array
    leaves: Array
    words: Array
    choices: Array
    needs: Array
    clauses: Array
    sizes: Array  # int64: the rows that each of those tables has in use
    keys: Strings

    @classmethod
    def of(cls, queries: Sequence[Iterable[Clause]]) -> Plan:
        """Make a plan of clauses alone. A clause without a group is dropped if an earlier one names its list."""
        keys: dict[str, int] = {}
        rows: list[tuple[int | float, ...]] = []
        ranges = []
        for query in queries:
            start = len(rows)
            rows += _rows(query, keys, start)
            ranges.append((start, len(rows), 0, 0, 0, 1.0))
        return cls._with(np.array(ranges, QUERY), np.array(rows, CLAUSE), Strings.of([key.encode() for key in keys]))

    @classmethod
    def of_keys(cls, keys: Strings, channel: int) -> Plan:
        """Make a plan of one query, for each of some keys in a channel."""
        clauses = np.zeros(keys.length, CLAUSE)
        clauses["channel"], clauses["first"], clauses["second"] = channel, np.arange(keys.length), NO_SECOND
        return cls._with(np.array([(0, len(clauses), 0, 0, 0, 1.0)], QUERY), clauses, keys)

    @classmethod
    def _with(cls, queries: Array, clauses: Array, keys: Strings) -> Plan:
        leaves, words, choices, needs = (np.zeros(0, kind) for kind in (LEAF, WORD, CHOICE, NEED))
        return cls(
            queries, leaves, words, choices, needs, clauses, np.array([len(queries), 0, 0, 0, 0, len(clauses)]), keys
        )

    @property
    def rows(self) -> int:
        """As many as it has clauses or keys."""
        return max(self.sizes.item(CLAUSES), self.keys.size.item())

    def copy(self) -> Plan:
        """Return a plan with arrays of its own, and no spare rows."""
        tables = [copy_of(table[:size]) for table, size in zip(self[:-2], self.sizes.tolist(), strict=True)]
        data, offsets, slots, size = self.keys.trimmed(keep_slots=False)
        return Plan._make([*tables, self.sizes.copy(), Strings(data.copy(), offsets.copy(), slots.copy(), size)])

    def extended(self, clauses: Iterable[Clause]) -> Plan:
        """Return a copy of a plan of one query, with more clauses, all yet to be counted."""
        plan, known = self.copy(), {clause.identity for clause in self.ranking_clauses()}
        keys = {key: number for number, key in enumerate(plan.keys.texts())}
        rows = _rows((clause for clause in clauses if clause.identity not in known), keys, len(plan.clauses))
        plan.queries["end_clause"] = plan.sizes[CLAUSES] = len(plan.clauses) + len(rows)
        table = np.concatenate([plan.clauses, np.array(rows, CLAUSE)])
        table["df"] = 0
        return plan._replace(clauses=table, keys=Strings.of([key.encode() for key in keys]))

    def ranking_clauses(self, query: int = 0) -> list[Clause]:
        """Return those of a query's clauses that rank by a stored list."""
        rows = self.clauses[self.queries["first_clause"][query] : self.queries["end_clause"][query]]
        return [self.clause(row) for row in rows if row["count"] and row["first"] != ABSENT]

    def clause(self, row: np.void) -> Clause:
        channel, first, second, group, unit, words, *_, count, boost, _ = row.item()
        texts = ("" if key == ABSENT else self.keys.text(key) for key in (first, second))
        return Clause(channel, next(texts), next(texts), count, boost, group, unit, words)


def _rows(clauses: Iterable[Clause], keys: dict[str, int], start: int) -> list[tuple[int | float, ...]]:
    rows: list[tuple[int | float, ...]] = []
    leaders: dict[int, int] = {}
    seen = set()
    for clause in clauses:
        channel, first, second, unit = identity = clause.identity
        if clause.group != ABSENT or identity not in seen:
            seen.add(identity)
            number = start + len(rows)
            group = number if clause.group == ABSENT else leaders.setdefault(clause.group, number)
            pair = keys.setdefault(first, len(keys)), keys.setdefault(second, len(keys)) if second else NO_SECOND
            rows.append(
                (channel, *pair, group, unit, clause.words, True, *[0] * 6, clause.frequency, clause.boost, 0.0)
            )
    return rows
