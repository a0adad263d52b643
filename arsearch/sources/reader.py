"""Read any source file as documents or as records."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from arsearch.documents import Document, as_document, encode_json
from arsearch.errors import InputError
from arsearch.sources import (
    delimited,
    epub,
    html,
    json_records,
    marc,
    office,
    openiti,
    parquet,
    pdf,
    plain,
    trec,
    workbooks,
    xml,
)
from arsearch.sources.fields import ReadOptions, Record, Records, Section, is_content, to_documents
from arsearch.sources.files import SourceFile
from arsearch.sources.formats import (
    SIGNATURE_BYTES,
    UNREAD_SIGNATURES,
    Format,
    format_of_name,
    format_of_opening,
    format_of_signature,
)
from arsearch.sources.passages import cut_passages
from arsearch.sources.streams import Source, open_source
from arsearch.sources.tables import as_number
from arsearch.sources.xml_records import take_records

type Documents = Iterator[tuple[int, Document]]

_DEFAULTS = ReadOptions()
_OPENING_CHARACTERS = 4096
_WHOLE_FILE_READERS = {
    Format.TEXT: plain.read_plain,
    Format.MARKDOWN: plain.read_markdown,
    Format.HTML: html.read_html,
    Format.WORD: office.read_word,
    Format.ODT: office.read_odt,
}
_SECTION_READERS = {Format.EPUB: epub.read_chapters, Format.OPENITI: openiti.read_pages}
# Their fields are fixed, so names given for the tables beside them do not apply.
_FIXED_RECORD_READERS = {Format.TREC: trec.read_trec, Format.MARC: marc.read_marc, Format.MARC_XML: marc.read_marc_xml}
# People keep several formats under the suffixes of these, so the opening chooses among the ones listed.
_LOOKALIKES = {
    Format.MARKDOWN: (Format.OPENITI,),
    Format.XML: (Format.TREC, Format.HTML, Format.MARC_XML),
    Format.TREC: (Format.JSON_LINES, Format.JSON, Format.DELIMITED, Format.HTML),
    Format.TEXT: tuple(Format),
}


def read_documents(
    file: SourceFile,
    options: ReadOptions = _DEFAULTS,
    span: tuple[int, int] | None = None,
    job: pdf.PdfJob | None = None,
) -> Documents:
    """Stream a file's documents, each with its line, row or page number.

    Any fault of the file raises `InputError`, perhaps after some documents were yielded.
    With a span from `split_file`, only the lines that start in it are read.
    """
    with open_source(file.path, options.encoding) as source:
        documents = _documents(source, file, options, span, job)
        if words := options.passages:
            documents = ((line, part) for line, whole in documents for part in cut_passages(whole, words))
        if first := next(documents, None):
            yield first
            yield from documents
        elif span is None:
            raise source.fault("it holds no documents")


def read_records(file: SourceFile) -> Iterator[tuple[int, Record]]:
    """Stream the records of a workbook or an XML file, with their row or line. Keys are as the file spells them."""
    with open_source(file.path) as source:
        format = _format(source, file)
        if format is Format.WORKBOOK:
            for _, records in workbooks.read_sheets(source, _DEFAULTS, as_written=True):
                yield from records
        elif format is Format.XML:
            yield from take_records(xml.parse_xml(source), _DEFAULTS.chosen)
        else:
            raise source.fault("it is not a table or a list of records")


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
    if named is None:
        with source.open_bytes() as stream:
            signature = stream.read(SIGNATURE_BYTES)
        if signature.startswith(UNREAD_SIGNATURES):
            raise source.fault("its type is not one that arsearch reads; save it as .docx, .xlsx or text")
        named = format_of_signature(signature) or Format.TEXT
    if named not in _LOOKALIKES:
        return named
    with source.open_text("replace") as text:
        found = format_of_opening(text.read(_OPENING_CHARACTERS))
    # Only a suffix promises that a lone object is a record of JSON Lines.
    return (Format.JSON if found is Format.JSON_LINES else found) if found in _LOOKALIKES[named] else named


def _documents(
    source: Source, file: SourceFile, options: ReadOptions, span: tuple[int, int] | None, job: pdf.PdfJob | None
) -> Documents:
    format, name = _format(source, file), file.name
    if span is not None:
        return to_documents(source, json_records.read_json_lines(source, span), name, options, is_whole=False)
    if format in _WHOLE_FILE_READERS:
        title, text = _WHOLE_FILE_READERS[format](source)
        return _whole(source, name, {"title": title, "text": text})
    if format in _SECTION_READERS:
        return _sections(source, name, _SECTION_READERS[format](source))
    if format in _FIXED_RECORD_READERS:
        options = ReadOptions(prefix_ids=options.prefix_ids)
        return to_documents(source, _FIXED_RECORD_READERS[format](source), name, options)
    match format:
        case Format.PDF:
            return _sections(source, name, pdf.read_pages(source, options.ocr, job or pdf.PdfJob()))
        case Format.WORKBOOK:
            return _sheets(source, name, options)
        case Format.DELIMITED:
            return _from_cells(source, delimited.read_delimited(source, options), name, options)
        case Format.PARQUET:
            return to_documents(source, parquet.read_parquet(source), name, options)
        case Format.XML:
            return _from_xml(source, name, options)
    records, rest = json_records.read_json_file(source, options, format is Format.JSON_LINES)
    return chain(to_documents(source, records, name, options), _around_records(source, name, rest))


def _from_xml(source: Source, name: str, options: ReadOptions) -> Documents:
    root = xml.parse_xml(source)
    if records := take_records(root, options.chosen):
        yield from _from_cells(source, records, name, options)
        yield from _around_records(source, name, xml.whole_record(root))
    else:
        yield from _whole(source, name, xml.whole_record(root))


def _around_records(source: Source, name: str, rest: Record) -> Documents:
    """What a file says besides its records is a document too, unless it is only counts and codes."""
    if is_content(encode_json(rest).decode()):
        yield from _whole(source, name, rest)
    elif words := [f"{key}: {value}" for key, value in rest.items() if value and not isinstance(value, int)]:
        source.note(f"only its records were read, and not {'; '.join(words):.100}")


def _whole(source: Source, name: str, record: Record) -> Documents:
    if any(record.values()) or is_content("".join(record)):
        own_id = {"source_id": record.pop("_id")} if "_id" in record else {}
        yield from to_documents(source, [(1, {"_id": name, **record, **own_id})], name, _DEFAULTS)


def _sections(source: Source, name: str, sections: Iterable[Section]) -> Documents:
    for position, anchor, title, text, fields in sections:
        identifier, parent = (f"{name}#{anchor}", {"parent": name}) if anchor else (name, {})
        yield position, _checked(source, position, Document(identifier, text, title, fields | parent))


def _checked(source: Source, line: int, document: Document) -> Document:
    try:
        return as_document(document)
    except InputError as error:
        raise source.fault(error, line) from None


def _sheets(source: Source, name: str, options: ReadOptions) -> Documents:
    for position, (sheet, records) in enumerate(workbooks.read_sheets(source, options)):
        # Every sheet numbers its rows from 1, so the later ones add their name to derived ids.
        yield from _from_cells(source, records, f"{name}#{sheet}" if position else name, options)


def _from_cells(source: Source, records: Records, name: str, options: ReadOptions) -> Documents:
    """Cells have no types: an empty one is no value, and one that spells a number is that number."""
    for line, document in to_documents(source, records, name, options):
        document.metadata = {key: as_number(cell) for key, cell in document.metadata.items() if cell != ""}
        yield line, document
