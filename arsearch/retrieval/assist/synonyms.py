"""Give a query's words the synonyms that the index keeps."""

from dataclasses import replace

from arsearch.retrieval.query.tree import Either, Node, Plain, Query
from arsearch.retrieval.query.words import words_of
from arsearch.retrieval.ranking.engine import Engine


def with_synonyms(engine: Engine, query: Query) -> Query:
    groups, nodes = engine.derived(_by_lemmas), list[Node]()
    for node in query.nodes:
        for word in node.text.split() if isinstance(node, Plain) else ():
            group = groups.get(_lemmas(word))
            nodes.append(Either(tuple((one, 1.0) for one in dict.fromkeys((word, *group)))) if group else Plain(word))
        nodes += [node] * (not isinstance(node, Plain))
    return replace(query, nodes=tuple(nodes))


def _by_lemmas(engine: Engine) -> dict[tuple[str, ...], tuple[str, ...]]:
    return {_lemmas(member): group for group in engine.snapshot.manifest.synonyms for member in group}


def _lemmas(text: str) -> tuple[str, ...]:
    return tuple(word.term for word in words_of(text))
