"""Records from JSON Lines and JSON, and the byte spans that let workers share one large file."""

import io
import json
import math
import re
import sys
from collections.abc import Iterator
from itertools import batched, chain
from typing import IO, Any

import orjson

from arsearch.documents import MAX_NESTING, decode_json
from arsearch.documents.values import has_huge_float
from arsearch.sources.encodings import UTF_8
from arsearch.sources.envelopes import unwrap
from arsearch.sources.fields import ReadOptions, Record, Records, add_field, numbered
from arsearch.sources.streams import MAX_PIECE_SIZE, Source

_BLOCK_BYTES, _BLOCK_LINES = 1 << 16, 64
_QUOTE, _BACKSLASH = b'"\\'
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")


def _with_every_member(members: list[tuple[str, Any]]) -> Record:
    """A parser would keep only the last of two members with one name."""
    record: Record = {}
    for name, value in members:
        if name not in record or record[name] != value:
            add_field(record, name, value)
    return record


def _finite_or_none(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


# Python's parser takes what exporters write and orjson refuses: NaN, and raw tabs inside strings.
_LENIENT = json.JSONDecoder(
    strict=False, parse_constant=lambda _: None, parse_float=_finite_or_none, object_pairs_hook=_with_every_member
)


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
        blocks = _blocks(stream, size) if span or _has_byte_lines(source, stream) else _recoded_blocks(source)
        for block in blocks:
            lines = io.BytesIO(block).readlines()
            records = _exact_objects(lines, block)
            yield from enumerate(records, first_line) if records else _line_by_line(source, lines, first_line)
            first_line += len(lines)


def _exact_objects(lines: list[bytes], block: bytes) -> list[Record]:
    """The records, if each line is an object that orjson reads without loss, as nearly all are. Otherwise none."""
    try:
        values = list(map(orjson.loads, lines))
        return values if set(map(type, values)) == {dict} and _is_exact(values, block) else []
    except ValueError, RecursionError:
        return []


def _line_by_line(source: Source, lines: list[bytes], first_line: int) -> Iterator[tuple[int, Record]]:
    filled = {number: line for number, line in enumerate(lines, first_line) if not line.isspace()}
    if records := _exact_objects(list(filled.values()), b"".join(lines)):
        yield from zip(filled, records, strict=True)
        return
    for number, line in filled.items():
        if records := _exact_objects([line], line):
            yield number, records[0]
        elif len(line) >= MAX_PIECE_SIZE:
            raise source.fault(f"the line is over the limit of {MAX_PIECE_SIZE:,} bytes", number)
        else:
            yield from _records(source, line.decode().rstrip(), number)


def _is_exact(values: list[Any], data: bytes) -> bool:
    """orjson rounds a long integer, and drops the first of two members with one name, which leaves too few strings."""
    strings = 0
    while True:
        kinds = list(map(type, values))
        strings += kinds.count(str)
        if float in kinds and has_huge_float(values):
            return False
        if {dict, list}.isdisjoint(kinds):
            return 2 * strings == _unescaped_quotes(data)
        objects = [value for value in values if type(value) is dict]
        arrays = [value for value in values if type(value) is list] if list in kinds else []
        strings += sum(map(len, objects))
        values = list(chain(*map(dict.values, objects), *arrays))


def _unescaped_quotes(data: bytes) -> int:
    """numpy finds a byte several times as fast as `bytes.count` does."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    (quotes,) = (codes[1:] == _QUOTE).nonzero()  # Each is the place of the byte before a quote.
    escaped = quotes[codes[quotes] == _BACKSLASH]
    if _BACKSLASH in codes[escaped - 1].tobytes() and b"\\\\" in data:
        return _unescaped_quotes(data.replace(b"\\\\", b""))
    return len(quotes) - len(escaped)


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


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """The lines that start in the next `size` bytes, many at a time: quicker than bounding each one."""
    while size > 0 and (block := stream.read(min(size, _BLOCK_BYTES))):
        if not block.endswith(b"\n"):
            block += stream.readline(MAX_PIECE_SIZE)
        size -= len(block)
        yield block


def _recoded_blocks(source: Source) -> Iterator[bytes]:
    for lines in batched(source.lines(), _BLOCK_LINES, strict=False):
        yield "".join(lines).encode()
