"""Find the seam in two words written without their space: عبدالعزيز, نورالدين, يارب, لايوجد.

The scanner cuts the word there, so that both spellings become the same two words.
"""

import numpy as np

from arsearch.analysis.alphabet import ARABIC, DAGGER_ALEF, LETTER_BITS, MARK, key_of
from arsearch.analysis.grammar import ADJ, NOUN, OTHER, PROPN, VERB, Inflection
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.segmenter import ENTRY, PROCLITIC, SCORE, UNKNOWN_CLASS, class_of_entry, inflection_of, segment
from arsearch.analysis.spelling import (
    Scratch,
    class_of,
    first_letter,
    letters_in,
    normalise,
    pack_key,
    read_character,
)
from arsearch.compute.kernels import Array, helper

MIN_JOINED, MIN_NAME, MIN_SECOND_PART = 4, 6, 3
# What may follow a seam. Any name or idiom is cut. After a particle, a word of each class needs the score in its row.
NAME, VOCATIVE, NEGATION, RELATIVE, MOTHER, IDIOM = range(6)
NEVER = 9999
_NEEDS: dict[int, dict[int, int]] = {
    NAME: {},
    VOCATIVE: {NOUN: 1000, PROPN: 900, ADJ: 1000, OTHER: 1000},
    NEGATION: {NOUN: 1200, VERB: 750},
    RELATIVE: {VERB: 850},
    MOTHER: {PROPN: 900},
}
NEEDED_SCORES = np.array([[needs.get(c, NEVER) for c in range(UNKNOWN_CLASS + 1)] for needs in _NEEDS.values()])
JOINING_COST = 650  # Of the missing space, against a reading of the whole.
_NAME_HEADS = (("عبد", "ال"), ("ابو", ""), ("ابن", "ال"), ("بور", "سع"), ("كفر", "ال"), ("بيت", "ال"))
_IDIOMS = (("يا", "رب"), ("لا", "بد"), ("لا", "شك"))  # Other second parts so short are chance: ياهو, لاري.
_HEADS = [
    *((c + head, after, IDIOM) for head, after in _IDIOMS for c in ("", *"وف")),
    *((c + head, after, NAME) for head, after in _NAME_HEADS for c in ("", "و", "ف", "ب", "ل", "ول", "وب")),
    *(
        (c + head, "", kind)
        for head, kind in (("يا", VOCATIVE), ("لا", NEGATION), ("ما", RELATIVE))
        for c in ("", *"وف")
    ),
    *((c + "ام", "", MOTHER) for c in ("", *"وبل")),
]
# Each row: the key of the letters to find, their number, how many of them precede the seam, and what follows.
HEADS = np.array([(key_of(head + after), len(head + after), len(head), kind) for head, after, kind in _HEADS])
TAILS = np.array([(key_of(tail), len(tail)) for tail in ("الدين", "الله", "الاسلام")])
# A tail after these is only a word after its proclitics: بالله, وبالدين.
CLITIC_STACKS = np.array([key_of(first + second) for first in "وفا" for second in "بكلتو"])
RARE_VERB_FORMS = (1 << Inflection.PERFECT_RARE) | (1 << Inflection.IMPERATIVE)
DAGGER = ord(DAGGER_ALEF)


@helper
def first_part_end(lexicon: Lexicon, weights: Array, text: Array, start: int, stop: int, scratch: Scratch) -> int:
    """Return the byte at which the second of two joined words starts, or `stop` for a single word."""
    if stop - start < 2 * MIN_JOINED:
        return stop
    letters, readings = scratch.letters, scratch.readings
    length = normalise(lexicon, text, start, stop, scratch, False)
    seam, kind = _seam(letters, length)
    gap = _zero_width_space(text, start, stop) if length >= MIN_NAME else stop
    if not seam and gap == stop:
        return stop
    cut, has_dagger = _after_letters(lexicon, text, start, stop, seam)
    if kind == IDIOM:
        return cut
    to_beat = 0
    for first in (0, seam):  # The whole, then its second part.
        best = segment(lexicon, weights, letters[first:], length - first, readings, scratch.spare)[1]
        word_class, score = class_of_entry(lexicon, readings[best, ENTRY]), readings[best, SCORE]
        if first:
            is_rare = (RARE_VERB_FORMS >> inflection_of(lexicon, readings[best, ENTRY])) & 1
            is_plain = readings[best, PROCLITIC] == 0 and not is_rare
            return cut if is_plain and score >= max(NEEDED_SCORES[kind, word_class], to_beat) else stop
        is_unknown = word_class == UNKNOWN_CLASS
        if is_unknown and gap != stop:
            return gap
        if kind == NAME or (is_unknown and kind == VOCATIVE and has_dagger):  # The mushaf joins every يا.
            return cut if seam and (is_unknown or word_class == PROPN) else stop
        to_beat = score + JOINING_COST
    return stop


@helper
def _seam(letters: Array, length: int) -> tuple[int, int]:
    """Return the number of letters before the seam, or 0, and what must follow it."""
    for row in range(len(TAILS)):
        seam = length - TAILS[row, 1]
        if seam >= 2 and pack_key(letters, seam, length) == TAILS[row, 0]:
            for stack in range(len(CLITIC_STACKS)):
                if seam == 2 and pack_key(letters, 0, seam) == CLITIC_STACKS[stack]:
                    return 0, NAME
            return seam, NAME
    head = pack_key(letters, 0, min(length, 7))
    for row in range(len(HEADS)):
        if head & ((1 << (LETTER_BITS * HEADS[row, 1])) - 1) == HEADS[row, 0]:
            seam, kind = HEADS[row, 2], HEADS[row, 3]
            if length == HEADS[row, 1] if kind == IDIOM else length - seam >= MIN_SECOND_PART:
                return seam, kind
    return 0, NAME


@helper
def _zero_width_space(text: Array, start: int, stop: int) -> int:
    """Return the byte after the first one, which may be a stray mark in a word or all that parts two."""
    for position in range(start, stop - 3):
        if text[position] == 0xE2 and text[position + 1] == 0x80 and text[position + 2] == 0x8B:
            return position + 3
    return stop


@helper
def _after_letters(lexicon: Lexicon, text: Array, start: int, stop: int, letters: int) -> tuple[int, bool]:
    """Return the byte after so many letters and their marks, and whether one of them is a dagger alef."""
    has_dagger = False
    while start < stop:
        row, following = read_character(lexicon, text, start)
        if letters <= 0 and class_of(row) != MARK:
            break
        is_dagger = first_letter(lexicon, row) == DAGGER
        letters -= letters_in(row) if class_of(row) == ARABIC or is_dagger else 0
        has_dagger, start = has_dagger or is_dagger, following
    return start, has_dagger
