"""The concordance: every occurrence of a query's words and phrases, in document order, with its context."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from arsearch.errors import InputError
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.highlights import mark
from arsearch.retrieval.results.snippets import excerpt

CONTEXT = 60
# It may have been cut. Without any gap, as in a long address, just the one character too many goes.
_FIRST_WORD = re.compile(r"\A(?:\S*\s|.)")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


class Line(NamedTuple):
    """`start` and `end` are character offsets in the field's text. The three texts join up to a substring of it."""

    id: str
    start: int
    end: int
    before: str
    match: str
    after: str
    field: str
    page: Any  # The document's field of that name, or None.


def concordance(request: Request, context: int) -> Iterator[Line]:
    """Each side has up to `context` characters, in whole words."""
    if not isinstance(context, int) or context < 0:
        raise InputError(f"context must be a whole number, 0 or more, not {context!r}")
    return (line for part, own in enumerate(request.matches) for line in _lines(request, part, own.tolist(), context))


def _lines(request: Request, part: int, documents: list[int], context: int) -> Iterator[Line]:
    segment = request.engine.segments[part]
    for document in documents:
        reader = request.matcher.reader(part, document)
        marks = mark(reader, request.matcher.plan, document, is_strict=True)
        name, page = segment.ids.text(document), segment.metadata(document).get("page")
        for span in marks.in_span[0].nonzero()[0].tolist():
            text, highlights, *_ = excerpt(reader, marks, span, is_whole=True)
            field = segment.field_of(marks.first_span + span)
            for start, end in highlights:
                before, after = _before(text, start, context), _after(text, end, context)
                yield Line(name, start, end, before, text[start:end], after, field, page)


def _before(text: str, start: int, context: int) -> str:
    if start <= context:
        return text[:start]
    return _FIRST_WORD.sub("", text[start - context - 1 : start], 1)


def _after(text: str, end: int, context: int) -> str:
    if len(text) - end <= context:
        return text[end:]
    return _FIRST_WORD.sub("", text[end : end + context + 1][::-1], 1)[::-1]


def csv_rows(lines: Iterable[Line]) -> Iterator[str]:
    """Yield a CSV file's rows. Its byte-order mark tells Excel that it is UTF-8."""
    yield "\ufeff"
    for row in itertools.chain([Line._fields], lines):
        buffer = io.StringIO()
        csv.writer(buffer).writerow(map(_inert, row))
        yield buffer.getvalue()


def _inert(cell: Any) -> Any:
    """Keep text from acting as a spreadsheet's formula, or as a terminal's command."""
    if not isinstance(cell, str):
        return cell
    cell = _CONTROLS.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
