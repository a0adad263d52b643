"""Replace a plain word that no live document has by what was probably meant."""

from dataclasses import replace

from arsearch.retrieval.assist.readings import corrections
from arsearch.retrieval.assist.splicing import PlainText
from arsearch.retrieval.assist.synonyms import Choices, with_synonyms_of
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.query.tree import Either, Plain, Query
from arsearch.retrieval.ranking.engine import Engine


def corrected(engine: Engine, query: Query) -> tuple[Query, list[Note]]:
    """Each such word becomes a group of its likeliest corrections. A note names the first."""
    plain = PlainText(query.nodes)
    found = corrections(engine, plain.text)
    groups = [(start, end, _word(with_synonyms_of(engine, choices))) for start, end, choices in found]
    notes = [Note("corrected", typed=plain.text[start:end], searched=choices[0][0]) for start, end, choices in found]
    return replace(query, nodes=plain.with_words(groups)), notes


def _word(choices: Choices) -> Plain | Either:
    return Either(choices) if choices[1:] else Plain(choices[0][0])
