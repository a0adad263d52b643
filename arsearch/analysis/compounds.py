"""Find the seam in a compound name written without its space: عبدالعزيز, أبوظبي, نورالدين.

The scanner cuts the word there, so that both spellings become the same two words.
"""

import numpy as np

from arsearch.analysis.alphabet import ARABIC, MARK, key_of
from arsearch.analysis.grammar import PROPN
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.segmenter import ENTRY, UNKNOWN_CLASS, class_of_entry, segment
from arsearch.analysis.spelling import Scratch, class_of, letters_in, normalise, pack_key, read_character
from arsearch.compute.kernels import Array, helper

MIN_COMPOUND = 6
# Each row: the key of the letters to find, their number, and how many of them precede the seam.
HEADS = np.array(
    [
        (key_of(clitic + head + article), len(clitic + head + article), len(clitic + head))
        for head, article in (("عبد", "ال"), ("ابو", ""), ("ابن", "ال"), ("بور", "سع"), ("كفر", "ال"), ("بيت", "ال"))
        for clitic in ("", "و", "ف", "ب", "ل", "ول", "وب")
    ]
)
TAILS = np.array([(key_of(tail), len(tail)) for tail in ("الدين", "الله", "الاسلام")])
# A tail after these is only a word after its proclitics: بالله, وبالدين.
CLITIC_STACKS = np.array([key_of(first + second) for first in "وفا" for second in "بكلتو"])


@helper
def _seam(letters: Array, length: int) -> int:
    """Return the number of letters before the seam, or 0."""
    head = pack_key(letters, 0, min(length, 7))
    for row in range(len(HEADS)):
        if head & (1 << 5 * HEADS[row, 1]) - 1 == HEADS[row, 0] and length - HEADS[row, 2] >= 3:
            return HEADS[row, 2]
    for row in range(len(TAILS)):
        seam = length - TAILS[row, 1]
        if seam >= 2 and pack_key(letters, seam, length) == TAILS[row, 0]:
            for stack in range(len(CLITIC_STACKS)):
                if seam == 2 and pack_key(letters, 0, seam) == CLITIC_STACKS[stack]:
                    return 0
            return seam
    return 0


@helper
def _zero_width_space(text: Array, start: int, stop: int) -> int:
    """Return the byte after the first one, which may be a stray mark in a word or all that parts two."""
    for position in range(start, stop - 3):
        if text[position] == 0xE2 and text[position + 1] == 0x80 and text[position + 2] == 0x8B:
            return position + 3
    return stop


@helper
def first_part_end(lexicon: Lexicon, weights: Array, text: Array, start: int, stop: int, scratch: Scratch) -> int:
    """Return the byte at which a compound name's second part starts, or `stop` for any other word."""
    if stop - start < 2 * MIN_COMPOUND:
        return stop
    length = normalise(lexicon, text, start, stop, scratch, False)
    seam = _seam(scratch.letters, length)
    gap = _zero_width_space(text, start, stop)
    if not seam and gap == stop:
        return stop
    _, best = segment(lexicon, weights, scratch, length)
    word_class = class_of_entry(lexicon, scratch.readings[best, ENTRY])
    if word_class != PROPN and word_class != UNKNOWN_CLASS:
        return stop
    if not seam:
        return gap if word_class == UNKNOWN_CLASS else stop
    while start < stop:
        row, following = read_character(lexicon, text, start)
        if seam <= 0 and class_of(row) != MARK:
            break
        seam -= letters_in(row) if class_of(row) == ARABIC else 0
        start = following
    return start
