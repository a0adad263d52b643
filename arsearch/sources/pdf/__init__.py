"""The text of a PDF, a page at a time. Start with `pages.py`; docs/pdfs.md describes the steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from arsearch.compute.threads import cores
from arsearch.sources.streams import Source


@dataclass
class PdfJob:
    """How one file's pages are to be read, and what came of it."""

    ocr_threads: int = field(default_factory=cores)
    is_unjudged: bool = False  # Give each page that has a text layer, garbled or not, and no other.
    awaits_ocr: bool = False  # Set once the file is read: OCR would give more of it.


def read_pages(source: Source, ocr: bool = True) -> Iterator[tuple[int, str, str]]:
    """The number, the file's title and the text of each page that has any."""
    from arsearch.sources.pdf.pages import read_pages

    return (page[:3] for page in read_pages(source, ocr, PdfJob()))
