"""A plan: queries as *clauses*, each of which names one posting list.

A query is not tagged, being too short to give context: every adjacent pair of its lemmas is looked up.
"""

import math
import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.lexicon import load_lexicon
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.model import load_model
from arsearch.analysis.morphology import KEYS_PER_PIECE, describe
from arsearch.analysis.scanner import BOUNDARY, RESERVED_PIECES, scan
from arsearch.analysis.spelling import Scratch
from arsearch.analysis.text import encode_fields
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.strings import ABSENT, Strings, truncate
from arsearch.indexing.inversion import KEY_COLUMNS
from arsearch.indexing.units import CHANNELS, NO_SECOND, PHRASE, VOWELS

# Columns of `Plan.clauses`. FIRST and SECOND are numbers in `Plan.keys`. NEXT chains a query's
# clauses that have the same FIRST, and ORDER lists its clauses by falling weight per posting. The last
# three tell where its list lies in the segment that it was last looked up in.
CHANNEL, FIRST, SECOND, DF, NEXT, ORDER, START, FIRST_BLOCK, LAST_BLOCK = range(9)
COLUMNS = LAST_BLOCK + 1
# Columns of `Plan.amounts`: the unit's frequency in the query, its boost, and the most it can score.
COUNT, BOOST, WEIGHT = range(3)
# Log frequencies in the lexicon, in hundredths: all rarer words count alike, and a typical one counts 1.
RARE_WORD, TYPICAL_WORD = 800, 1000
RESERVED = RESERVED_PIECES.length
USUAL_BYTES, MAX_KEPT_BYTES = 256, 1 << 15


class Clause(NamedTuple):
    channel: int
    first: str
    second: str = ""  # Of a pair.
    frequency: float = 1.0
    boost: float = 1.0


class Plan(NamedTuple):
    """Query `q` has the clauses from `starts[q]` up to `starts[q + 1]`."""

    keys: Strings
    starts: Array  # int64
    clauses: Array  # int64
    amounts: Array  # float64

    @classmethod
    def of(cls, queries: Sequence[Iterable[Clause]]) -> "Plan":
        """Make a plan from clauses; of those that name one list, the first stands."""
        numbers: dict[str, int] = {}
        rows, amounts, starts = [], [], [0]
        for query in queries:
            distinct: dict[tuple[int, str, str], Clause] = {}
            for clause in query:
                distinct.setdefault(clause[:3], clause)
            for channel, first, second, frequency, boost in distinct.values():
                number = numbers.setdefault(first, len(numbers))
                rows.append((channel, number, numbers.setdefault(second, len(numbers)) if second else NO_SECOND))
                amounts.append((frequency, boost, 0))
            starts.append(len(rows))
        clauses = np.zeros((len(rows), COLUMNS), np.int64)
        clauses[:, :DF] = np.reshape(rows, (-1, DF))
        keys = Strings.of([key.encode() for key in numbers])
        return cls(keys, np.array(starts), clauses, np.array(amounts, np.float64).reshape(-1, WEIGHT + 1))

    @classmethod
    def of_keys(cls, keys: Strings, channel: int, numbers: Array) -> "Plan":
        """Make a plan of one query, for some of a table's keys in a word channel."""
        clauses = np.zeros((len(numbers), COLUMNS), np.int64)
        clauses[:, CHANNEL], clauses[:, FIRST], clauses[:, SECOND] = channel, numbers, NO_SECOND
        return cls(keys, np.array([0, len(numbers)]), clauses, np.ones((len(numbers), WEIGHT + 1)))

    def query(self, number: int = 0) -> list[Clause]:
        part, text = slice(self.starts[number], self.starts[number + 1]), self.keys.text
        return [
            Clause(row[CHANNEL], text(row[FIRST]), text(row[SECOND]) if row[SECOND] >= 0 else "", *amounts[:WEIGHT])
            for row, amounts in zip(self.clauses[part].tolist(), self.amounts[part].tolist(), strict=True)
        ]


class _Workspace(NamedTuple):
    text: Array
    state: Array
    tokens: Array
    pieces: Strings
    table: Array
    latest: Array  # For each key, the last clause that has it FIRST.
    scratch: Scratch


class Planner:
    """Plans queries of up to `size` bytes in all, reusing its arrays: a plan lasts until the next."""

    def __init__(self, size: int) -> None:
        self.size = size
        words = size + RESERVED + 1
        written, _ = Strings.with_room(words, size + 1).add_all(RESERVED_PIECES)
        keys = Strings.with_room(KEYS_PER_PIECE * words // 2, 64 * words)
        text, tokens = np.empty(size, np.uint8), np.empty(2 * size, np.int32)
        table, latest = np.empty((words, pieces.FLAGS), np.int32), np.empty(len(keys.offsets), np.int64)
        self._text = text.data
        self._workspace = _Workspace(text, np.zeros(3, np.int64), tokens, written, table, latest, Scratch.new())
        rows = (CHANNELS + 1) * (size // 2 + 1)  # A word takes two bytes at least, with what ends it.
        self._plan = Plan(keys, np.zeros(words, np.int64), np.empty((rows, COLUMNS), np.int64), np.empty((rows, 3)))
        self._lexicon, self._weights = load_lexicon(), load_model().segmenter

    def plan(self, fields: bytearray, channels: int, shapes_query: bool) -> Plan:
        self._text[: len(fields)] = fields
        _plan(self._lexicon, self._weights, self._workspace, self._plan, len(fields), channels, shapes_query)
        return self._plan


class _Local(threading.local):
    planner: Planner | None = None


_local = _Local()


def plan_queries(texts: Sequence[str], channels: int, shapes_query: bool = False) -> Plan:
    """Plan plain texts for the channels whose bits are set. The plan lasts until this thread's next."""
    fields = encode_fields(texts)
    if len(fields) > USUAL_BYTES:
        expect(len(fields) * 30e-6)
    planner = _local.planner
    if planner is None or planner.size < len(fields):
        planner = Planner(max(len(fields) * 5 // 4, USUAL_BYTES))
        _local.planner = planner if planner.size <= MAX_KEPT_BYTES else _local.planner
    return planner.plan(fields, channels, shapes_query)


@kernel
def _plan(
    lexicon: Lexicon, weights: Array, work: _Workspace, plan: Plan, size: int, channels: int, shapes_query: bool
) -> None:
    truncate(work.pieces, RESERVED)
    truncate(plan.keys, 0)
    work.state[0] = work.state[1] = work.state[2] = 0
    scan(lexicon, weights, work.pieces, work.text[:size], work.state, work.tokens, work.scratch)
    for piece in range(work.pieces.size[0]):
        describe(lexicon, weights, work.pieces, piece, plan.keys, work.scratch)
        for column in range(pieces.FLAGS):
            work.table[piece, column] = work.scratch.row[column]
    for key in range(plan.keys.size[0]):
        work.latest[key] = ABSENT
    query, words, previous = 0, 0, ABSENT
    plan.starts[1] = 0
    for piece in work.tokens[: work.state[1]]:
        kind, lemma = work.table[piece, pieces.KIND], work.table[piece, pieces.TERM]
        if kind == pieces.CONTENT_WORD:
            boost = math.exp(
                -1.0 * shapes_query * (max(work.table[piece, pieces.FREQUENCY], RARE_WORD) - TYPICAL_WORD) / 1000
            )
            for channel in range(CHANNELS):
                if channels >> channel & 1:
                    if channel >= PHRASE and previous != ABSENT:
                        _add(plan, work.latest, query, channel, previous, lemma, 1.0)
                    key = lemma if channel >= PHRASE else work.table[piece, KEY_COLUMNS[channel]]
                    if channel != PHRASE and key != ABSENT:
                        _add(plan, work.latest, query, channel, key, NO_SECOND, boost)
            previous, words = lemma, words + 1
        elif kind < pieces.SPACE:
            previous = ABSENT
        if piece == BOUNDARY:
            # Word order and vowels decide a short query, and are mostly noise in a long one.
            for clause in range(plan.starts[query], plan.starts[query + 1]):
                if plan.clauses[clause, CHANNEL] == PHRASE or plan.clauses[clause, CHANNEL] == VOWELS:
                    plan.amounts[clause, BOOST] /= max(words - 1, 1) ** (0.5 * shapes_query)
            query, words = query + 1, 0
            plan.starts[query + 1] = plan.starts[query]


@helper
def _add(plan: Plan, latest: Array, query: int, channel: int, first: int, second: int, boost: float) -> None:
    """Count one more occurrence of a unit in the query that is being planned."""
    clause = latest[first]
    while clause >= plan.starts[query]:
        if plan.clauses[clause, CHANNEL] == channel and plan.clauses[clause, SECOND] == second:
            plan.amounts[clause, COUNT] += 1
            return
        clause = plan.clauses[clause, NEXT]
    clause = plan.starts[query + 1]
    plan.starts[query + 1] += 1
    plan.clauses[clause, CHANNEL], plan.clauses[clause, FIRST], plan.clauses[clause, SECOND] = (channel, first, second)
    plan.clauses[clause, DF] = 0
    plan.clauses[clause, NEXT], latest[first] = latest[first], clause
    plan.amounts[clause, COUNT], plan.amounts[clause, BOOST] = 1.0, boost
