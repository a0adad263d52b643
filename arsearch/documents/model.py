"""A document, and the checks that let an index store it and give it back unchanged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arsearch.documents.values import MAX_NESTING, TOO_DEEP, as_plain, decode_json, encode_json
from arsearch.errors import InputError

MAX_DOCUMENT_CHARACTERS = 50_000_000
SENTENCE_ENDS = ".!?؟۔…\n"


@dataclass(slots=True)
class Document:
    """A unit of retrieval. The metadata holds every field besides the id, title and text."""

    id: str
    text: str
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)


def as_record(document: Document) -> dict[str, Any]:
    """The JSON Lines form. Metadata is nested, so that none of its keys can shadow a field."""
    record: dict[str, Any] = {"_id": document.id, "title": document.title, "text": document.text}
    if document.metadata:
        record["metadata"] = document.metadata
    return record


def checked_document(identifier: object, text: object, title: object, metadata: object) -> Document:
    """Build a document that an index can store and give back unchanged, or say why not."""
    identifier = as_id(identifier)
    try:
        text, title = _checked_text(text, "text"), _checked_text(title, "title")
        if len(text) + len(title) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"it is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters")
        return Document(identifier, text, title, _checked_metadata(metadata))
    except InputError as error:
        raise InputError(f"document {identifier!r:.200}: {error}") from None


def as_id(value: object) -> str:
    """An id as a non-empty string. Spreadsheets hold whole numbers as floats, so 1.0 is "1"."""
    if not isinstance(value, str):
        value = as_plain(value)
        # MongoDB exports its ids as {"$oid": "..."}.
        value = value.get("$oid", value) if isinstance(value, dict) else value
    if isinstance(value, str):
        if not value.strip():
            raise InputError("a document's id is empty")
        return _checked_text(value, "id")
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, float):
        if not abs(value) < 2**53:
            raise InputError(f"the id {value} is not an exact number; write it as text")
        return str(int(value) if value.is_integer() else value)
    if value is None:
        raise InputError('a document needs an "id" or "_id"')
    raise InputError(f"an id must be text or a number, not {type(value).__name__}")


def _checked_text(value: object, role: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise InputError(f"the {role} must be a string, not {type(value).__name__}")
    try:
        # UTF-16 is the quickest codec to refuse half of a surrogate pair.
        value.encode("utf-16")
    except UnicodeEncodeError as error:
        raise InputError(f"the {role} is not valid Unicode at character {error.start}") from None
    return str(value)


def _checked_metadata(metadata: object) -> dict[str, Any]:
    """A copy in JSON's own types, as it will come back from an index: a date becomes its ISO text."""
    if not isinstance(metadata, Mapping):
        raise InputError(f"the metadata must be a mapping, not {type(metadata).__name__}")
    if not metadata:
        return {}
    encoded = encode_json(metadata)
    if len(encoded) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"the metadata is over the limit of {MAX_DOCUMENT_CHARACTERS:,} bytes")
    copy: dict[str, Any] = decode_json(encoded)
    if encoded.count(b"{") + encoded.count(b"[") > MAX_NESTING and _depth(copy) > MAX_NESTING:
        raise InputError(TOO_DEEP)
    return copy


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
