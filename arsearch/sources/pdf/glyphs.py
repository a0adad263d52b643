"""The glyphs that a page draws, with their text and their place."""

import math
from collections import defaultdict
from typing import NamedTuple

from playa.content import ImageObject, MarkedContent, TextObject
from playa.font import Font
from playa.page import Page
from playa.pdftypes import resolve1
from playa.utils import decode_text

from arsearch.sources.pdf.arabtex import compose
from arsearch.sources.pdf.contents import Contents, PageTooLargeError
from arsearch.sources.pdf.fonts import Typeface, plain
from arsearch.sources.pdf.marks import attach_marks
from arsearch.sources.pdf.shapes import UNKNOWN, Glyph

MAX_PAGE_GLYPHS = 500_000
# Text is read in directions that are multiples of this many degrees.
_ANGLE_STEP = 15


class Drawing(NamedTuple):
    layers: dict[int, list[Glyph]]  # By the angle of their text, in the order drawn. The largest is first.
    pictured: float  # The share of the page that images cover.
    size: int  # The bytes of its instructions.


def draw(page: Page, typefaces: dict[Font, Typeface]) -> Drawing:
    layers: dict[int, list[Glyph]] = defaultdict(list)
    pictured, has_arabtex, last_span, spanning = 0.0, False, None, None
    contents, count = Contents(page), 0
    for item in contents:
        if isinstance(item, ImageObject):
            a, b, c, d, _, _ = item.ctm
            pictured += abs(a * d - b * c)
        if not isinstance(item, TextObject) or not (font := item.gstate.font):
            continue
        typeface = typefaces.get(font) or typefaces.setdefault(font, Typeface(font))
        has_arabtex |= typeface.is_arabtex
        count += sum(len(part) for part in item.args if isinstance(part, bytes)) // (2 if font.multibyte else 1)
        if count > MAX_PAGE_GLYPHS:
            raise PageTooLargeError(f"{MAX_PAGE_GLYPHS:,} glyphs")
        angle, glyphs = _place(item, typeface)
        if not glyphs or typeface.is_ornamental:
            continue
        # /ActualText gives the text of all the glyphs in its span, which then count as one.
        span = next((content for content in item.mcstack if "ActualText" in content.props), None)
        if span and span is last_span and spanning:
            _absorb(spanning, glyphs)
        elif span and UNKNOWN not in (text := _actual_text(span)):
            last_span, spanning = span, glyphs[0]
            spanning.text = text
            _absorb(spanning, glyphs[1:])
            layers[angle].append(spanning)
        else:
            layers[angle] += glyphs
    by_size = sorted(layers.items(), key=lambda layer: -len(layer[1]))
    lettered = {angle: attach_marks(compose(layer) if has_arabtex else layer) for angle, layer in by_size}
    return Drawing(lettered, pictured / (page.width * page.height or 1), contents.size)


def _place(item: TextObject, typeface: Typeface) -> tuple[int, list[Glyph]]:
    """Set a string as in section 9.4.4 of ISO 32000, and turn it upright. The library's own way is slower."""
    state, font = item.gstate, typeface.font
    a, b, c, d, x, y = item.matrix
    # A mirrored string is still upright, so its direction comes from its vertical.
    turn = math.atan2(c, -d) if a * d - b * c > 0 and font.matrix[3] > 0 else math.atan2(b, a)
    angle = round(math.degrees(turn) / _ANGLE_STEP) * _ANGLE_STEP % 360
    if angle:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        a, d, x, y = a * cos + b * sin, d * cos - c * sin, x * cos + y * sin, y * cos - x * sin
    size = abs(d)
    if not size > 0 or not math.isfinite(a + x + y + size):
        return angle, []
    spacing = state.charspace / state.fontsize * a
    word_spacing = 0 if font.multibyte else state.wordspace / state.fontsize * a
    glyphs, known = [], typeface.shapes
    for part in item.args:
        if not isinstance(part, bytes):
            x -= part * a / 1000
            continue
        for code, stated in font.decode(part):
            shape = known.get(code) or typeface.learn(code, stated)
            end = x + shape.width * a
            left, right = (x, end) if a > 0 else (end, x)
            glyphs.append(Glyph(shape.text, left, right, y, size, shape))
            x = end + spacing + (word_spacing if code == 32 else 0)
    return angle, glyphs


def _actual_text(span: MarkedContent) -> str:
    text = resolve1(span.props["ActualText"])
    return plain(decode_text(text)) if isinstance(text, bytes) else UNKNOWN


def _absorb(spanning: Glyph, glyphs: list[Glyph]) -> None:
    """Stretch the glyph that stands for a span over more of it. Marks, which have no width, float anywhere."""
    for glyph in glyphs:
        spanning.shape = None
        if glyph.left == glyph.right:
            continue
        if spanning.left == spanning.right:
            spanning.left, spanning.right, spanning.baseline = glyph.left, glyph.right, glyph.baseline
        elif abs(glyph.baseline - spanning.baseline) < spanning.size / 2:
            spanning.left, spanning.right = min(spanning.left, glyph.left), max(spanning.right, glyph.right)
