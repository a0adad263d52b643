"""Respell a word that noise has hidden from the lexicon.

Letters are stretched for emphasis (جمييييل), text copied from a PDF has its lam-alef ligatures
backwards (اإلعالم), and the mushaf writes some ة as ت (نِعْمَتَ). Each place where one of these may
have happened is a *site*, which can be mended in two ways. The lexicon judges every combination.
"""

import numpy as np

from arsearch.analysis.alphabet import ALEF, FOLDED, HAMZA, LAM, TEH_MARBUTA, YEH
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.segmenter import ENTRY, SCORE, UNKNOWN, segment
from arsearch.analysis.spelling import MAX_READINGS, MAX_WORD_CHARACTERS, Scratch, is_arabic_letter
from arsearch.compute.kernels import Array, helper

STRETCHED, SWAPPED, OPEN_TEH = range(3)
MAX_SITES = 3  # Later ones are mended in the first way.
# Many a name is one swap from a rare word, so without a sure sign the word must be a common one.
MIN_SWAPPED_SCORE = 950
ANY_SCORE = -10_000
OPENS_ARTICLE = np.isin(np.arange(HAMZA, YEH + 1), [ord(letter) for letter in "وفبك"])


@helper
def repaired(lexicon: Lexicon, weights: Array, scratch: Scratch, length: int, has_open_teh: bool) -> int:
    """Respell the word in `scratch.letters` and return its new length, or leave it and return 0."""
    letters, trial, readings = scratch.letters, scratch.letters[2 * MAX_WORD_CHARACTERS :], scratch.readings
    fault, sites, is_sure = (OPEN_TEH, 1, False) if has_open_teh else _fault_of(letters, length)
    if not sites or length > MAX_WORD_CHARACTERS:
        return 0
    # If no way gives a known word, stretched letters are single, and only a sure swap is undone.
    chosen = 0 if fault == STRETCHED else 1 if is_sure else -1
    to_beat = MIN_SWAPPED_SCORE if fault == SWAPPED and not is_sure else ANY_SCORE
    for ways in range(0 if is_sure else 1, 1 << min(sites, MAX_SITES)):
        size = _respell(letters, length, fault, ways, trial)
        best = MAX_READINGS + segment(lexicon, weights, trial, size, readings[MAX_READINGS:], scratch.spare)[1]
        if readings[best, ENTRY] != UNKNOWN and readings[best, SCORE] > to_beat:
            chosen, to_beat = ways, readings[best, SCORE]
    return _respell(letters, length, fault, chosen, letters) if chosen >= 0 else 0


@helper
def _fault_of(letters: Array, length: int) -> tuple[int, int, bool]:
    """Return what may be wrong with the word, its number of sites, and whether it surely is."""
    article, runs, swaps, is_sure, at = _article_place(letters, length), 0, 0, False, 0
    while at < length:
        run = _stretch_at(letters, length, at, article)
        runs += run > 1
        if _is_swappable(letters, length, at, article):
            swaps += 1
            is_sure |= at == article + 1 and letters[article] == ALEF  # No word has two alefs in a row.
        at += run
    return (STRETCHED, runs, True) if runs else (SWAPPED, swaps, is_sure)


@helper
def _article_place(letters: Array, length: int) -> int:
    """Return where an article would start: after the letters that may be proclitics."""
    at = 0
    while at < min(length, 2) and is_arabic_letter(letters[at]) and OPENS_ARTICLE[letters[at] - HAMZA]:
        at += 1
    return at


@helper
def _stretch_at(letters: Array, length: int, at: int, article: int) -> int:
    """Return the length of the stretched run that starts here, or 1. Other letters than alef are often doubled."""
    run = 1
    while at + run < length and letters[at + run] == letters[at]:
        run += 1
    if letters[at] == ALEF:
        return 1 if run == 2 and at == article and at + 2 < length and letters[at + 2] == LAM else run
    return run if run > (3 if at == 0 and (article or letters[0] == LAM) else 2) else 1  # ووودز has a proclitic.


@helper
def _is_swappable(letters: Array, length: int, at: int, article: int) -> bool:
    if at + 1 >= length or letters[at + 1] != LAM or not is_arabic_letter(letters[at]):
        return False
    is_alef: bool = FOLDED[letters[at] - HAMZA] == ALEF
    return is_alef and at != article


@helper
def _respell(letters: Array, length: int, fault: int, ways: int, out: Array) -> int:
    """Bit i of `ways` keeps two letters of run i, or swaps pair i. `out` may be `letters` itself."""
    article, at, size = _article_place(letters, length), 0, 0
    if fault == SWAPPED and not ways:  # The article's alef may just have been typed twice.
        fault, article = STRETCHED, length
    while at < length:
        letter, read, written = letters[at], 1, 1
        if fault == STRETCHED:
            read = _stretch_at(letters, length, at, article)
            if read > 1:
                written, ways = 1 + (ways & 1), ways >> 1
                out[size + written - 1] = letter
        elif fault == SWAPPED and _is_swappable(letters, length, at, article):
            if ways & 1:
                out[size + 1], letter, read, written = letter, LAM, 2, 2
            ways >>= 1
        out[size] = TEH_MARBUTA if fault == OPEN_TEH and at == length - 1 else letter
        at, size = at + read, size + written
    return size
