"""The query tree. The parser builds it from text; resolving it puts conditions in the place of its words."""

from dataclasses import dataclass
from typing import Any, Literal

from arsearch.errors import InputError

MAX_QUERY_CHARACTERS = 20_000
IN_ORDER = -1
type Level = Literal["term", "form", "root", "prefix"]
type Node = Any  # One of the classes below, or a resolved condition.


@dataclass(slots=True, unsafe_hash=True)
class Plain:
    """Words that rank documents. A match needs any of a query's plain words, or with `match="all"` each."""

    text: str
    start: int = 0  # In the query as it was typed.


@dataclass(slots=True, unsafe_hash=True)
class Either:
    """A plain word's alternatives, each with its weight. They score as one word."""

    choices: tuple[tuple[str, float], ...]


@dataclass(slots=True, unsafe_hash=True)
class Words:
    """Words that a document must have together. Of a prefix, only the last is unfinished."""

    text: str
    start: int = 0
    level: Level = "term"
    field: str = ""
    is_quoted: bool = False
    slop: int = IN_ORDER  # Or else the most words that may come between them, in any order.


@dataclass(slots=True, unsafe_hash=True)
class Required:
    """`+node`, which makes the plain words beside it optional."""

    node: Node


@dataclass(slots=True, unsafe_hash=True)
class Not:
    node: Node


@dataclass(slots=True, unsafe_hash=True)
class AllOf:
    nodes: tuple[Node, ...]


@dataclass(slots=True, unsafe_hash=True)
class AnyOf:
    nodes: tuple[Node, ...]


@dataclass(slots=True, unsafe_hash=True)
class Group:
    """What stands side by side within parentheses."""

    nodes: tuple[Node, ...]


@dataclass(slots=True, unsafe_hash=True)
class Query:
    """What stands side by side in a whole query."""

    text: str
    nodes: tuple[Node, ...]


EVERYTHING, NOTHING = AllOf(()), AnyOf(())


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"a query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")


def as_query(query: str | Query) -> Query:
    """A string is plain text, never syntax."""
    if isinstance(query, Query):
        return query
    check_length(query)
    return Query(query, (Plain(query),) if query.strip() else ())
