"""Stems for words that have no lemma, or no root, in the lexicon: names, loans and dialect."""

import numpy as np

from arsearch.analysis.alphabet import fold, key_of
from arsearch.analysis.spelling import pack_key
from arsearch.compute.kernels import Array, helper

MIN_STEM = 3


def _affixes(*pairs: tuple[str, int]) -> Array:
    """Return a row for each affix: its key, its length, and how many of its letters are cut."""
    return np.array([(key_of(affix), len(affix), cut) for affix, cut in pairs])


# Endings that names rarely have, so the lemma can lose them: فيروسات, أوكرانيون.
LIGHT_SUFFIXES = _affixes(("يات", 2), ("يون", 2), ("يين", 2), ("يه", 1), ("ات", 2))
# Whatever might be an affix. Cutting all of them makes a word meet its every clitic form,
# even when it begins like a clitic itself: بلوكتشين, البلوكتشين, ببلوكتشين.
HEAVY_PREFIXES = _affixes(*((prefix, len(prefix)) for prefix in ("ال", "و", "ف", "ب", "ك", "ل")))
HEAVY_SUFFIXES = _affixes(
    *((suffix, len(suffix)) for suffix in ("ات", "ون", "ين", "ان", "هم", "كم", "نا", "ه", "ي", "ا", "ت"))
)


@helper
def _cut_suffix(suffixes: Array, letters: Array, start: int, stop: int) -> int:
    for row in range(len(suffixes)):
        key, size, cut = suffixes[row, 0], suffixes[row, 1], suffixes[row, 2]
        if stop - start - cut >= MIN_STEM and pack_key(letters, stop - size, stop) == key:
            return stop - cut
    return stop


@helper
def light_stem_end(letters: Array, start: int, stop: int) -> int:
    """Return where the host's lemma ends."""
    return _cut_suffix(LIGHT_SUFFIXES, letters, start, stop)


@helper
def heavy_stem(letters: Array, start: int, stop: int) -> tuple[int, int]:
    """Return the span of the stem that stands in for a root."""
    row = 0
    while row < len(HEAVY_PREFIXES):
        size = HEAVY_PREFIXES[row, 1]
        if stop - start - size >= MIN_STEM and pack_key(letters, start, start + size) == HEAVY_PREFIXES[row, 0]:
            start, row = start + size, 0
        else:
            row += 1
    return start, heavy_stem_end(letters, start, stop)


@helper
def heavy_stem_end(letters: Array, start: int, stop: int) -> int:
    """Return where the word ends without any suffix, so that أمريكا meets أمريكية."""
    while True:
        shorter = _cut_suffix(HEAVY_SUFFIXES, letters, start, stop)
        if shorter == stop:
            return stop
        stop = shorter


def suffixless(word: str) -> str:
    """Return the stem that stands in for the root of a lexicon word that has none."""
    return fold(word)[: heavy_stem_end(np.array([ord(letter) for letter in word]), 0, len(word))]
