"""Records from rows of cells: find the header, and pair each later row with it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any

from arsearch.sources.fields import ReadOptions, Record, Roles, find_roles, fold_name
from arsearch.sources.streams import Source

# A line or row number, and the cells. An empty cell is "".
Row = tuple[int, list[Any]]

# The header is among this many of the first rows that are not empty.
HEADER_SEARCH_ROWS = 30

_ID_LIKE = re.compile(r"[^\s\d]*+\d\S*+")
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
# Commas count as grouping only before a decimal point: 1,250 alone is 1.25 in much of the Arab world.
_NUMBER = re.compile(r"-?(\d{1,15}|\d{1,3}(?:,\d{3}){1,4}(?=\.))(\.\d{1,15}(?:E[+-]\d\d?)?)?")


def filled_width(cells: list[Any]) -> int:
    return len(cells) - cells.count("")


def find_header(rows: list[Row], options: ReadOptions) -> int | None:
    """The position of the row that names a text column. Only narrower rows, a title, may stand above it."""
    widths = [filled_width(cells) for _, cells in rows]
    is_one_column = sum(width > 1 for width in widths) * 2 < len(widths)
    for position, (_, cells) in enumerate(rows):
        is_wide_enough = widths[position] > max(widths[:position], default=0) and widths[position] > 1
        if (is_wide_enough or is_one_column) and find_roles(_short_names(cells), options).text:
            return position
    return None


def is_id_and_text(rows: list[Row]) -> bool:
    """Whether these are the headerless pairs in which collections and topics are often shared."""
    return bool(rows) and all(
        len(cells) == 2 and _ID_LIKE.fullmatch(str(cells[0])) and isinstance(cells[1], str) for _, cells in rows
    )


def read_table(source: Source, rows: Iterator[Row], options: ReadOptions) -> Iterator[tuple[int, Record]]:
    """Every record has every named column; columns without a name appear where they are filled."""
    rows = (row for row in rows if filled_width(row[1]))
    opening = list(islice(rows, HEADER_SEARCH_ROWS))
    if not opening:
        return
    position = find_header(opening, options)
    if position is None and is_id_and_text(opening):
        header = ["id", "text"]
    else:
        if position is None:
            widest = max(filled_width(cells) for _, cells in opening)
            position = next(at for at, (_, cells) in enumerate(opening) if filled_width(cells) * 2 > widest)
        header, opening = opening[position][1], opening[position + 1 :]
    names = _unique_names(header)
    roles = find_roles(tuple(names), options)
    for line, cells in chain(opening, rows):
        if cells == header:
            continue  # Tables that were joined end to end repeat their header.
        if filled_width(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header {len(names)}"
            raise source.fault(f"{cause}; put quotes around a cell that holds the separator", line)
        columns = zip(names, header, chain(cells, repeat("")), strict=False)
        record = {name: cell for name, heading, cell in columns if heading != "" or cell != ""}
        if roles.text and _is_label(record, roles):
            source.note("the row has no title or text, and was not read", line)
            continue
        if roles.id and _WHOLE_WITH_POINT.fullmatch(str(record.get(roles.id))):
            record[roles.id] = str(record[roles.id]).removesuffix(".0")
        yield line, record


def _is_label(record: Record, roles: Roles) -> bool:
    """Whether the row is a total or a remark: nothing to search, and no id with a digit in it."""
    identifier, title, text = (record.get(role or "", "") for role in roles)
    return title == text == "" and not _ID_LIKE.fullmatch(str(identifier))


def as_number(cell: Any) -> Any:
    """The number that a cell spells, in any digits, so that ranges can filter on it. "007" is a code."""
    match = _NUMBER.fullmatch(cell.replace("٫", ".")) if isinstance(cell, str) else None
    if match is None or (len(match[1]) > 1 and int(match[1][0]) == 0):
        return cell
    return float(match[0].replace(",", "")) if match[2] else int(match[0])


def _short_names(cells: list[Any]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if isinstance(cell, str) and len(cell) < 200 and fold_name(cell))


def _unique_names(header: list[Any]) -> list[str]:
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = str(cell) or f"column {number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} (column {number})")
    return names
