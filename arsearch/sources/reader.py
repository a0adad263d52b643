"""Read any source file as documents or as records."""

from collections.abc import Iterator
from pathlib import Path

from arsearch.documents import Document, as_document
from arsearch.errors import InputError
from arsearch.sources import delimited, html, json_records, office, pdf, plain, trec, xml
from arsearch.sources.fields import ReadOptions, Record, Records, to_documents
from arsearch.sources.files import SourceFile
from arsearch.sources.formats import UNREAD_SIGNATURES, Format, format_of_name, format_of_opening
from arsearch.sources.passages import cut_passages
from arsearch.sources.streams import Source, open_source
from arsearch.sources.tables import as_number

Documents = Iterator[tuple[int, Document]]

_DEFAULTS = ReadOptions()
_OPENING_CHARACTERS = 4096
_WHOLE_FILE_READERS = {
    Format.TEXT: plain.read_plain,
    Format.MARKDOWN: plain.read_markdown,
    Format.HTML: html.read_html,
    Format.WORD: office.read_word,
}


def read_documents(
    file: SourceFile, options: ReadOptions = _DEFAULTS, span: tuple[int, int] | None = None
) -> Documents:
    """Stream a file's documents, each with its line, row or page number.

    Any fault of the file raises `InputError`, perhaps after some documents were yielded.
    With a span from `split_file`, only the lines that start in it are read.
    """
    with open_source(file.path, options.encoding) as source:
        documents = _documents(source, file, options, span)
        if words := options.passages:
            documents = ((line, part) for line, whole in documents for part in cut_passages(whole, words))
        if first := next(documents, None):
            yield first
            yield from documents
        elif span is None:
            raise source.fault("it holds no documents")


def read_records(file: SourceFile) -> Iterator[tuple[int, Record]]:
    """Stream the records of a JSON Lines, JSON, CSV, TSV, xlsx, XML or TREC file, with their line or row.

    Keys are as the file spells them, and the cells of CSV and TSV are strings. A headerless table
    of ids and texts gets the keys `id` and `text`.
    """
    with open_source(file.path) as source:
        format = _format(source, file)
        if format is Format.WORKBOOK:
            for _, records in office.read_sheets(source, _DEFAULTS, as_written=True):
                yield from records
        elif format is Format.XML:
            yield from xml.find_records(xml.parse_xml(source), _DEFAULTS)
        elif format in (Format.TEXT, Format.DELIMITED):
            yield from delimited.read_delimited(source, _DEFAULTS, as_written=True)
        else:
            yield from _records(source, format, _DEFAULTS, None)


def split_file(file: SourceFile, size: int) -> list[tuple[int, int] | None]:
    """Spans of about `size` bytes for a larger, uncompressed UTF-8 JSON Lines file; otherwise [None]."""
    if file.path is None or _named_format(file) is not Format.JSON_LINES:
        return [None]
    try:
        with open_source(file.path) as source:
            if file.path.stat().st_size > size and json_records.is_splittable(source):
                return [*json_records.split_lines(source, size)]
    except InputError:
        pass  # Reading the file reports the fault, in the place where every other one is reported.
    return [None]


def _named_format(file: SourceFile) -> Format | None:
    return None if file.path is None else format_of_name(file.path) or format_of_name(Path(file.name))


def _format(source: Source, file: SourceFile) -> Format:
    """A suffix decides, except those under which people keep several formats."""
    named = _named_format(file)
    if named not in (None, Format.TEXT, Format.XML, Format.TREC):
        return named
    if named is None:
        with source.open_bytes() as stream:
            signature = stream.read(5)
        if signature == b"%PDF-":
            return Format.PDF
        if signature.startswith(UNREAD_SIGNATURES):
            raise source.fault("its type is not one that arsearch reads; save it as .docx, .xlsx or text")
    with source.open_text("replace") as text:
        found = format_of_opening(text.read(_OPENING_CHARACTERS))
    if named is Format.XML and found not in (Format.TREC, Format.HTML):
        return named
    return Format.TREC if named is Format.TREC and found in (Format.TEXT, Format.XML) else found


def _records(source: Source, format: Format, options: ReadOptions, span: tuple[int, int] | None) -> Records:
    match format:
        case Format.JSON_LINES:
            return json_records.read_json_lines(source, options, span)
        case Format.JSON:
            return json_records.read_json(source, options)
        case Format.TREC:
            return trec.read_trec(source)
    raise source.fault("it is not a table or a list of records")


def _documents(source: Source, file: SourceFile, options: ReadOptions, span: tuple[int, int] | None) -> Documents:
    format, name = _format(source, file), file.name
    if format in _WHOLE_FILE_READERS:
        return _whole(source, name, *_WHOLE_FILE_READERS[format](source))
    match format:
        case Format.PDF:
            return _pages(source, name)
        case Format.WORKBOOK:
            return _sheets(source, name, options)
        case Format.DELIMITED:
            return _from_cells(source, delimited.read_delimited(source, options), name, options)
        case Format.XML:
            root = xml.parse_xml(source)
            if records := xml.find_records(root, options):
                return _from_cells(source, records, name, options)
            return _whole(source, name, *xml.whole_text(root))
        case Format.TREC:
            # Its fields are fixed, so names given for the tables beside it do not apply.
            options = ReadOptions(prefix_ids=options.prefix_ids)
    records_read = _records(source, format, options, span)
    return to_documents(source, records_read, name, options, is_whole=span is None)


def _whole(source: Source, name: str, title: str, text: str) -> Documents:
    if title or text:
        yield 1, _checked(source, 1, Document(name, text, title))


def _pages(source: Source, name: str) -> Documents:
    for page, title, text in pdf.read_pages(source):
        yield (
            page,
            _checked(source, page, Document(f"{name}#page={page}", text, title, {"page": page, "parent": name})),
        )


def _checked(source: Source, line: int, document: Document) -> Document:
    try:
        return as_document(document)
    except InputError as error:
        raise source.fault(error, line) from None


def _sheets(source: Source, name: str, options: ReadOptions) -> Documents:
    for position, (sheet, records) in enumerate(office.read_sheets(source, options)):
        # Every sheet numbers its rows from 1, so the later ones add their name to derived ids.
        yield from _from_cells(source, records, f"{name}#{sheet}" if position else name, options)


def _from_cells(source: Source, records: Records, name: str, options: ReadOptions) -> Documents:
    """Cells have no types: an empty one is no value, and one that spells a number is that number."""
    for line, document in to_documents(source, records, name, options):
        document.metadata = {key: as_number(cell) for key, cell in document.metadata.items() if cell != ""}
        yield line, document
