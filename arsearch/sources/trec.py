"""TREC's SGML: collections of <DOC> elements, and <top> topics, whose fields are never closed."""

import html
import re
from collections.abc import Iterator

from arsearch.documents import MAX_DOCUMENT_CHARACTERS
from arsearch.sources.fields import Record
from arsearch.sources.html import tidy_lines
from arsearch.sources.streams import Source

_BOUNDARY = re.compile(r"(</?(?:doc|top)(?:\s[^<>]*)?>)", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]*+)[^<>]*>|<[!?][^<>]*>")
_ID_ATTRIBUTE = re.compile(r"""\bid=["']?([^"'\s>]+)""", re.IGNORECASE)
_TOPIC_LABEL = re.compile(r"\A(number|topic|description|narrative)\s*:\s*", re.IGNORECASE)
_ROLES = {"docno": "_id", "num": "_id", "headline": "title", "hl": "title", "title": "title", "text": "text"}


def read_trec(source: Source) -> Iterator[tuple[int, Record]]:
    """Records with `_id`, `title`, `text` and their other elements, such as a topic's `desc` and `narr`."""
    opening, start, size = "", 0, 0
    body: list[str] = []
    for line, content in enumerate(source.lines(), 1):
        for position, piece in enumerate(_BOUNDARY.split(content)):
            is_boundary = position % 2 == 1
            if opening and not is_boundary:
                body.append(piece)
                size += len(piece)
                if size > MAX_DOCUMENT_CHARACTERS:
                    raise source.fault(f"it is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters", start)
            elif not is_boundary:
                if _TAG.sub("", piece).strip(" \t\n\x1a"):
                    raise source.fault("text stands outside any <DOC> or <top>", line)
            elif piece.startswith("</") and opening:
                yield start, _record(opening, "".join(body))
                opening = ""
            elif opening:
                raise source.fault(f"{opening} is never closed", start)
            elif not piece.startswith("</"):
                opening, start, size, body = piece, line, 0, []
    if opening:
        raise source.fault(f"{opening} is never closed", start)


def _record(opening: str, body: str) -> Record:
    is_topic = opening[1:4].lower() == "top"
    record: Record = {}
    for name, pieces in _fields(body, is_topic).items():
        value = tidy_lines(html.unescape("\n".join(pieces)))
        if value and name != "text":
            value = _TOPIC_LABEL.sub("", " ".join(value.split())) if is_topic else value
        if value:
            record[name] = value
    if "_id" not in record and (attribute := _ID_ATTRIBUTE.search(opening)):
        record["_id"] = attribute[1]
    loose = record.pop("", "")
    if "text" not in record:
        others = (value for name, value in record.items() if name not in ("_id", "title"))
        record["text"] = "\n".join(others)
    record["text"] = f"{loose}\n{record['text']}".strip()
    return record


def _fields(body: str, is_topic: bool) -> dict[str, list[str]]:
    """The text under each element's name. Markup inside a document's title or text does not end it."""
    fields: dict[str, list[str]] = {}
    field, position = "", 0
    for tag in _TAG.finditer(body):
        fields.setdefault(field, []).append(body[position : tag.start()])
        position = tag.end()
        name = (tag[2] or "").lower()
        name = _ROLES.get(name, name)
        if is_topic or field not in ("title", "text") or name == field:
            field = "" if tag[1] else name
    fields.setdefault(field, []).append(body[position:])
    return fields
