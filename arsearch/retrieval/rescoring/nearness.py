"""The unit `vector`: rank by the cosine of a query's vector with each document's, alone or fused with its words' score.

Both are exact. Operators and filters restrict as they always do; only the need for a plain word is lifted.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError, MissingExtraError
from arsearch.indexing.units import VECTOR
from arsearch.meaning.embedder import Embedder, require_one_size
from arsearch.retrieval.matching.lists import NO_DOCUMENTS, NO_FLAGS
from arsearch.retrieval.matching.matcher import Matched
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.query.resolving import SOME_PLAIN_WORD
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.ranking.rankings import ALL
from arsearch.retrieval.request import Request

WEIGHT = 1.0  # Of a cosine, where the best score by words counts 1.
MAX_WEIGHT = 1000
NEIGHBOURS = 10  # In a fused ranking, so many of the nearest documents match even without a word of the query.
FIRST_DEPTH, GROWTH = 100, 8


class Nearness(NamedTuple):
    """How a search uses vectors."""

    embedder: Embedder
    weight: float | None  # None ranks by the cosine alone.
    is_named: bool  # Otherwise it is part of `all`, which can do without it.


def without_vectors(
    unit: str, weights: Mapping[str, float] | None, embedder: Embedder
) -> tuple[str, Mapping[str, float] | None, Nearness | None]:
    """Take the vectors out of a choice of units and weights, for an index that has them."""
    names = [name.strip() for name in re.split("[+,]", unit.lower())] if isinstance(unit, str) else []
    if VECTOR not in names and names != [ALL]:
        return unit, weights, None
    words, others = "+".join(name for name in names if name and name != VECTOR), dict(weights or {})
    if not words and others:
        raise InputError(f"{VECTOR} alone takes no weights")
    weight = others.pop(VECTOR, WEIGHT)
    if not isinstance(weight, Real) or not 0 <= float(weight) <= MAX_WEIGHT:
        raise InputError(f"the weight of {VECTOR} must be a number from 0 to {MAX_WEIGHT}, not {weight!r}")
    nearness = Nearness(embedder, weight if words else None, VECTOR in names)
    return words or ALL, others or None, nearness if weight else None


class Near(NamedTuple):
    """Documents in increasing order, with their cosines."""

    documents: Array
    cosines: Array


class VectorRequest(Request):
    """Every document that the operators and filters allow is a match, and scores its cosine."""

    def __init__(self, words: Request, embedder: Embedder, question: str) -> None:
        super().__init__(words.engine, words.prepared, words.given, words.where, words.needs_all, words.notes)
        self.matcher, self._words, self._vector = words.matcher, words, embedder.query(question)
        sizes = {segment.vectors.dimensions for segment in self.engine.segments}
        require_one_size(embedder.name, {len(self._vector), *sizes})

    @cached_property
    def matched(self) -> list[Matched]:
        return [Matched(own, NO_FLAGS) for own in self._allowed()]

    def best(self, k: int, matcher: object = None) -> Ranked:
        scores, documents = ranked = self._highest(self._near(), k)
        self._give_evidence(documents, scores)
        return ranked

    def _allowed(self) -> list[Array]:
        conditions = [own for own in self.matcher.resolved.conditions if self.needs_all or own is not SOME_PLAIN_WORD]
        return [self.matcher.select(part, conditions) for part in range(len(self.engine.parts))]

    def _near(self) -> Near:
        """This is not kept, since hits keep their request and it is as long as the index."""
        allowed = self._allowed()
        cosines = [s.vectors.cosines(self._vector, own) for s, own in zip(self.engine.segments, allowed, strict=True)]
        return Near(self._joined(allowed), np.concatenate([np.zeros(0, np.float32), *cosines]))

    def _joined(self, by_part: list[Array]) -> Array:
        return np.concatenate([NO_DOCUMENTS, *(own + at for own, at in zip(by_part, self.engine.starts, strict=False))])

    def _highest(self, near: Near, k: int) -> Ranked:
        documents, values = near
        if len(values) > k:
            is_high = values >= np.partition(values, -k)[-k]
            documents, values = documents[is_high], values[is_high]
        return self.engine.merge([(values.tolist(), documents.tolist())], k)

    def _give_evidence(self, documents: list[int], gains: list[float]) -> None:
        self.evidence.update((document, {VECTOR: gain}) for document, gain in zip(documents, gains, strict=True))


class FusedRequest(VectorRequest):
    """The matches are those of the words, and the nearest few. Each scores `words + weight × best words × cosine`."""

    def __init__(self, words: Request, embedder: Embedder, question: str, weight: float) -> None:
        super().__init__(words, embedder, question)
        self._weight = weight
        self._neighbours: Array | None = None

    @cached_property
    def matched(self) -> list[Matched]:
        matches = self._matches(self._near() if self._neighbours is None else None)
        return [Matched(own, NO_FLAGS) for own in self.engine.by_part(matches)]

    def best(self, k: int, matcher: object = None) -> Ranked:
        """Fagin's threshold algorithm: go down both rankings, until no document below both could be among the best."""
        near, depth = self._near(), max(FIRST_DEPTH, k)
        matches = self._matches(near)
        near = Near(matches, near.cosines[near.documents.searchsorted(matches)])
        while len(matches):
            (by_words, worded), (by_cosine, nearest) = self._words.best(depth), self._highest(near, depth)
            scale = self._weight * (max(by_words, default=0) or 1)
            seen = list({*worded, *nearest})
            gains = scale * near.cosines[matches.searchsorted(seen)].astype(np.float64)
            scores = self.engine.scores_of(self.prepared.scoring, self.located, seen) + gains
            ranked = self.engine.merge([(scores.tolist(), seen)], k)
            bound = (by_words[-1] if len(by_words) == depth else 0) + scale * by_cosine[-1]
            if len(seen) == len(matches) or ranked[0][-1] > np.float32(bound):
                self._give_evidence(ranked[1], (scale * near.cosines[matches.searchsorted(ranked[1])]).tolist())
                return ranked
            depth *= GROWTH
        return [], []

    def _matches(self, near: Near | None) -> Array:
        if near is not None:
            is_alike = near.cosines > 0
            self._neighbours = np.array(self._highest(Near(*(own[is_alike] for own in near)), NEIGHBOURS)[1], np.int64)
        is_match = np.zeros(self.engine.starts[-1], bool)
        is_match[self._joined([self.matcher.matched(part).documents() for part in range(len(self.engine.parts))])] = (
            True
        )
        is_match[self._neighbours] = True
        return is_match.nonzero()[0]


def with_vectors(words: Request, nearness: Nearness, question: str) -> Request:
    try:
        nearness.embedder.require()
    except (InputError, MissingExtraError) as error:
        if nearness.is_named:
            raise
        notes = [*words.notes, Note("without_vectors", reason=str(error))]
        return Request(words.engine, words.prepared, words.given, words.where, words.needs_all, notes)
    if nearness.weight is not None:
        return FusedRequest(words, nearness.embedder, question, nearness.weight)
    # No channel has a share in its scores, which is what an explanation must say.
    request, ranking = VectorRequest(words, nearness.embedder, question), words.prepared.ranking
    request.prepared = words.prepared._replace(ranking=replace(ranking, weights=(0.0,) * len(ranking.weights)))
    return request
