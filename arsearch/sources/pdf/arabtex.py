"""Text set by ArabTeX, whose fonts have no letters: only undotted shapes, and signs to put on them.

A word is drawn from the left. Signs above a shape come before it, and signs below come after. Vowels are dropped.
"""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from playa.font import Font

from arsearch.sources.pdf.shapes import FILLER, UNKNOWN, Glyph

_FONT_NAME = re.compile(r"(?i)(^|\+)(xnsh|nash)14")
_GLYPH_NAME = re.compile("char([0-9a-f]{2})")
_DOT = 0x2E  # Under a shape it is a dot, and elsewhere a full stop.
_SIGNS = {*range(0x08, 0x19), _DOT}


class _Skeleton(NamedTuple):
    readings: dict[str, str]  # By sign, with _ after one that is below; and under "" with none.
    joins_next: bool


def is_arabtex(font: Font) -> bool:
    return bool(_FONT_NAME.search(font.fontname))


def original_code(font: Font, code: int) -> int:
    """Programs renumber a font's glyphs, but keep their names."""
    named = _GLYPH_NAME.fullmatch(getattr(font, "encoding", {}).get(code, ""))
    return int(named[1], 16) if named else code


def compose(glyphs: list[Glyph]) -> list[Glyph]:
    """Replace the shapes and signs of these fonts by letters."""
    composed: list[Glyph] = []
    above: list[str] = []
    last: Glyph | None = None
    readings: dict[str, str] = {}
    for glyph in glyphs:
        code = glyph.shape.arabtex_code if glyph.shape else None
        if code is None:
            composed.append(glyph)
        elif code in _SIGNS and last and _is_under(glyph, last):
            last.text = readings.get(f"{code:02x}_", last.text)
        elif code in _SIGNS and code != _DOT:
            above.append(f"{code:02x}")
        else:
            readings, joins_next = _skeletons().get(code, ({"": chr(code) if 32 < code < 94 else UNKNOWN}, False))
            text = next((readings[sign] for sign in above if sign in readings), readings[""])
            letter = Glyph(text, glyph.left, glyph.right, glyph.baseline, glyph.size, None)
            if last and joins_next and -2 * glyph.size < glyph.left - last.right < 5 * glyph.size:
                # The stroke between joined letters is a drawn rule, and some letters stand on the next.
                letter.left, letter.right = last.right, max(glyph.right, last.right + glyph.size / 100)
                letter.baseline = last.baseline
            composed.append(letter)
            last, above = letter, []
    for glyph in composed:
        glyph.text = glyph.text or FILLER
    return composed


def _is_under(sign: Glyph, letter: Glyph) -> bool:
    is_lower = 0.02 < (sign.baseline - letter.baseline) / letter.size < 0.8
    return is_lower and letter.left - 0.2 * letter.size < sign.left < letter.right + 0.1 * letter.size


@cache
def _skeletons() -> dict[int, _Skeleton]:
    skeletons: dict[int, _Skeleton] = {}
    for line in files(__package__).joinpath("arabtex.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            codes, readings = line.split(":")
            bare, *signed = readings.split()
            by_sign = {"": bare.strip("-"), **dict(reading.split("=") for reading in signed)}
            skeletons |= {int(code[:2], 16): _Skeleton(by_sign, "+" in code) for code in codes.split()}
    return skeletons
