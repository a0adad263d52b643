"""Find a phrase by the places where its rarest word stands, without reading whole documents.

A segment stores no positions. It lists them in memory, at six bytes a token, if its documents are long and phrases
have read its text several times over.
"""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, Row, expect, helper, kernel
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import KEY_ROW, TERM
from arsearch.indexing.segment import Segment, StoredText, piece_at
from arsearch.retrieval.matching.pieces import Buckets, pieces_by_key
from arsearch.retrieval.matching.reading import Reader, is_in_scope, stands_in_phrase
from arsearch.retrieval.matching.sets import keep_flagged
from arsearch.retrieval.query.plan import Plan
from arsearch.retrieval.query.tree import IN_ORDER

LISTING_COST = 3  # How many times over phrases may read a segment's text before its positions are listed.
POSITION_COST = 50  # To try one, in tokens read.
MIN_TOKENS, MIN_MEAN_TOKENS = 100_000, 150  # A smaller segment, or one of shorter documents, is quick enough to read.
BEFORE, AFTER, BYTES, TERM_ROW = 0, 1, 256, int(KEY_ROW[TERM])


class Positions(NamedTuple):
    pieces: Buckets  # From `pieces_by_key`.
    positions: Buckets  # Of each piece that is a word.
    beside: Array  # uint8[positions, 2]: the lowest byte of the term before each of those, and of the term after it


class _Spent:
    def __init__(self, segment: Segment) -> None:
        self.tokens = 0


def count_reading(segment: Segment, tokens: int) -> None:
    segment.derived(_Spent).tokens += tokens


def has_positions(segment: Segment) -> bool:
    is_worth_it = segment.mean_tokens >= MIN_MEAN_TOKENS and segment.token_count >= MIN_TOKENS
    return is_worth_it and segment.derived(_Spent).tokens >= LISTING_COST * segment.token_count


def with_phrase(segment: Segment, reader: Reader, plan: Plan, leaf: int, documents: Array, most: int) -> Array | None:
    """Move the documents that have a leaf to the front, and return them; or None if to read `most` is cheaper."""
    flags, anchors = (
        np.zeros(2 * BYTES + segment.size, bool),
        np.empty(int(most * segment.mean_tokens / POSITION_COST), np.int32),
    )
    count = _keep_having(reader, segment.derived(_positions), plan, leaf, anchors, flags, documents)
    return None if count == ABSENT else documents[:count]


def _positions(segment: Segment) -> Positions:
    text = segment.text
    expect(text.bounds.item(-1) * 2e-6)
    starts, items = np.zeros(len(text.kinds) + 2, np.int32), np.empty(text.bounds.item(-1), np.int32)
    beside = np.zeros((len(items), 2), np.uint8)
    _list_positions(text, segment.width, starts, items, beside)
    return Positions(segment.derived(pieces_by_key), Buckets(starts, items[: starts[-1]]), beside)


@kernel
def _list_positions(text: StoredText, width: int, starts: Array, items: Array, beside: Array) -> None:
    """A counting sort. It counts each piece two places on, so that placing its positions leaves its start in place."""
    for position in range(len(items)):
        piece = piece_at(text, width, position)
        starts[piece + 2] += text.kinds[piece] >= pieces.STOP_WORD
    for piece in range(1, len(starts)):
        starts[piece] += starts[piece - 1]
    last, last_term = len(items) - 1, 0  # That place is spare, since the last token is no word.
    for position in range(len(items)):
        piece = piece_at(text, width, position)
        if text.kinds[piece] >= pieces.STOP_WORD:
            at, term = starts[piece + 1], text.keys[TERM_ROW, piece] & 0xFF
            items[at], beside[at, BEFORE], beside[last, AFTER] = position, last_term, term
            starts[piece + 1], last, last_term = at + 1, at, term


@kernel
def _keep_having(
    reader: Reader, lists: Positions, plan: Plan, number: int, anchors: Array, flags: Array, documents: Array
) -> int:
    """Move the documents that have a leaf to the front; return how many, or ABSENT if `anchors` has too little room.

    `flags` is clear, with a place for each document after those for each byte on either side.
    """
    leaf, text, fitting, has_leaf = plan.leaves[number], reader.text, flags[: 2 * BYTES], flags[2 * BYTES :]
    words = plan.words[leaf.first_word : leaf.end_word]
    anchor = _rarest_word(reader, plan, words) if leaf.slop == IN_ORDER else ABSENT
    if anchor == ABSENT:
        return ABSENT
    for side in range(2):
        _flag_terms(reader, lists, plan, words, anchor - 1 + 2 * side, fitting[side * BYTES :])
    count = _list_anchors(reader, lists, plan, words[anchor], fitting, anchors)
    if count == ABSENT:
        return ABSENT
    for position in anchors[:count]:
        if stands_in_phrase(reader, plan, words, anchor, position):
            span = _last_at_most(text.bounds, position)
            has_leaf[_last_at_most(text.first_spans, span)] |= is_in_scope(reader, leaf, span)
    return keep_flagged(documents, has_leaf)


@helper
def _places_of(reader: Reader, lists: Positions, choice: Row) -> tuple[Array, int]:
    """Return the places of a choice's key in the table of keys, and where the choice's row starts there."""
    key, place, (starts, items) = reader.keys[choice.key], reader.places[choice.clause], lists.pieces
    places = items[:0] if key == ABSENT or place.begin == place.end else items[starts[key] : starts[key + 1]]
    return places, choice.row * len(reader.text.kinds)


@helper
def _flag_terms(reader: Reader, lists: Positions, plan: Plan, words: Array, number: int, flags: Array) -> None:
    """Flag the lowest byte of each term that one of some words may have; or all, if there is no such word."""
    if not 0 <= number < len(words):
        for byte in range(BYTES):
            flags[byte] = True
        return
    for own in range(words[number].first_choice, words[number].end_matching):
        choice = plan.choices[own]
        if choice.row == TERM_ROW:
            flags[reader.keys[choice.key] & 0xFF] = True
            continue
        places, start = _places_of(reader, lists, choice)
        for place in places:
            if 0 <= place - start < len(reader.tags):
                flags[(reader.tags[place - start] >> (8 * TERM_ROW)) & 0xFF] = True


@helper
def _list_anchors(reader: Reader, lists: Positions, plan: Plan, word: Row, fitting: Array, anchors: Array) -> int:
    """Write those of a word's positions that have fitting terms beside them; return their number, or ABSENT."""
    count, kinds, (starts, positions), beside = 0, reader.text.kinds, lists.positions, lists.beside
    for own in range(word.first_choice, word.end_matching):
        places, start = _places_of(reader, lists, plan.choices[own])
        for place in places:
            prefetch(kinds, place - start)
            prefetch(beside, 2 * starts[place - start] if 0 <= place - start < len(kinds) else 0)
        for place in places:
            piece = place - start
            if 0 <= piece < len(kinds) and (plan.choices[own].kinds >> kinds[piece]) & 1:
                for at in range(starts[piece], starts[piece + 1]):
                    if fitting[beside[at, BEFORE]] & fitting[BYTES + beside[at, AFTER]]:
                        if count == len(anchors):
                            return ABSENT
                        anchors[count], count = at, count + 1
    for i in range(count):
        anchors[i] = positions[anchors[i]]
        prefetch(reader.text.tokens, (anchors[i] * reader.width) >> 3)
    return count


@helper
def _rarest_word(reader: Reader, plan: Plan, words: Array) -> int:
    """Return its number; or ABSENT if a word has no list, and so may be a sign that is no word's token."""
    rarest, least = ABSENT, 0
    for number in range(len(words)):
        word, size = words[number], 0
        if not word.is_listed:
            return ABSENT
        for choice in range(word.first_choice, word.end_matching):
            place = reader.places[plan.choices[choice].clause]
            size += place.end - place.begin
        if rarest == ABSENT or size < least:
            rarest, least = number, size
    return rarest


@helper
def _last_at_most(increasing: Array, value: int) -> int:
    at, count = 0, len(increasing)
    while count > 1:
        half = count >> 1
        at += half * (increasing[at + half] <= value)
        count -= half
    return at
