"""Records from JSON Lines and JSON, and the byte spans that let workers share one large file."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from arsearch.documents import MAX_NESTING, decode_json
from arsearch.documents.names import find_roles
from arsearch.sources.encodings import UTF_8
from arsearch.sources.fields import ReadOptions, Record, numbered
from arsearch.sources.streams import MAX_PIECE_SIZE, Source

_BLOCK_BYTES = 1 << 16
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")
# Python's parser takes what exporters write and orjson refuses: NaN, and raw tabs inside strings.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class Span(tuple[int, int]):
    """A byte range that remembers its first line's number, which saves each worker counting up to it."""

    first_line: int


def is_splittable(source: Source) -> bool:
    """Whether byte offsets in the file are offsets among UTF-8 lines that each hold a record."""
    with source.open_bytes() as stream:
        return stream.seekable() and _has_byte_lines(source, stream) and not _is_one_value(source)


def _has_byte_lines(source: Source, stream: io.BufferedReader) -> bool:
    """Whether orjson can take the lines as they are: UTF-8, and not ended by carriage returns alone."""
    return source.encoding == UTF_8 and b"\r{" not in stream.peek()


def split_lines(source: Source, size: int) -> list[tuple[int, int]]:
    """Spans of at least `size` bytes that start at lines and cover the file."""
    spans: list[tuple[int, int]] = []
    start, line = 0, 1
    with source.open_bytes() as stream:
        while stream.peek(1):
            lines = _count_lines(stream, max(size, 1) - 1) + stream.readline(MAX_PIECE_SIZE).count(b"\n")
            span = Span((start, stream.tell()))
            span.first_line = line
            spans.append(span)
            start, line = span[1], line + lines
    return spans


def read_json_lines(
    source: Source, options: ReadOptions, span: tuple[int, int] | None = None
) -> Iterator[tuple[int, Record]]:
    """One record a line. With a span, only the lines that start in it."""
    if span is None and _is_one_value(source):
        yield from read_json(source, options)
        return
    with source.open_bytes() as stream:
        first_line, size = 1, sys.maxsize
        if span is not None:
            first_line = _seek_line(stream, span)
            size = span[1] - stream.tell()
        lines: Iterable[bytes | str] = chain.from_iterable(_blocks(stream, size))
        if span is None and not _has_byte_lines(source, stream):
            lines = source.lines()
        for number, line in enumerate(lines, first_line):
            try:
                record = decode_json(line)
            except (ValueError, RecursionError):
                record = None
            if type(record) is dict:
                yield number, record
            elif len(line) >= MAX_PIECE_SIZE:
                raise source.fault(f"the line is over the limit of {MAX_PIECE_SIZE:,} bytes", number)
            else:
                text = line.decode() if isinstance(line, bytes) else line
                yield from _records(source, text.rstrip(), number)


def read_json(source: Source, options: ReadOptions) -> Iterator[tuple[int, Record]]:
    """Records from an array, from objects one after another, or from the array that an object wraps."""
    if not _is_one_value(source) and _has_second_line(source):
        yield from read_json_lines(source, options)
        return
    records = list(_records(source, source.text(), 1))
    if len(records) == 1:
        records = _unwrapped(records[0][1], options) or records
    yield from numbered(records)


def _unwrapped(wrapper: Record, options: ReadOptions) -> list[tuple[int, Record]]:
    """The records of {"data": [...]}, or of an object that maps ids to records."""
    if any(isinstance(wrapper[name], str) for name in find_roles(tuple(wrapper), options.chosen).texts):
        return []
    arrays = [value for value in wrapper.values() if isinstance(value, list) and _are_objects(value)]
    if len(arrays) == 1:
        return list(enumerate(arrays[0], 1))
    if _are_objects(list(wrapper.values())):
        return [
            (number, record if find_roles(tuple(record), options.chosen).id else {"_id": key, **record})
            for number, (key, record) in enumerate(wrapper.items(), 1)
        ]
    return []


def _are_objects(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)


def _records(source: Source, text: str, line: int) -> Iterator[tuple[int, Record]]:
    """The objects in `text`, which starts on the given line. They may stand in arrays."""
    position, counted, in_array = 0, 0, False
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = _LENIENT.raw_decode(text, position)
            # Half of an emoji, left where a text was cut short, cannot be stored: it becomes "?".
            value = decode_json(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
        except ValueError as error:
            line += text.count("\n", counted, getattr(error, "pos", counted))
            cause = re.sub("( starting)? at$", "", getattr(error, "msg", "a number is too long"))
            raise source.fault(f"malformed JSON: {cause}", line) from None
        except RecursionError:
            raise source.fault(f"the record is nested more than {MAX_NESTING} levels deep", line) from None
        if not isinstance(value, dict):
            raise source.fault(f"a record must be a JSON object, not {type(value).__name__}", line)
        yield line, value
    if in_array:
        raise source.fault("malformed JSON: the array is never closed", line)


def _skip(text: str, position: int) -> int:
    match = _BETWEEN_VALUES.match(text, position)
    return match.end() if match else position


def _is_one_value(source: Source) -> bool:
    """Whether the file opens as an array or an indented object does, whatever its suffix says."""
    with source.open_text("replace") as text:
        return re.match(r"\s*(\[|\{\s*\n)", text.read(1024)) is not None


def _has_second_line(source: Source) -> bool:
    """Whether a second record starts a line of its own, as in JSON Lines."""
    lines = (line for line in source.lines() if line.strip())
    return next(lines, "").rstrip().endswith("}") and next(lines, "").startswith("{")


def _count_lines(stream: IO[bytes], size: int) -> int:
    lines = 0
    while size > 0 and (block := stream.read(min(size, _BLOCK_BYTES))):
        lines += block.count(b"\n")
        size -= len(block)
    return lines


def _seek_line(stream: IO[bytes], span: tuple[int, int]) -> int:
    """Move to the first line that starts in the span, and return its number."""
    if isinstance(span, Span):
        stream.seek(span[0])
        return span.first_line
    if span[0] == 0:
        return 1
    return 1 + _count_lines(stream, span[0] - 1) + stream.readline(MAX_PIECE_SIZE).count(b"\n")


def _blocks(stream: IO[bytes], size: int) -> Iterator[io.BytesIO]:
    """The lines that start in the next `size` bytes, many at a time: quicker than bounding each one."""
    while size > 0 and (block := stream.read(min(size, _BLOCK_BYTES))):
        if not block.endswith(b"\n"):
            block += stream.readline(MAX_PIECE_SIZE)
        size -= len(block)
        yield io.BytesIO(block)
