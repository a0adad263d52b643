"""The query language. Plain words rank; every operator restricts. No text is a syntax error."""

import re
from dataclasses import dataclass
from typing import Literal

from arsearch.errors import InputError

MAX_QUERY_CHARACTERS = 20_000
MAX_OPERATORS = 64
Level = Literal["term", "form", "root", "prefix"]

_QUOTES = '"«»“”„‟'
_ITEM = re.compile(
    rf"""(?P<sign>[+\-−])?
    (?:(?P<field>[^\W\d][\w.]*):(?=[^\s/]))?
    (?P<exact>=)?
    (?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}] | (?P<bare>[^\s{_QUOTES}]+))""",
    re.VERBOSE,
)
_BIDI_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_TITLE_FIELDS, _ROOT_FIELDS = ("title", "عنوان", "العنوان"), ("root", "جذر", "الجذر")


@dataclass(frozen=True)
class Condition:
    """Words that a document must have in this order, or must not."""

    words: str
    level: Level = "term"
    in_title: bool = False
    is_negated: bool = False


@dataclass(frozen=True)
class FieldFilter:
    """`field:value`. Where no document has such a field, it is searched as plain text."""

    field: str
    value: str
    is_negated: bool = False


@dataclass(frozen=True)
class Query:
    text: str = ""  # The words that rank documents, those of the conditions included.
    conditions: tuple[Condition, ...] = ()
    filters: tuple[FieldFilter, ...] = ()


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"a query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")


def parse_query(text: str) -> Query:
    """Read `"a phrase"`, `+must`, `-not`, `=exact`, `prefix*`, `title:`, `root:` and `field:value`."""
    check_length(text)
    words, conditions, filters = [], [], []
    for item in _ITEM.finditer(_BIDI_MARKS.sub("", text)):
        value, field = item["bare"] or item["quoted"], item["field"] or ""
        is_negated, level = item["sign"] in ("-", "−"), _level(item)
        in_title = field.lower() in _TITLE_FIELDS
        is_filter = bool(field) and not in_title and level != "root"
        if not any(map(str.isalnum, value)):
            words.append(f"{field} {value}")
        elif is_filter:
            filters.append(FieldFilter(field, value, is_negated))
        else:
            if level != "term" or in_title or item["sign"] or item["quoted"]:
                conditions.append(
                    Condition(value.rstrip("*؟?") if level == "prefix" else value, level, in_title, is_negated)
                )
            # A full stop keeps the words on either side from being taken for a phrase.
            words.append("." if is_negated or level in ("prefix", "root") else value)
    if len(conditions) + len(filters) > MAX_OPERATORS:
        raise InputError(f"the query has more than {MAX_OPERATORS} operators")
    return Query(" ".join(words), tuple(conditions), tuple(filters))


def _level(item: re.Match[str]) -> Level:
    if (item["field"] or "").lower() in _ROOT_FIELDS:
        return "root"
    if re.search(r"[^\W_][\u064b-\u0652]*\*+[؟?]?$", item["bare"] or ""):
        return "prefix"
    return "form" if item["exact"] else "term"
