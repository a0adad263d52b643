"""What each glyph of a font stands for. A PDF's own table of this is often incomplete or wrong."""

import io
import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property, lru_cache

from playa.font import CIDFont, Font
from playa.pdftypes import stream_value

from arsearch.sources.pdf.arabtex import is_arabtex, original_code
from arsearch.sources.pdf.shapes import UNKNOWN, Shape

_SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
# Inside a word, fonts draw the Persian yeh and the Urdu heh with the glyphs of the Arabic letters.
_SHARED_GLYPHS = str.maketrans("\ufbfe\ufbff\ufbab\ufbac\ufbad", "ييههه")
# A shaped vowel mark decomposes into the mark and something to carry it.
_CARRIER = re.compile("^[ ـ](?=[\u064b-\u0670])")
# Controls, halves of surrogate pairs and the private use area.
_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff]+")
_INVISIBLE = re.compile("[\u061c\u200b\u200d-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# Ghostscript repeats a byte in the second letter of a ligature such as لا.
_SHIFTED = re.compile("ل([\u4421-\u444a])")
# No font joins an alef to the lam after it, so this is لا, listed from the left.
_BACKWARDS = re.compile("[اأإآ]ل")
_ORNAMENTS = re.compile("(?i)dingbat|wingding|webding|ornament")
# The Arabic letters, shaped and not, their marks and their digits. Of two that share a glyph, the later is meant.
_ARABIC = [*range(0xFBAB, 0xFBAE), 0xFBFE, 0xFBFF, *range(0xFE80, 0xFEFD), *range(0x621, 0x653), *range(0x660, 0x66A)]


def plain(text: str) -> str:
    """Turn shaped letters and ligatures into the letters that they stand for, and what means nothing into UNKNOWN."""
    text = _SHAPED.sub(_unshaped, text)
    text = _MEANINGLESS.sub(UNKNOWN, _INVISIBLE.sub("", text))
    return " " if text.isspace() else text


def _unshaped(shaped: re.Match[str]) -> str:
    return _CARRIER.sub("", unicodedata.normalize("NFKC", shaped[0].translate(_SHARED_GLYPHS)))


def _unshifted(shifted: re.Match[str]) -> str:
    return "ل" + chr(0x600 | (ord(shifted[1]) & 0xFF))


class Typeface:
    """A font, with the shapes that have been met in it."""

    def __init__(self, font: Font) -> None:
        self.font = font
        # Many programs draw a glyph at a time, and the library decodes each string again to find its end.
        decode = font.decode
        font.decode = lru_cache(1024)(lambda data: tuple(decode(data)))  # type: ignore[method-assign]
        self.shapes: dict[int, Shape] = {}
        self.is_arabtex = is_arabtex(font)
        self.is_ornamental = bool(_ORNAMENTS.search(font.fontname))

    def learn(self, code: int, stated: str) -> Shape:
        text = UNKNOWN if not stated or self._is_unlisted(code, stated) else plain(_SHIFTED.sub(_unshifted, stated))
        if _BACKWARDS.fullmatch(text):
            text = text[::-1]
        # Word lists a glyph under whichever letter it first met it with, so the font knows better.
        drawn = None if text.isascii() and text.isalnum() else self._drawn(code)
        shape = self.shapes[code] = Shape(drawn or text, self.font.hdisp(code), drawn is not None)
        # A mark may be listed under the whole cluster that it was first met in, letter and all.
        if not shape.width and (marks := "".join(filter(unicodedata.combining, shape.text))):
            shape.text = marks
        if self.is_arabtex:
            shape.arabtex_code = original_code(self.font, code)
        return shape

    def _is_unlisted(self, code: int, stated: str) -> bool:
        """For a code that the table lacks, the library gives the character of that number."""
        if stated != chr(code):
            return False
        table = getattr(self.font, "tounicode", None)
        if table is None:
            return isinstance(self.font, CIDFont) and "ToUnicode" not in self.font.spec and not self.font.unicode_map
        is_listed = any(code < 256**size and code.to_bytes(size) in table.bytes2unicode for size in table.code_lengths)
        return not is_listed and code not in getattr(self.font, "encoding", ())

    def _drawn(self, code: int) -> str | None:
        """The Arabic letter that the embedded font itself draws with this code."""
        glyph_of, letter_of = self._embedded
        return letter_of.get(glyph_of[code]) if letter_of and code in glyph_of else None

    @cached_property
    def _embedded(self) -> tuple[Mapping[int, int], dict[int, str]]:
        if not isinstance(self.font, CIDFont) or "FontFile2" not in self.font.descriptor:
            return {}, {}
        from fontTools.ttLib import TTFont

        try:
            program = TTFont(io.BytesIO(stream_value(self.font.descriptor["FontFile2"]).buffer), lazy=True)
            program.setGlyphOrder([])  # Glyphs are then named by number, which saves reading their names.
            names = program.getBestCmap() or {}
            letters = {program.getGlyphID(names[point]): plain(chr(point)) for point in _ARABIC if point in names}
            return self.font.cid2gid or {}, letters
        except Exception:  # An embedded font need not have this table, nor be sound.
            return {}, {}
