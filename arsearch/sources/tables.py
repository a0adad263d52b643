"""Records from rows of cells: find the header, and pair each later row with it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from arsearch.sources.fields import ReadOptions, Record, find_roles, fold_name
from arsearch.sources.streams import Source

# A line or row number, and the cells. An empty cell is "".
Row = tuple[int, list[Any]]

# The header is among this many of the first rows that are not empty.
HEADER_SEARCH_ROWS = 30

_ID_LIKE = re.compile(r"\S*\d\S*")
_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,15})?")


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
        len(cells) == 2 and _ID_LIKE.fullmatch(str(cells[0])) and isinstance(cells[1], str)
        for _, cells in rows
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
    for line, cells in chain(opening, rows):
        if cells == header:
            continue  # Tables that were joined end to end repeat their header.
        if filled_width(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header {len(names)}"
            raise source.fault(f"{cause}; put quotes around a cell that holds the separator", line)
        cells += [""] * (len(names) - len(cells))
        yield (
            line,
            {
                name: cell
                for name, given, cell in zip(names, header, cells, strict=False)
                if given != "" or cell != ""
            },
        )


def as_number(cell: Any) -> Any:
    """The number that a cell spells, so that ranges can filter on it. "007" and "1.50" stay as written."""
    if isinstance(cell, str) and (match := _NUMBER.fullmatch(cell)):
        number = float(cell) if match[1] else int(cell)
        # Both conversions read Arabic-Indic digits.
        if str(number) == re.sub(r"\d", lambda digit: str(int(digit[0])), cell):
            return number
    return cell


def _short_names(cells: list[Any]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if isinstance(cell, str) and len(cell) < 200 and fold_name(cell))


def _unique_names(header: list[Any]) -> list[str]:
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = str(cell) or f"column {number}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} (column {number})")
    return names
