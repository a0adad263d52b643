"""Rank a collection's queries by one system: the index's own, an outside run, or Whoosh."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from arsearch.errors import import_extra
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.index_ranker import IndexRanker
from arsearch.evaluation.runs import read_run, trec_id
from arsearch.evaluation.systems import WHOOSH, System

# Scores, and the numbers of their documents.
Ranked = tuple[list[float], list[int]]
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
