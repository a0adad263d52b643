"""Which words the live documents use, how often, and how they spell them.

All of it is counted from the stored text, so it is the same whatever units the index has.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.analysis.pieces import STOP_WORD
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.sets import distinct
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import FORM, NO_CHANNEL, TERM, level_among
from arsearch.indexing.segment import Segment, StoredText, field_at, piece_at
from arsearch.indexing.snapshot import Part
from arsearch.keyphrases.surface import without_marks
from arsearch.retrieval.matching.computed import tally
from arsearch.retrieval.ranking.engine import Engine

# Of one segment. Rarer forms are still recognised, but not offered: most of them are typos.
MAX_OFFERED_FORMS = 200_000
# One written word, with its vowels, Qur'anic signs and joiners.
WRITTEN_WORD = r"(?:[^\W_]|[\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u200c\u200d])+"
# Likewise, but F-16 and 3.5 stay whole.
TYPED_WORD = re.compile(rf"{WRITTEN_WORD}(?:(?<=[A-Za-z\d])[-'’.,:/]{WRITTEN_WORD})*")


class Wordlist(NamedTuple):
    """The forms that a segment can offer. Some may occur only in deleted documents."""

    forms: list[str]  # Sorted.
    keys: Array  # Each one's number in the segment's keys.
    place_of_piece: Array  # int32: the place in `forms` of each piece's form, or ABSENT


class Counts(NamedTuple):
    """Occurrences in some of a segment's documents."""

    of_piece: Array
    of_key: dict[int, Array]  # For the levels FORM and TERM.


class Usage:
    """The words of one part of a snapshot. A commit recounts only the deleted documents."""

    def __init__(self, part: Part, level: int) -> None:
        self.part, self.segment, self._level = part, part.segment, level
        self.counts = part.derived(_live_counts)

    @property
    def wordlist(self) -> Wordlist:
        return self.segment.derived(_wordlist)

    def pieces_of(self, forms: Array) -> Array:
        """Return the pieces that have one of some form keys."""
        own, forms = self.segment.piece_keys(FORM), forms[forms != ABSENT]
        return np.flatnonzero(own == forms[0] if len(forms) == 1 else np.isin(own, forms))

    def documents_with(self, forms: Array) -> Array:
        """Flag the live documents that may have one of these form keys: all of them, if no postings tell."""
        pieces = self.pieces_of(forms)
        if self._level == NO_CHANNEL or (self.segment.text.kinds[pieces] == STOP_WORD).any():
            return self.part.live
        keys = distinct(self.segment.piece_keys(self._level)[pieces])
        return (tally(self.segment, self._level, keys) != 0) & self.part.live


def usages_of(engine: Engine) -> list[Usage]:
    return [Usage(part, level_among(engine.indexed, FORM)) for part in engine.parts]


def occurrences(usages: Sequence[Usage], keys: list[str], channel: int = FORM) -> list[int]:
    """Return how often each form, or each lemma, occurs in live documents."""
    total = np.zeros(len(keys), np.int64)
    for usage in usages:
        numbers = usage.segment.key_numbers(keys)
        total[numbers != ABSENT] += usage.counts.of_key[channel][numbers[numbers != ABSENT]]
    return total.tolist()


def usual_spelling(usages: Sequence[Usage], form: str) -> str:
    """Return the way in which live documents most often write a form, if they do, without vowels."""
    spellings: Counter[str] = Counter()
    for usage in usages:
        for piece in usage.pieces_of(usage.segment.key_numbers([form])).tolist():
            spellings[without_marks(usage.segment.text.pieces.text(piece))] += int(usage.counts.of_piece[piece])
    return next(iter(by_frequency(spellings)), form)


def used_forms(segment: Segment) -> Array:
    """Return the form keys of a segment's searched text, that of deleted documents included."""
    return np.flatnonzero(segment.derived(_all_counts).of_key[FORM]).astype(np.int32)


def by_frequency(counts: Counter[str]) -> list[str]:
    return sorted(+counts, key=lambda text: (-counts[text], text))


def _all_counts(segment: Segment) -> Counts:
    return _by_key(segment, _count(segment, np.arange(segment.size)))


def _live_counts(part: Part) -> Counts:
    counts = part.segment.derived(_all_counts)
    return _by_key(part.segment, counts.of_piece - _count(part.segment, part.deleted)) if len(part.deleted) else counts


def _count(segment: Segment, documents: Array) -> Array:
    counts = np.zeros(len(segment.text.kinds), np.int32)
    expect(len(documents) * segment.mean_tokens * 0.4e-6)
    _count_pieces(segment.text, segment.width, segment.is_searched, documents, counts)
    return counts


def _by_key(segment: Segment, of_piece: Array) -> Counts:
    words = np.flatnonzero(segment.text.kinds >= STOP_WORD)
    of_key = {
        level: np.bincount(segment.piece_keys(level)[words], of_piece[words], segment.keys.length).astype(np.int32)
        for level in (FORM, TERM)
    }
    return Counts(of_piece, of_key)


def _wordlist(segment: Segment) -> Wordlist:
    of_form = segment.derived(_all_counts).of_key[FORM]
    kept = np.argsort(-of_form, kind="stable")[: min(np.count_nonzero(of_form), MAX_OFFERED_FORMS)]
    forms = segment.keys.lines(kept).split("\n")[:-1]
    keys = kept[sorted(range(len(forms)), key=forms.__getitem__)].astype(np.int32)
    # The spare last place is where a piece without a form looks.
    place_of_key = np.full(segment.keys.length + 1, ABSENT, np.int32)
    place_of_key[keys] = np.arange(len(keys))
    return Wordlist(sorted(forms), keys, place_of_key[segment.piece_keys(FORM)])


@kernel
def _count_pieces(text: StoredText, width: int, is_searched: Array, documents: Array, counts: Array) -> None:
    for document in documents:
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            for position in range(text.bounds[span], text.bounds[span + is_searched[field_at(text, span)]]):
                counts[piece_at(text, width, position)] += 1
