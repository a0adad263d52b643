"""Write PDFs: with real programs, and glyph by glyph for what no program at hand will do."""

import functools
import io
import os
import re
import shutil
import subprocess
import tempfile
import unicodedata
from pathlib import Path

import pypdf
import pypdfium2
import pytest
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject

from arsearch.sources.pdf import has_ocr

SIZE = 12
ADVANCE = 6
PROSE = "تحفظ المكتبة الوطنية مجموعة كبيرة من المخطوطات القديمة وتفتح أبوابها للباحثين والطلاب طوال أيام الأسبوع"


def names(**entries):
    values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def stream_of(text):
    stream = DecodedStreamObject()
    stream.set_data(text.encode())
    return stream.flate_encode()


def arabic(right, y, text):
    """A run of Arabic letters that starts at `right`."""
    return right - ADVANCE * len(text), y, text[::-1]


def garbled():
    """A page whose font lists each letter as another."""
    letters = sorted(set(PROSE) - {" "})
    return pdf([arabic(595, 700, PROSE[:98])], listed=dict(zip(letters, letters[7:] + letters[:7], strict=True)))


def pdf(*pages, password=None, listed=None, font_name="Plain"):
    """Each page is its instructions, or a list of (x, y, glyphs), which are drawn from the left as in any PDF.

    `listed` gives what the font's table says of some glyphs in place of the truth; None leaves one out.
    """
    glyphs = {glyph for page in pages if isinstance(page, list) for _, _, run in page for glyph in run}
    codes = {glyph: f"{code:02x}" for code, glyph in enumerate(sorted(glyphs), 128)}
    table = {code: (listed or {}).get(glyph, glyph) for glyph, code in codes.items()}
    pairs = [f"<{code}> <{text.encode('utf-16-be').hex()}>\n" for code, text in table.items() if text is not None]
    writer = pypdf.PdfWriter()
    font = names(
        Type="/Font",
        Subtype="/TrueType",
        BaseFont=f"/{font_name}",
        FontDescriptor=names(FontName=f"/{font_name}"),
        FirstChar=NumberObject(0),
        Widths=ArrayObject([NumberObject(1000 * ADVANCE // SIZE)] * 256),
        ToUnicode=writer._add_object(stream_of(f"{len(pairs)} beginbfchar\n{''.join(pairs)}endbfchar")),
    )
    resources = names(Font=names(F=writer._add_object(font)))
    for content in pages:
        if isinstance(content, list):
            shown = [(x, y, "".join(map(codes.get, run))) for x, y, run in content]
            content = "".join(f"BT /F {SIZE} Tf 1 0 0 1 {x} {y} Tm <{run}> Tj ET\n" for x, y, run in shown)
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = resources
        page[NameObject("/Contents")] = writer._add_object(stream_of(content))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    return written(writer)


def written(writer):
    writer.write(output := io.BytesIO())
    return output.getvalue()


def joined(*files):
    writer = pypdf.PdfWriter()
    for file in files:
        writer.append(io.BytesIO(file))
    return written(writer)


def stamped(file, stamp):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(file))
    writer.pages[0].merge_page(pypdf.PdfReader(io.BytesIO(stamp)).pages[0])
    return written(writer)


def scanned(file, turn=0):
    """The same pages as pictures."""
    pictures = [page.render(200 / 72, turn, grayscale=True).to_pil() for page in pypdfium2.PdfDocument(file)]
    pictures[0].save(output := io.BytesIO(), "PDF", resolution=200, save_all=True, append_images=pictures[1:])
    return output.getvalue()


def web_page(body, font="Noto Naskh Arabic", direction="rtl"):
    style = f"body {{ font: 15pt/1.7 '{font}' }} section + section {{ break-before: page }}"
    return f'<!doctype html><html dir="{direction}"><meta charset="utf-8"><style>{style}</style><body>{body}'


@functools.cache
def by_chromium(html):
    options = "--headless --no-sandbox --disable-background-networking --no-pdf-header-footer --user-data-dir=profile"
    return _produce("a.html", html, "chromium", *options.split(), "--print-to-pdf=a.pdf", "a.html")


def by_fpdf(columns):
    """One page of (left, text) columns, drawn in the order given."""
    from fpdf import FPDF

    document = FPDF()
    document.add_font("f", fname=subprocess.check_output(["fc-match", "-f", "%{file}", "DejaVu Sans"], text=True))
    document.set_font("f", size=13)
    document.set_text_shaping(True, direction="rtl", script="arab")
    document.add_page()
    for left, text in columns:
        document.set_xy(left, 20)
        document.multi_cell(85, 8, text, align="R")
    return bytes(document.output())


def by_tesseract(file):
    """The first page as a scan with a hidden text layer."""
    pypdfium2.PdfDocument(file)[0].render(300 / 72, grayscale=True).to_pil().save(picture := io.BytesIO(), "PNG")
    return _produce("a.png", picture.getvalue(), "tesseract", "a.png", "a", "--dpi", "300", "-l", "ara", "pdf")


def _produce(name, content, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300, env=environment)
        return Path(folder, "a.pdf").read_bytes()


def words(text):
    return re.findall(r"[\w\u064b-\u0652]+", unicodedata.normalize("NFC", text))


needs_ocr = pytest.mark.skipif(not has_ocr(), reason="Tesseract and its Arabic data are not installed")
