"""Why a search is empty: each part of it is tried alone, and the search is tried without it."""

from typing import Literal, NamedTuple

from arsearch.retrieval.query.tree import (
    EVERYTHING,
    IN_ORDER,
    AllOf,
    AnyOf,
    Group,
    Node,
    Not,
    Plain,
    Query,
    Required,
    Words,
)
from arsearch.retrieval.query.words import words_of
from arsearch.retrieval.ranking.engine import Prepared
from arsearch.retrieval.searcher import Options, Searcher

MAX_TRIED = 12  # Parts of the query, and filters.


class Cause(NamedTuple):
    """No document has an `absent` part. A `part` or a `filter` rules out what the rest finds."""

    kind: Literal["absent", "part", "filter"]
    text: str  # The part, or the filter's field.
    query: str  # The query that is left without it.
    total: int  # The documents that are found without it.


def causes(searcher: Searcher, query: Query, prepared: Prepared, options: Options) -> list[Cause]:
    """Return the plainest causes that there are: absent parts, or else filters, or else parts that clash."""
    where = dict(options.where or {})
    nodes = [node for node in query.nodes if not _is_stop_word(node)] or list(query.nodes)

    def count(kept: list[Node], filters: dict[str, object]) -> int:
        tried = Query(_joined(kept), tuple(kept) or (EVERYTHING,))
        return searcher.request(tried, prepared, options._replace(where=filters)).total

    def without(kind: Literal["absent", "part"], node: Node) -> Cause:
        rest = [other for other in nodes if other is not node]
        return Cause(kind, written(node), _joined(rest), count(rest, where) if rest else 0)

    if absent := [without("absent", node) for node in nodes[:MAX_TRIED] if not count([node], {})]:
        return absent
    filters = [
        Cause("filter", field, query.text, count(nodes, {name: own for name, own in where.items() if name != field}))
        for field in list(where)[:MAX_TRIED]
    ]
    if filters and count(nodes, {}):
        return [cause for cause in filters if cause.total] or filters
    return [cause for node in nodes[:MAX_TRIED] if (cause := without("part", node)).total]


def written(node: Node) -> str:
    """Return the text that the parser reads as this node."""
    match node:
        case Plain():
            return node.text
        case Words():
            text = f'"{node.text}"' if node.is_quoted else node.text
            text = {"form": "={}", "root": "root:{}", "prefix": "{}*", "term": "{}"}[node.level].format(text)
            return (f"{node.field}:" if node.field else "") + text + ("" if node.slop == IN_ORDER else f"~{node.slop}")
        case Required() | Not():
            return ("+" if isinstance(node, Required) else "-") + written(node.node)
        case Group(nodes=(AllOf() | AnyOf() as only,)):
            return written(only)
    separator = {AllOf: " AND ", AnyOf: " OR ", Group: " "}[type(node)]
    return f"({separator.join(map(written, node.nodes))})" if node.nodes else "*"


def _joined(nodes: list[Node]) -> str:
    return " ".join(map(written, nodes))


def _is_stop_word(node: Node) -> bool:
    return isinstance(node, Plain) and all(word.is_stop for word in words_of(node.text))
