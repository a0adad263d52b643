"""Read any source file as documents or as records."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from arsearch.documents import MAX_DOCUMENT_CHARACTERS, Document
from arsearch.errors import InputError
from arsearch.sources import json_records, plain
from arsearch.sources.fields import ReadOptions, Record, to_document
from arsearch.sources.files import SourceFile
from arsearch.sources.formats import Format, format_of_name
from arsearch.sources.passages import cut_passages
from arsearch.sources.streams import Source, open_source

_DEFAULTS = ReadOptions()


def read_documents(
    file: SourceFile, options: ReadOptions = _DEFAULTS, span: tuple[int, int] | None = None
) -> Iterator[tuple[int, Document]]:
    """Stream a file's documents, each with its line, row or page number.

    Any fault of the file raises `InputError`, perhaps after some documents were yielded.
    With a span from `split_file`, only the lines that start in it are read.
    """
    with open_source(file.path) as source:
        documents = _documents(source, file, options, span)
        if options.passages:
            words = options.passages
            documents = ((line, part) for line, whole in documents for part in cut_passages(whole, words))
        if first := next(documents, None):
            yield first
            yield from documents
        elif span is None:
            raise source.fault("it holds no documents")


def read_records(file: SourceFile) -> Iterator[tuple[int, Record]]:
    """Stream the records of a JSON Lines, JSON, CSV, TSV, xlsx or TREC file, each with its line or row."""
    with open_source(file.path) as source:
        yield from json_records.read_json_lines(source, _DEFAULTS)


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


def _documents(
    source: Source, file: SourceFile, options: ReadOptions, span: tuple[int, int] | None
) -> Iterator[tuple[int, Document]]:
    format = _named_format(file)
    if format is Format.JSON_LINES:
        return _from_records(source, json_records.read_json_lines(source, options, span), file.name, options)
    if format is Format.JSON:
        return _from_records(source, json_records.read_json(source, options), file.name, options)
    title, text = plain.read_markdown(source) if format is Format.MARKDOWN else plain.read_plain(source)
    return iter([(1, Document(file.name, text, title))] if text or title else [])


def _from_records(
    source: Source, records: Iterable[tuple[int, Record]], name: str, options: ReadOptions
) -> Iterator[tuple[int, Document]]:
    is_standard = not (options.id_field or options.title_field or options.text_field or options.prefix_ids)
    for line, record in records:
        # Large collections are nearly always just these three strings, which need no further checks.
        if is_standard and len(record) == 3:
            identifier, title, text = record.get("_id"), record.get("title"), record.get("text")
            if (
                type(identifier) is type(title) is type(text) is str
                and identifier.strip()
                and len(title) + len(text) <= MAX_DOCUMENT_CHARACTERS
            ):
                yield line, Document(identifier, text, title, {})
                continue
        try:
            yield line, to_document(record, name, line, options)
        except InputError as error:
            raise source.fault(error, line) from None
