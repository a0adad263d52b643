"""OpenITI mARkdown: a classical book, with a header of fields and a marker at the foot of each printed page."""

import re
from collections import Counter
from collections.abc import Iterator

from arsearch.sources.fields import Record, Section, one_or_all
from arsearch.sources.html import tidy_lines
from arsearch.sources.passages import is_long
from arsearch.sources.streams import Source

_HEADER_END = "#META#Header#End"
_HEADER_LINE = re.compile(r"(?:#META#)?\s*(?:(?:\d+\.)?([^:]{1,40}?)\s*::?(?!//))?(.*)")
_NO_VALUE = frozenset({"", "NODATA", "NOTGIVEN", "NOCODE", "9999"})
_FIELD_NAMES = {
    "booktitle": "title",
    "الكتاب": "title",
    "authorname": "author",
    "المؤلف": "author",
    "authorborn": "author_born",
    "authordied": "author_died",
    "booksubj": "subject",
    "ededitor": "editor",
    "edpublisher": "publisher",
    "edplace": "place",
    "edyear": "year",
}
_PAGE = re.compile(r"Page(?:End)?V(\w{1,4}?)P(\d{1,6})([AaBb]?)")
_MARKERS = re.compile(
    r"""
      ^\#[#|$@ \t]*(?:(?:EDITOR|PARATEXT|APPENDIX)\||[A-Z_]{3,7}\$|RAW\b)?  # Paragraphs, headings and entries.
    | \#\$\#[A-Z]+\d* | \#~:\w+: | \$[A-Z_]+\$                              # Places, patterns and reports.
    | @[A-Z]+(?:@|\d+)                                                      # Names, dates and quotations.
    | \bms[A-Z]?\d+ | Milestone\d+ | PageBegV\w+ | PageWrongV\w+
    | !\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)                                  # Pictures.
    | %~% | % | ~~
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_pages(source: Source) -> Iterator[Section]:
    """The pages, without markers. Each has the book's title and fields, its volume and its printed number."""
    content = source.text().lstrip().partition("\n")[2]
    header, end, body = content.partition(_HEADER_END)
    if not end:
        raise source.fault(f"the header never ends: there is no line {_HEADER_END}#")
    fields = _header_fields(header)
    titles = fields.pop("title", [""])
    book: Record = {
        name: one_or_all(values) for name, values in (fields | {"other_title": titles[1:]}).items() if values
    }
    uses = Counter[str]()
    for position, (text, marker) in enumerate(_pages(body.removeprefix("#")), 1):
        anchor, numbers = "end" if uses else "", {}
        if marker:
            volume, page = int(marker[1]) if marker[1].isdecimal() else marker[1], int(marker[2])
            anchor, numbers = f"volume={volume}&page={page}{marker[3]}", {"volume": volume, "page": page}
        uses[anchor] += 1
        # Editions repeat page numbers, as after an introduction.
        yield Section(
            position, anchor if uses[anchor] == 1 else f"{anchor}-{uses[anchor]}", titles[0], text, book | numbers
        )
        book = {name: value for name, value in book.items() if not is_long(value)}


def _header_fields(header: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for line in filter(None, map(_HEADER_LINE.fullmatch, header.split("\n"))):
        name = (line[1] or "").strip() or "notes"
        for value in map(str.strip, line[2].split("::")):
            if value not in _NO_VALUE:
                fields.setdefault(_FIELD_NAMES.get(name.lower(), name), []).append(value)
    return fields


def _pages(body: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Each page's text with the marker that ends it. The text after the last marker has none."""
    start = 0
    for marker in (*_PAGE.finditer(body), None):
        # A line that starts with ~~ continues the one before.
        text = body[start : marker.start() if marker else None].replace("\n~~", " ")
        if text := tidy_lines(_MARKERS.sub(" ", text)):
            yield text, marker
        start = marker.end() if marker else start
