"""Read a picture of a page with Tesseract, if it is installed."""

import csv
import itertools
import os
import shutil
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arsearch.sources.pdf.fonts import plain
from arsearch.sources.pdf.lines import Line, join_lines

INSTALL_COMMAND = {
    "darwin": "brew install tesseract tesseract-lang",
    "win32": "winget install UB-Mannheim.TesseractOCR, with its Arabic data",
}.get(sys.platform, "apt-get install tesseract-ocr tesseract-ocr-ara")

DPI = int(os.environ.get("DPI", 300))
MAX_PIXELS = 20_000_000
MAX_SECONDS = 300
# Tesseract's confidence in a page that it has read, out of 100.
_SURE = 70
_UNSURE = 45

_rendering = threading.Lock()  # PDFium may not be called by two threads at once.


class OcrError(Exception):
    """Tesseract did not finish a page."""


class _Reading(NamedTuple):
    confidence: float
    text: str


def is_installed() -> bool:
    return "ara" in _languages()


def recognise(path: Path, page: int) -> str:
    """The text on a page, which is counted from 1; none if it is a picture of something else."""
    picture = _render(path, page)
    best = _tesseract(picture, "-l", "ara")
    # The page may have Latin text, or lie on its side. Allowing for either at once would harm the others.
    for needed, options in (("eng", ("-l", "ara+eng")), ("osd", ("-l", "ara", "--psm", "1"))):
        if best.text and best.confidence < _SURE and needed in _languages():
            best = max(best, _tesseract(picture, *options))
    return best.text if best.confidence >= _UNSURE else ""


def _languages() -> list[str]:
    program = shutil.which("tesseract")
    return _languages_of(program) if program else []


@cache
def _languages_of(program: str) -> list[str]:
    try:
        return _run([program, "--list-langs"], b"").split()
    except OcrError:
        return []


def _render(path: Path, page: int) -> bytes:
    """The page as a grey PGM image."""
    import pypdfium2

    try:
        with _rendering, pypdfium2.PdfDocument(path) as document:
            sheet = document[page - 1]
            width, height = sheet.get_size()
            scale = min(DPI / 72, (MAX_PIXELS / (width * height)) ** 0.5)
            bitmap = sheet.render(scale, grayscale=True)
            picture = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()
            bitmap.close()
            return picture
    except pypdfium2.PdfiumError as error:
        raise OcrError(error) from None


def _tesseract(picture: bytes, *options: str) -> _Reading:
    table = _run(["tesseract", "-", "-", "--dpi", str(DPI), *options, "-c", "tessedit_create_tsv=1"], picture)
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    words = [row for row in rows if (row["text"] or "").strip()]
    by_line = itertools.groupby(words, lambda word: (word["block_num"], word["par_num"], word["line_num"]))
    boxes = [_box(list(line)) for _, line in by_line]
    if not boxes:
        return _Reading(0, "")
    # The height of a line's ink says little of its type, so all lines get the same size.
    size = sorted(line.size for line in boxes)[len(boxes) // 2]
    confidence = sum(float(word["conf"]) * len(word["text"]) for word in words)
    text = join_lines([line._replace(size=size) for line in boxes])
    return _Reading(confidence / sum(len(word["text"]) for word in words), text)


def _box(words: list[dict[str, str]]) -> Line:
    left, top = (min(int(word[edge]) for word in words) for edge in ("left", "top"))
    right = max(int(word["left"]) + int(word["width"]) for word in words)
    bottom = max(int(word["top"]) + int(word["height"]) for word in words)
    return Line(plain(" ".join(word["text"] for word in words)).strip(), right - left, bottom, max(1, bottom - top))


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
