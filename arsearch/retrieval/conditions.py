"""Find the documents that meet a condition: posting lists narrow them down, and their stored tokens decide."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import fold
from arsearch.analysis.grammar import PROCLITIC_LENGTH
from arsearch.analysis.morphology import PROCLITIC_FLAGS
from arsearch.analysis.scanner import as_bytes
from arsearch.analysis.segmenter import UNKNOWN
from arsearch.analysis.text import analyse
from arsearch.compute.bits import read_narrow
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.postings import BLOCK, block_of, decode
from arsearch.indexing.segment import Segment, StoredText
from arsearch.indexing.units import FORM, NO_SECOND, ROOT, TERM, list_number
from arsearch.retrieval.query import Condition
from arsearch.retrieval.weights import Lists

LEVEL_CHANNELS = {"form": FORM, "term": TERM, "root": ROOT, "prefix": FORM}
MIN_NAME = 4
ARTICLE = "ال".encode()


class Word(NamedTuple):
    """A word of a query, with its keys in the channels FORM, TERM and ROOT."""

    keys: tuple[str, str, str]
    is_stop: bool
    is_unknown: bool  # An Arabic word that the lexicon lacks.


class Pattern(NamedTuple):
    """Consecutive words match if `key_of_piece` gives them the `keys`, in order."""

    key_of_piece: Array  # int32
    keys: Array  # int32


def words_of(text: str) -> list[Word]:
    vocabulary, analysed = analyse([("", text)], tagger=None)
    key = vocabulary.keys.text
    return [
        Word(
            (key(row[pieces.FORM]), key(row[pieces.TERM]), key(row[pieces.ROOT])),
            row[pieces.KIND] == pieces.STOP_WORD,
            row[pieces.ENTRY] == UNKNOWN and not row[pieces.FLAGS] & (pieces.IS_FOREIGN | pieces.IS_NUMBER),
        )
        for row in analysed.table[analysed.tokens].tolist()
        if row[pieces.KIND] >= pieces.STOP_WORD
    ]


def key_numbers(segment: Segment, keys: list[str]) -> Array:
    return segment.keys.numbers_of(Strings.of([key.encode() for key in keys]))


def pattern_of(segment: Segment, condition: Condition, words: list[Word]) -> Pattern:
    channel = LEVEL_CHANNELS[condition.level]
    if condition.level == "prefix":
        return Pattern(_starting_with(segment, words[-1].keys[FORM].encode()), np.ones(1, np.int32))
    if condition.level == "root":
        # The letters of a root, however spaced, or else a word whose root is meant.
        typed = fold("".join(word.keys[FORM] for word in words)).replace("ا", "ء")
        keys = key_numbers(segment, [typed])
        if keys[0] != ABSENT and (segment.text.keys[ROOT] == keys[0]).any():
            return Pattern(segment.text.keys[ROOT], keys)
    pattern = Pattern(segment.text.keys[channel], key_numbers(segment, [word.keys[channel] for word in words]))
    return _with_clitic_forms(segment, pattern, words) if channel == TERM else pattern


def _with_clitic_forms(segment: Segment, pattern: Pattern, words: list[Word]) -> Pattern:
    """Let بايدن match وبايدن: outside the lexicon, a lemma may still carry a proclitic."""
    key_of_piece, keys = pattern
    for word in dict.fromkeys(word for word in words if word.is_unknown):
        lemma, root = word.keys[TERM], key_numbers(segment, [word.keys[ROOT]])[0]
        kin = np.flatnonzero(segment.text.keys[ROOT] == root) if root != ABSENT else np.zeros(0, np.intp)
        lemmas = segment.keys.texts(segment.text.keys[TERM, kin])
        kin = kin[[own.endswith(lemma) or (len(own) >= MIN_NAME and lemma.endswith(own)) for own in lemmas]]
        if len(kin):
            key_of_piece = key_of_piece.copy()
            keys[[other.keys[TERM] == lemma for other in words]] = key_of_piece[kin] = key_of_piece[kin[0]]
    return Pattern(key_of_piece, keys)


def _starting_with(segment: Segment, prefix: bytes) -> Array:
    """Flag the pieces whose form starts with the prefix, before or after their proclitics."""
    flags = np.zeros(len(segment.text.kinds), np.int32)
    expect(len(flags) * 1e-6)
    _flag_prefixed(segment.text, segment.keys, as_bytes(prefix), len(ARTICLE) * prefix.startswith(ARTICLE), flags)
    return flags


@kernel
def _flag_prefixed(text: StoredText, keys: Strings, prefix: Array, article: int, flags: Array) -> None:
    for piece in range(len(flags)):
        if text.kinds[piece] >= pieces.STOP_WORD:
            start, stop = keys.offsets[text.keys[FORM, piece]], keys.offsets[text.keys[FORM, piece] + 1]
            proclitic = text.clitics[piece] >> pieces.ENCLITIC_BITS
            host = keys.data[start + 2 * PROCLITIC_LENGTH[proclitic] : stop]
            # The article is not always written whole, as in للأندلس.
            skipped = article if PROCLITIC_FLAGS[proclitic] & pieces.HAS_ARTICLE else 0
            if _begins(keys.data[start:stop], prefix) or _begins(host, prefix) or _begins(host, prefix[skipped:]):
                flags[piece] = 1


@helper
def _begins(data: Array, prefix: Array) -> bool:
    matched = 0
    while matched < min(len(data), len(prefix)) and data[matched] == prefix[matched]:
        matched += 1
    return matched == len(prefix)


def documents_meeting(
    segment: Segment, lists: Lists, channels: list[int], condition: Condition, pattern: Pattern, among: Array
) -> Array:
    """Return the flags of `among` that are left for documents that have the pattern."""
    if not len(pattern.keys) or (pattern.keys == ABSENT).any():
        return np.zeros_like(among)
    own = LEVEL_CHANNELS[condition.level]
    channel = next((c for c in (own, TERM, FORM, ROOT) if c in channels), None)
    mask, is_exact = among.copy(), channel == own and len(pattern.keys) == 1 and not condition.in_title
    for key in np.unique(pattern.keys):
        matching = np.flatnonzero(pattern.key_of_piece == key)
        # Stop words are stored but have no postings.
        if channel is None or (segment.text.kinds[matching] == pieces.STOP_WORD).any():
            is_exact = False
            continue
        keys = np.unique(segment.text.keys[channel, matching]).astype(np.int64)
        mask &= documents_in_lists(lists, list_number(channel, keys, NO_SECOND, segment.keys.length) * segment.size)
    if not is_exact or condition.level == "prefix":
        candidates = np.flatnonzero(mask)
        expect(len(candidates) * int(segment.text.bounds[-1]) / segment.size * 0.4e-6)
        _verify(segment.text, segment.width, pattern, 1 if condition.in_title else 2, candidates, mask)
    return mask


def documents_in_lists(lists: Lists, starts: Array) -> Array:
    """Flag the documents in any of the posting lists, each given by the value at which it starts."""
    mask = np.zeros(lists.documents, bool)
    expect(len(starts) * (40e-6 + lists.documents * 5e-9))
    _flag_lists(lists, starts, np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64), mask)
    return mask


@kernel
def _flag_lists(lists: Lists, starts: Array, values: Array, tfs: Array, mask: Array) -> None:
    for start in starts:
        first = block_of(lists.postings, start, 0)
        for block in range(first, block_of(lists.postings, start + lists.documents, first) + 1):
            decode(lists.postings, block, values, tfs)
            for value in values:
                if start <= value < start + lists.documents:
                    mask[value - start] = True


@kernel
def _verify(text: StoredText, width: int, pattern: Pattern, fields: int, candidates: Array, mask: Array) -> None:
    for document in candidates:
        mask[document] = False
        for position in range(text.bounds[2 * document], text.bounds[2 * document + fields]):
            is_start = pattern.key_of_piece[read_narrow(text.tokens, position * width, width)] == pattern.keys[0]
            if is_start and _matches_from(text, width, pattern, position):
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
