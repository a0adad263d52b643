"""Find a leaf's words in stored tokens, which stand in for positions.

Tokens are taken a *chunk* at a time. A piece's *tag* has one byte of each of its keys, and so tells at once
which few tokens of a chunk may be a word. Only those are compared by their whole keys.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import LANES, agreeing, lanes_of, lowest_bit, prefetch, unpack_lanes
from arsearch.compute.kernels import Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.channels import KEY_ROW, ROOT
from arsearch.indexing.segment import Segment, StoredText, field_at, piece_at
from arsearch.retrieval.fields import Field
from arsearch.retrieval.matching.lists import Places
from arsearch.retrieval.matching.prefixes import starts_with
from arsearch.retrieval.query.plan import PREFIX_ROW, Plan
from arsearch.retrieval.query.tree import IN_ORDER

MAX_UNORDERED_WORDS = 62  # One integer flags them. More are sought in order.
AHEAD = 4  # Documents, between one step of fetching and the next.
NO_COUNTS = np.zeros(0, np.uint8)
MAX_COUNT, WORDS_AT_ONCE = 255, 3
NO_ROOT = 0xFF << (8 * int(KEY_ROW[ROOT]))  # In the tag of every piece that is no word, and of a few that are.
NO_CHUNK, LAST_LANE = -LANES, -1 << (LANES - 1)


class Chunk(NamedTuple):
    start: Array  # int64[1]: the position of its first token, or NO_CHUNK
    pieces: Array  # int32[LANES]
    tags: Array  # uint32[LANES]


class _Local(threading.local):
    def __init__(self) -> None:
        self.chunk = Chunk(np.zeros(1, np.int64), lanes_of(np.int32), lanes_of(np.uint32))


_local = _Local()


class Reader(NamedTuple):
    """A segment's text, ready for one plan in one thread. A kernel that takes it first sets its chunk's start."""

    text: StoredText
    width: int
    segment_keys: Strings
    tags: Array  # uint32: each piece's
    fields: int
    scopes: Array  # bool: for each scope, a flag for each field
    keys: Array  # int64: the number in the segment of each of the plan's
    places: Array  # Of the plan's clauses in the segment.
    chunk: Chunk

    @classmethod
    def of(
        cls, segment: Segment, scopes: Sequence[Field], places: Places, part: int, document: int | None = None
    ) -> Reader:
        """Given a document, it may read only that."""
        text = segment.text if document is None else segment.text_of(segment.spans_of(document))
        flags = searched = segment.is_searched
        if scopes:
            flags = np.concatenate([searched, *(field.scope(segment) for field in scopes)])
        own = text, segment.width, segment.keys, segment.derived(_tags), len(searched), flags
        return cls(*own, places.keys_in(part), places.lists[part], _local.chunk)


def _tags(segment: Segment) -> Array:
    rows = [row.astype(np.uint8) for row in segment.unchecked_text.keys]
    return np.column_stack(rows).view(np.uint32).ravel()


def having(reader: Reader, plan: Plan, leaf: int, documents: Array, wanted: int) -> tuple[Array, int]:
    """Move the first `wanted` documents that have a leaf to the front of their array.

    Return them, and the number of tokens that were read.
    """
    if not mode.compiled:
        _expect_reading(reader, documents)
    count, tokens = _read(reader, plan, leaf, documents, wanted, NO_COUNTS)
    return documents[:count], tokens


def count_occurrences(reader: Reader, plan: Plan, leaf: int, documents: Array, counts: Array) -> None:
    """Set each document's place in `counts` (uint8)."""
    _expect_reading(reader, documents)
    _read(reader, plan, leaf, documents, len(documents), counts)


def count_pieces(reader: Reader, wanted: Array, documents: Array, counts: Array) -> None:
    """The same for one word in the searched fields, given all its pieces: many times quicker for a prefix."""
    _expect_reading(reader, documents)
    is_wanted = np.zeros(len(reader.text.kinds), bool)
    is_wanted[wanted] = True
    _count_wanted(reader, is_wanted, documents, counts)


@kernel
def _count_wanted(reader: Reader, is_wanted: Array, documents: Array, counts: Array) -> None:
    text = reader.text
    for i in range(len(documents)):
        _fetch_ahead(reader, documents, i)
        count = 0
        for span in range(text.first_spans[documents[i]], text.first_spans[documents[i] + 1]):
            for position in range(text.bounds[span], text.bounds[span + 1] * reader.scopes[field_at(text, span)]):
                count += is_wanted[piece_at(text, reader.width, position)]
        counts[documents[i]] = min(count, MAX_COUNT)


def _expect_reading(reader: Reader, documents: Array) -> None:
    expect(len(documents) * (int(reader.text.bounds[-1]) / len(reader.text.first_spans) + LANES) * 2e-6)


@kernel
def _read(reader: Reader, plan: Plan, number: int, documents: Array, wanted: int, counts: Array) -> tuple[int, int]:
    text, leaf, kept, tokens = reader.text, plan.leaves[number], 0, 0
    most, reader.chunk.start[0] = MAX_COUNT if len(counts) else 1, NO_CHUNK
    words = leaf.end_word - leaf.first_word
    for i in range(-3 * AHEAD, len(documents)):
        _fetch_ahead(reader, documents, i)
        if i < 0:
            continue
        document, count = documents[i], 0
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            position, stop = text.bounds[span], text.bounds[span + 1] - 1
            while count < most and position + words <= stop and is_in_scope(reader, leaf, span):
                position = next_occurrence(reader, plan, leaf, position, stop)[1] + 1
                count += position <= stop
            tokens += position - text.bounds[span]
        if len(counts):
            counts[document] = count
        elif count:
            documents[kept] = document
            kept += 1
            if kept == wanted:
                break
    return kept, tokens


@helper
def is_in_scope(reader: Reader, leaf: Row, span: int) -> bool:
    return reader.scopes[leaf.scope * reader.fields + field_at(reader.text, span)]


@helper
def _fetch_ahead(reader: Reader, documents: Array, i: int) -> None:
    """A document's tokens are three loads away, each of which would miss the cache."""
    text = reader.text
    if 0 <= i + 3 * AHEAD < len(documents):
        prefetch(text.first_spans, documents[i + 3 * AHEAD])
    if 0 <= i + 2 * AHEAD < len(documents):
        prefetch(text.bounds, text.first_spans[documents[i + 2 * AHEAD]])
        prefetch(text.span_fields, (text.first_spans[documents[i + 2 * AHEAD]] * text.field_width[0]) >> 3)
    if 0 <= i + AHEAD < len(documents):
        start = (text.bounds[text.first_spans[documents[i + AHEAD]]] * reader.width) >> 3
        for line in range(4):
            prefetch(text.tokens, start + 60 * line)


@helper
def is_word(reader: Reader, plan: Plan, word: Row, end_choice: int, piece: int) -> bool:
    """Whether a piece matches one of a word's choices, up to `end_choice`."""
    for number in range(word.first_choice, end_choice):
        choice = plan.choices[number]
        if choice.row == PREFIX_ROW:
            is_match = starts_with(reader.text, reader.segment_keys, piece, plan.keys, choice.key)
        else:
            key = reader.keys[choice.key]
            is_match = ((reader.tags[piece] >> (8 * choice.row)) ^ key) & 0xFF == 0
            is_match = is_match and key != ABSENT and reader.text.keys[choice.row, piece] == key
        if is_match and (choice.kinds >> reader.text.kinds[piece]) & 1:
            return True
    return False


@helper
def _likely_lanes(reader: Reader, plan: Plan, word: Row, end_choice: int) -> int:
    """Flag the chunk's tags that may be a word's."""
    likely = 0
    for number in range(word.first_choice, end_choice):
        choice = plan.choices[number]
        if choice.row == PREFIX_ROW:
            return agreeing(reader.chunk.tags, 0, 0)
        key, shift = reader.keys[choice.key], 8 * choice.row
        is_unlisted = choice.clause != ABSENT and reader.places[choice.clause].begin == reader.places[choice.clause].end
        if key != ABSENT and not is_unlisted:
            likely |= agreeing(reader.chunk.tags, 0xFF << shift, (key & 0xFF) << shift)
    return likely


@helper
def _load_chunk(reader: Reader, position: int) -> int:
    """Make the chunk one that has a position; return its start."""
    chunk = reader.chunk
    if not 0 <= position - chunk.start[0] < LANES:
        chunk.start[0] = position & -8  # Eight tokens take whole bytes.
        unpack_lanes(reader.text.tokens, (position >> 3) * reader.width, reader.width, 0, chunk.pieces)
        for i in range(LANES):
            chunk.tags[i] = reader.tags[chunk.pieces[i]]
    return chunk.start[0]


@helper
def _next_of_any(reader: Reader, plan: Plan, words: Array, position: int, stop: int) -> int:
    """Return the first position, from the given one up to `stop`, at which one of some words may stand; or `stop`."""
    while position < stop:
        start, likely = _load_chunk(reader, position), 0
        for number in range(len(words)):
            likely |= _likely_lanes(reader, plan, words[number], words[number].end_matching)
        likely &= -1 << (position - start)
        if likely:
            return min(start + lowest_bit(likely), stop)
        position = start + LANES
    return stop


@helper
def next_word(reader: Reader, plan: Plan, words: Array, end_choice: int, position: int, stop: int) -> int:
    """Return the first position, from the given one up to `stop`, at which the first of some words stands; or `stop`.

    It may pass over those at which the next few do not follow.
    """
    chunk = reader.chunk
    while position < stop:
        start = _load_chunk(reader, position)
        likely = _likely_lanes(reader, plan, words[0], end_choice) & (-1 << (position - start))
        gaps, rest = agreeing(chunk.tags, NO_ROOT, NO_ROOT), -1
        for number in range(min(len(words), WORDS_AT_ONCE) - 1, 0 if likely else len(words), -1):
            rest &= _likely_lanes(reader, plan, words[number], words[number].end_matching)
            rest = ((rest | (gaps & (((rest | gaps) >> 1) | LAST_LANE))) >> 1) | LAST_LANE  # A gap may come before it.
        likely &= rest
        while likely and start + lowest_bit(likely) < stop:
            if is_word(reader, plan, words[0], end_choice, chunk.pieces[lowest_bit(likely)]):
                return start + lowest_bit(likely)
            likely &= likely - 1
        position = start + LANES
    return stop


@helper
def next_occurrence(reader: Reader, plan: Plan, leaf: Row, position: int, stop: int) -> tuple[int, int]:
    """Return the first and last position of a leaf's next occurrence in a span that ends at `stop`; or `stop` twice."""
    words = plan.words[leaf.first_word : leaf.end_word]
    is_ordered = leaf.slop == IN_ORDER or len(words) > MAX_UNORDERED_WORDS
    while position < stop and len(words):
        if is_ordered:
            position = next_word(reader, plan, words, words[0].end_matching, position, stop)
            last = _follow(reader, plan, words, 0, 1, position) if position < stop else ABSENT
        else:
            position = _next_of_any(reader, plan, words, position, stop)
            last = _end_in_any_order(reader, plan, words, leaf.slop, position, stop)
        if last != ABSENT:
            return position, last
        position += 1
    return stop, stop


@helper
def stands_in_phrase(reader: Reader, plan: Plan, words: Array, number: int, position: int) -> bool:
    """Whether the other words stand in order around one that is at a position."""
    last = _follow(reader, plan, words, number, 1, position)
    return last != ABSENT and _follow(reader, plan, words, number, -1, position) != ABSENT


@helper
def _follow(reader: Reader, plan: Plan, words: Array, number: int, step: int, position: int) -> int:
    """Given a word's position, return that of the last word, or with a step of −1 the first; or ABSENT.

    Punctuation and line breaks may come between them, but not the end of a span.
    """
    has_pause = False
    while 0 <= number + step < len(words):
        position += step
        if position < 0:
            return ABSENT
        word, piece = words[number + step], piece_at(reader.text, reader.width, position)
        needs_pause = words[max(number, number + step)].follows_pause
        if is_word(reader, plan, word, word.end_matching, piece) and (has_pause or not needs_pause):
            number, has_pause = number + step, False
        elif pieces.FIELD_END < reader.text.kinds[piece] < pieces.STOP_WORD:
            has_pause |= reader.text.kinds[piece] < pieces.SPACE
        else:
            return ABSENT
    return position


@helper
def _end_in_any_order(reader: Reader, plan: Plan, words: Array, slop: int, start: int, stop: int) -> int:
    """Return where all the words have been met, from one at `start`, with at most `slop` others; or ABSENT."""
    missing = (1 << len(words)) - 1
    for position in range(start, stop):
        piece, untried = piece_at(reader.text, reader.width, position), missing
        while untried:
            word = words[lowest_bit(untried)]
            if is_word(reader, plan, word, word.end_matching, piece):
                break
            untried &= untried - 1
        missing ^= untried & -untried
        if not missing:
            return position
        slop -= untried == 0 and reader.text.kinds[piece] >= pieces.STOP_WORD
        if slop < 0 or (position == start and not untried):
            break
    return ABSENT
