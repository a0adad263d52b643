"""What a model is asked: a query's words as they were typed, without its syntax, filters and exclusions."""

from collections.abc import Iterator

from arsearch.retrieval.query.tree import AllOf, AnyOf, Group, Node, Plain, Query, Required, Words, as_query


def question_of(query: str | Query) -> str:
    """Return nothing if it has no word: a model would find some document near a question mark."""
    question = " ".join(_texts(as_query(query))).strip()
    return question if any(map(str.isalnum, question)) else ""


def _texts(node: Node) -> Iterator[str]:
    match node:
        case Plain() | Words(field=""):
            yield node.text
        case Required():
            yield from _texts(node.node)
        case Query() | Group() | AllOf() | AnyOf():
            for child in node.nodes:
                yield from _texts(child)
