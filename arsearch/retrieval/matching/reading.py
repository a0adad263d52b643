"""Find a leaf's words in stored tokens, which stand in for positions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import lowest_bit, prefetch
from arsearch.compute.kernels import NON_NEGATIVE, Array, Row, expect, helper, kernel, mode
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.segment import Segment, StoredText, piece_at
from arsearch.retrieval.fields import Field
from arsearch.retrieval.matching.lists import Places
from arsearch.retrieval.matching.prefixes import starts_with
from arsearch.retrieval.query.plan import PREFIX_ROW, Plan
from arsearch.retrieval.query.tree import IN_ORDER

MAX_UNORDERED_WORDS = 62  # One integer flags them. More are sought in order.
AHEAD = 4  # Documents, between one step of fetching and the next.
NO_COUNTS = np.zeros(0, np.uint8)
MAX_COUNT = 255


class Reader(NamedTuple):
    """A segment's text, ready for one plan."""

    text: StoredText
    width: int
    segment_keys: Strings
    piece_keys: Array  # `text.keys`, level after level
    fields: int
    scopes: Array  # bool: for each scope, a flag for each field
    keys: Array  # int64: the number in the segment of each of the plan's
    places: Array  # Of the plan's clauses in the segment.

    @classmethod
    def of(cls, segment: Segment, scopes: Sequence[Field], places: Places, part: int) -> "Reader":
        flags = searched = segment.is_searched
        if scopes:
            flags = np.concatenate([searched, *(field.scope(segment) for field in scopes)])
        return cls(
            segment.text,
            segment.width,
            segment.keys,
            segment.text.keys.ravel(),
            len(searched),
            flags,
            places.keys_in(part),
            places.lists[part],
        )


def having(reader: Reader, plan: Plan, leaf: int, documents: Array, wanted: int) -> Array:
    """Move the first `wanted` documents that have a leaf to the front of their array, and return them."""
    if not mode.compiled:
        _expect_reading(reader, documents)
    return documents[: _read(reader, plan, leaf, documents, wanted, NO_COUNTS)]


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
            for position in range(text.bounds[span], text.bounds[span + 1] * reader.scopes[text.field_of[span]]):
                count += is_wanted[piece_at(text, reader.width, position)]
        counts[documents[i]] = min(count, MAX_COUNT)


def _expect_reading(reader: Reader, documents: Array) -> None:
    expect(len(documents) * int(reader.text.bounds[-1]) / len(reader.text.first_spans) * 2e-6)


@kernel
def _read(reader: Reader, plan: Plan, number: int, documents: Array, wanted: int, counts: Array) -> int:
    text, leaf, kept = reader.text, plan.leaves[number], 0
    most = MAX_COUNT if len(counts) else 1
    for i in range(len(documents)):
        _fetch_ahead(reader, documents, i)
        document, count = documents[i], 0
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            position, stop = text.bounds[span], text.bounds[span + 1] - 1
            while count < most and position < stop and is_in_scope(reader, leaf, span):
                position = next_occurrence(reader, plan, leaf, position, stop)[1] + 1
                count += position <= stop
        if len(counts):
            counts[document] = count
        elif count:
            documents[kept] = document
            kept += 1
            if kept == wanted:
                break
    return kept


@helper
def is_in_scope(reader: Reader, leaf: Row, span: int) -> bool:
    return reader.scopes[leaf.scope * reader.fields + reader.text.field_of[span]]


@helper
def _fetch_ahead(reader: Reader, documents: Array, i: int) -> None:
    """A document's tokens are three loads away, each of which would miss the cache."""
    text, last = reader.text, len(documents) - 1
    prefetch(text.first_spans, documents[min(i + 3 * AHEAD, last)])
    span = text.first_spans[documents[min(i + 2 * AHEAD, last)]]
    prefetch(text.bounds, span)
    prefetch(text.field_of, span)
    start = (text.bounds[text.first_spans[documents[min(i + AHEAD, last)]]] * reader.width) >> 3
    prefetch(text.tokens, start)
    prefetch(text.tokens, start + 64)


@helper
def is_word(reader: Reader, plan: Plan, word: Row, end_choice: int, piece: int) -> bool:
    """Whether a piece matches one of a word's choices, up to `end_choice`."""
    for number in range(word.first_choice, end_choice):
        choice = plan.choices[number]
        if choice.row == PREFIX_ROW:
            is_match = starts_with(reader.text, reader.segment_keys, piece, plan.keys, choice.key)
        else:
            key = reader.keys[choice.key]
            is_match = key != ABSENT and reader.text.keys[choice.row, piece] == key
        if is_match and (choice.kinds >> reader.text.kinds[piece]) & 1:
            return True
    return False


@helper
def next_word(reader: Reader, plan: Plan, word: Row, end_choice: int, position: int, stop: int) -> int:
    """Return the first position, from the given one up to `stop`, at which a word stands; or `stop`."""
    # Few of a word's choices are in a segment at all, so a tight loop passes over the tokens that have neither of two.
    present = row = other_row = key = other_key = 0
    for number in range(word.first_choice, end_choice):
        choice = plan.choices[number]
        is_unlisted = choice.clause != ABSENT and reader.places[choice.clause].begin == reader.places[choice.clause].end
        if choice.row == PREFIX_ROW:
            present += 3
        elif reader.keys[choice.key] != ABSENT and not is_unlisted:
            other_row, other_key = (row, key) if present else (choice.row, reader.keys[choice.key])
            row, key = choice.row, reader.keys[choice.key]
            present += 1
    keys = reader.piece_keys[row * len(reader.text.kinds) :]
    other_keys = reader.piece_keys[other_row * len(reader.text.kinds) :]
    position = position if present else stop
    while position < stop:
        piece = piece_at(reader.text, reader.width, position)
        is_likely = present > 2 or keys[piece] == key or other_keys[piece] == other_key
        if is_likely and is_word(reader, plan, word, end_choice, piece):
            break
        position += 1
    return position


@helper
def next_occurrence(reader: Reader, plan: Plan, leaf: Row, position: int, stop: int) -> tuple[int, int]:
    """Return the first and last position of a leaf's next occurrence in a span that ends at `stop`; or `stop` twice."""
    words = plan.words[leaf.first_word : leaf.end_word]
    is_ordered = leaf.slop == IN_ORDER or len(words) > MAX_UNORDERED_WORDS
    while position < stop and len(words):
        if is_ordered:
            position = next_word(reader, plan, words[0], words[0].end_matching, position, stop)
            last = _follow(reader, plan, words, 0, 1, position) if position < stop else ABSENT
        else:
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
            word = words[lowest_bit(untried) & NON_NEGATIVE]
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
