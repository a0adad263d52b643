"""Topics and judgments as rows of cells. Unlike a table of documents, they seldom have a header."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from arsearch.documents import fold_name
from arsearch.errors import InputError
from arsearch.sources import ReadOptions, SourceFile, read_records
from arsearch.sources.fields import Record
from arsearch.sources.formats import Format, format_of_name, format_of_opening
from arsearch.sources.json_records import read_json_file
from arsearch.sources.streams import Source
from arsearch.sources.tables import HEADER_SEARCH_ROWS
from arsearch.sources.trec import read_trec

# A line number, and the cells up to the last that is filled.
type Row = tuple[int, list[str]]
QUERY_ID_NAMES = "query_id qid topic_id question_id رقم_الاستعلام رقم_السؤال"

_WHOLE_WITH_POINT = re.compile(r"\A(\d+)\.0\Z")


def structured_records(source: Source) -> Iterable[tuple[int, Record]] | None:
    """Return the records of a JSON, TREC, XML or workbook file, or None for lines of text."""
    named = format_of_name(source.path)
    if named is not Format.WORKBOOK:
        with source.open_text("replace") as text:
            found = format_of_opening(text.read(4096))
        if {named, found} & {Format.JSON, Format.JSON_LINES}:
            return read_json_file(source, ReadOptions())[0]
        if Format.TREC in (named, found):
            # A topic's query is its title; its text only repeats the description and the narrative.
            return ((line, top | {"text": top.get("title", top["text"])}) for line, top in read_trec(source))
    is_structured = named in (Format.WORKBOOK, Format.XML)
    return read_records(SourceFile(source.path, source.label)) if is_structured else None


def best_separator(source: Source, separators: str, fits: Callable[[str, list[str]], bool]) -> str | None:
    """Return the first separator under which about as many opening rows fit as under any, if some do."""
    counts = {one: sum(fits(one, cells) for _, cells in opening_rows(source, one)) for one in separators}
    return next((one for one, count in counts.items() if 2 * count > max(counts.values())), None)


def opening_rows(source: Source, separator: str) -> Iterator[Row]:
    """Yield the first rows, as far as they can be read with this separator."""
    with suppress(InputError):
        yield from islice(split_rows(source, separator), HEADER_SEARCH_ROWS)


def split_rows(source: Source, separator: str) -> Iterator[Row]:
    """Yield the rows that are not empty. A space as the separator stands for any white space."""
    for line, raw in _split(source, separator):
        cells = [cell.strip(" \t\n\r\xa0\x1a\u200e\u200f") for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def _split(source: Source, separator: str) -> Iterator[Row]:
    if separator == " ":
        yield from enumerate(map(str.split, source.lines()), 1)
    elif separator == "\t" and _has_stray_quotes(source):
        yield from enumerate((line.split("\t") for line in source.lines()), 1)
    else:
        reader, line = csv.reader(source.lines(), delimiter=separator, skipinitialspace=True, strict=True), 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise source.fault(f"a quote in this row is not closed, or not doubled ({error})", line) from None


def _has_stray_quotes(source: Source) -> bool:
    """Spreadsheets quote TSV cells and programs do not: quotes that fail, or that would join rows, are text."""
    try:
        rows = csv.reader(source.lines(), delimiter="\t", skipinitialspace=True, strict=True)
        return any("\n" in cell and "\t" in cell for cells in rows for cell in cells)
    except csv.Error:
        return True


def column_named(header: Sequence[str], names: str) -> int | None:
    """Return the position of the first of some space-separated names that the header has."""
    folded = [fold_name(cell) if len(cell) < 50 else "" for cell in header]
    return next((folded.index(name) for name in map(fold_name, names.split()) if name in folded), None)


def id_text(cell: object) -> str:
    """Return a cell as an id. Spreadsheets write the whole number 1 as 1.0."""
    return "" if cell is None else _WHOLE_WITH_POINT.sub(r"\1", str(cell).strip())
