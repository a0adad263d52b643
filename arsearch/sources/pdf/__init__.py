"""The text of a PDF, a page at a time. Start with `pages.py`; docs/pdfs.md describes the steps."""

from collections.abc import Iterator

from arsearch.sources.streams import Source


def read_pages(source: Source, ocr: bool = True) -> Iterator[tuple[int, str, str]]:
    """The number, the file's title and the text of each page that has any."""
    from arsearch.sources.pdf.pages import read_pages

    return (page[:3] for page in read_pages(source, ocr))
