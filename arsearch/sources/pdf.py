"""The text layer of a PDF, a page at a time."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from arsearch.documents import SENTENCE_ENDS
from arsearch.sources.office import stated_title
from arsearch.sources.streams import Source

# Without a handler, Python prints pypdf's notes on the flaws that it has worked around.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_ARABIC_LETTER = re.compile("[ء-ي\ufb50-\ufdff\ufe70-\ufefc]")
_LETTER_OR_DIGIT = re.compile(r"\w")
# A line that is this share of the page's longest was wrapped, not ended.
_FULL_LINE = 0.7


def read_pages(source: Source) -> Iterator[tuple[int, str, str]]:
    """The number, the file's title and the text of each page that has any."""
    from pypdf import PdfReader

    title, textless, size = None, [], 0
    with source.path.open("rb") as stream, source.parsing("PDF"):
        reader = PdfReader(stream)
        # A PDF that only restricts printing or editing opens with an empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise source.fault("it is encrypted; save a copy without the password")
        for number, page in enumerate(reader.pages, 1):
            text = _join_wrapped_lines(_page_text(page))
            size += len(text)
            source.check_expansion(size)
            if not text:
                textless.append(number)
                continue
            if title is None:
                title = stated_title(_valid(str((reader.metadata and reader.metadata.title) or "")), text)
            yield number, title, text
    if title is None:
        raise source.fault("it has no text layer; if it is a scan, run OCR on it first")
    if textless:
        pages = ", ".join(map(str, textless[:10])) + (", ..." if len(textless) > 10 else "")
        source.note(f"pages with no text, blank or scanned: {pages}")


def _page_text(page: Any) -> str:
    runs: list[tuple[str, list[float]]] = []

    def note_run(text: str, _page_matrix: object, text_matrix: list[float], *_font: object) -> None:
        if text:
            runs.append((text, list(text_matrix)))

    text: str = page.extract_text(visitor_text=note_run)
    if text == "".join(run for run, _ in runs):
        text = _join_runs(runs)
    # Shaped glyphs and ligatures become the letters that they stand for.
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), _valid(text))


def _join_runs(runs: list[tuple[str, list[float]]]) -> str:
    """Put a space or stop at the left end of an Arabic run after that run.

    pypdf gives it first, as a run of its own from the same position, which glues two words together.
    """
    texts = [text for text, _ in runs]
    for at in range(1, len(runs)):
        (edge, edge_position), (run, position) = runs[at - 1], runs[at]
        is_edge = edge_position == position and "\n" not in edge and not _LETTER_OR_DIGIT.search(edge)
        if is_edge and _ARABIC_LETTER.search(run):
            line, newline, rest = run.partition("\n")
            texts[at - 1] = " " if " " in edge else ""
            texts[at] = line + edge[::-1] + newline + rest
    return "".join(texts)


def _join_wrapped_lines(text: str) -> str:
    """A line break ends a sentence, so one inside a paragraph would cut its phrases."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    full = _FULL_LINE * max(map(len, lines), default=0)
    ends = (" " if len(line) >= full and line[-1] not in SENTENCE_ENDS else "\n" for line in lines)
    return "".join(line + end for line, end in zip(lines, ends, strict=True)).strip()


def _valid(text: str) -> str:
    """Damaged font tables give null characters and halves of surrogate pairs."""
    return text.replace("\0", "").encode("utf-8", "replace").decode()
