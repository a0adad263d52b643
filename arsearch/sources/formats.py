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
    ODT = auto()
    EPUB = auto()
    PDF = auto()
    MARC = auto()
    MARC_XML = auto()
    PARQUET = auto()
    OPENITI = auto()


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
    Format.ODT: ".odt",
    Format.EPUB: ".epub",
    Format.PDF: ".pdf",
    Format.MARC: ".mrc .marc",
    Format.MARC_XML: ".marcxml",
    Format.PARQUET: ".parquet",
}
_FORMAT_OF_SUFFIX = {suffix: format for format, names in _SUFFIXES.items() for suffix in names.split()}
_COMPRESSED_SUFFIXES = (".gz", ".xz", ".zst")

# Zip archives, Office files from before 2007, and RTF.
UNREAD_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_SIGNATURES = {
    Format.PDF: re.compile(rb"%PDF-"),
    Format.PARQUET: re.compile(rb"PAR1\x15"),
    Format.MARC: re.compile(rb"\d{5}[a-z][a-z].{3}22\d{5}.{3}45.{2}\d{12}"),
    Format.OPENITI: re.compile(rb"(?:\xef\xbb\xbf)?\s*#+OpenITI#"),
}
SIGNATURE_BYTES = 64

_OPENINGS = {
    Format.OPENITI: re.compile(r"#+OpenITI#"),
    Format.JSON_LINES: re.compile(r'\{\s*"'),
    Format.JSON: re.compile(r'\[\s*\{\s*"'),
    Format.TREC: re.compile(r"<(doc|top)[\s>].*?<(docno|num)>", re.IGNORECASE | re.DOTALL),
    Format.HTML: re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE),
    Format.MARC_XML: re.compile(r"<(?:.*?<)?(\w+:)?(control|data)field\s[^<>]*\btag=", re.DOTALL),
    Format.XML: re.compile(r"<\?xml"),
}


def format_of_name(path: Path) -> Format | None:
    """The format that a file's suffix names, looking past that of a compression."""
    if path.suffix.lower() in _COMPRESSED_SUFFIXES:
        path = Path(path.stem)
    return _FORMAT_OF_SUFFIX.get(path.suffix.lower())


def format_of_signature(signature: bytes) -> Format | None:
    """The format that a file's first bytes name."""
    return next((format for format, pattern in _SIGNATURES.items() if pattern.match(signature)), None)


def is_openiti(path: Path) -> bool:
    """OpenITI's files have no suffix of their own, so a folder's other files are asked for their opening."""
    try:
        with path.open("rb") as stream:
            return format_of_signature(stream.read(SIGNATURE_BYTES)) is Format.OPENITI
    except OSError:
        return False


def format_of_opening(opening: str) -> Format:
    """The format of a text that starts so. Anything unrecognised is plain text."""
    opening = opening.lstrip()
    for format, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return format
    cells = re.split(r"[,;\t]", opening.partition("\n")[0], maxsplit=100)
    return Format.DELIMITED if find_roles(tuple(cell[:100] for cell in cells)).filled > 1 else Format.TEXT
