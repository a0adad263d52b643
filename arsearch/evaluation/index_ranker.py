"""Rank queries by an index's units. This is the one part of the benchmark that reaches into the engine."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from arsearch.errors import InputError
from arsearch.evaluation.systems import System
from arsearch.index import Index
from arsearch.indexing.postings import BLOCK, END, pack_postings, stored_bytes
from arsearch.indexing.units import CHANNEL_NAMES, NO_SECOND, PHRASE, TERM, list_number
from arsearch.retrieval.engine import Engine, Prepared
from arsearch.retrieval.plan import Clause, Plan, plan_queries
from arsearch.retrieval.request import Request

# Scores, and the numbers of their documents.
Ranked = tuple[list[float], list[int]]


def ids_by_number(index: Index) -> list[str | None]:
    """Return the id of each document under its number in hits, and None for a deleted one."""
    return [
        name if is_live else None
        for part in index.searcher.engine.parts
        for name, is_live in zip(part.segment.ids.texts(), part.live.tolist(), strict=True)
    ]


class IndexRanker:
    """One setting of a system of the index's own units. `texts` are the queries by id."""

    def __init__(self, system: System, index: Index, texts: Mapping[str, str], scheduler: str | None = None) -> None:
        self._system, self._index, self._texts, self._scheduler = system, index, texts, scheduler
        self._searcher = index.searcher
        self._engine = self._searcher.engine
        self._prepared = self._tuned(self._searcher.prepared(system.units, system.model))
        self._is_loose, top, threshold = map(system.option, ("loose", "top", "threshold"))
        self._selected: set[str] | None = None
        if top is not None or threshold is not None:
            self._selected = {phrase.phrase for phrase in index.phrases(top, threshold)}

    def _tuned(self, usual: Prepared) -> Prepared:
        ranking, system = usual.ranking, self._system
        for name in system.weights:
            if CHANNEL_NAMES.index(name) not in ranking.channels:
                raise InputError(f"the system {system.name} weighs {name}, which this index does not have")
        weights = tuple(map(system.weights.get, CHANNEL_NAMES, ranking.weights))
        if not any(weights):
            raise InputError(f"the system {system.name} gives every unit the weight 0")
        parameters = {key: system.option(key) for key in ("k1", "b") if system.option(key) is not None}
        tuned = replace(ranking, weights=weights, **parameters)
        return usual if tuned == ranking else self._engine.prepare(tuned)

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        texts = [self._texts[query] for query in queries]
        if self._system.option("expand"):
            return [self._expanded(text, k) for text in texts]
        if not (self._scheduler or self._is_loose or self._selected is not None):
            return self._searcher.rank_many(texts, k, self._prepared)
        plans = list(map(self._clauses, texts))
        if self._scheduler:
            from arsearch.cluster.searching import rank_on_cluster

            return rank_on_cluster(self._scheduler, self._searcher, self._prepared, plans, k)
        plan = Plan.of(plans)
        self._engine.count(plan, len(plans))
        return self._engine.rank(self._prepared, plan, len(plans), k)

    def _expanded(self, text: str, k: int) -> Ranked:
        from arsearch.retrieval.reranking import reranked

        cosine = self._searcher.prepared("term" if "term" in self._index.units else self._index.units[0], "cosine")
        return reranked(Request(self._engine, self._prepared, text), cosine, k)

    def _clauses(self, text: str) -> list[Clause]:
        clauses = Request(self._engine, self._prepared, text).clauses
        if self._is_loose:
            words = plan_queries([text], 1 << TERM).query()
            clauses += [clause for word in words for clause in self._phrases_by_lemma.get(word.first, ())]
        if self._selected is not None:
            return [c for c in clauses if c.channel != PHRASE or f"{c.first} {c.second}" in self._selected]
        return clauses

    @cached_property
    def _phrases_by_lemma(self) -> dict[str, list[Clause]]:
        lemmas, phrases = self._engine.shared_keys.keys.texts(), defaultdict(list)
        for channel in (channel for channel in self._prepared.ranking.channels if channel >= PHRASE):
            for first, second in zip(
                *(keys.tolist() for keys in self._engine.inverted_file(channel).keys), strict=True
            ):
                clause = Clause(channel, lemmas[first], "" if second == NO_SECOND else lemmas[second])
                for lemma in {clause.first, clause.second}:
                    phrases[lemma].append(clause)
        return phrases

    def sizes(self) -> dict[str, int]:
        sizes = [
            _selection_sizes(self._engine, self._selected)
            if channel == PHRASE and self._selected is not None
            else (len(self._engine.inverted_file(channel).df), _channel_bytes(self._engine, channel))
            for channel in self._prepared.ranking.channels
        ]
        return dict(zip(("vocabulary", "bytes"), map(sum, zip(*sizes, strict=True)), strict=True))


def _selection_sizes(engine: Engine, selected: set[str]) -> tuple[int, int]:
    """Return the vocabulary and the bytes of a phrase channel with these phrases alone, packed as the index would."""
    inverted, values = engine.inverted_file(PHRASE), defaultdict(list)
    is_kept = np.array([name in selected for name in inverted.names()], bool)
    for position, units, documents, tfs in inverted.postings():
        postings = inverted.lists[units] * engine.parts[position].segment.size + documents
        values[position].append(np.repeat(postings, tfs * is_kept[units]))
    total = 0
    for position, chunks in values.items():
        if len(own := np.concatenate(chunks)):
            lengths = engine.parts[position].segment.contents.lengths[PHRASE].astype(np.int32)
            packed = pack_postings(np.pad(own, (0, BLOCK)), len(own), own.max() + BLOCK + 1, lengths)
            total += stored_bytes(packed, 0, END)
    return len(selected), total


def _channel_bytes(engine: Engine, channel: int) -> int:
    """Return the size of a channel's blocks of postings, with their headers."""
    total = 0
    for segment in (part.segment for part in engine.parts):
        start, limit = (
            list_number(c, 0, NO_SECOND, segment.keys.length) * segment.size for c in (channel, channel + 1)
        )
        total += stored_bytes(segment.postings, start, limit)
    return total
