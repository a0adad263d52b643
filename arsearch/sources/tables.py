"""Records from rows of cells: find the header, and pair each later row with it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat
from statistics import median_low
from typing import Any

from arsearch.documents.names import Roles, find_roles, fold_name, list_of
from arsearch.sources.fields import ReadOptions, Record
from arsearch.sources.streams import Source

# A line or row number, and the cells. An empty cell is "".
type Row = tuple[int, list[Any]]

# The header is among this many of the first rows that are not empty.
HEADER_SEARCH_ROWS = 30

_MAX_NAME_WORDS = 8

_LETTER = re.compile(r"[^\W\d_]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
ID_LIKE = re.compile(r"[^\s\d]*+\d\S*+")
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
# Commas count as grouping only before a decimal point: 1,250 alone is 1.25 in much of the Arab world.
_NUMBER = re.compile(r"-?(\d{1,15}|\d{1,3}(?:,\d{3}){1,4}(?=\.))(\.\d{1,15}(?:E[+-]\d\d?)?)?")


def filled_width(cells: list[Any]) -> int:
    return len(cells) - cells.count("")


def find_header(rows: list[Row], options: ReadOptions) -> int | None:
    """The position of the row that names the most known columns. Only narrower rows, a title, may stand above it."""
    widths = [filled_width(cells) for _, cells in rows]
    is_one_column = sum(width > 1 for width in widths) * 2 < len(widths)
    best, most = None, 0
    for position, (_, cells) in enumerate(rows):
        roles, width = _roles(cells, options), widths[position]
        is_widest_yet = width > max(widths[:position], default=0)
        if is_one_column:
            may_be_header = is_widest_yet or (best is None and bool(roles.texts))
        else:
            # A line above the header may well read "Title:", with one cell beside it.
            may_be_header = is_widest_yet and width > 1 and (width * 2 > max(widths) or roles.filled > 1)
        if may_be_header and roles.filled > most:
            best, most = position, roles.filled
    return best


def has_text_column(rows: list[Row], options: ReadOptions) -> bool:
    position = find_header(rows[:HEADER_SEARCH_ROWS], options)
    return position is not None and bool(_roles(rows[position][1], options).texts)


def is_table(rows: list[Row], options: ReadOptions) -> bool:
    """Whether the rows are records with the id and title columns that were asked for, and not loose remarks."""
    opening = rows[:HEADER_SEARCH_ROWS]
    position = find_header(opening, options)
    if position is None:
        is_wide = sum(filled_width(cells) > 1 for _, cells in opening) > 1
        return is_wide and not (options.id_field or options.title_field)
    roles = _roles(opening[position][1], options)
    return bool((roles.id or not options.id_field) and (roles.title or not options.title_field))


def is_id_and_text(rows: list[Row]) -> bool:
    """Whether these are the headerless pairs in which collections and topics are often shared."""
    return bool(rows) and all(
        len(cells) == 2 and ID_LIKE.fullmatch(str(cells[0])) and isinstance(cells[1], str) for _, cells in rows
    )


def read_table(
    source: Source, rows: Iterator[Row], options: ReadOptions, as_written: bool = False
) -> Iterator[tuple[int, Record]]:
    """Every record has every named column; columns without a name appear where they are filled.

    With `as_written`, the first full row gives the keys even if it looks like a record.
    """
    rows = (row for row in rows if filled_width(row[1]))
    opening = list(islice(rows, HEADER_SEARCH_ROWS))
    if not opening:
        return
    header, opening = _split_header(source, opening, options, as_written)
    names = _unique_names(header)
    roles = find_roles(tuple(names), options.chosen)
    for line, cells in chain(opening, rows):
        if cells == header:
            continue  # Tables that were joined end to end repeat their header.
        if filled_width(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header {len(names)}"
            raise source.fault(f"{cause}; put quotes around a cell that holds the separator", line)
        columns = zip(names, header, chain(cells, repeat("")), strict=False)
        record = {name: cell for name, heading, cell in columns if heading != "" or cell != ""}
        if _is_label(record, roles, as_written):
            source.note("the row is a total or a remark, and was not read", line)
            continue
        if roles.id and _WHOLE_WITH_POINT.fullmatch(str(record.get(roles.id))):
            record[roles.id] = str(record[roles.id]).removesuffix(".0")
        yield line, record


def _split_header(
    source: Source, rows: list[Row], options: ReadOptions, as_written: bool
) -> tuple[list[Any], list[Row]]:
    """The header's cells, and the rows under it."""
    position = find_header(rows, options)
    if position is None and is_id_and_text(rows):
        return ["id", "text"], rows
    if position is None:
        position = _first_full_row(rows)
        if not as_written and _is_record(rows[position][1], rows[position + 1 :]):
            source.note("the table has no header, so its columns are numbered", rows[position][0])
            return [""] * max(len(cells) for _, cells in rows), rows
    return rows[position][1], rows[position + 1 :]


def _first_full_row(rows: list[Row]) -> int:
    """A title above a table fills few cells, or stops short of the last column."""
    widths = [filled_width(cells) for _, cells in rows]
    ends = [max(at for at, cell in enumerate(cells) if cell != "") for _, cells in rows]
    wide = [at for at, width in enumerate(widths) if width * 2 > max(widths)]
    usual_end = median_low(ends[at] for at in wide[1:] or wide)
    return next(at for at in wide if ends[at] >= usual_end)


def _is_record(cells: list[Any], below: list[Row]) -> bool:
    """A column's name is a few words, and does not recur among its values. Years may name the later columns."""
    first = next(str(cell) for cell in cells if cell != "")
    if (first[0].isdigit() and not _LETTER.search(first)) or max(len(str(c).split()) for c in cells) > _MAX_NAME_WORDS:
        return True
    others = [row for _, row in below if row != cells]
    for column, cell in enumerate(cells):
        values = [row[column] for row in others if column < len(row) and row[column] != ""]
        shapes = {_shape(value) for value in values}
        if cell in values or ("0" in _shape(cell) and shapes == {_shape(cell)}):
            return True
    return False


def _shape(cell: object) -> str:
    return re.sub(r"\d", "0", str(cell))


def _is_label(record: Record, roles: Roles, as_written: bool) -> bool:
    """Whether the row is a total or a remark: no title or text, no id with a digit in it, and one label at most."""
    content = [name for name in (roles.title, roles.name, *roles.texts) if name]
    if (as_written and not roles.texts) or any(record[name] != "" for name in content):
        return False
    if not any(_LETTER_OR_DIGIT.search(str(cell)) for cell in record.values()):
        return True
    labels = [cell for cell in record.values() if isinstance(cell, str) and _LETTER.search(cell)]
    if len(labels) > 1 or (roles.id and ID_LIKE.fullmatch(str(record[roles.id]))):
        return False
    if not labels:
        return bool(roles.texts)
    return list_of(labels[0]) == "total" or bool(content and roles.id and labels[0] == record[roles.id])


def as_number(cell: Any) -> Any:
    """The number that a cell spells, in any digits, so that ranges can filter on it. "007" is a code."""
    match = _NUMBER.fullmatch(cell.replace("٫", ".")) if isinstance(cell, str) else None
    if match is None or (len(match[1]) > 1 and int(match[1][0]) == 0):
        return cell
    return float(match[0].replace(",", "")) if match[2] else int(match[0])


def _roles(cells: list[Any], options: ReadOptions) -> Roles:
    names = tuple(cell for cell in cells if isinstance(cell, str) and len(cell) < 200 and fold_name(cell))
    return find_roles(names, options.chosen)


def _unique_names(header: list[Any]) -> list[str]:
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = str(cell) or f"column {number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} (column {number})")
    return names
