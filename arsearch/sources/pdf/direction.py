"""From the order in which a line is seen, left to right, to the order in which it was typed.

This undoes the Unicode bidirectional algorithm (UAX #9), for one level of embedding.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# A glyph's kind is R or L for a letter, E or A for a European or Arabic digit, ( for any bracket, or as below.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "E", "AN": "A", "CS": ",", "ES": "-", "ET": "%", "WS": " "}
# Among Arabic words, what runs left to right: Latin words with the numbers and brackets that follow them, and numbers.
_LATIN = r"(?:E+[,-]?)?L(?:[^RA(]*(?:[LE]|\([^RA(LE]*[LE][^RA(]*\())*(?:-+(?= |$)|%)?"
_LEFT_TO_RIGHT = re.compile(f"{_LATIN}|[EA]+(?:,[EA]+)*")
_RANGE = re.compile(r"(?<![EA,-])([EA]{2,})-(\1)(?![EA]|[,-][EA])")
_RIGHT_TO_LEFT = re.compile("[RA](?:[^L]*[RA])?")
_OPENING, _CLOSING = "([{«﴿", ")]}»﴾"
_MIRROR = str.maketrans(_OPENING + _CLOSING, _CLOSING + _OPENING)
_BRACKET = re.compile(f"[{re.escape(_OPENING + _CLOSING)}]")


@lru_cache(4096)
def _kind(text: str) -> str:
    if _BRACKET.fullmatch(text):
        return "("
    kinds = [_KINDS.get(unicodedata.bidirectional(char), "?") for char in text]
    return next((kind for kind in "RLAE" if kind in kinds), kinds[0] if kinds else "?")


def kinds_of(texts: Iterable[str]) -> str:
    return "".join(map(_kind, texts))


def is_right_to_left(kinds: str) -> bool:
    """Arabic text quotes Latin far more often than the reverse, and its words have fewer letters."""
    return 2 * kinds.count("R") > kinds.count("L")


def logical_order(seen: Sequence[str], among_arabic: bool) -> str:
    """Join the texts of a line's glyphs. The letters of one glyph, such as لا, keep their order."""
    kinds = kinds_of(seen)
    if is_right_to_left(kinds) or (among_arabic and ("R" in kinds or _is_figures(kinds))):
        return _from_the_right(seen, kinds)
    texts = list(seen)
    for run in _RIGHT_TO_LEFT.finditer(kinds):
        inside = slice(*run.span())
        texts[inside] = [_from_the_right(seen[inside], run[0])] + [""] * (len(run[0]) - 1)
    return "".join(texts)


def _is_figures(kinds: str) -> bool:
    """Numbers on their own stand from the right, unless they are the parts of one, such as a date."""
    return "L" not in kinds and (" " in kinds or "E" not in kinds)


def _from_the_right(seen: Sequence[str], kinds: str) -> str:
    # Programs differ in which way they set a range, but it rises.
    for span in _RANGE.finditer(kinds):
        if list(seen[slice(*span.span(1))]) < list(seen[slice(*span.span(2))]):
            kinds = f"{kinds[: span.end(1)]},{kinds[span.start(2) :]}"
    texts, outside = list(seen), list(kinds)
    for run in _LEFT_TO_RIGHT.finditer(kinds):
        inside = slice(*run.span())
        texts[inside], outside[inside] = texts[inside][::-1], "L" * len(run[0])
    texts.reverse()
    if "(" in kinds:
        _face_brackets(texts, [at for at, kind in enumerate(reversed(outside)) if kind == "("])
    return "".join(texts)


def _face_brackets(texts: list[str], brackets: list[int]) -> None:
    """Some programs record a bracket as it was typed, others as it looks. Turn all towards the words they hold."""

    def is_word(at: int) -> bool:
        return 0 <= at < len(texts) and texts[at][0].isalnum()

    agreement = 0.0
    for at in brackets:
        opens = is_word(at + 1) - is_word(at - 1) + (at == brackets[0]) / 2
        agreement += opens if texts[at] in _OPENING else -opens
    for at in brackets if agreement < 0 else ():
        texts[at] = texts[at].translate(_MIRROR)
