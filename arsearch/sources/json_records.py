"""Records from JSON Lines and JSON, and the byte spans that let workers share one large file."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from arsearch.documents import MAX_NESTING, decode_json
from arsearch.sources.encodings import UTF_8
from arsearch.sources.envelopes import unwrap
from arsearch.sources.fields import ReadOptions, Record, Records, add_field, numbered
from arsearch.sources.streams import MAX_PIECE_SIZE, Source

_BLOCK_BYTES = 1 << 16
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")


def _with_every_member(members: list[tuple[str, Any]]) -> Record:
    """A parser would keep only the last of two members with one name."""
    record: Record = {}
    for name, value in members:
        if name not in record or record[name] != value:
            add_field(record, name, value)
    return record


# Python's parser takes what exporters write and orjson refuses: NaN, and raw tabs inside strings.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None, object_pairs_hook=_with_every_member)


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


def read_json_lines(source: Source, span: tuple[int, int] | None = None) -> Iterator[tuple[int, Record]]:
    """One record a line. With a span, only the lines that start in it."""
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


def read_json_file(source: Source, options: ReadOptions, is_lines: bool = False) -> tuple[Records, Record]:
    """Records from an array, from objects one after another or from inside one object, and the rest of that object."""
    is_one_value = _is_one_value(source)
    if not is_one_value and _has_second_line(source, is_lines):
        return read_json_lines(source), {}
    text = source.text()
    records = list(_records(source, text, 1))
    if len(records) == 1:
        is_listed = (is_lines and not is_one_value) or text[_skip(text, 0)] == "["
        inner, rest = unwrap(records[0][1], options.chosen, is_listed)
        if inner:
            return enumerate(inner, 1), rest
    return numbered(records), {}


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


def _has_second_line(source: Source, is_lines: bool) -> bool:
    """Whether a second record starts a line of its own, as in JSON Lines."""
    lines = (line for line in map(str.strip, source.lines()) if line)
    first, second = next(lines, ""), next(lines, "")
    return bool(second) if is_lines else first.endswith("}") and second.startswith("{")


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
