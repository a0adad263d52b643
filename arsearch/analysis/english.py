"""The Snowball English stemmer (Porter2) as a kernel helper, so that queries and builds need no call into Python.

R1 starts after the first consonant that follows a vowel, and R2 likewise within R1. Tests compare it with PyStemmer.
"""

import numpy as np

from arsearch.compute.kernels import Array, helper

# Where a suffix must lie for its rule to apply, and the stems that it needs.
ANYWHERE, IN_R1, IN_R2, AFTER_VOWEL, AFTER_SYLLABLE, WHOLE_WORD = range(6)
# Columns of a table of rules. BEFORE has a bit for each letter that may precede the suffix.
SUFFIX, SIZE, NEW, NEW_SIZE, PLACE, BEFORE = range(6)
BITS, MAX_SUFFIX = 5, 8
A, E, I, L, W, X, Y = map(ord, "aeilwxy")  # noqa: E741
CONSONANT_Y = ord("z") + 1
NO_RULE = -1


def _key(text: str) -> int:
    """Pack letters, the last in the lowest bits."""
    return sum((ord(letter) - A + 1) << (BITS * i) for i, letter in enumerate(reversed(text)))


def _letter_bits(letters: str) -> int:
    return sum(1 << (ord(letter) - A) for letter in letters)


def _step(*groups: tuple[int, str]) -> list[tuple[int, ...]]:
    """Read rules written as `suffix>new`, with `letters|` first if one of those must precede; longest first."""
    rows = []
    for place, rules in groups:
        for rule in rules.split():
            before, _, change = rule.rpartition("|")
            suffix, _, new = change.partition(">")
            rows.append((_key(suffix), len(suffix), _key(new), len(new), place, _letter_bits(before)))
    return sorted(rows, key=lambda row: -row[SIZE])


_STEPS = (
    _step((WHOLE_WORD, "skis>ski skies>sky idly>idl gently>gentl ugly>ugli early>earli only>onli singly>singl"),
          (WHOLE_WORD, "sky>sky news>news howe>howe atlas>atlas cosmos>cosmos bias>bias andes>andes")),
    _step((ANYWHERE, "sses>ss ied>i ies>i us>us ss>ss"), (AFTER_SYLLABLE, "s")),
    _step((IN_R1, "eed>ee eedly>ee"), (AFTER_VOWEL, "ed edly ing ingly"),
          (WHOLE_WORD, "proceed>proceed exceed>exceed succeed>succeed inning>inning outing>outing"),
          (WHOLE_WORD, "canning>canning herring>herring earring>earring evening>evening"),
          (WHOLE_WORD, " ".join(f"{letter}ying>{letter}ie" for letter in "bcdfghjklmnpqrstvwxz"))),
    _step((IN_R1, "tional>tion enci>ence anci>ance abli>able entli>ent izer>ize ization>ize ational>ate ation>ate"),
          (IN_R1, "ator>ate alism>al aliti>al alli>al fulness>ful ousli>ous ousness>ous iveness>ive iviti>ive"),
          (IN_R1, "biliti>ble bli>ble ogist>og l|ogi>og fulli>ful lessli>less cdeghkmnrt|li")),
    _step((IN_R1, "tional>tion ational>ate alize>al icate>ic iciti>ic ical>ic ful ness"), (IN_R2, "ative")),
    _step((IN_R2, "al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize st|ion")),
)  # fmt: skip
EXCEPTIONS, PLURALS, PARTICIPLES = range(3)
RULES = np.array([row for step in _STEPS for row in step])
STEP_STARTS = np.cumsum([0, *map(len, _STEPS)])
# R1 starts after these, so that university is not universe.
_OPENINGS = ("gener", "commun", "arsen", "past", "univers", "later", "emerg", "organ", "inter")
OPENINGS = np.array([(_key(opening), len(opening)) for opening in _OPENINGS])
VOWELS, DOUBLED, KEEP_DOUBLE = _letter_bits("aeiouy"), _letter_bits("bdfgmnprt"), _letter_bits("aeo")
AT, BL, IZ, PAST = map(_key, ("at", "bl", "iz", "past"))


@helper
def english_stem(letters: Array, length: int) -> int:
    """Stem a word of the letters a to z in place, and leave any other as it is; return its length."""
    for i in range(length):
        if not A <= letters[i] < CONSONANT_Y:
            return length
    if length <= 2:
        return length
    r1 = r2 = MAX_SUFFIX * length
    for step in range(len(STEP_STARTS) - 1):
        rule = _rule_for(letters, length, step, r1, r2)
        if rule != NO_RULE:
            length += RULES[rule, NEW_SIZE] - RULES[rule, SIZE]
            for i in range(RULES[rule, NEW_SIZE]):
                letters[length - 1 - i] = A - 1 + ((RULES[rule, NEW] >> (BITS * i)) & ((1 << BITS) - 1))
        if step == EXCEPTIONS:
            if rule != NO_RULE:
                return length
            r1, r2 = _mark_regions(letters, length)
        elif step == PLURALS and rule != NO_RULE and length <= 2 and RULES[rule, SIZE] == 3:
            letters[length], length = E, length + 1  # ties
        elif step == PARTICIPLES:
            if rule != NO_RULE and RULES[rule, PLACE] == AFTER_VOWEL:
                length = _mend_participle(letters, length, r1)
            if length > 2 and letters[length - 1] in (Y, CONSONANT_Y) and not _is_in(VOWELS, letters[length - 2]):
                letters[length - 1] = I
    last = length - 1
    is_silent = letters[last] == E and (last >= r2 or (last >= r1 and not _ends_short(letters, last)))
    if is_silent or (letters[last] == L and last >= r2 and letters[last - 1] == L):
        length = last
    for i in range(length):
        letters[i] = Y if letters[i] == CONSONANT_Y else letters[i]
    return length


@helper
def _is_in(letter_bits: int, letter: int) -> bool:
    return (letter_bits >> (letter - A)) & 1 == 1


@helper
def _pack(letters: Array, start: int, stop: int) -> int:
    key = 0
    for i in range(max(start, 0), stop):
        key = (key << BITS) | (letters[i] - A + 1)
    return key


@helper
def _mark_regions(letters: Array, length: int) -> tuple[int, int]:
    """Mark each y that is a consonant; return where R1 and R2 start."""
    r1 = r2 = length
    for row in range(len(OPENINGS)):
        if OPENINGS[row, 1] <= length and _pack(letters, 0, OPENINGS[row, 1]) == OPENINGS[row, 0]:
            r1 = OPENINGS[row, 1]
    is_fixed, after_vowel = r1 < length, False
    for i in range(length):
        if letters[i] == Y and (i == 0 or after_vowel):
            letters[i] = CONSONANT_Y
        is_vowel = _is_in(VOWELS, letters[i])
        if after_vowel and not is_vowel:
            if i > r1:
                r2 = min(r2, i + 1)
            elif not is_fixed:
                r1 = min(r1, i + 1)
        after_vowel = is_vowel
    return r1, r2


@helper
def _rule_for(letters: Array, length: int, step: int, r1: int, r2: int) -> int:
    """Return the step's rule for the longest suffix that the word has, if its conditions hold."""
    tail = _pack(letters, length - MAX_SUFFIX, length)
    for rule in range(STEP_STARTS[step], STEP_STARTS[step + 1]):
        stem, place = length - RULES[rule, SIZE], RULES[rule, PLACE]
        if tail & ((1 << (BITS * RULES[rule, SIZE])) - 1) != RULES[rule, SUFFIX] or (place == WHOLE_WORD and stem):
            continue
        holds = stem >= (r1 if place == IN_R1 else r2 if place == IN_R2 else 0)
        if place in (AFTER_VOWEL, AFTER_SYLLABLE):
            holds = False
            for i in range(stem - (place == AFTER_SYLLABLE)):
                holds |= _is_in(VOWELS, letters[i])
        if holds and RULES[rule, BEFORE]:
            holds = _is_in(RULES[rule, BEFORE], letters[stem - 1])
        return rule if holds else NO_RULE
    return NO_RULE


@helper
def _mend_participle(letters: Array, length: int, r1: int) -> int:
    """Restore what -ed or -ing changed: hoping is hope, and hopping hop."""
    last = letters[length - 1]
    if length > 1 and last == letters[length - 2] and _is_in(DOUBLED, last):
        return length if length == 3 and _is_in(KEEP_DOUBLE, letters[0]) else length - 1
    if _pack(letters, length - 2, length) in (AT, BL, IZ) or (r1 == length and _ends_short(letters, length)):
        letters[length] = E
        return length + 1
    return length


@helper
def _ends_short(letters: Array, length: int) -> bool:
    if length < 2 or _is_in(VOWELS, letters[length - 1]) or not _is_in(VOWELS, letters[length - 2]):
        return _pack(letters, length - 4, length) == PAST
    return length == 2 or not (_is_in(VOWELS, letters[length - 3]) or letters[length - 1] in (W, X, CONSONANT_Y))
