"""Which format a file is in: by its name, or by its first characters where the name does not say."""

import re
from enum import Enum, auto
from pathlib import Path

from arsearch.documents.names import find_roles


class Format(Enum):
    TEXT = auto()
    MARKDOWN = auto()
    JSON_LINES = auto()
    JSON = auto()
    DELIMITED = auto()
    WORKBOOK = auto()
    HTML = auto()
    XML = auto()
    TREC = auto()
    WORD = auto()
    PDF = auto()


_SUFFIXES = {
    Format.TEXT: ".txt .text",
    Format.MARKDOWN: ".md .markdown",
    Format.JSON_LINES: ".jsonl .ndjson",
    Format.JSON: ".json",
    Format.DELIMITED: ".csv .tsv .tab",
    Format.WORKBOOK: ".xlsx .xlsm",
    Format.HTML: ".html .htm .xhtml",
    Format.XML: ".xml",
    Format.TREC: ".sgml .sgm .trec",
    Format.WORD: ".docx",
    Format.PDF: ".pdf",
}
_FORMAT_OF_SUFFIX = {suffix: format for format, names in _SUFFIXES.items() for suffix in names.split()}
_COMPRESSED_SUFFIXES = (".gz", ".xz")

# Zip archives, Office files from before 2007, and RTF.
UNREAD_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")

_OPENINGS = {
    Format.JSON_LINES: re.compile(r'\{\s*"'),
    Format.JSON: re.compile(r'\[\s*\{\s*"'),
    Format.TREC: re.compile(r"<(doc|top)[\s>].*?<(docno|num)>", re.IGNORECASE | re.DOTALL),
    Format.HTML: re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE),
    Format.XML: re.compile(r"<\?xml"),
}


def format_of_name(path: Path) -> Format | None:
    """The format that a file's suffix names, looking past `.gz` and `.xz`."""
    if path.suffix.lower() in _COMPRESSED_SUFFIXES:
        path = Path(path.stem)
    return _FORMAT_OF_SUFFIX.get(path.suffix.lower())


def format_of_opening(opening: str) -> Format:
    """The format of a text that starts so. Anything unrecognised is plain text."""
    opening = opening.lstrip()
    for format, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return format
    cells = re.split(r"[,;\t]", opening.partition("\n")[0], maxsplit=100)
    return Format.DELIMITED if find_roles(tuple(cell[:100] for cell in cells)).filled > 1 else Format.TEXT
