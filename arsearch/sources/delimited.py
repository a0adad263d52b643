"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice

from arsearch.documents import MAX_DOCUMENT_CHARACTERS
from arsearch.errors import InputError
from arsearch.sources.fields import ReadOptions, Record
from arsearch.sources.streams import Source
from arsearch.sources.tables import (
    HEADER_SEARCH_ROWS,
    Row,
    filled_width,
    find_header,
    is_id_and_text,
    read_table,
)

SEPARATORS = "\t,;|؛،"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def read_delimited(source: Source, options: ReadOptions) -> Iterator[tuple[int, Record]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    separator = max(SEPARATORS, key=lambda separator: _fitness(source, separator, options))
    quoted = not (separator == "\t" and _has_literal_quotes(source))
    return read_table(source, _rows(source, separator, quoted), options)


def _rows(source: Source, separator: str, quoted: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        source.lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if line > 1 or not _EXCEL_HINT.fullmatch(separator.join(cells)):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise source.fault(f"a cell is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters", line) from None
        raise source.fault(f"a quote in this row is not closed, or not doubled ({error})", line) from None


def _fitness(source: Source, separator: str, options: ReadOptions) -> tuple[bool, bool, int, int]:
    """Prefer a separator that reveals a header, and then one that gives many rows the same width."""
    rows: list[Row] = []
    with suppress(InputError):
        filled = (row for row in _rows(source, separator, quoted=separator != "\t") if filled_width(row[1]))
        for row in islice(filled, HEADER_SEARCH_ROWS):
            rows.append(row)
    position = find_header(rows, options)
    if position is None:
        return False, is_id_and_text(rows), *_usual_shape([len(cells) for _, cells in rows])
    # In a table of one column, the best separator is one that cuts no row.
    width = len(rows[position][1])
    return True, width > 1, sum(len(cells) == width for _, cells in rows[position:]), width


def _usual_shape(widths: list[int]) -> tuple[int, int]:
    """How many rows have the commonest width over 1, and that width. Both are 0 for prose in one column."""
    table = list(dropwhile(lambda width: width == 1, widths))
    shapes = ((count, width) for width, count in Counter(table).items() if width > 1)
    count, width = max(shapes, default=(0, 0))
    # A first line that is not cut is a title only if a regular table follows. Otherwise it names the one column.
    is_regular = count > 2 and 4 * count >= 3 * len(table)
    return (count, width) if is_regular or len(table) == len(widths) else (0, 0)


def _has_literal_quotes(source: Source) -> bool:
    """Spreadsheets quote TSV cells and programs mostly do not, so a quote may be part of the text.

    It is if every line has the same number of tabs, and yet quoting would fail or would join lines.
    """
    tab_counts, has_quotes = set(), False
    for line in source.lines():
        has_quotes = has_quotes or '"' in line
        if "\t" in line:
            tab_counts.add(line.count("\t"))
    if not has_quotes or len(tab_counts) > 1:
        return False
    try:
        return any("\n" in cell and "\t" in cell for _, cells in _rows(source, "\t") for cell in cells)
    except InputError:
        return True
