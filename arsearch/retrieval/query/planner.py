"""Analyse queries into a plan, with the helpers that analyse documents."""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.alternatives import MAX_ALTERNATIVES
from arsearch.analysis.lexicon import load_lexicon
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.model import load_model
from arsearch.analysis.morphology import describe
from arsearch.analysis.pieces import KEYS_PER_PIECE
from arsearch.analysis.scanner import RESERVED_PIECES, scan
from arsearch.analysis.spelling import FIELD_END_BYTE, MAX_KEY_BYTES, Scratch
from arsearch.analysis.text import encode_fields
from arsearch.compute.kernels import Array, expect, helper, interpret, kernel
from arsearch.compute.strings import ABSENT, Strings, has_room, intern, intern_from, truncate
from arsearch.indexing.channels import FORM
from arsearch.retrieval.query import plan as tables
from arsearch.retrieval.query.clauses import CHANNEL_COUNT, Draft, next_row
from arsearch.retrieval.query.leaves import ROW, add_leaf
from arsearch.retrieval.query.plan import (
    CLAUSES,
    ENDS_QUERY,
    IS_COMPUTED,
    IS_KEY,
    IS_LOOSE,
    LEAVES,
    QUERIES,
    Leaf,
    Plan,
    pack_leaf,
)

# What planning found, as bits: a query with no loose word, or with one word that ranks; a leaf to read, or to compute;
# and, once its lists are counted, a plain word that no document has.
NO_LOOSE_WORD, ONE_WORD, READS_TEXT, COMPUTES_LISTS, LACKS_WORD = (1 << bit for bit in range(5))
NO_ROOM = -1
RESERVED = RESERVED_PIECES.length
USUAL_BYTES, MAX_KEPT_BYTES = 512, 1 << 16
# The most that one token can add: a key and a pair in each channel, and each alternative to match and to rank by.
# A stop word's choices come again in the needs of its pairs.
CLAUSES_PER_TOKEN, CHOICES_PER_TOKEN = 2 * (CHANNEL_COUNT + MAX_ALTERNATIVES), 3 * (MAX_ALTERNATIVES + 2)
_WORDS_ONLY = pack_leaf(*Leaf(IS_LOOSE | ENDS_QUERY, FORM))
_NO_POLICY = np.zeros(CHANNEL_COUNT, tables.POLICY)


class _Workspace(NamedTuple):
    text: Array
    scan_state: Array
    tokens: Array
    pieces: Strings
    table: Array  # A ROW of columns for each piece.
    draft: Draft
    scratch: Scratch


class Planner:
    """Plans queries of up to `size` bytes in all, reusing its arrays: a plan lasts until the next."""

    def __init__(self, size: int) -> None:
        self.size = size
        tokens = size // 4 + RESERVED  # Enough for usual text. The kernel refuses more, and gets a larger planner.
        written = Strings.with_room(tokens, 2 * size + len(RESERVED_PIECES.data))
        for piece in range(RESERVED):
            interpret(intern_from, written, RESERVED_PIECES, piece)
        keys = Strings.with_room(KEYS_PER_PIECE * tokens, 8 * size + KEYS_PER_PIECE * MAX_KEY_BYTES)
        self._work = _Workspace(
            text=np.empty(size, np.uint8),
            scan_state=np.zeros(3, np.int64),
            tokens=np.empty(2 * size, np.int32),
            pieces=written,
            table=np.empty(len(written.offsets) * ROW, np.int32),
            draft=Draft.new(len(keys.offsets)),
            scratch=Scratch.new(),
        )
        self.plan = Plan(
            queries=np.empty(tokens + 1, tables.QUERY),
            leaves=np.empty(size, tables.LEAF),
            words=np.empty(tokens, tables.WORD),
            choices=np.empty(CHOICES_PER_TOKEN * tokens, tables.CHOICE),
            needs=np.empty(2 * tokens, tables.NEED),
            clauses=np.empty(CLAUSES_PER_TOKEN * tokens, tables.CLAUSE),
            sizes=np.zeros(CLAUSES + 1, np.int64),
            keys=keys,
        )
        self._text, self._leaves = self._work.text.data, self.plan.leaves.view(np.uint8).data
        self._lexicon, self._weights = load_lexicon(), load_model().segmenter

    def fill(self, texts: bytearray, leaves: bytes, policy: Array) -> int:
        self._text[: len(texts)], self._leaves[: len(leaves)] = texts, leaves
        return _plan(self._lexicon, self._weights, self._work, self.plan, policy, len(texts))

    def rows(self) -> Array:
        return self._work.table.reshape(-1, ROW).take(self._work.tokens[: self._work.scan_state[1]], axis=0)


class _Local(threading.local):
    planner: Planner | None = None


# Analysing a text must not spoil the plan that a thread is using.
_for_plans, _for_words = _Local(), _Local()


def plan_leaves(texts: Sequence[str], leaves: bytes, policy: Array) -> tuple[Plan, int]:
    """Plan packed leaves; return the plan, which lasts until this thread's next, and what was found."""
    planner, found = _fill(_for_plans, texts, leaves, policy)
    return planner.plan, found


def described(text: str) -> tuple[Array, Strings]:
    """Return the description of each of a text's tokens, and the keys that they name until this thread's next call."""
    planner, _ = _fill(_for_words, [text], _WORDS_ONLY, _NO_POLICY)
    return planner.rows(), planner.plan.keys


def _fill(kept: _Local, texts: Sequence[str], leaves: bytes, policy: Array) -> tuple[Planner, int]:
    encoded = encode_fields(texts)
    if len(encoded) > USUAL_BYTES // 2:
        expect(len(encoded) * 30e-6)
    # Taken away meanwhile, so that an interrupt cannot leave a half-changed one behind.
    planner, kept.planner = kept.planner, None
    while not planner or planner.size < len(encoded) or (found := planner.fill(encoded, leaves, policy)) == NO_ROOM:
        planner = Planner(max(2 * planner.size if planner else USUAL_BYTES, len(encoded) * 5 // 4))
    kept.planner = planner if planner.size <= MAX_KEPT_BYTES else None
    return planner, found


@kernel
def _plan(lexicon: Lexicon, weights: Array, work: _Workspace, plan: Plan, policy: Array, size: int) -> int:
    if not _analyse(lexicon, weights, work, plan, size):
        return NO_ROOM
    found = start = work.draft.progress[0].token = 0
    for table in range(len(plan.sizes)):
        plan.sizes[table] = 0
    _open_query(work.draft, plan)
    while start < size:
        leaf, stop = plan.leaves[next_row(plan, LEAVES)], start
        while work.text[stop] != FIELD_END_BYTE:
            stop += 1
        key = intern(plan.keys, work.text, start, stop) if leaf.role & IS_KEY else ABSENT
        add_leaf(work.draft, plan, policy, leaf, work.tokens, work.table, key)
        found |= READS_TEXT * leaf.is_read + COMPUTES_LISTS * (leaf.role & IS_COMPUTED != 0)
        if leaf.role & ENDS_QUERY:
            found |= _close_query(work.draft, plan, policy)
            _open_query(work.draft, plan)
        start = stop + 1
    return found


@helper
def _analyse(lexicon: Lexicon, weights: Array, work: _Workspace, plan: Plan, size: int) -> bool:
    """Scan the text and describe its pieces; return whether the plan has room for them."""
    truncate(work.pieces, RESERVED)
    truncate(plan.keys, 0)
    work.scan_state[0] = work.scan_state[1] = work.scan_state[2] = 0
    scan(lexicon, weights, work.pieces, work.text[:size], work.scan_state, work.tokens, work.scratch)
    if work.scan_state[0] < size or work.scan_state[1] > len(plan.words):
        return False
    for piece in range(work.pieces.size[0]):
        # Each leaf may add its text as a key, too.
        if not has_room(plan.keys, KEYS_PER_PIECE + work.scan_state[1], KEYS_PER_PIECE * MAX_KEY_BYTES + size):
            return False
        describe(lexicon, weights, work.pieces, piece, plan.keys, work.scratch)
        for column in range(ROW):
            work.table[piece * ROW + column] = work.scratch.row[column]
    for key in range(plan.keys.size[0] + work.scan_state[1]):
        work.draft.latest[key] = ABSENT
    return True


@helper
def _open_query(draft: Draft, plan: Plan) -> None:
    query, progress = plan.queries[plan.sizes[QUERIES]], draft.progress[0]
    query.first_clause = plan.sizes[CLAUSES]
    query.loose_words = progress.words = 0
    progress.previous = progress.current = ABSENT


@helper
def _close_query(draft: Draft, plan: Plan, policy: Array) -> int:
    query, words = plan.queries[next_row(plan, QUERIES)], draft.progress[0].words
    query.end_clause = plan.sizes[CLAUSES]
    damping = math.sqrt(max(words - 1, 1))
    for number in range(query.first_clause, query.end_clause):
        if policy[plan.clauses[number].unit].is_damped:
            plan.clauses[number].boost /= damping
    return NO_LOOSE_WORD * (query.loose_words == 0) + ONE_WORD * (words == 1)
