"""Excel workbooks and Word files, which are both zip archives of XML."""

import datetime
import zipfile
from collections.abc import Iterator
from typing import Any

from arsearch.sources.fields import ReadOptions, Records
from arsearch.sources.streams import MAX_PIECE_SIZE, Source
from arsearch.sources.tables import Row, filled_width, has_text_column, is_table, read_table

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_BREAKS = {f"{_W}p": "\n", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}tab": " ", f"{_W}noBreakHyphen": "-"}
# The second copy of a text box, tracked changes that take text away, and paragraph settings.
_WORD_UNSEEN = ("}Fallback", "}del", "}moveFrom", "}pPr")
_WORD_MARGINS = ("/footnotes", "/endnotes", "/header", "/footer")


def read_sheets(source: Source, options: ReadOptions, as_written: bool = False) -> Iterator[tuple[str, Records]]:
    """The name and records of each visible sheet that is a table, or else of the longest sheet."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    _check_archive(source)
    with source.parsing("workbook"), source.path.open("rb") as stream:
        workbook = CalamineWorkbook.from_filelike(stream)
        visible = {sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
        sheets = {name: rows for name in workbook.sheet_names if (rows := _rows(workbook, name))}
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


def _rows(workbook: Any, name: str) -> list[Row]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return []
    rows = enumerate(sheet.iter_rows(), 1)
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


def read_word(source: Source) -> tuple[str, str]:
    """The title, and the text of the body, tables, text boxes, notes, headers and footers."""
    import docx
    from docx.oxml import parse_xml

    _check_archive(source)
    with source.parsing("Word file"), source.path.open("rb") as stream:
        document = docx.Document(stream)
        links = [link for link in document.part.rels.values() if link.reltype.endswith(_WORD_MARGINS)]
        margins = [parse_xml(link.target_part.blob) for link in links if not link.is_external]
        texts = ["".join(_word_text(part)).strip() for part in (document.element.body, *margins)]
        text = "\n".join(filter(None, dict.fromkeys(texts)))
        opening = next((paragraph for paragraph in document.paragraphs if paragraph.text.strip()), None)
        # python-docx takes longer to find the default style than to read the file.
        style = opening.style if opening is not None and opening._p.style else None
        if opening is not None and style is not None and style.name in ("Title", "Heading 1"):
            title = "".join(_word_text(opening._p)).strip()
            return title, text.removeprefix(title).lstrip()
        return stated_title(document.core_properties.title, text), text


def stated_title(title: str | None, text: str) -> str:
    """A title from a file's properties, unless it is a program's default, such as "Document1"."""
    title = " ".join((title or "").split())
    return title if any("ء" <= char <= "ي" for char in title) or title in text else ""


def _word_text(element: Any) -> Iterator[str]:
    for child in element:
        if not isinstance(child.tag, str) or child.tag.endswith(_WORD_UNSEEN):
            continue
        if child.tag.endswith("}t"):
            yield child.text or ""
        if child.tag == f"{_W}txbxContent":
            yield "\n"
        yield from _word_text(child)
        yield _WORD_BREAKS.get(child.tag, "")


def _check_archive(source: Source) -> None:
    """Refuse what would not fit in memory, before a library unpacks it."""
    with source.path.open("rb") as stream:
        if stream.read(len(_OLE_MAGIC)) == _OLE_MAGIC:
            raise source.fault("it is encrypted or in an old Office format; save it again without a password")
        with source.parsing("Office file"), zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
    source.check_expansion(size)
    if size > MAX_PIECE_SIZE:
        raise source.fault(f"unpacked, it is over the limit of {MAX_PIECE_SIZE:,} bytes")
