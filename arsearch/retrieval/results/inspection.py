"""Look inside the inverted files, with ANPE's weight `w = tf / max tf × ln(N / df)`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT
from arsearch.errors import InputError
from arsearch.indexing.channels import NO_SECOND, PHRASE, TERM, list_number
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.ranking.inverted import InvertedFile
from arsearch.retrieval.request import Request

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Posting(NamedTuple):
    key: str
    document: str
    tf: int
    max_tf: int
    df: int
    idf: float
    weight: float


class WeightedPhrase(NamedTuple):
    phrase: str  # Its two lemmas.
    weight: float
    df: int


class Matrix(NamedTuple):
    """A row for each document, in the order of `ids`, and a column for each unit of `vocabulary`."""

    matrix: csr_matrix
    vocabulary: list[str]
    ids: list[str]


def _weighted(inverted: InvertedFile) -> Iterator[tuple[int, Array, Array, Array]]:
    for position, units, documents, tfs in inverted.postings():
        yield position, units, documents, tfs / inverted.max_tfs[position][documents] * inverted.idf[units]


def postings(request: Request) -> list[Posting]:
    """Return the rows of the units that a request on one channel looks up, heaviest first."""
    engine, clauses, (channel,) = (
        request.engine,
        request.matcher.plan.ranking_clauses(),
        request.prepared.ranking.channels,
    )
    inverted, keys = engine.inverted_file(channel), engine.shared_keys.keys
    first = keys.numbers_of_texts(clause.first for clause in clauses).astype(np.int64)
    second = keys.numbers_of_texts(clause.second for clause in clauses).astype(np.int64)
    is_pair = np.array([bool(clause.second) for clause in clauses], bool)
    is_known = (first != ABSENT) & ~(is_pair & (second == ABSENT))
    lists = list_number(channel, first, np.where(is_pair, second, NO_SECOND), keys.length)[is_known]
    is_wanted, rows = np.isin(inverted.lists, lists), list[Posting]()
    for position, units, documents, tfs in inverted.postings():
        chosen, ids = is_wanted[units], engine.parts[position].segment.ids
        units, documents, tfs = units[chosen], documents[chosen], tfs[chosen]
        highest, idf = inverted.max_tfs[position][documents], inverted.idf[units]
        numbers = (column.tolist() for column in (tfs, highest, inverted.df[units], idf, tfs / highest * idf))
        rows += map(Posting, inverted.names(units), map(ids.text, documents.tolist()), *numbers, strict=True)
    return sorted(rows, key=lambda row: (row.key, -row.weight, row.document))


def phrase_weights(engine: Engine) -> Array:
    """Return the weight of each unit of the phrase channel: the mean of its two terms' mean weights."""
    terms, phrases = engine.inverted_file(TERM), engine.inverted_file(PHRASE)
    sums = np.zeros(len(terms.df))
    for _, units, _, weights in _weighted(terms):
        np.add.at(sums, units, weights)
    by_key = np.zeros(engine.shared_keys.keys.length)
    by_key[terms.keys[0]] = sums / terms.df
    # Rounded, so that the order in which the segments were summed cannot decide a tie.
    means: Array = ((by_key[phrases.keys[0]] + by_key[phrases.keys[1]]) / 2).round(9)
    return means


def weighted_phrases(engine: Engine, top: int | None, threshold: float | None) -> list[WeightedPhrase]:
    """Return the best `top` noun phrases of those that weigh at least `threshold`."""
    if top is not None and top < 0:
        raise InputError(f"top must be 0 or more, not {top}")
    inverted, weights = engine.inverted_file(PHRASE), phrase_weights(engine)
    units = np.flatnonzero(weights >= (threshold or 0))
    if top and top < len(units):
        units = units[weights[units] >= np.partition(weights[units], -top)[-top]]
    phrases = map(
        WeightedPhrase, inverted.names(units), weights[units].tolist(), inverted.df[units].tolist(), strict=True
    )
    return sorted(phrases, key=lambda phrase: (-phrase.weight, -phrase.df, phrase.phrase))[:top]


def matrix(engine: Engine, channel: int) -> Matrix:
    """Return the weighted document–unit matrix, with its vocabulary in alphabetical order."""
    from scipy.sparse import csr_matrix

    inverted = engine.inverted_file(channel)
    names = inverted.names()
    order = sorted(range(len(names)), key=names.__getitem__)
    live = np.concatenate([np.zeros(0, bool), *(part.live for part in engine.parts)])
    row_of, column_of = live.cumsum() - 1, np.argsort(order)
    chunks = [
        (weights, row_of[engine.starts[position] + documents], column_of[units])
        for position, units, documents, weights in _weighted(inverted)
    ]
    weights, rows, columns = map(np.concatenate, zip((np.zeros(0, np.int64),) * 3, *chunks, strict=True))
    ids = [name for part in engine.parts for name in part.segment.ids.texts()]
    table = csr_matrix((weights, (rows, columns)), (engine.snapshot.documents, len(names)), np.float64)
    return Matrix(table, [names[unit] for unit in order], [ids[number] for number in np.flatnonzero(live)])
