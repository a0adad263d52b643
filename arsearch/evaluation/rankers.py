"""Rank a collection's queries by one system: the engine over any terms, an outside run, or Whoosh."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from arsearch.errors import import_extra
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.index_ranker import IndexRanker, Ranked, ids_by_number, searched_texts
from arsearch.evaluation.respelling import Respelled, respell
from arsearch.evaluation.runs import read_run, trec_id
from arsearch.evaluation.systems import WHOOSH, System
from arsearch.evaluation.terms import Terms
from arsearch.evaluation.tuning import Tuning
from arsearch.index import Index
from arsearch.meaning.reranker import RerankChoice

_VOWEL_MARKS = dict.fromkeys([*range(0x64B, 0x660), 0x670])
# The options that change a system's terms, and so its index.
_TERM_OPTIONS = ("stop", "n")


class Ranker(Protocol):
    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        """Given ids of the collection's queries, return at least the best k hits of each that has so many."""

    def sizes(self) -> dict[str, int]:
        """Return the `vocabulary` and the `bytes` of what the system searches, where they are known."""


class Rankers(ExitStack):
    """Makes rankers, whose hits have the collection's numbers. It keeps their temporary indexes until it is closed."""

    def __init__(
        self,
        collection: Collection,
        stop_lists: Mapping[str, Iterable[str]],
        scheduler: str | None,
        reranker: RerankChoice,
    ) -> None:
        super().__init__()
        self._collection, self._terms, self._scheduler = collection, Terms(collection, stop_lists), scheduler
        self._reranker = reranker
        self._respelled: dict[tuple[object, ...], Respelled] = {}
        self._numbers: dict[Index, list[int]] = {}

    def of(self, system: System) -> Ranker:
        collection = self._collection
        if system.run:
            return RunRanker(system.run, collection)
        if system.units == WHOOSH:
            return WhooshRanker(collection)
        if system.own_units and system.option("stop") is None:
            index = collection.index
            ranker = IndexRanker(system, index, collection.queries, self._scheduler, self._reranker)
        else:
            own = self._in_its_terms(system)
            index = own.index
            ranker = IndexRanker(replace(system, units=own.unit, function=None), index, own.queries)
        if index not in self._numbers:
            names = ids_by_number(index)
            self._numbers[index] = [-1 if name is None else collection.ids.number(trec_id(name)) for name in names]
        return _Renumbered(ranker, self._numbers[index])

    def _in_its_terms(self, system: System) -> Respelled:
        key = (system.units, *map(system.option, _TERM_OPTIONS))
        if key not in self._respelled:
            scratch = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            self._respelled[key] = respell(self._collection, system, self._terms.of(system), Path(scratch, "index"))
            self.enter_context(self._respelled[key].index)
        return self._respelled[key]


class _Renumbered:
    def __init__(self, ranker: Ranker, numbers: list[int]) -> None:
        self._ranker, self._number = ranker, numbers.__getitem__

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        return [(scores, list(map(self._number, hits))) for scores, hits in self._ranker.rank(queries, k)]

    def sizes(self) -> dict[str, int]:
        return self._ranker.sizes()


class TunedRanker:
    """Ranks each query by the setting that was chosen without it. Its sizes are those of the best setting."""

    def __init__(self, tuning: Tuning, ranker_of: Callable[[System], Ranker]) -> None:
        self._tuning = tuning
        self._rankers = {setting: ranker_of(setting) for setting in {*tuning.chosen, tuning.best}}

    def rank(self, queries: Sequence[str], k: int) -> list[Ranked]:
        groups, ranked = defaultdict(list), dict[str, Ranked]()
        for query in queries:
            groups[self._tuning.chosen[self._tuning.folds[query]]].append(query)
        for setting, group in groups.items():
            ranked.update(zip(group, self._rankers[setting].rank(group, k), strict=True))
        return [ranked[query] for query in queries]

    def sizes(self) -> dict[str, int]:
        return self._rankers[self._tuning.best].sizes()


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
            for name, texts in searched_texts(collection.index):
                writer.add_document(body="\n".join(texts).translate(_VOWEL_MARKS))
                self._numbers.append(collection.ids.number(trec_id(name)))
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
