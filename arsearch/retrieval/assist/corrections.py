"""Replace a plain word that no live document has by what was probably meant."""

from dataclasses import replace

from arsearch.retrieval.assist.suggestions import suggest
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.query.tree import Plain, Query
from arsearch.retrieval.ranking.engine import Engine


def corrected(engine: Engine, query: Query) -> tuple[Query, list[Note]]:
    nodes, notes = list(query.nodes), []
    for place, node in enumerate(nodes):
        if isinstance(node, Plain) and (meant := suggest(engine, node.text)):
            nodes[place] = Plain(meant, node.start)
            notes.append(Note("corrected", typed=node.text, searched=meant))
    return replace(query, nodes=tuple(nodes)), notes
