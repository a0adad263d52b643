"""Which words the live documents use, how often, and how they spell them.

All of it is counted from the stored text, so it is the same whatever units the index has.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from arsearch.analysis.pieces import STOP_WORD
from arsearch.compute.bits import read_narrow
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.strings import ABSENT
from arsearch.indexing.segment import Segment, StoredText
from arsearch.indexing.snapshot import Part
from arsearch.indexing.units import FORM, TERM, word_channel
from arsearch.keyphrases.surface import without_marks
from arsearch.retrieval.conditions import documents_with_keys
from arsearch.retrieval.engine import Engine

# Of one segment. Rarer forms are still recognised, but not offered: most of them are typos.
MAX_OFFERED_FORMS = 200_000
# One written word, with its vowels, Qur'anic signs and joiners.
WRITTEN_WORD = r"(?:[^\W_]|[\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u200c\u200d])+"


class Wordlist(NamedTuple):
    """The forms that a segment can offer. Some may occur only in deleted documents."""

    forms: list[str]  # Sorted.
    keys: Array  # Each one's number in the segment's keys.
    place_of_piece: Array  # int32: the place in `forms` of each piece's form, or ABSENT
    lengths: Array  # Each form's, in letters.
    letters: Array  # uint64: see `outlines`


class Counts(NamedTuple):
    """Occurrences in some of a segment's documents."""

    of_piece: Array
    of_key: Array  # [FORM and TERM, keys]


_segments: WeakKeyDictionary[Segment, tuple[Wordlist, Counts]] = WeakKeyDictionary()
_parts: WeakKeyDictionary[Part, Counts] = WeakKeyDictionary()
_lock = threading.Lock()


class Usage:
    """The words of one part of a snapshot. A commit recounts only the deleted documents."""

    def __init__(self, engine: Engine, position: int) -> None:
        self.part, self._lists = engine.parts[position], engine.lists[position]
        self.segment = segment = self.part.segment
        self._channel = word_channel(engine.snapshot.manifest.settings.channels, FORM)
        with _lock:
            if segment not in _segments:
                counts = _by_key(segment, _count(segment, np.arange(segment.size)))
                _segments[segment] = _wordlist(segment, counts), counts
            self.wordlist, counts = _segments[segment]
            if len(self.part.deleted) and self.part not in _parts:
                _parts[self.part] = _by_key(segment, counts.of_piece - _count(segment, self.part.deleted))
            self.counts = _parts.get(self.part, counts)

    def documents_with(self, forms: Array) -> Array:
        """Flag the live documents that may have one of these form keys: all of them, if no postings tell."""
        text = self.segment.text
        pieces = np.flatnonzero(self.segment.pieces_with(FORM, forms))
        if not len(pieces):
            return np.zeros(self.segment.size, bool)
        if self._channel is None or (text.kinds[pieces] == STOP_WORD).any():
            return self.part.live
        return documents_with_keys(self._lists, self._channel, text.keys[self._channel, pieces]) & self.part.live


def usages_of(engine: Engine) -> list[Usage]:
    return [Usage(engine, position) for position in range(len(engine.parts))]


def occurrences(usages: Sequence[Usage], keys: list[str], channel: int = FORM) -> list[int]:
    """Return how often each form, or each lemma, occurs in live documents."""
    total = np.zeros(len(keys), np.int64)
    for usage in usages:
        numbers = usage.segment.key_numbers(keys)
        total[numbers != ABSENT] += usage.counts.of_key[channel, numbers[numbers != ABSENT]]
    return total.tolist()


def usual_spelling(usages: Sequence[Usage], form: str) -> str:
    """Return the way in which live documents most often write a form that they have, without vowels."""
    spellings: Counter[str] = Counter()
    for usage in usages:
        (key,), text = usage.segment.key_numbers([form]), usage.segment.text
        for piece in np.flatnonzero(text.keys[FORM] == key).tolist() if key != ABSENT else ():
            spellings[without_marks(text.pieces.text(piece))] += int(usage.counts.of_piece[piece])
    return by_frequency(spellings)[0]


def by_frequency(counts: Counter[str]) -> list[str]:
    return sorted(+counts, key=lambda text: (-counts[text], text))


def _count(segment: Segment, documents: Array) -> Array:
    counts = np.zeros(len(segment.text.kinds), np.int32)
    expect(len(documents) * int(segment.text.bounds[-1]) / segment.size * 0.4e-6)
    _count_pieces(segment.text, segment.width, documents, counts)
    return counts


def _by_key(segment: Segment, of_piece: Array) -> Counts:
    words = np.flatnonzero(segment.text.kinds >= STOP_WORD)
    rows = [np.bincount(segment.text.keys[c, words], of_piece[words], segment.keys.length) for c in (FORM, TERM)]
    return Counts(of_piece, np.array(rows, np.int32))


def _wordlist(segment: Segment, counts: Counts) -> Wordlist:
    of_form = counts.of_key[FORM]
    kept = np.argsort(-of_form, kind="stable")[: min(np.count_nonzero(of_form), MAX_OFFERED_FORMS)]
    forms = segment.keys.lines(kept).split("\n")[:-1]
    keys = kept[sorted(range(len(forms)), key=forms.__getitem__)].astype(np.int32)
    lines = segment.keys.lines(keys)
    # The spare last place is where a piece without a form looks.
    place_of_key = np.full(segment.keys.length + 1, ABSENT, np.int32)
    place_of_key[keys] = np.arange(len(keys))
    return Wordlist(lines.split("\n")[:-1], keys, place_of_key[segment.text.keys[FORM]], *outlines(lines))


def outlines(lines: str) -> tuple[Array, Array]:
    """Return each line's length, and its letters as bits. One edit changes at most two of those."""
    points = np.frombuffer(lines.encode("utf-32-le"), np.uint32)
    bounds = np.flatnonzero(np.concatenate([[True], points == ord("\n")]))
    return np.diff(bounds).astype(np.int16) - 1, np.bitwise_or.reduceat(np.uint64(1) << points % 64, bounds[:-1])


@kernel
def _count_pieces(text: StoredText, width: int, documents: Array, counts: Array) -> None:
    for document in documents:
        for position in range(text.bounds[2 * document], text.bounds[2 * document + 2]):
            counts[read_narrow(text.tokens, position * width, width)] += 1
