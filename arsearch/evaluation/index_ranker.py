"""Rank queries by an index's units. This is the one part of the benchmark that reaches into the engine."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from arsearch.errors import InputError
from arsearch.evaluation.systems import System
from arsearch.index import Index
from arsearch.indexing.channels import NO_SECOND, PHRASE, SECOND, STOP_PAIR, pair_channels, value_range
from arsearch.indexing.postings import BLOCK, END, pack_postings, stored_bytes
from arsearch.indexing.units import VECTOR
from arsearch.meaning.reranker import RerankChoice, Reranker
from arsearch.retrieval.query.plan import Clause, Plan
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.rescoring.expansion import Expansion
from arsearch.retrieval.rescoring.nearness import without_vectors
from arsearch.retrieval.searcher import Options

# Scores, and the numbers of their documents.
type Ranked = tuple[list[float], list[int]]


def ids_by_number(index: Index) -> list[str | None]:
    """Return the id of each document under its number in hits, and None for a deleted one."""
    return [
        name if is_live else None
        for part in index.searcher.engine.parts
        for name, is_live in zip(part.segment.ids.texts(), part.live.tolist(), strict=True)
    ]


def searched_texts(index: Index) -> Iterator[tuple[str, list[str]]]:
    """Yield each document's id with the fields that the index searches, for a system that makes its own index."""
    for part in index.snapshot.parts:
        for number in part.live.nonzero()[0].tolist():
            yield part.segment.ids.text(number), part.segment.searched_texts(number)


class IndexRanker:
    """One setting of a system of the index's own units. `texts` are the queries by id."""

    def __init__(
        self,
        system: System,
        index: Index,
        texts: Mapping[str, str],
        scheduler: str | None = None,
        reranker: RerankChoice = True,
    ) -> None:
        self._system, self._index, self._texts, self._scheduler = system, index, texts, scheduler
        self._searcher = index.searcher
        self._engine = self._searcher.engine
        try:
            unit, nearness = system.units, None
            weights: Mapping[str, float] | None = system.weights
            if system.has_vectors and self._searcher.has_vectors:
                index.embedder.require()
                unit, weights, nearness = without_vectors(unit, weights, index.embedder)
            self._prepared = self._searcher.prepared(
                unit, system.model, system.option("k1"), system.option("b"), weights
            )
            self._options = Options(
                rescorers=(Expansion(),) if system.option("expand") else (),
                reranker=Reranker(reranker) if system.option("rerank") else None,
                nearness=nearness,
            )
        except InputError as error:
            raise InputError(f"the system {system.name}: {error}") from None
        self._is_loose, top, threshold = map(system.option, ("loose", "top", "threshold"))
        self._selected: set[str] | None = None
        if top is not None or threshold is not None:
            self._selected = {phrase.phrase for phrase in index.phrases(top, threshold)}

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        texts, prepared, options = [self._texts[query] for query in queries], self._prepared, self._options
        if self._is_loose or self._selected is not None:
            plans = list(map(self._clauses, texts))
            if not self._scheduler:
                return self._engine.rank(prepared.scoring, self._engine.count(Plan.of(plans)), k)
            from arsearch.cluster.searching import rank_on_cluster

            return rank_on_cluster(self._scheduler, self._engine, prepared, plans, k)
        if not self._scheduler or options.rescores:
            return [hits.ranked for hits in self._searcher.search_many(texts, k, prepared, options)]
        from arsearch.cluster.searching import search_on_cluster

        return [hits.ranked for hits in search_on_cluster(self._scheduler, self._searcher, texts, k, prepared, options)]

    def _clauses(self, text: str) -> list[Clause]:
        request = self._searcher.request(text, self._prepared)
        clauses = request.matcher.plan.ranking_clauses()
        if self._is_loose:
            clauses += [clause for word in request.words for clause in self._phrases_by_lemma.get(word.term, ())]
        if self._selected is not None:
            return [c for c in clauses if c.channel != PHRASE or f"{c.first} {c.second}" in self._selected]
        return clauses

    @cached_property
    def _phrases_by_lemma(self) -> dict[str, list[Clause]]:
        lemmas, phrases = self._engine.shared_keys.keys.texts(), defaultdict(list)
        for channel in pair_channels(self._prepared.ranking.channels):
            for first, second in zip(
                *(keys.tolist() for keys in self._engine.inverted_file(channel).keys), strict=True
            ):
                clause = Clause(channel, lemmas[first], "" if second == NO_SECOND else lemmas[second])
                for lemma in {clause.first, clause.second}:
                    phrases[lemma].append(clause)
        return phrases

    def sizes(self) -> dict[str, int]:
        vectors = [segment.vectors for segment in self._engine.segments if self._options.nearness]
        vector_bytes = sum(array.nbytes for own in vectors for array in own)
        if self._system.units == VECTOR:
            return {"bytes": vector_bytes}
        sizes = [
            _selection_sizes(self._engine, self._selected)
            if channel == PHRASE and self._selected is not None
            else (len(self._engine.inverted_file(channel).df), _channel_bytes(self._engine, channel))
            for channel in self._prepared.ranking.channels
        ]
        vocabulary, size = map(sum, zip(*sizes, strict=True))
        if self._prepared.ranking.is_default:
            # These have no weight, but the default search reads them.
            size += sum(_channel_bytes(self._engine, own) for own in (SECOND, STOP_PAIR) if own in self._engine.indexed)
        return {"vocabulary": vocabulary, "bytes": size + vector_bytes}


def _selection_sizes(engine: Engine, selected: set[str]) -> tuple[int, int]:
    """Return the vocabulary and the bytes of a phrase channel with these phrases alone, packed as the index would."""
    inverted, values = engine.inverted_file(PHRASE), defaultdict(list)
    is_kept = np.array([name in selected for name in inverted.names()], bool)
    for position, units, documents, tfs in inverted.postings():
        postings = inverted.lists[units] * engine.parts[position].segment.size + documents
        values[position].append(np.repeat(postings, tfs * is_kept[units]))
    total = 0
    for chunks in values.values():
        if len(own := np.concatenate(chunks)):
            packed = pack_postings(np.sort(own), int(own.max()) + BLOCK + 1)
            total += stored_bytes(packed, 0, END)
    return len(selected), total


def _channel_bytes(engine: Engine, channel: int) -> int:
    """Return the size of a channel's blocks of postings, with their headers."""
    total = 0
    for segment in (part.segment for part in engine.parts):
        start, _, limit = value_range(channel, segment.keys.length, segment.size)
        total += stored_bytes(segment.contents.postings, start, limit)
    return total
