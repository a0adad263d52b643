"""Mark the tokens that match a query. A *mark* has a bit for each query word that the token matches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.intrinsics import lowest_bit
from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, kernel
from arsearch.compute.strings import ABSENT
from arsearch.indexing.segment import Segment, StoredText
from arsearch.indexing.units import FORM, ROOT, TERM
from arsearch.retrieval.conditions import Pattern
from arsearch.retrieval.words import Word

MARK_BITS = 62  # Further words are searched for, but not marked.
SIEVE = 1024


class _Sought(NamedTuple):
    keys: Array  # int32[words, 3]: in FORM, TERM and ROOT, or ABSENT where the channel does not count
    sieve: Array  # int64: at key % SIEVE, the bits of the words that have such a key


class Highlighter:
    """Marks one query in one segment."""

    def __init__(
        self, segment: Segment, words: Sequence[Word], wildcards: Sequence[Pattern], channels: list[int]
    ) -> None:
        self._text, self._is_by_root = segment.text, channels == [ROOT]
        self._wildcards = [pattern for pattern in wildcards if pattern.keys[0] != ABSENT][:MARK_BITS]
        words = list(dict.fromkeys(words))[: MARK_BITS - len(self._wildcards)]
        keys = segment.key_numbers([key for word in words for key in word.keys]).reshape(-1, 3)
        keys[:, [False, channels == [FORM], ROOT not in channels]] = ABSENT
        self._sought = _Sought(keys, np.zeros(SIEVE, np.int64))
        for bit, own in enumerate(keys.tolist()):
            for key in own:
                self._sought.sieve[key % SIEVE] |= (key != ABSENT) << bit

    def marks(self, tokens: Array) -> Array:
        marks = np.zeros(len(tokens), np.int64)
        expect(len(tokens) * 0.4e-6)
        _mark(self._text, self._sought, self._is_by_root, tokens, marks, np.empty_like(marks))
        for bit, pattern in enumerate(self._wildcards, len(self._sought.keys)):
            marks[pattern.key_of_piece[tokens] == pattern.keys[0]] |= 1 << bit
        return marks


@kernel
def _mark(text: StoredText, sought: _Sought, is_by_root: bool, tokens: Array, marks: Array, by_root: Array) -> None:
    keys, sieve, found, low = text.keys, sought.sieve, 0, SIEVE - 1
    for i in range(len(tokens)):  # Without a branch, so that the cache misses overlap.
        piece = tokens[i] & NON_NEGATIVE
        by_root[i] = sieve[keys[FORM, piece] & low] | sieve[keys[TERM, piece] & low] | sieve[keys[ROOT, piece] & low]
    for i in range(len(tokens)):
        if by_root[i]:
            piece, likely = tokens[i], by_root[i] * (text.kinds[tokens[i]] == CONTENT_WORD)
            by_form = _having(sought, likely, FORM, keys[FORM, piece])
            marks[i] = by_form | _having(sought, likely, TERM, keys[TERM, piece])
            by_root[i], found = _having(sought, likely, ROOT, keys[ROOT, piece]), found | marks[i]
    # A word of the same root is shown only where it is the reason for the hit.
    unfound = -1 if is_by_root else ~found
    for i in range(len(tokens)):
        marks[i] |= by_root[i] & unfound


@helper
def _having(sought: _Sought, words: int, channel: int, key: int) -> int:
    """Return those of the words' bits whose word has the key."""
    having = 0
    while words:
        word, words = lowest_bit(words), words & words - 1
        having |= (sought.keys[word, channel] == key) * (1 << word)
    return having
