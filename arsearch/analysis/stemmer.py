"""Stems for words that have no lemma, or no root, in the lexicon: names, loans, dialect and numbers."""

import numpy as np

from arsearch.analysis.alphabet import ALEF, COLON, GHAIN, JEEM, KAF, NINE, NOON, SLASH, WAW, YEH, ZERO, fold, key_of
from arsearch.analysis.spelling import pack_key
from arsearch.compute.kernels import Array, helper

MIN_STEM, MIN_SKELETON = 3, 4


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


@helper
def loosen(letters: Array, start: int, stop: int, out: Array) -> int:
    """Write a stem without what its spellings differ in; return its length.

    A foreign g is ج or غ, or ك after ن, and long vowels come and go: غوغل and جوجل, أميرك and أمريك.
    A short stem keeps its vowels, and the shortest all their letters, or they would be other words.
    """
    consonants, size = 1, 0
    for i in range(start + 1, stop):
        consonants += not _is_long_vowel(letters[i])
    for i in range(start, stop):
        letter = letters[i]
        if stop - start > MIN_STEM:
            if i > start and _is_long_vowel(letter) and (consonants >= MIN_SKELETON or letter == letters[i - 1]):
                continue
            if letter == GHAIN or (letter == KAF and i > start and letters[i - 1] == NOON):
                letter = JEEM
        out[size] = letter
        size += 1
    return size


@helper
def _is_long_vowel(letter: int) -> bool:
    return letter in (ALEF, WAW, YEH)


def stem_of_loan(word: str) -> str:
    """Return the stem that stands in for the root of a lexicon word that has none."""
    letters = np.array([ord(letter) for letter in fold(word)])
    return "".join(map(chr, letters[: loosen(letters.copy(), 0, heavy_stem_end(letters, 0, len(word)), letters)]))


@helper
def without_leading_zeros(letters: Array, length: int) -> int:
    """Drop the zeros that open each part of a number, though not a fraction, in place; return its length."""
    size, is_opening = 0, True
    for i in range(length):
        if not (is_opening and letters[i] == ZERO and i + 1 < length and ZERO <= letters[i + 1] <= NINE):
            is_opening = letters[i] in (SLASH, COLON)
            letters[size] = letters[i]
            size += 1
    return size
