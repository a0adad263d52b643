"""Find the documents that meet a condition: posting lists narrow them down, and their stored tokens decide."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import fold
from arsearch.compute.bits import read_narrow
from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, kernel
from arsearch.compute.sets import distinct
from arsearch.compute.strings import ABSENT
from arsearch.indexing.postings import BLOCK, block_of, count_below, decode
from arsearch.indexing.segment import Segment, StoredText
from arsearch.indexing.units import FORM, NO_SECOND, ROOT, TERM, list_number, word_channel
from arsearch.retrieval.prefixes import pieces_starting_with
from arsearch.retrieval.query import Condition
from arsearch.retrieval.weights import Lists
from arsearch.retrieval.words import Word

LEVEL_CHANNELS = {"form": FORM, "term": TERM, "root": ROOT, "prefix": FORM}
MIN_NAME = 4


class Pattern(NamedTuple):
    """Consecutive words match if `key_of_piece` gives them the `keys`, in order."""

    key_of_piece: Array  # int32
    keys: Array  # int32


def pattern_of(segment: Segment, condition: Condition, words: list[Word]) -> Pattern:
    channel = LEVEL_CHANNELS[condition.level]
    if condition.level == "prefix":
        return Pattern(pieces_starting_with(segment, words[-1].keys[FORM]), np.ones(1, np.int32))
    if condition.level == "root":
        # The letters of a root, however spaced, or else a word whose root is meant.
        typed = fold("".join(word.keys[FORM] for word in words)).replace("ا", "ء")
        keys = segment.key_numbers([typed])
        if keys[0] != ABSENT and (segment.text.keys[ROOT] == keys[0]).any():
            return Pattern(segment.text.keys[ROOT], keys)
    pattern = Pattern(segment.text.keys[channel], segment.key_numbers([word.keys[channel] for word in words]))
    return _with_clitic_forms(segment, pattern, words) if channel == TERM else pattern


def _with_clitic_forms(segment: Segment, pattern: Pattern, words: list[Word]) -> Pattern:
    """Let بايدن match وبايدن: outside the lexicon, a lemma may still carry a proclitic."""
    key_of_piece, keys = pattern
    for word in dict.fromkeys(word for word in words if word.is_unknown):
        lemma, root = word.keys[TERM], segment.key_numbers([word.keys[ROOT]])[0]
        kin = np.flatnonzero(segment.text.keys[ROOT] == root) if root != ABSENT else np.zeros(0, np.intp)
        lemmas = segment.keys.texts(segment.text.keys[TERM, kin])
        kin = kin[[own.endswith(lemma) or (len(own) >= MIN_NAME and lemma.endswith(own)) for own in lemmas]]
        if len(kin):
            key_of_piece = key_of_piece.copy()
            keys[[other.keys[TERM] == lemma for other in words]] = key_of_piece[kin] = key_of_piece[kin[0]]
    return Pattern(key_of_piece, keys)


def documents_meeting(
    segment: Segment, lists: Lists, channels: list[int], condition: Condition, pattern: Pattern, among: Array
) -> Array:
    """Return the flags of `among` that are left for documents that have the pattern."""
    if not len(pattern.keys) or (pattern.keys == ABSENT).any():
        return np.zeros_like(among)
    channel = word_channel(channels, LEVEL_CHANNELS[condition.level])
    may, must = (True, False) if channel is None else _told_by_postings(segment, lists, channel, condition, pattern)
    mask = among & may
    candidates = np.flatnonzero(mask > must)
    expect(len(candidates) * int(segment.text.bounds[-1]) / segment.size * 0.4e-6)
    _verify(segment.text, segment.width, pattern, 1 if condition.in_title else 2, candidates, mask)
    return mask


def _told_by_postings(
    segment: Segment, lists: Lists, channel: int, condition: Condition, pattern: Pattern
) -> tuple[Array, Array | bool]:
    """Flag the documents that may have the pattern, and those that must."""
    may = np.ones(segment.size, bool)
    if len(pattern.keys) > 1 or condition.in_title:
        for key in set(pattern.keys.tolist()):
            keys, has_stop_word = _posted_keys(segment, channel, pattern.key_of_piece == key)
            if not has_stop_word:
                may &= documents_with_keys(lists, channel, keys)
        return may, False
    is_match = pattern.key_of_piece == pattern.keys[0]
    keys, has_stop_word = _posted_keys(segment, channel, is_match)
    must = having = documents_with_keys(lists, channel, keys)
    if channel != LEVEL_CHANNELS[condition.level] or condition.level == "prefix":
        # A piece that does not match may share a key with one that does.
        shared = segment.text.keys[channel, np.flatnonzero(segment.pieces_with(channel, keys) > is_match)]
        if len(shared):
            must = documents_with_keys(lists, channel, keys[~np.isin(keys, shared)])
    return may if has_stop_word else having, must


def _posted_keys(segment: Segment, channel: int, is_match: Array) -> tuple[Array, bool]:
    """Return the flagged pieces' keys, and whether any of them is a stop word, which has no postings."""
    matching = np.flatnonzero(is_match)
    is_stop = segment.text.kinds[matching] == pieces.STOP_WORD
    return segment.text.keys[channel, matching[~is_stop]], bool(is_stop.any())


def documents_with_keys(lists: Lists, channel: int, keys: Array) -> Array:
    """Flag the documents that have any of the keys in a word channel."""
    numbers = list_number(channel, distinct(keys).astype(np.int64), NO_SECOND, lists.keys.length)
    return documents_in_lists(lists, numbers * lists.documents)


def documents_in_lists(lists: Lists, starts: Array) -> Array:
    """Flag the documents in any of the posting lists, each given by the value at which it starts."""
    mask = np.zeros(lists.documents, bool)
    expect(len(starts) * (40e-6 + lists.documents * 5e-9))
    _flag_lists(lists, np.sort(starts), np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64), mask)
    return mask


@kernel
def _flag_lists(lists: Lists, starts: Array, values: Array, tfs: Array, mask: Array) -> None:
    last, decoded = 0, -1
    for start in starts:
        first = block_of(lists.postings, start, last)
        last = block_of(lists.postings, start + lists.documents - 1, first)
        for block in range(first, last + 1):
            if block != decoded:  # Rare words that are neighbours share a block.
                decode(lists.postings, block, values, tfs)
                decoded = block
            stop = count_below(values, 0, BLOCK, start + lists.documents)
            for i in range(count_below(values, 0, BLOCK, start) & NON_NEGATIVE, stop):
                mask[values[i] - start & NON_NEGATIVE] = True


@kernel
def _verify(text: StoredText, width: int, pattern: Pattern, fields: int, candidates: Array, mask: Array) -> None:
    opening = pattern.keys[0]
    for document in candidates:
        mask[document] = False
        for position in range(text.bounds[2 * document], text.bounds[2 * document + fields]):
            piece = read_narrow(text.tokens, position * width, width) & NON_NEGATIVE
            if pattern.key_of_piece[piece] == opening and _matches_from(text, width, pattern, position):
                mask[document] = True
                break


@helper
def _matches_from(text: StoredText, width: int, pattern: Pattern, position: int) -> bool:
    """Punctuation and line breaks may come between the words; the end of the title may not."""
    matched = 1
    while matched < len(pattern.keys):
        position += 1
        piece = read_narrow(text.tokens, position * width, width)
        if text.kinds[piece] >= pieces.STOP_WORD and pattern.key_of_piece[piece] == pattern.keys[matched]:
            matched += 1
        elif text.kinds[piece] >= pieces.STOP_WORD or text.kinds[piece] == pieces.FIELD_END:
            return False
    return True
