"""Read a picture of a page with Tesseract, if it is installed."""

import csv
import itertools
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import NamedTuple

from arsearch.sources.pdf.fonts import plain
from arsearch.sources.pdf.lines import Line, join_lines
from arsearch.sources.pdf.shapes import Glyph

INSTALL_COMMAND = {
    "darwin": "brew install tesseract tesseract-lang",
    "win32": "winget install UB-Mannheim.TesseractOCR, with its Arabic data",
}.get(sys.platform, "apt-get install tesseract-ocr tesseract-ocr-ara")

DPI = 300
MAX_PIXELS = 20_000_000
MAX_SECONDS = 300
# Tesseract's confidence in a page that it has read, out of 100.
_SURE = 70
_UNSURE = 45

_rendering = threading.Lock()  # PDFium may not be called by two threads at once.


class OcrError(Exception):
    """Tesseract did not finish a page."""


class _Picture(NamedTuple):
    pgm: bytes
    scale: float  # Pixels to a point.


class _Word(NamedTuple):
    text: str
    confidence: float
    line: tuple[str, ...]
    left: float  # In points.
    top: float
    right: float
    bottom: float


def is_installed() -> bool:
    return "ara" in _languages()


def recognise(path: Path, page: int, numbers: Sequence[Glyph]) -> str:
    """The text on a page, which is counted from 1; none if it is a picture of something else.

    Tesseract misreads most numbers in Arabic digits, so it is given those of the text layer, however garbled the rest.
    """
    if (picture := _render(path, page)) is None:
        return ""
    words = _tesseract(picture, "-l", "ara")
    # The page may have Latin text, or lie on its side. Allowing for either at once would harm the others.
    for needed, options in (("eng", ("-l", "ara+eng")), ("osd", ("-l", "ara", "--psm", "1"))):
        if words and _confidence(words) < _SURE and needed in _languages():
            words = max(words, _tesseract(picture, *options), key=_confidence)
    if _confidence(words) < _UNSURE:
        return ""
    lines = [_line(list(line), numbers) for _, line in itertools.groupby(words, attrgetter("line"))]
    # The height of a line's ink says little of its type, so all lines get the same size.
    size = median(line.size for line in lines)
    return join_lines([line._replace(size=size) for line in lines])


def _confidence(words: list[_Word]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def _line(words: list[_Word], numbers: Sequence[Glyph]) -> Line:
    top, bottom = min(word.top for word in words), max(word.bottom for word in words)
    level = [number for number in numbers if top < number.baseline - number.size / 4 < bottom]
    # Several words may be the pieces of one number.
    found = (next((n for n in level if n.left < (word.left + word.right) / 2 < n.right), word) for word in words)
    text = " ".join(part.text for part, _ in itertools.groupby(found))
    width = max(word.right for word in words) - min(word.left for word in words)
    return Line(text, width, bottom, max(1, bottom - top))


def _languages() -> list[str]:
    program = shutil.which("tesseract")
    return _languages_of(program) if program else []


@cache
def _languages_of(program: str) -> list[str]:
    try:
        return _run([program, "--list-langs"], b"").split()
    except OcrError:
        return []


def _render(path: Path, page: int) -> _Picture | None:
    """None for a page that is too damaged to show."""
    import pypdfium2

    try:
        with _rendering, pypdfium2.PdfDocument(path) as document:
            sheet = document[page - 1]
            width, height = sheet.get_size()
            scale = min(DPI / 72, (MAX_PIXELS / (width * height)) ** 0.5)
            bitmap = sheet.render(scale, grayscale=True)
            pgm = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()
            bitmap.close()
            return _Picture(pgm, scale)
    except pypdfium2.PdfiumError:
        return None


def _tesseract(picture: _Picture, *options: str) -> list[_Word]:
    table = _run(["tesseract", "-", "-", "--dpi", str(DPI), *options, "-c", "tessedit_create_tsv=1"], picture.pgm)
    words = []
    for row in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := plain(row["text"] or "").strip():
            left, top, width, height = (int(row[name]) / picture.scale for name in ("left", "top", "width", "height"))
            line = row["block_num"], row["par_num"], row["line_num"]
            words.append(_Word(text, float(row["conf"]), line, left, top, left + width, top + height))
    return words


def _run(command: list[str], given: bytes) -> str:
    # Pages are read side by side, and Tesseract's own threads would only fight over the cores.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=MAX_SECONDS, env=environment)
    except subprocess.TimeoutExpired:
        raise OcrError(f"it took over {MAX_SECONDS} seconds") from None
    except OSError as error:
        raise OcrError(error) from None
    if done.returncode:
        raise OcrError(" ".join(done.stderr.decode(errors="replace").split())[:200] or f"status {done.returncode}")
    return done.stdout.decode(errors="replace")
