"""Decide whether a word goes on past a character that usually ends one: 3.5, 12:3, F-16, Qur'an, و الطلب.

A word is one or more *runs*, each of a single class of character. Anything not joined here is cut, so
256GB and 256 GB are the same two words. A date is its day and month, and then its year as a word of its own.
"""

from arsearch.analysis.alphabet import (
    APOSTROPHE,
    ARABIC,
    COLON,
    COMMA,
    DIGIT,
    FOREIGN,
    HYPHEN,
    MARK,
    NINE,
    POINT,
    SLASH,
    WAW,
    ZERO,
)
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.spelling import FIELD_END_BYTE, class_of, first_letter, read_character
from arsearch.compute.kernels import Array, helper

BLANK, LATIN_A, LATIN_D, LATIN_L, LATIN_S, LATIN_Z = map(ord, " adlsz")
YEAR_DIGITS = 4


@helper
def next_run(lexicon: Lexicon, text: Array, start: int, position: int, script: int, run: int, runs: int) -> int:
    """Return the byte at which the word's next run starts, or 0 if the word ends at `position`.

    The word starts at `start`, and has `runs` runs so far. The last has `run` characters of class `script`.
    """
    opening = first_letter(lexicon, read_character(lexicon, text, start)[0])
    row, following = read_character(lexicon, text, position)
    is_letter = runs == 1 and run == 1
    # A model's name, such as A52 or H1N1, would mean nothing in parts. The x of 4x4 starts none.
    is_code = LATIN_A <= opening <= LATIN_Z and (
        runs > 1 or (is_letter and (start == 0 or not ZERO <= text[start - 1] <= NINE))
    )
    if class_of(row) > MARK:
        return position if is_code and class_of(row) != ARABIC else 0
    joiner = first_letter(lexicon, row)
    if not joiner and text[position] != BLANK:
        return 0
    next_script, size, stop = _run_at(lexicon, text, following)
    if script == ARABIC:
        joins = opening == WAW and text[position] == BLANK and next_script == ARABIC
    elif script == DIGIT:
        joins = next_script == DIGIT and _joins_digits(text, start, position, stop, joiner, run, size, runs)
    elif joiner == APOSTROPHE:
        is_elided = is_letter and (opening in (LATIN_L, LATIN_D))  # As in l'histoire.
        is_possessive = size == 1 and (text[following] | 0x20) == LATIN_S
        joins = next_script == FOREIGN and not is_elided and not is_possessive
    else:
        joins = joiner == HYPHEN and is_letter and is_code and next_script == DIGIT
    return following if joins else 0


@helper
def _run_at(lexicon: Lexicon, text: Array, position: int) -> tuple[int, int, int]:
    """Return the class of the run that starts here, its size if that is at most a year's, and where that ends."""
    script = size = 0
    while size <= YEAR_DIGITS and text[position] != FIELD_END_BYTE:
        row, following = read_character(lexicon, text, position)
        if size and class_of(row) != script:
            break
        script, size, position = class_of(row), size + 1, following
    return script, size, position


@helper
def _joins_digits(
    text: Array, start: int, position: int, stop: int, joiner: int, before: int, after: int, runs: int
) -> bool:
    """The joiner is at `position`, between so many digits. Those after it end at `stop`."""
    is_repeated = text[stop] == text[position]
    if joiner == COMMA:
        return after == 3
    if joiner == POINT:
        is_date = (runs == 2 and after == YEAR_DIGITS) or (before == YEAR_DIGITS and is_repeated)
        return not is_date
    if joiner == COLON:
        return max(before, after) < YEAR_DIGITS
    # Outside a date, a hyphen marks a range, whose ends are two numbers.
    is_in_date = is_repeated or (start > 0 and text[start - 1] == text[position])
    return max(before, after) <= 2 and (joiner == SLASH or (joiner == HYPHEN and is_in_date))
