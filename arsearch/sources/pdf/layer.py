"""The text layer of a PDF: the text that its pages draw, in reading order, and how far it can be trusted."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from playa.document import Document
from playa.exceptions import PDFEncryptionError, PDFException
from playa.font import Font
from playa.page import Page
from playa.pdftypes import Rect, resolve1
from playa.utils import decode_text, transform_bbox

from arsearch.sources.pdf.contents import PageTooLargeError
from arsearch.sources.pdf.fonts import Typeface, plain
from arsearch.sources.pdf.glyphs import Drawing, draw
from arsearch.sources.pdf.layout import read_lines
from arsearch.sources.pdf.lines import Line, find_runs, join_lines
from arsearch.sources.pdf.repairs import repair
from arsearch.sources.pdf.shapes import UNKNOWN, Glyph
from arsearch.sources.pdf.wording import Judge, Quality
from arsearch.sources.streams import Source

# Without a handler, Python prints these libraries' notes on the flaws that they have worked around.
for _library in ("playa", "fontTools"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

# A page with no more instructions than this, and no image, has no words drawn as outlines either.
_BLANK_BYTES = 2000
_MOST_REPAIRS = 6
_NUMBER = re.compile("[٠-٩]+([.,/٫٬][٠-٩]+)*")


class Layer(NamedTuple):
    text: str
    sense: float  # The share of its words that make sense.
    pictured: float = 0  # The share of the page that images cover.
    is_blank: bool = False
    numbers: Sequence[Glyph] = ()  # Those in Arabic digits, placed from the corner of what is visible.

    @property
    def quality(self) -> Quality:
        return Quality.of(self.sense)


@contextmanager
def open_layers(source: Source, judge: Judge) -> Iterator[tuple[str, Iterator[Layer]]]:
    """Give the title in the file's properties, and its pages."""
    with source.path.open("rb") as stream, source.parsing("PDF"):
        try:
            # A PDF that only restricts printing or editing opens with an empty password.
            document = Document(stream, password="")
        except PDFEncryptionError:
            raise source.fault("it is encrypted; save a copy without the password") from None
        except PDFException, StopIteration, IndexError:
            raise source.fault("not a readable PDF: it is damaged, or cut short") from None
        if document.buffer.rfind(b"startxref") < document.buffer.rfind(b"endobj"):
            raise source.fault("not a readable PDF: it is cut short")
        yield _title(document), _layers(source, document, judge)


def _title(document: Document) -> str:
    properties = resolve1(document.trailer.get("Info"))
    title = resolve1(properties.get("Title")) if isinstance(properties, dict) else None
    return plain(decode_text(title)).replace(UNKNOWN, "") if isinstance(title, bytes) else ""


def _layers(source: Source, document: Document, judge: Judge) -> Iterator[Layer]:
    # What is learnt of the fonts on one page serves the later ones.
    typefaces: dict[Font, Typeface] = {}
    for number, page in enumerate(document.pages, 1):
        try:
            drawing = draw(page, typefaces)
        except PageTooLargeError as limit:
            raise source.fault(f"the page is over the limit of {limit}", number) from None
        except Exception:  # On a damaged page the library may raise anything. OCR may still read it.
            yield Layer("", 0)
            continue
        if drawing.pictured:
            document._cached_objs.clear()  # Or the library would keep every image of a scanned book.
        yield _repaired(page, drawing, typefaces, judge)


def _repaired(page: Page, drawing: Drawing, typefaces: dict[Font, Typeface], judge: Judge) -> Layer:
    visible = transform_bbox(page.ctm, page.cropbox)
    for repairs in itertools.count():
        lines = list(_visible_lines(drawing, visible))
        text = join_lines(lines)
        sense = judge.sense(text)
        # Repairing a garbled page would only make its garbage look like words.
        is_repairable = Quality.of(sense) > Quality.GARBLED and not judge.is_other_language
        if repairs == _MOST_REPAIRS or not is_repairable or not repair(_arabic_words(lines), judge):
            break
        drawing = draw(page, typefaces)
    is_blank = not drawing.pictured and drawing.size <= _BLANK_BYTES
    return Layer(text.replace(UNKNOWN, "").strip(), sense, drawing.pictured, is_blank, _numbers(lines, visible))


def _visible_lines(drawing: Drawing, visible: Rect) -> Iterator[Line]:
    """Two pages may be cropped from one sheet, and each then has the text of both. A line that overflows is kept."""
    left, top, right, bottom = visible
    for angle, glyphs in drawing.layers.items():
        runs = find_runs(glyphs)
        if not angle:
            runs = [run for run in runs if left <= run.right and run.left <= right and top <= run.baseline <= bottom]
        yield from read_lines(runs)


def _numbers(lines: list[Line], visible: Rect) -> list[Glyph]:
    left, top, _, _ = visible
    return [
        Glyph(number[0], word[0].left - left, word[-1].right - left, word[0].baseline - top, word[0].size, None)
        for line in lines
        if _NUMBER.search(line.text)
        for word in line.words
        if (number := _NUMBER.fullmatch("".join(glyph.text for glyph in word).strip("()[].،:")))
    ]


def _arabic_words(lines: list[Line]) -> Iterator[list[Glyph]]:
    return ([glyph for glyph in reversed(word) if glyph.text >= "ء"] for line in lines for word in line.words)
