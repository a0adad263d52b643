"""Put each vowel mark after its letter."""

import unicodedata
from dataclasses import replace
from functools import lru_cache

from arsearch.sources.pdf.shapes import FILLER, UNKNOWN, Glyph

# In ems.
_ADJACENT = 0.5
_REACH = 1.2


def attach_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """Return the glyphs that are not marks, with the marks in their text."""
    bases: list[Glyph] = []
    marks = []
    for glyph in glyphs:
        if glyph.text and _is_mark(glyph.text):
            marks.append((len(bases), glyph))
            # A span may hold a kashida as well as the mark that it names.
            if glyph.shape is None and glyph.right - glyph.left > _ADJACENT * glyph.size / 2:
                bases.append(replace(glyph, text=FILLER))
        elif glyph.left < glyph.right or glyph.text.strip(UNKNOWN):
            glyph.text = glyph.text or FILLER
            bases.append(glyph)
    for place, mark in marks:
        if base := _base_of(mark, bases, place):
            base.text = unicodedata.normalize("NFC", base.text + mark.text)
    return bases


@lru_cache(4096)
def _is_mark(text: str) -> bool:
    return all(unicodedata.category(char) == "Mn" for char in text)


def _base_of(mark: Glyph, bases: list[Glyph], place: int) -> Glyph | None:
    """Fonts place a mark's ink anywhere about its origin, so the order of drawing is the better guide."""

    def distance(base: Glyph) -> float:
        across = max(base.left - mark.right, mark.left - base.right, 0)
        return (across + abs(base.baseline - mark.baseline) / 2) / mark.size

    # Whichever way a word is drawn, an Arabic mark lies between its letter and the next one to the left.
    between = sorted(bases[max(0, place - 1) : place + 1], key=lambda base: base.left + base.right)
    is_adjacent = between and all(distance(base) < _ADJACENT for base in between)
    if is_adjacent and mark.text >= "\u0600" and between[-1].text[0].isalpha():
        return between[-1]
    letters = [base for base in bases[max(0, place - 2) : place + 2] if base.text[0].isalpha()]
    return min((base for base in letters if distance(base) < _REACH), key=distance, default=None)
