"""Find a phrase by the places where its rarest word stands, without reading whole documents.

A segment stores no positions. It lists them in memory, at four bytes a token, once phrases have read so much of its
text that this would have been cheaper: which happens soon where documents are long, and seldom where they are short.
"""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, Row, expect, helper, kernel
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import FORM, LENGTH_ROW
from arsearch.indexing.postings import last_at_most
from arsearch.indexing.segment import Segment, StoredText, piece_at
from arsearch.retrieval.matching.pieces import Buckets, pieces_by_key
from arsearch.retrieval.matching.reading import Reader, is_in_scope, stands_in_phrase
from arsearch.retrieval.query.plan import Plan
from arsearch.retrieval.query.tree import IN_ORDER

# In tokens read: the cost of listing a token's position, and of trying the positions that one posting stands for.
LISTING_COST, POSTING_COST = 3, 50
MIN_TOKENS = 100_000  # A smaller segment is quick enough to read.
AHEAD = 12


class Positions(NamedTuple):
    pieces: Buckets  # From `pieces_by_key`.
    positions: Buckets  # Of each piece that is a word.


class _Spent:
    def __init__(self, segment: Segment) -> None:
        self.tokens = 0.0


def count_reading(segment: Segment, documents: Array) -> None:
    """Note that some documents are read. The longest are the likeliest to be, so the mean length would not do."""
    if segment.mean_tokens >= POSTING_COST:
        segment.derived(_Spent).tokens += segment.contents.lengths[LENGTH_ROW[FORM]].take(documents).sum()


def with_phrase(segment: Segment, reader: Reader, plan: Plan, leaf: int, documents: Array) -> Array | None:
    """Return those of some documents that have a leaf; or None if it is cheaper to read them."""
    reading, size = len(documents) * segment.mean_tokens, reader.text.bounds.item(-1)
    if size < MIN_TOKENS or segment.derived(_Spent).tokens < LISTING_COST * size:
        return None
    flags = np.zeros(segment.size, bool)
    is_done = _flag_having(reader, segment.derived(_positions), plan, leaf, int(reading / POSTING_COST), flags)
    return documents.compress(flags.take(documents)) if is_done else None


def _positions(segment: Segment) -> Positions:
    text = segment.text
    expect(text.bounds.item(-1) * 2e-6)
    starts, items = np.zeros(len(text.kinds) + 2, np.int32), np.empty(text.bounds.item(-1), np.int32)
    _list_positions(text, segment.width, starts, items)
    return Positions(segment.derived(pieces_by_key), Buckets(starts, items[: starts[-1]]))


@kernel
def _list_positions(text: StoredText, width: int, starts: Array, items: Array) -> None:
    """A counting sort. It counts each piece two places on, so that placing its positions leaves its start in place."""
    for position in range(len(items)):
        piece = piece_at(text, width, position)
        starts[piece + 2] += text.kinds[piece] >= pieces.STOP_WORD
    for piece in range(1, len(starts)):
        starts[piece] += starts[piece - 1]
    for position in range(len(items)):
        piece = piece_at(text, width, position)
        if text.kinds[piece] >= pieces.STOP_WORD:
            items[starts[piece + 1]] = position
            starts[piece + 1] += 1


@kernel
def _flag_having(reader: Reader, lists: Positions, plan: Plan, number: int, most: int, flags: Array) -> bool:
    """Flag all the documents that have a leaf, unless its rarest word has over `most` postings; say whether it did."""
    leaf, piece_count = plan.leaves[number], len(reader.text.kinds)
    anchor, postings = _rarest_word(reader, plan, leaf)
    if anchor == ABSENT or leaf.slop != IN_ORDER or postings > most:
        return False
    for own in range(plan.words[anchor].first_choice, plan.words[anchor].end_matching):
        choice = plan.choices[own]
        key = reader.keys[choice.key]
        places = lists.pieces.items[lists.pieces.starts[key] : 0 if key == ABSENT else lists.pieces.starts[key + 1]]
        for place in places:
            prefetch(lists.positions.starts, place - choice.row * piece_count)
        for place in places:
            piece = place - choice.row * piece_count
            if 0 <= piece < piece_count and (choice.kinds >> reader.text.kinds[piece]) & 1:
                positions = lists.positions.items[lists.positions.starts[piece] : lists.positions.starts[piece + 1]]
                _try_positions(reader, plan, leaf, anchor, positions, flags)
    return True


@helper
def _rarest_word(reader: Reader, plan: Plan, leaf: Row) -> tuple[int, int]:
    """Return it and its postings; or ABSENT if a word has no list, and so may be a sign that is no word's token."""
    rarest, least = ABSENT, 0
    for number in range(leaf.first_word, leaf.end_word):
        word, size = plan.words[number], 0
        if not word.is_listed:
            return ABSENT, 0
        for choice in range(word.first_choice, word.end_matching):
            place = reader.places[plan.choices[choice].clause]
            size += place.end - place.begin
        if rarest == ABSENT or size < least:
            rarest, least = number, size
    return rarest, least


@helper
def _try_positions(reader: Reader, plan: Plan, leaf: Row, anchor: int, positions: Array, flags: Array) -> None:
    text, words = reader.text, plan.words[leaf.first_word : leaf.end_word]
    for position in positions[:AHEAD]:
        prefetch(text.tokens, (position * reader.width) >> 3)
    for i in range(len(positions)):
        prefetch(text.tokens, (positions[min(i + AHEAD, len(positions) - 1)] * reader.width) >> 3)
        if stands_in_phrase(reader, plan, words, anchor - leaf.first_word, positions[i]):
            span = last_at_most(text.bounds, positions[i], 0, len(text.bounds))
            if is_in_scope(reader, leaf, span):
                flags[last_at_most(text.first_spans, span, 0, len(text.first_spans))] = True
