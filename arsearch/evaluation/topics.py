"""Read topics: a table of ids and texts, JSON Lines, TREC topics, or one query a line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from arsearch.evaluation.rows import (
    QUERY_ID_NAMES,
    SEPARATORS,
    Row,
    best_separator,
    column_named,
    id_text,
    split_rows,
    structured_records,
)
from arsearch.retrieval.query import MAX_QUERY_CHARACTERS
from arsearch.sources.fields import Record
from arsearch.sources.formats import Format, format_of_name
from arsearch.sources.streams import Source, open_source
from arsearch.sources.tables import HEADER_SEARCH_ROWS

# A line number, an id and a text.
Topic = tuple[int, str, str]

_ID_NAMES = f"id {QUERY_ID_NAMES} num number المعرف الرقم"
_TEXT_NAMES = "query query_text question text title topic الاستعلام السؤال النص العنوان الموضوع"
_CODE = re.compile(r"[^\s\d]*+\d\S*+")


def read_topics(path: Path | None) -> dict[str, str]:
    """Return each topic's text by its id. None is standard input; a topic without an id gets its line number."""
    topics: dict[str, str] = {}
    with open_source(path) as source:
        records = structured_records(source)
        for line, name, text in _from_text(source) if records is None else _from_records(source, records):
            if not name:
                raise source.fault("the topic has no id", line)
            if name in topics:
                raise source.fault(f"the topic id {name} is repeated", line)
            if len(text) > MAX_QUERY_CHARACTERS:
                raise source.fault(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters", line)
            topics[name] = " ".join(text.split())
        if not topics:
            raise source.fault("it holds no topics")
    return topics


def _from_records(source: Source, records: Iterable[tuple[int, Record]]) -> Iterator[Topic]:
    for line, record in records:
        names, values = list(record), list(record.values())
        name, text = column_named(names, _ID_NAMES), column_named(names, _TEXT_NAMES)
        if text is None or not isinstance(values[text], str | int | float):
            raise source.fault(f"no query or text field, with text in it, among {', '.join(names):.200}", line)
        yield line, str(line) if name is None else id_text(values[name]), str(values[text])


def _from_text(source: Source) -> Iterator[Topic]:
    is_table = format_of_name(source.path) is Format.DELIMITED

    def fits(separator: str, cells: list[str]) -> bool:
        return len(cells) > 1 and (separator == "\t" or bool(_CODE.fullmatch(cells[0]) or _header(cells)))

    separator = best_separator(source, SEPARATORS, fits)
    rows = list(split_rows(source, separator or "\t"))
    for position, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if columns := _header(cells):
            return _from_table(source, [row for row in rows[position:] if row[1] != cells], len(cells), *columns)
    paired = [bool(separator) and fits(separator or "", cells) for _, cells in rows]
    # In a list of queries, a comma after an opening number is only punctuation.
    if any(paired) and (separator == "\t" or is_table or 2 * sum(paired) > max(len(rows), 2)):
        return _from_table(source, rows[paired.index(True) :] if is_table else rows, 2, 0, 1)
    lines = [(line, str(line), text) for line, text in enumerate(source.lines(), 1) if text.strip(" \t\n\x1a")]
    has_heading = is_table and bool(rows) and column_named(rows[0][1], _TEXT_NAMES) == 0
    return iter(lines[has_heading:])


def _header(cells: list[str]) -> tuple[int, int] | None:
    name, text = column_named(cells, _ID_NAMES), column_named(cells, _TEXT_NAMES)
    return None if name is None or text is None else (name, text)


def _from_table(source: Source, rows: list[Row], width: int, name: int, text: int) -> Iterator[Topic]:
    for line, cells in rows:
        if len(cells) > width:
            cause = f"the row has {len(cells)} cells, not {width}"
            raise source.fault(f"{cause}; quote a text that holds the separator, or add a header: id, text", line)
        if len(cells) == 1 and not _CODE.fullmatch(cells[0]):
            raise source.fault("expected an id and a text, as in the other rows", line)
        padded = cells + [""] * width
        yield line, id_text(padded[name]), padded[text]
