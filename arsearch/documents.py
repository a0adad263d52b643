"""The document: what sources yield, an index stores and `export` writes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import orjson

from arsearch.errors import InputError

MAX_DOCUMENT_CHARACTERS = 50_000_000
MAX_NESTING = 100
SENTENCE_ENDS = ".!?؟۔…\n"

_TOO_DEEP = f"the metadata is nested more than {MAX_NESTING} levels deep"


@dataclass(slots=True)
class Document:
    """A unit of retrieval. The title and text are searched; the metadata is stored and filtered on."""

    id: str
    text: str
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)


DocumentLike = Document | Mapping[str, Any]


def as_document(item: DocumentLike) -> Document:
    """Accept a `Document`, or a mapping with `id` (or `_id`), `text`, `title` and any metadata."""
    if isinstance(item, Document):
        return checked_document(item.id, item.text, item.title, item.metadata)
    if not isinstance(item, Mapping):
        raise InputError(f"a document must be a Document or a mapping, not {type(item).__name__}")
    fields = dict(item)
    identifier = fields.pop("_id" if "_id" in fields else "id", None)
    if "text" not in fields:
        raise InputError(f'a document needs a "text" key; this one has {list(item)!r:.200}')
    return checked_document(identifier, fields.pop("text"), fields.pop("title", ""), merge_metadata(fields))


def as_record(document: Document) -> dict[str, Any]:
    """The JSON Lines form. Metadata is nested, so that none of its keys can shadow a field."""
    record: dict[str, Any] = {"_id": document.id, "title": document.title, "text": document.text}
    if document.metadata:
        record["metadata"] = document.metadata
    return record


def merge_metadata(fields: dict[str, Any]) -> dict[str, Any]:
    """Lift the keys of a nested `metadata` object, as BEIR has, unless that would overwrite a field."""
    nested = fields.get("metadata")
    if not isinstance(nested, Mapping):
        return fields
    others = {key: value for key, value in fields.items() if key != "metadata"}
    if any(key in others and others[key] != value for key, value in nested.items()):
        return fields
    return {**others, **nested}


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
    if isinstance(value, str):
        if not value.strip():
            raise InputError("a document's id is empty")
        return _checked_text(value, "id")
    if isinstance(value, Integral) and not isinstance(value, bool):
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
    try:
        encoded = orjson.dumps(dict(metadata), option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError as error:
        if "Recursion" not in str(error):
            raise InputError(f"the metadata cannot be stored as JSON: {error}") from None
        raise InputError(_TOO_DEEP) from None
    if len(encoded) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"the metadata is over the limit of {MAX_DOCUMENT_CHARACTERS:,} bytes")
    copy: dict[str, Any] = orjson.loads(encoded)
    if encoded.count(b"{") + encoded.count(b"[") > MAX_NESTING and _depth(copy) > MAX_NESTING:
        raise InputError(_TOO_DEEP)
    return copy


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
