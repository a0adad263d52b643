"""The text of a PDF, a page at a time. Start with `pages.py`; docs/pdfs.md describes the steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from arsearch.compute.machine import cores
from arsearch.sources.fields import Section
from arsearch.sources.streams import Source


@dataclass
class PdfJob:
    """How one file's pages are to be read, and what came of it."""

    ocr_threads: int = field(default_factory=cores)
    is_unjudged: bool = False  # Give each page that has a text layer, garbled or not, and no other.
    awaits_ocr: bool = False  # Set once the file is read: OCR would give more of it.


def has_ocr() -> bool:
    from arsearch.sources.pdf.ocr import is_installed

    return is_installed()


def read_pages(source: Source, allow_ocr: bool, job: PdfJob) -> Iterator[Section]:
    """Each page that has any text, under the file's title."""
    from arsearch.sources.pdf import pages

    return pages.read_pages(source, allow_ocr, job)
