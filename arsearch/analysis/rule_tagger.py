"""ANPE's rule tagger (Gharaibeh and Gharaibeh), the baseline for the learned one.

In order: the dictionary; affixes that only nouns take; a preceding word that only a noun can
follow; noun patterns by length. What is left is a verb.
"""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import LETTER_BITS, MAX_KEY_LETTERS, key_of
from arsearch.analysis.grammar import CLASSES, NOUN, VERB
from arsearch.analysis.spelling import pack_key
from arsearch.compute.kernels import Array, helper

UNDECIDED = CLASSES
# The dictionary decides when a verb reading and a nominal one differ by this much in score.
DICTIONARY_MARGIN = 150
NOUN_ENDINGS = np.array([ord("ة"), ord("ء")])
FEMININE_PLURAL = key_of("ات")
# ف, ع and ل stand for any letter.
NOUN_PATTERNS = (
    "فاعل فعال فعيل فعول مفعل فعلي مفعول مفاعل مفعال مفتعل منفعل متفعل تفعيل افعال فواعل فعائل فعلان فاعول "
    "مفاعيل تفاعيل مستفعل متفاعل افتعال انفعال استفعال"
)


def _pattern_row(pattern: str) -> tuple[int, int, int]:
    mask = sum((1 << LETTER_BITS) - 1 << LETTER_BITS * i for i, letter in enumerate(pattern) if letter not in "فعل")
    return len(pattern), mask, key_of(pattern) & mask


PATTERNS = np.array([_pattern_row(pattern) for pattern in NOUN_PATTERNS.split()])


@helper
def rule_class(letters: Array, start: int, stop: int, flags: int, class_scores: Array) -> int:
    """Return the class that a host has whatever precedes it, or UNDECIDED.

    `class_scores` holds the score of each class's best reading, then that of an unknown host.
    """
    best = NOUN
    for word_class in range(CLASSES + 1):
        best = word_class if class_scores[word_class] > class_scores[best] else best
    rival = max(class_scores[0], class_scores[1], class_scores[2]) if best == VERB else class_scores[VERB]
    if best < CLASSES and class_scores[best] - rival >= DICTIONARY_MARGIN:
        return best
    is_noun = flags & (pieces.HAS_ARTICLE | pieces.HAS_PREPOSITION) != 0
    is_noun |= letters[stop - 1] == NOUN_ENDINGS[0] or letters[stop - 1] == NOUN_ENDINGS[1]
    is_noun |= stop - start > 3 and pack_key(letters, stop - 2, stop) == FEMININE_PLURAL
    key = pack_key(letters, start, min(stop, start + MAX_KEY_LETTERS))
    for row in range(len(PATTERNS)):
        is_noun |= stop - start == PATTERNS[row, 0] and key & PATTERNS[row, 1] == PATTERNS[row, 2]
    return NOUN if is_noun else UNDECIDED


@helper
def rule_tag(flags: int, previous_flags: int) -> int:
    """Return a word's class, given the word before it."""
    word_class = flags >> pieces.RULE_SHIFT
    if word_class != UNDECIDED:
        return word_class
    return NOUN if previous_flags & pieces.GOVERNS_NOUN else VERB
