"""Read topics: a table of ids and texts, JSON Lines, TREC topics, or one query a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from arsearch.documents import fold_name
from arsearch.evaluation.memory import Argument, Origin, topic_records
from arsearch.evaluation.rows import (
    QUERY_ID_NAMES,
    Row,
    best_separator,
    column_named,
    id_text,
    opening_rows,
    split_rows,
    structured_records,
)
from arsearch.retrieval.query.tree import MAX_QUERY_CHARACTERS
from arsearch.sources.delimited import SEPARATORS
from arsearch.sources.fields import Record
from arsearch.sources.formats import Format, format_of_name
from arsearch.sources.streams import Source, open_source
from arsearch.sources.tables import ID_LIKE

# A line number, an id and a text.
type Topic = tuple[int, str, str]

_ID_NAMES = f"id {QUERY_ID_NAMES} num number المعرف الرقم"
_TEXT_NAMES = "query query_text question text title topic الاستعلام السؤال النص العنوان الموضوع"
_TREC_FIELDS = ("title العنوان", "desc description الوصف", "narr narrative السرد")


def read_topics(path: Path | None, fields: Sequence[str] = ()) -> dict[str, str]:
    """Return each topic's text by its id. None is standard input; a topic without an id gets its line number.

    `fields` are joined to make the text, in place of the title or the query.
    """
    with open_source(path) as source:
        records = structured_records(source)
        if records is None and fields:
            records = _below_header(source, fields)
        return _gathered(source, _from_text(source) if records is None else _from_records(source, records, fields))


def as_topics(given: object, fields: Sequence[str] = ()) -> dict[str, str]:
    """Take texts by id, a list of texts, pairs or records, or a DataFrame."""
    origin = Argument("queries")
    return _gathered(origin, _from_records(origin, topic_records(origin, given), fields))


def parse_fields(fields: str | Iterable[str] | None) -> list[str]:
    """Read names, or one string of them joined by commas or plus signs."""
    names = re.split("[+,]", fields) if isinstance(fields, str) else fields or ()
    return list(dict.fromkeys(filter(None, map(str.strip, names))))


def _gathered(origin: Origin, rows: Iterable[Topic]) -> dict[str, str]:
    topics: dict[str, str] = {}
    for line, name, text in rows:
        if not name:
            raise origin.fault("the topic has no id", line)
        if name in topics:
            raise origin.fault(f"the topic id {name} is repeated", line)
        if len(text) > MAX_QUERY_CHARACTERS:
            raise origin.fault(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters", line)
        topics[name] = " ".join(text.split())
    if not topics:
        raise origin.fault("it holds no topics")
    return topics


def _from_records(origin: Origin, records: Iterable[tuple[int, Record]], fields: Sequence[str]) -> Iterator[Topic]:
    """A topic may lack some of the fields, but a field that all lack is mistyped."""
    spellings = {field: _spellings(field) for field in fields} or {"query or text": _TEXT_NAMES}
    unseen, names = dict.fromkeys(fields), []
    for line, record in records:
        names, values = list(record), list(record.values())
        columns = {field: column_named(names, own) for field, own in spellings.items()}
        texts = {f: values[c] for f, c in columns.items() if c is not None and isinstance(values[c], str | int | float)}
        if not texts:
            raise origin.fault(_no_field(" or ".join(spellings), names), line)
        unseen = {field: None for field in unseen if field not in texts}
        name = column_named(names, _ID_NAMES)
        # A full stop keeps a phrase from spanning two fields.
        yield line, str(line) if name is None else id_text(values[name]), " . ".join(map(str, texts.values()))
    if unseen and names:
        raise origin.fault(_no_field(" or ".join(unseen), names))


def _spellings(field: str) -> str:
    own = fold_name(field)
    return " ".join([own, *(names for names in _TREC_FIELDS if own in map(fold_name, names.split()))])


def _no_field(wanted: str, names: Iterable[str]) -> str:
    return f"no {wanted} field, with text in it, among {', '.join(names):.200}"


def _below_header(source: Source, fields: Sequence[str]) -> Iterator[tuple[int, Record]]:
    def is_header(cells: list[str]) -> bool:
        return all(column_named(cells, _spellings(field)) is not None for field in fields)

    if not (separator := best_separator(source, SEPARATORS, lambda _, cells: is_header(cells))):
        raise source.fault(f"no header names the fields {', '.join(fields)}")
    rows = split_rows(source, separator)
    header = next(cells for _, cells in rows if is_header(cells))
    for line, cells in rows:
        if len(cells) > len(header):
            raise source.fault(f"the row has {len(cells)} cells and the header {len(header)}", line)
        yield line, {name: cell or None for name, cell in zip_longest(header, cells)}


def _from_text(source: Source) -> Iterable[Topic]:
    is_table = format_of_name(source.path) is Format.DELIMITED
    separator = best_separator(source, SEPARATORS, _fits) or "\t"
    opening = [cells for _, cells in opening_rows(source, separator)]
    for position, header in enumerate(opening):
        if columns := _header(header):
            rows = [row for row in split_rows(source, separator) if row[1] != header][position:]
            return _from_table(source, rows, len(header), *columns)
    pairs = sum(_fits(separator, cells) for cells in opening)
    # In a list of queries, a comma after an opening number is only punctuation.
    if pairs and (separator == "\t" or is_table or 2 * pairs > max(len(opening), 2)):
        return _from_pairs(source, list(split_rows(source, separator)))
    lines = [(line, str(line), text) for line, text in enumerate(source.lines(), 1) if text.strip(" \t\n\x1a")]
    has_heading = is_table and bool(opening) and column_named(opening[0], _TEXT_NAMES) == 0
    return lines[has_heading:]


def _fits(separator: str, cells: list[str]) -> bool:
    is_pair = len(cells) > 1 and bool(cells[0])
    return bool(_header(cells)) or (is_pair and (separator == "\t" or bool(ID_LIKE.fullmatch(cells[0]))))


def _from_pairs(source: Source, rows: list[Row]) -> Iterator[Topic]:
    """Read ids and texts, in either order, below any title or header of unknown names."""
    start = next(position for position, (_, cells) in enumerate(rows) if len(cells) > 1)
    has_code = [[bool(ID_LIKE.fullmatch(cells[side])) for _, cells in rows[start:]] for side in (0, -1)]
    name = int(all(has_code[1]) and not any(has_code[0]))
    start += not has_code[name][0] and len(rows) > start + 1 and all(has_code[name][1:])
    for line, _ in rows[:start]:
        source.note("the row was taken for a title or a header", line)
    return _from_table(source, rows[start:], 2, name, 1 - name)


def _header(cells: list[str]) -> tuple[int, int] | None:
    name, text = column_named(cells, _ID_NAMES), column_named(cells, _TEXT_NAMES)
    return None if name is None or text is None else (name, text)


def _from_table(source: Source, rows: list[Row], width: int, name: int, text: int) -> Iterator[Topic]:
    for line, cells in rows:
        if len(cells) > width:
            cause = f"the row has {len(cells)} cells, not {width}"
            raise source.fault(f"{cause}; quote a text that holds the separator, or add a header: id, text", line)
        if len(cells) == 1 and not ID_LIKE.fullmatch(cells[0]):
            raise source.fault("expected an id and a text, as in the other rows", line)
        padded = cells + [""] * width
        yield line, id_text(padded[name]), padded[text]
