"""Excel workbooks: each visible sheet that is a table gives records."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import count
from typing import IO, Any

from arsearch.sources.archives import Archive, attribute, open_archive
from arsearch.sources.fields import ReadOptions, Records
from arsearch.sources.streams import Source
from arsearch.sources.tables import Row, filled_width, has_text_column, is_table, read_table

# calamine holds a sheet as one rectangle, at 32 bytes a cell. It may have the larger of these areas.
MAX_AREA_PER_CELL = 50
MIN_AREA_LIMIT = 5_000_000

_PLACE = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)??r=["'])([A-Za-z]{0,3})(\d{1,9})""")


def read_sheets(source: Source, options: ReadOptions, as_written: bool = False) -> Iterator[tuple[str, Records]]:
    """The name and records of each visible sheet that is a table, or else of the longest sheet."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with open_archive(source, "workbook") as archive, source.open_raw() as stream:
        closed_up, row_numbers = _close_gaps(archive)
        workbook = CalamineWorkbook.from_filelike(closed_up or stream)
        visible = {sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
        sheets = {name: rows for name in workbook.sheet_names if (rows := _rows(workbook, name, row_numbers.get(name)))}
    shown = [name for name in sheets if name in visible]
    tables = [name for name in shown if has_text_column(sheets[name], options)]
    if not (as_written or options.chosen.texts):
        tables += [name for name in shown if name not in tables and is_table(sheets[name], options)]
    tables = tables or sorted(shown, key=lambda name: -len(sheets[name]))[:1]
    for name in tables:
        yield name, read_table(source, iter(sheets[name]), options, as_written)
    for name in sheets:
        if name not in tables:
            reason = "is no table of records" if name in visible else "is hidden"
            source.note(f'the sheet "{name}" {reason}, and was not read')


def _rows(workbook: Any, name: str, numbers: Sequence[int] | None) -> list[Row]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return []
    rows = zip(numbers or count(1), sheet.iter_rows(), strict=False)
    filled = ((number, [_cell(value) for value in values]) for number, values in rows if filled_width(values))
    return [row for row in filled if filled_width(row[1])]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").strip()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value) if isinstance(value, datetime.timedelta) else value


def _close_gaps(archive: Archive) -> tuple[IO[bytes] | None, dict[str, list[int]]]:
    """If a stray cell makes a sheet huge, a copy without its unused rows and columns, and their true row numbers."""
    main = archive.main_part()
    links = archive.links(main)
    changed, row_numbers = {}, {}
    for sheet in archive.xml(main).iterfind("{*}sheets/*"):
        name, member = sheet.get("name"), links[attribute(sheet, "id")].member
        if closed := _closed_sheet(archive, name, archive.read(member)):
            changed[member.lower()], row_numbers[name] = closed
    if not changed:
        return None, {}
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as members:
        for member in archive:
            members.writestr(member, changed.get(member.lower()) or archive.read(member))
    copy.seek(0)
    return copy, row_numbers


def _closed_sheet(archive: Archive, name: str, xml: bytes) -> tuple[bytes, list[int]] | None:
    used_rows, used_columns, cells = set(), set(), 0
    for place in _PLACE.finditer(xml):
        used_columns.add(place[2])
        used_rows.add(place[3])
        cells += 1
    rows = sorted(set(map(int, used_rows)))
    columns = sorted(used_columns - {b""}, key=_column_number)
    limit = max(MIN_AREA_LIMIT, MAX_AREA_PER_CELL * cells)
    # Cells need not give their place, and then any row may be as wide as the sheet has cells.
    width = _column_number(columns[-1]) if columns else min(xml.count(b"<c"), 2**14)
    if max(rows, default=0) * width <= limit:
        return None
    if len(rows) * len(columns) > limit:
        raise archive.source.fault(f'the cells of "{name}" are scattered over more than {limit:,} places')
    new_rows = {row: number for number, row in enumerate(rows, 1)}
    new_columns = {b"": b""} | {column: _column_letters(number) for number, column in enumerate(columns, 1)}
    return _PLACE.sub(lambda at: b"%b%b%d" % (at[1], new_columns[at[2]], new_rows[int(at[3])]), xml), rows


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _column_letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return (_column_letters(before) if before else b"") + bytes([ord("A") + last])
