"""Turn a record into a document: which field is the id, which the title and which the text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from arsearch.documents import Document, as_id, checked_document, merge_metadata
from arsearch.errors import InputError

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How records become documents.

    The three fields name columns that are not recognised by themselves. `passages` is the most words
    in a passage. `prefix_ids` puts "name#" before the ids that records give themselves.
    """

    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    passages: int | None = None
    prefix_ids: bool = False

    def __post_init__(self) -> None:
        if self.passages is not None and self.passages < 0:
            raise InputError(f"a passage must have at least one word, not {self.passages}")


_LETTER_VARIANTS = str.maketrans({"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ـ": None})


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """A column's name without case, marks, hamza, the article or separators."""
    words = re.sub(r"(?<!\w)ال", "", unicodedata.normalize("NFKD", name).replace("_", " "))
    return "".join(filter(str.isalnum, words.casefold().translate(_LETTER_VARIANTS)))


def _ranked(names: str) -> dict[str, int]:
    return {fold_name(name): rank for rank, name in enumerate(names.split())}


# Where a record has several names of one list, the earliest wins.
_ID_NAMES = _ranked(
    "id doc_id document_id docno article_id record_id identifier pid uid guid "
    "المعرف رقم_الوثيقة رقم_المقال رقم_السجل الرقم_التسلسلي الرقم رقم_مسلسل مسلسل"
)
_TITLE_NAMES = _ranked(
    "title headline heading العنوان عنوان_المقال عنوان_المقالة عنوان_الكتاب عنوان_الخبر عنوان_الوثيقة"
)
_TEXT_NAMES = _ranked(
    "text contents content body full_text article_text article passage "
    "النص المحتوى المتن النص_الكامل نص_المقال نص_المقالة نص_الخبر نص_الوثيقة المضمون المقال المقالة الخبر "
    "document paragraph abstract summary description الفقرة الملخص المستخلص الوصف"
)


class Roles(NamedTuple):
    """The names of the fields that hold a record's id, title and text."""

    id: str | None
    title: str | None
    text: str | None


@lru_cache(maxsize=256)
def find_roles(names: tuple[str, ...], options: ReadOptions) -> Roles:
    named = [_named(names, wanted) for wanted in (options.id_field, options.title_field, options.text_field)]
    free = [name for name in names if name not in named]
    return Roles(
        named[0] if options.id_field else _common(free, _ID_NAMES, "_id"),
        named[1] if options.title_field else _common(free, _TITLE_NAMES, "title"),
        named[2] if options.text_field else _common(free, _TEXT_NAMES, "text"),
    )


def _named(names: tuple[str, ...], wanted: str | None) -> str | None:
    if not wanted or wanted in names:
        return wanted or None
    return next((name for name in names if fold_name(name) == fold_name(wanted)), None)


def _common(names: list[str], ranks: dict[str, int], standard: str) -> str | None:
    if standard in names:
        return standard
    known = (name for name in names if len(name) < 50 and fold_name(name) in ranks)
    return min(known, key=lambda name: ranks[fold_name(name)], default=None)


def is_common_header(cells: Iterable[str]) -> bool:
    """Whether the cells name a text column and an id or title column."""
    roles = find_roles(tuple(cell for cell in cells if len(cell) < 50), ReadOptions())
    return bool(roles.text and (roles.id or roles.title))


def to_document(record: Record, name: str, line: int, options: ReadOptions) -> Document:
    """The document of a record on the given line of the file `name`."""
    roles = find_roles(tuple(record), options)
    metadata = {key: value for key, value in record.items() if key not in roles}
    if options.id_field and roles.id is None:
        raise missing_field("id", options.id_field, record)
    # A title alone will do only if no other field could be the text.
    if roles.text is None and (options.text_field or metadata or roles.title is None):
        raise missing_field("text", options.text_field, record)
    identifier, title, text = (None if role is None else record[role] for role in roles)
    if identifier is None or (isinstance(identifier, str) and not identifier.strip()):
        identifier = f"{name}#{line}"
    elif options.prefix_ids:
        identifier = f"{name}#{as_id(identifier)}"
    return checked_document(identifier, _as_text(text), _as_text(title), merge_metadata(metadata))


def numbered(records: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """Records that share a line are numbered by position instead, so that their derived ids differ."""
    if len({line for line, _ in records}) == len(records):
        return records
    return [(position, record) for position, (_, record) in enumerate(records, 1)]


def missing_field(role: str, wanted: str | None, names: Iterable[str]) -> InputError:
    field = f'field "{wanted}"' if wanted else f"{role} field"
    return InputError(f"no {field} among {', '.join(names):.200}; name one with --{role}-field")


def _as_text(value: object) -> object:
    """A number is text too, and so is a list of paragraphs."""
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value
