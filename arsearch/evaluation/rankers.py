"""Rank a collection's queries by one system: the index's own, an outside run, or Whoosh."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from arsearch.errors import import_extra
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.runs import read_run, trec_id
from arsearch.evaluation.systems import WHOOSH, System
from arsearch.indexing.postings import stored_bytes
from arsearch.indexing.units import NO_SECOND, PHRASE, TERM, list_number
from arsearch.retrieval.engine import Engine, Ranked
from arsearch.retrieval.plan import Clause, Plan, plan_queries
from arsearch.retrieval.request import Request

_VOWEL_MARKS = dict.fromkeys([*range(0x64B, 0x660), 0x670])


class Ranker(Protocol):
    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        """Given ids of the collection's queries, return at least the best k documents of each that has so many."""

    def sizes(self) -> dict[str, int]:
        """Return the `vocabulary` and the `bytes` of what the system searches, where they are known."""


def ranker_for(system: System, collection: Collection, scheduler: str | None) -> Ranker:
    if system.run:
        return RunRanker(system.run, collection)
    return WhooshRanker(collection) if system.units == WHOOSH else IndexRanker(system, collection, scheduler)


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


class RunRanker:
    def __init__(self, path: Path, collection: Collection) -> None:
        run, ids = read_run(path), collection.ids
        documents = {document: None for scores in run.values() for document in scores}
        collection.require_overlap("queries", str(path), run, "the judged topics", collection.queries)
        collection.require_overlap("documents", str(path), documents, "the collection", ids.indexed)
        collection.note_missing(f"documents of {path} are not in the collection", documents, ids.indexed)
        collection.note_missing(f"queries have no results in {path}, and score zero", collection.queries, run)
        collection.files[f"run:{path}"] = path
        self._run = {query: (list(scores.values()), list(map(ids.number, scores))) for query, scores in run.items()}

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        return [self._run.get(query, ([], [])) for query in queries]

    def sizes(self) -> dict[str, int]:
        return {}


class WhooshRanker:
    """Whoosh's Arabic analyser and BM25, in memory. Its tokeniser cuts words at vowel marks, so they are removed."""

    def __init__(self, collection: Collection) -> None:
        analysis, fields, self._query, storage = (
            import_extra(f"whoosh.{module}", "whoosh") for module in ("analysis", "fields", "query", "filedb.filestore")
        )
        self._field = fields.TEXT(analyzer=analysis.LanguageAnalyzer("ar"), phrase=False)
        self._collection, self._storage, self._numbers = collection, storage.RamStorage(), list[int]()
        index = self._storage.create_index(fields.Schema(body=self._field))
        with index.writer(compound=False) as writer:
            for document in collection.index:
                writer.add_document(body=f"{document.title}\n{document.text}".translate(_VOWEL_MARKS))
                self._numbers.append(collection.ids.number(trec_id(document.id)))
        self._searcher = index.searcher()

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        rankings = []
        for query in queries:
            words = self._field.process_text(self._collection.queries[query].translate(_VOWEL_MARKS), mode="query")
            either = self._query.Or([self._query.Term("body", word) for word in words])
            hits = list(self._searcher.search(either, limit=k).items())
            rankings.append(([score for _, score in hits], [self._numbers[number] for number, _ in hits]))
        return rankings

    def sizes(self) -> dict[str, int]:
        return {
            "vocabulary": sum(1 for _ in self._searcher.lexicon("body")),
            "bytes": sum(map(self._storage.file_length, self._storage.list())),
        }
