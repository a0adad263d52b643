"""Analyse a query's leaves into a plan, with the helpers that analyse documents.

A query is not tagged, being too short to give context: every adjacent pair of its lemmas is looked up.
"""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.lexicon import load_lexicon
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.model import load_model
from arsearch.analysis.morphology import KEYS_PER_PIECE, describe
from arsearch.analysis.scanner import BOUNDARY, RESERVED_PIECES, scan
from arsearch.analysis.spelling import FIELD_END_BYTE, MAX_KEY_BYTES, Scratch
from arsearch.analysis.text import encode_fields
from arsearch.compute.kernels import Array, Row, expect, helper, kernel
from arsearch.compute.strings import ABSENT, Strings, has_room, intern, truncate
from arsearch.indexing.channels import COLUMN, FIELD, FORM, HAS_PAIRS, HAS_SINGLES, KEY_ROW, NO_CHANNEL, NO_SECOND, ROOT
from arsearch.retrieval.query import plan as tables
from arsearch.retrieval.query.plan import (
    CHOICES,
    CLAUSES,
    ENDS_QUERY,
    IS_ALTERNATIVE,
    IS_COMPUTED,
    IS_KEY,
    IS_LOOSE,
    IS_PREFIX,
    KEEPS_PAUSE,
    LEAVES,
    NEEDS,
    NO_CONJUNCTION,
    PREFIX_ROW,
    QUERIES,
    RANKS,
    SEARCHED_FIELDS,
    WORDS,
    Plan,
    record,
)

# What planning found, as bits: a query with no loose word, or with one word that ranks; a leaf to read, or to compute.
NO_LOOSE_WORD, ONE_WORD, READS_TEXT, COMPUTES_LISTS = (1 << bit for bit in range(4))
NO_ROOM = -1
# Log frequencies in the lexicon, in hundredths: all rarer words count alike, and a typical one counts 1.
RARE_WORD, TYPICAL_WORD = 800, 1000
RESERVED, ROW = RESERVED_PIECES.length, pieces.FLAGS + 1
USUAL_BYTES, MAX_KEPT_BYTES = 512, 1 << 16
CHANNEL_COUNT = len(COLUMN)
# The most that one token can add: a list of one key and a pair in each channel, a list to match by, and a computed one.
CLAUSES_PER_TOKEN, CHOICES_PER_TOKEN = 2 * CHANNEL_COUNT + 2, 4
# `previous` and `current` are the lemmas of the last two words that rank, while nothing parts them.
_PROGRESS = record("token previous current ranking_words")


class _Workspace(NamedTuple):
    text: Array
    scan_state: Array
    tokens: Array
    pieces: Strings
    table: Array  # A ROW of columns for each piece.
    latest: Array  # For each key, the last clause that has it first.
    leaders: Array  # For each channel, the last word's clauses: of one key, and of a pair.
    progress: Array
    scratch: Scratch


class Planner:
    """Plans queries of up to `size` bytes in all, reusing its arrays: a plan lasts until the next."""

    def __init__(self, size: int) -> None:
        self.size = size
        tokens = size // 4 + RESERVED  # Enough for usual text. The kernel refuses more, and gets a larger planner.
        written, _ = Strings.with_room(tokens, 2 * size + len(RESERVED_PIECES.data)).add_all(RESERVED_PIECES)
        keys = Strings.with_room(KEYS_PER_PIECE * tokens, 8 * size + KEYS_PER_PIECE * MAX_KEY_BYTES)
        self._work = _Workspace(
            text=np.empty(size, np.uint8),
            scan_state=np.zeros(3, np.int64),
            tokens=np.empty(2 * size, np.int32),
            pieces=written,
            table=np.empty(len(written.offsets) * ROW, np.int32),
            latest=np.empty(len(keys.offsets), np.int64),
            leaders=np.empty((CHANNEL_COUNT, 2), np.int64),
            progress=np.zeros(1, _PROGRESS),
            scratch=Scratch.new(),
        )
        self.plan = Plan(
            queries=np.empty(tokens + 1, tables.QUERY),
            leaves=np.empty(size, tables.LEAF),
            words=np.empty(tokens, tables.WORD),
            choices=np.empty(CHOICES_PER_TOKEN * tokens, tables.CHOICE),
            needs=np.empty(tokens, tables.NEED),
            clauses=np.empty(CLAUSES_PER_TOKEN * tokens, tables.CLAUSE),
            sizes=np.zeros(CLAUSES + 1, np.int64),
            keys=keys,
        )
        self._text, self._leaves = self._work.text.data, self.plan.leaves.view(np.uint8).data
        self._lexicon, self._weights = load_lexicon(), load_model().segmenter

    def fill(self, texts: bytearray, leaves: bytes, policy: Array) -> int:
        self._text[: len(texts)], self._leaves[: len(leaves)] = texts, leaves
        return _plan(self._lexicon, self._weights, self._work, self.plan, policy, len(texts))


class _Local(threading.local):
    planner: Planner | None = None


_local = _Local()


def plan_leaves(texts: Sequence[str], leaves: bytes, policy: Array) -> tuple[Plan, int]:
    """Plan packed leaves; return the plan, which lasts until this thread's next, and what was found."""
    encoded = encode_fields(texts)
    if len(encoded) > USUAL_BYTES // 2:
        expect(len(encoded) * 30e-6)
    planner = _local.planner
    while not planner or planner.size < len(encoded) or (found := planner.fill(encoded, leaves, policy)) == NO_ROOM:
        planner = Planner(max(2 * planner.size if planner else USUAL_BYTES, len(encoded) * 5 // 4))
        _local.planner = planner if planner.size <= MAX_KEPT_BYTES else _local.planner
    return planner.plan, found


@kernel
def _plan(lexicon: Lexicon, weights: Array, work: _Workspace, plan: Plan, policy: Array, size: int) -> int:
    if not _analyse(lexicon, weights, work, plan, size):
        return NO_ROOM
    progress, found = work.progress[0], 0
    progress.token = 0
    for table in range(len(plan.sizes)):
        plan.sizes[table] = 0
    _open_query(work, plan)
    while progress.token < work.scan_state[1]:
        leaf = plan.leaves[_next_row(plan, LEAVES)]
        found |= _add_leaf(work, plan, policy, leaf)
        if leaf.role & ENDS_QUERY:
            found |= _close_query(work, plan, policy)
            _open_query(work, plan)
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
        work.latest[key] = ABSENT
    return True


@helper
def _next_row(plan: Plan, table: int) -> int:
    plan.sizes[table] += 1
    return plan.sizes[table] - 1


@helper
def _open_query(work: _Workspace, plan: Plan) -> None:
    query, progress = plan.queries[plan.sizes[QUERIES]], work.progress[0]
    query.first_clause = plan.sizes[CLAUSES]
    query.loose_words = progress.ranking_words = 0
    progress.previous = progress.current = ABSENT


@helper
def _close_query(work: _Workspace, plan: Plan, policy: Array) -> int:
    query, words = plan.queries[_next_row(plan, QUERIES)], work.progress[0].ranking_words
    query.end_clause = plan.sizes[CLAUSES]
    for number in range(query.first_clause, query.end_clause if words > 2 else 0):
        clause = plan.clauses[number]
        if policy[clause.channel].damping:
            clause.boost /= (words - 1.0) ** policy[clause.channel].damping
    return NO_LOOSE_WORD * (query.loose_words == 0) + ONE_WORD * (words == 1)


@helper
def _add_leaf(work: _Workspace, plan: Plan, policy: Array, leaf: Row) -> int:
    progress, role = work.progress[0], leaf.role
    leaf.first_word, leaf.clause = plan.sizes[WORDS], ABSENT
    end = last_word = progress.token
    has_content = False
    while work.tokens[end] != BOUNDARY:
        kind = work.table[work.tokens[end] * ROW + pieces.KIND]
        last_word = end if kind >= pieces.STOP_WORD else last_word
        has_content |= kind == pieces.CONTENT_WORD
        end += 1
    is_computed = role & IS_COMPUTED != 0 or not (has_content or role & (IS_LOOSE | IS_KEY))
    follows_pause = False
    for token in range(progress.token, progress.token if role & IS_KEY else end):
        row = work.table[work.tokens[token] * ROW :]
        is_prefix = role & IS_PREFIX != 0 and token == last_word
        is_content = row[pieces.KIND] == pieces.CONTENT_WORD and not is_prefix
        if is_content and role & RANKS:
            _rank_word(work, plan, policy, leaf, row)
        elif row[pieces.KIND] < pieces.SPACE or is_content or is_prefix:
            progress.current = ABSENT
        if is_content or (row[pieces.KIND] >= pieces.STOP_WORD and not role & IS_LOOSE):
            _add_word(work, plan, policy, leaf, row, is_prefix, is_computed, follows_pause)
        follows_pause = row[pieces.KIND] < pieces.SPACE and role & KEEPS_PAUSE != 0
    if role & IS_KEY:
        _add_key(work, plan, leaf, is_computed)
    progress.token, leaf.end_word = end + 1, plan.sizes[WORDS]
    words = leaf.end_word - leaf.first_word
    is_listed = words == 1 and leaf.scope == SEARCHED_FIELDS and leaf.lists != FIELD
    leaf.is_read = not (is_computed or is_listed or role & IS_LOOSE)
    if is_computed:
        _add_computed_list(work, plan, policy, leaf, role & (IS_PREFIX | IS_KEY) != 0 or not has_content)
    return READS_TEXT * leaf.is_read + COMPUTES_LISTS * is_computed


@helper
def word_boost(frequency: int, commonness: float) -> float:
    return math.exp((TYPICAL_WORD - max(frequency, RARE_WORD)) / 100 * commonness)


@helper
def _rank_word(work: _Workspace, plan: Plan, policy: Array, leaf: Row, row: Array) -> None:
    """Add a word's clauses, and those of its pair with the word before. An alternative joins the last word's groups."""
    progress, is_alternative = work.progress[0], leaf.role & IS_ALTERNATIVE != 0
    is_loose = leaf.role & IS_LOOSE != 0
    if not is_alternative:
        progress.previous, progress.current = progress.current, row[pieces.TERM]
        progress.ranking_words += 1
        plan.queries[plan.sizes[QUERIES]].loose_words += is_loose
    boost = leaf.weight * word_boost(row[pieces.FREQUENCY], policy[FORM].commonness)
    for place in range(2 * CHANNEL_COUNT):
        channel, is_pair = place >> 1, place & 1
        key, leader = row[COLUMN[channel]], work.leaders[channel, is_pair] if is_alternative else ABSENT
        first, second = (progress.previous, key) if is_pair else (key, NO_SECOND)
        if policy[channel].weight and (HAS_PAIRS if is_pair else HAS_SINGLES)[channel] and first != ABSENT:
            number = _clause_for(work, plan, channel, first, second)
            leader = _count_in(plan, number, leader, leaf.weight if is_pair else boost, is_loose)
        work.leaders[channel, is_pair] = leader


@helper
def _add_word(
    work: _Workspace,
    plan: Plan,
    policy: Array,
    leaf: Row,
    row: Array,
    is_prefix: bool,
    is_computed: bool,
    follows_pause: bool,
) -> None:
    word, level = plan.words[_next_row(plan, WORDS)], leaf.level
    is_stop = row[pieces.KIND] == pieces.STOP_WORD and not is_prefix
    word.first_choice, word.is_stop, word.follows_pause = plan.sizes[CHOICES], is_stop, follows_pause
    word.query = plan.sizes[QUERIES] if leaf.role & IS_LOOSE else ABSENT
    key, clause = row[pieces.FORM if is_prefix else COLUMN[level]], ABSENT
    if leaf.lists != NO_CHANNEL and not (is_stop or is_prefix or is_computed):
        clause = _clause_for(work, plan, leaf.lists, key, NO_SECOND)
    _add_choice(plan, PREFIX_ROW if is_prefix else KEY_ROW[level], key, clause)
    if clause != ABSENT:
        _add_need(plan, leaf, word.first_choice)
    # Two spellings of one form can differ in their lemma, as أن and إن do.
    is_loose = leaf.role & IS_LOOSE != 0
    word.end_matching = plan.sizes[CHOICES] + (is_stop and level != FORM)
    if (is_stop or is_loose) and level != FORM:
        _add_choice(plan, KEY_ROW[FORM], row[pieces.FORM], ABSENT)
    word.end_shown = plan.sizes[CHOICES]
    if is_loose and level != ROOT and policy[ROOT].weight:
        _add_choice(plan, KEY_ROW[ROOT], row[pieces.ROOT], ABSENT)
    word.end_choice = plan.sizes[CHOICES]


@helper
def _add_key(work: _Workspace, plan: Plan, leaf: Row, is_computed: bool) -> None:
    """Add the one word of a leaf whose text is its key."""
    start = stop = -1
    for _ in range(plan.sizes[LEAVES]):
        start = stop = stop + 1
        while work.text[stop] != FIELD_END_BYTE:
            stop += 1
    key, clause, word = intern(plan.keys, work.text, start, stop), ABSENT, plan.words[_next_row(plan, WORDS)]
    if not is_computed:
        clause = _clause_for(work, plan, leaf.lists, key, NO_SECOND)
        if leaf.role & RANKS:
            _count_in(plan, clause, ABSENT, leaf.weight, False)
    word.first_choice, word.is_stop, word.follows_pause = plan.sizes[CHOICES], False, False
    word.query = ABSENT
    _add_choice(plan, KEY_ROW[leaf.level], key, clause)
    word.end_matching = word.end_shown = word.end_choice = plan.sizes[CHOICES]
    if not is_computed:
        _add_need(plan, leaf, word.first_choice)
    work.progress[0].current = ABSENT


@helper
def _add_computed_list(work: _Workspace, plan: Plan, policy: Array, leaf: Row, has_no_clause: bool) -> None:
    """If the leaf has no other clause to rank by, it scores in the heaviest level, with the weight of them all."""
    channel, total = FORM, 0.0
    for other in range(CHANNEL_COUNT):
        if KEY_ROW[other] != NO_CHANNEL:
            channel = other if policy[other].weight > policy[channel].weight else channel
            total += policy[other].weight
    leaf.clause = number = _new_clause(plan, channel, ABSENT, NO_SECOND)
    is_alternative = leaf.role & IS_ALTERNATIVE != 0
    if total and (is_alternative or (has_no_clause and leaf.role & RANKS)):
        boost = leaf.weight * total / policy[channel].weight
        _count_in(plan, number, work.leaders[channel, 0] if is_alternative else ABSENT, boost, is_alternative)
    _add_choice(plan, PREFIX_ROW, ABSENT, number)
    _add_need(plan, leaf, plan.sizes[CHOICES] - 1)


@helper
def _add_choice(plan: Plan, row: int, key: int, clause: int) -> None:
    choice = plan.choices[_next_row(plan, CHOICES)]
    choice.row, choice.key, choice.clause = row, key, clause


@helper
def _add_need(plan: Plan, leaf: Row, first_choice: int) -> None:
    """Require one of the lists of the choices from this one on. An alternative widens the need before it."""
    if leaf.conjunction != NO_CONJUNCTION:
        if not (leaf.role & IS_ALTERNATIVE and plan.sizes[NEEDS]):
            need = plan.needs[_next_row(plan, NEEDS)]
            need.conjunction, need.first_choice = leaf.conjunction, first_choice
        plan.needs[plan.sizes[NEEDS] - 1].end_choice = plan.sizes[CHOICES]


@helper
def _clause_for(work: _Workspace, plan: Plan, channel: int, first: int, second: int) -> int:
    """Return the clause of the current query that names a list, adding one if there is none."""
    number = work.latest[first]
    while number >= plan.queries[plan.sizes[QUERIES]].first_clause:
        if plan.clauses[number].channel == channel and plan.clauses[number].second == second:
            return number
        number = plan.clauses[number].next
    number = _new_clause(plan, channel, first, second)
    plan.clauses[number].next, work.latest[first] = work.latest[first], number
    return number


@helper
def _new_clause(plan: Plan, channel: int, first: int, second: int) -> int:
    number = _next_row(plan, CLAUSES)
    clause = plan.clauses[number]
    clause.channel, clause.first, clause.second, clause.group = channel, first, second, number
    clause.is_loose = clause.df = 0
    clause.count = clause.boost = 0.0
    return number


@helper
def _count_in(plan: Plan, number: int, leader: int, boost: float, is_loose: bool) -> int:
    """Count an occurrence of a clause's unit in the query, in a leader's group or its own; return the group."""
    clause = plan.clauses[number]
    if not clause.count:
        clause.boost, clause.group = boost, number if leader == ABSENT else leader
    # Alternatives that share a key, such as their root, have it once.
    if not clause.count or clause.group != leader:
        clause.count += 1
    clause.is_loose |= is_loose
    return clause.group if leader == ABSENT else leader
