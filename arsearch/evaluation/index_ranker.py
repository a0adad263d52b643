"""Rank a collection's queries by an index's own units."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from arsearch.evaluation.collection import Collection
from arsearch.evaluation.systems import System
from arsearch.indexing.postings import stored_bytes
from arsearch.indexing.units import NO_SECOND, PHRASE, TERM, list_number
from arsearch.retrieval.engine import Engine, Ranked
from arsearch.retrieval.plan import Clause, Plan, plan_queries
from arsearch.retrieval.request import Request


class IndexRanker:
    def __init__(self, system: System, collection: Collection, scheduler: str | None) -> None:
        self._system, self._collection, self._scheduler = system, collection, scheduler
        self._searcher = collection.index.searcher
        self._engine = self._searcher.engine
        self._prepared = self._searcher.prepared(system.units, system.model)
        phrases = collection.index.phrases(system.top, system.threshold) if system.selects_phrases else ()
        self._selected = {phrase.phrase for phrase in phrases}

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        texts = [self._collection.queries[query] for query in queries]
        if not (self._scheduler or self._system.is_loose or self._system.selects_phrases):
            return self._searcher.rank_many(texts, k, self._prepared)
        plans = list(map(self._clauses, texts))
        if self._scheduler:
            from arsearch.cluster.searching import rank_on_cluster

            return rank_on_cluster(self._scheduler, self._searcher, self._prepared, plans, k)
        plan = Plan.of(plans)
        self._engine.count(plan, len(plans))
        return self._engine.rank(self._prepared, plan, len(plans), k)

    def _clauses(self, text: str) -> list[Clause]:
        clauses = Request(self._engine, self._prepared, text).clauses
        if self._system.is_loose:
            words = plan_queries([text], 1 << TERM).query()
            clauses += [clause for word in words for clause in self._phrases_by_lemma.get(word.first, ())]
        if self._system.selects_phrases:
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
        channels = self._prepared.ranking.channels
        return {
            "vocabulary": sum(len(self._engine.inverted_file(channel).df) for channel in channels),
            "bytes": sum(_channel_bytes(self._engine, channel) for channel in channels),
        }


def _channel_bytes(engine: Engine, channel: int) -> int:
    """Return the size of a channel's blocks of postings, with their headers."""
    total = 0
    for segment in (part.segment for part in engine.parts):
        start, limit = (
            list_number(c, 0, NO_SECOND, segment.keys.length) * segment.size for c in (channel, channel + 1)
        )
        total += stored_bytes(segment.postings, start, limit)
    return total
