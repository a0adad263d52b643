"""Did you mean: the query as it was typed, with the words that no live document has corrected."""

from collections.abc import Iterator

from arsearch.indexing.schema.fields import TITLE, role_key
from arsearch.retrieval.assist.readings import corrections
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.query.tree import Node, Not, Plain, Required, Words
from arsearch.retrieval.ranking.engine import Engine


def suggest(engine: Engine, text: str) -> str | None:
    """Return the corrected query, or None. Operators stay, and so do excluded words, prefixes, roots and filters."""
    query = parse_query(text)
    text, wanted, exact = query.text, [" "] * len(query.text), set[int]()
    for node in _wanted(query):
        places = slice(node.start, node.start + len(node.text))
        wanted[places] = text[places]
        if isinstance(node, Words) and node.level == "form":
            exact.update(range(places.start, places.stop))
    suggestion, following = text, None
    for start, end, choices in reversed(corrections(engine, "".join(wanted), exact)):
        suggestion = suggestion[:start] + choices[0][0] + " " * (end == following) + suggestion[end:]
        following = start
    return None if suggestion == text else suggestion


def _wanted(node: Node) -> Iterator[Plain | Words]:
    """Yield the words that documents should have."""
    match node:
        case Plain():
            yield node
        case Words(level="term" | "form") if not node.field or role_key(node.field) == TITLE:
            yield node
        case Required():
            yield from _wanted(node.node)
        case Words() | Not():
            pass
        case _:
            yield from (words for child in node.nodes for words in _wanted(child))
