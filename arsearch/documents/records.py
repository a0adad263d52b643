"""The one way from a record to a document, whether a file or a program gives it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from arsearch.documents.model import Document, as_id, checked_document
from arsearch.documents.names import NONE_CHOSEN, Chosen, find_roles
from arsearch.documents.values import as_plain, is_missing
from arsearch.errors import InputError

type DocumentLike = Document | Mapping[str, Any]


def as_document(item: DocumentLike) -> Document:
    """Accept a `Document`, or a mapping with an id and any other fields, named as in a file."""
    if type(item) is dict or isinstance(item, Mapping):
        return record_document(item)
    if isinstance(item, Document):
        return checked_document(item.id, item.text, item.title, item.metadata)
    raise InputError(f"a document must be a Document or a mapping, not {type(item).__name__}")


def as_documents(items: Iterable[DocumentLike] | Any, *, row_numbers: bool = True) -> Iterator[Document]:
    """Accept `Document`s and mappings, or a table of pandas, Polars or Arrow.

    A DataFrame with no id column takes its index. Pass `row_numbers=False` when adding to other documents:
    every DataFrame numbers its rows from 0, so they would replace an earlier one's.
    """
    if hasattr(items, "itertuples"):
        items = _frame_records(items, row_numbers)
    elif hasattr(items, "iter_rows"):
        items = map(without_missing, items.iter_rows(named=True))
    elif hasattr(items, "to_batches"):
        items = (without_missing(row) for batch in items.to_batches() for row in batch.to_pylist())
    return map(as_document, items)


def record_document(
    record: Mapping[str, Any], chosen: Chosen = NONE_CHOSEN, default_id: str | None = None, id_prefix: str = ""
) -> Document:
    """The record's document. Whatever does not become the id, the title or the text is metadata."""
    fields = dict(record)
    id_field, title_field, name_field, text_fields = find_roles(tuple(fields), chosen)
    identifier = fields.pop(id_field) if id_field else None
    if default_id and (identifier is None or (isinstance(identifier, str) and not identifier.strip())):
        identifier = default_id
    elif id_prefix:
        identifier = id_prefix + as_id(identifier)
    elif not id_field:
        raise InputError(f'a document needs an "id" or "_id"; this one has {list(record)!r:.200}')
    # A name is only shown as the title. It stays a field, to be filtered and sorted on.
    title = _take_text(fields, title_field) if title_field else _as_text(fields[name_field]) if name_field else ""
    text = ""
    if chosen.texts:
        text = "\n".join(filter(None, [_take_text(fields, field) for field in text_fields]))
    elif text_fields:
        text = _take_text(fields, text_fields[0])
        if not text or text.isspace():
            filled = next((field for field in text_fields[1:] if _as_text(fields[field])), None)
            text = _take_text(fields, filled) if filled else text
    return checked_document(identifier, text, title, _lifted(fields) if "metadata" in fields else fields)


def without_missing(row: Mapping[str, Any]) -> dict[str, Any]:
    """Every row of a table has every column, so an empty cell is no field at all."""
    return {name: cell for name, cell in row.items() if type(cell) is str or not is_missing(cell)}


def _take_text(fields: dict[str, Any], name: str) -> str:
    """Remove a field and give its text. One with a structure, such as {"ar": ..., "en": ...}, stays a field."""
    text = value if type(value := fields[name]) is str else _as_text(value)
    if text is not None:
        del fields[name]
    return text or ""


def _as_text(value: object) -> str | None:
    """A number is text too, and so is a list of paragraphs."""
    if not isinstance(value, str):
        value = as_plain(value)
    if value is None:
        return ""
    if isinstance(value, list) and all(item is None or isinstance(item, str) for item in value):
        return "\n".join(item or "" for item in value)
    return None if isinstance(value, bool | list | dict) else str(value)


def _lifted(fields: dict[str, Any]) -> dict[str, Any]:
    """Lift the keys of a nested `metadata` object, as BEIR has, unless that would overwrite a field."""
    nested = fields["metadata"]
    if not isinstance(nested, Mapping):
        return fields
    others = {key: value for key, value in fields.items() if key != "metadata"}
    if any(key in others and as_plain(others[key]) != as_plain(value) for key, value in nested.items()):
        return fields
    return {**others, **nested}


def _frame_records(frame: Any, row_numbers: bool) -> Iterator[dict[str, Any]]:
    index = frame.index
    # A named index is a column that was set aside.
    levels = [level for level, name in enumerate(index.names) if name is not None and name not in frame.columns]
    table = frame.reset_index(levels) if levels else frame
    names = tuple(map(str, table.columns))
    if len(set(names)) < len(names):
        raise InputError(f"two columns of the DataFrame have one name, among {list(names)!r:.200}")
    rows = (without_missing(dict(zip(names, row, strict=True))) for row in table.itertuples(index=False, name=None))
    if find_roles(names).id:
        return rows
    if not index.is_unique or (not row_numbers and index.names == [None] and index.dtype.kind in "iu"):
        cause = "its row numbers could replace other documents" if index.is_unique else "its index repeats a value"
        raise InputError(f'the DataFrame needs an "id" column, since {cause}')
    labels = ("/".join(map(as_id, label)) if isinstance(label, tuple) else label for label in index)
    return ({"_id": label, **row} for label, row in zip(labels, rows, strict=True))
