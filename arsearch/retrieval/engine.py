"""The engine: runs plans on one snapshot's segments, with that snapshot's statistics."""

import bisect
import itertools
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from arsearch.compute.kernels import Array, expect, kernel, mode
from arsearch.compute.strings import Strings
from arsearch.indexing.segment import Segment
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import CHANNELS
from arsearch.retrieval.best import offer, sort_best_first
from arsearch.retrieval.inverted import InvertedFile, SharedKeys
from arsearch.retrieval.plan import DF, Clause, Plan
from arsearch.retrieval.rankings import Ranking
from arsearch.retrieval.scoring import LONG, Documents, Workspace, offer_documents
from arsearch.retrieval.weights import Lists, Scorer, count_documents

# Scores and document numbers, best first. A snapshot numbers its documents segment after segment.
Ranked = tuple[list[float], list[int]]
USUAL_CLAUSES, USUAL_PLACES = 2048, 2048
SECONDS_PER_POSTING = 0.7e-6  # Interpreted.


class Prepared(NamedTuple):
    """A ranking, ready to run on one snapshot."""

    ranking: Ranking
    channel_bits: int  # The ranking's channels in which some document has something.
    scorer: Scorer
    documents: list[Documents]  # For each part.


class _Output:
    """Where the kernel leaves its rankings. Python reads memoryviews faster than arrays."""

    def __init__(self, places: int) -> None:
        self.arrays = np.empty(places, np.float32), np.empty(places, np.int64), np.empty(places, np.int64)
        self.scores, self.documents, self.sizes = (cast(Any, array.data) for array in self.arrays)


class _Local(threading.local):
    def __init__(self) -> None:
        self.workspace, self.output = Workspace.for_clauses(USUAL_CLAUSES), _Output(USUAL_PLACES)


_local = _Local()


class Engine:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.parts = snapshot, snapshot.parts
        self.starts = [0, *itertools.accumulate(part.segment.size for part in self.parts)]
        self.lists = [Lists.of(part) for part in self.parts]
        self.ids = Strings.joined([Strings.of([]), *(part.segment.ids for part in self.parts)], np.int64)
        self._norms = [np.zeros((CHANNELS, part.segment.size), np.float32) for part in self.parts]
        self._inverted: dict[int, InvertedFile] = {}
        self._normed: set[int] = set()
        self._lock = threading.Lock()

    def locate(self, document: int) -> tuple[Segment, int]:
        position = bisect.bisect_right(self.starts, document) - 1
        return self.parts[position].segment, document - self.starts[position]

    def id_of(self, document: int) -> str:
        return self.ids.text(document)

    def number_of(self, document_id: str) -> int | None:
        found = self.snapshot.locate(document_id)
        return found and self.starts[[part.segment for part in self.parts].index(found[0])] + found[1]

    @cached_property
    def shared_keys(self) -> SharedKeys:
        return SharedKeys(self.snapshot)

    def inverted_file(self, channel: int) -> InvertedFile:
        if channel not in self._inverted:
            self._inverted[channel] = InvertedFile(self.snapshot, self.shared_keys, channel)
        return self._inverted[channel]

    def prepare(self, ranking: Ranking) -> Prepared:
        """Gather the statistics. The cosine's norms take a pass over each channel, once a snapshot."""
        table = np.zeros((CHANNELS, 3))
        channel_bits = 0
        for channel in ranking.channels:
            lengths = [part.segment.contents.lengths[channel] for part in self.parts]
            lengths = [
                own[part.live] if len(part.deleted) else own for own, part in zip(lengths, self.parts, strict=True)
            ]
            # As in Lucene, the mean leaves out the documents that have nothing in the channel.
            mean = max(sum(int(own.sum()) for own in lengths), 1) / max(sum(map(np.count_nonzero, lengths)), 1)
            k1 = 0 if ranking.is_cosine else ranking.k1
            table[channel] = (ranking.weights[channel], k1 * (1 - ranking.b), k1 * ranking.b / mean)
            channel_bits |= any(own.any() for own in lengths) << channel
            if ranking.is_cosine:
                self._compute_norms(channel)
        documents = self.documents(self._norms if ranking.is_cosine else None)
        scorer = Scorer(table, self.snapshot.documents, ranking.is_cosine)
        return Prepared(ranking, channel_bits, scorer, documents)

    def documents(self, norms: Sequence[Array] | None) -> list[Documents]:
        """Describe each part's documents by their norms or, for BM25, by their lengths."""
        described = []
        for position, part in enumerate(self.parts):
            if norms is None:
                sizes, short_sizes = part.segment.lengths
            else:
                sizes, short_sizes = norms[position].ravel(), np.full(norms[position].size, LONG, np.uint8)
            described.append(Documents(self.starts[position], self.ids, sizes, short_sizes, self.lists[position].live))
        return described

    def _compute_norms(self, channel: int) -> None:
        with self._lock:
            if channel not in self._normed:
                for norms, own in zip(self._norms, self.inverted_file(channel).norms(), strict=True):
                    # A zero norm has only zero weights above it, so any divisor gives the score 0.
                    norms[channel] = np.where(own > 0, own, 1)
                self._normed.add(channel)

    def count(self, plan: Plan, queries: int = 1) -> None:
        """Fill in the DF of a new plan's clauses."""
        if not mode.compiled:
            expect(int(plan.starts[queries]) * len(self.lists) * 60e-6)
        work = _local.workspace
        for lists in self.lists:
            _count(lists, plan, queries, work.values, work.tfs)

    def frequencies(self, clauses: Sequence[Clause]) -> list[int]:
        """Return the df of each of some distinct clauses."""
        plan = Plan.of([clauses])
        self.count(plan)
        frequencies: list[int] = plan.clauses[:, DF].tolist()
        return frequencies

    def rank(
        self, prepared: Prepared, plan: Plan, queries: int, k: int, allowed: Sequence[Array] | None = None
    ) -> list[Ranked]:
        """Return each counted query's best k documents, of those `allowed` in each part."""
        clauses, places = plan.starts.item(queries), min(k, self.starts[-1]) + 1
        if not mode.compiled:
            expect(int(plan.clauses[:clauses, DF].sum()) * SECONDS_PER_POSTING)
        work = _local.workspace if clauses <= USUAL_CLAUSES else Workspace.for_clauses(clauses)
        output = _local.output if queries * places <= USUAL_PLACES else _Output(queries * places)
        for part, documents in enumerate(prepared.documents):
            documents = documents if allowed is None else documents._replace(allowed=allowed[part])
            try:
                _rank(prepared.scorer, self.lists[part], documents, plan, work, output.arrays, queries, places)
            except BaseException:
                work.totals[:] = 0  # Ctrl-C in an interpreted kernel must not spoil the next search.
                raise
        rankings = []
        for query in range(queries):
            own = slice(query * places, query * places + (output.sizes[query] if self.parts else 0))
            rankings.append((output.scores[own].tolist(), output.documents[own].tolist()))
        return rankings

    def scores_of(self, prepared: Prepared, plan: Plan, documents: list[int]) -> Array:
        """Return the given documents' scores for one counted query."""
        wanted = np.zeros(self.starts[-1], bool)
        wanted[documents] = True
        ((scores, found),) = self.rank(prepared, plan, 1, len(documents), np.split(wanted, self.starts[1:-1]))
        by_document = dict(zip(found, scores, strict=True))
        return np.array([by_document.get(document, 0.0) for document in documents])

    def merge(self, rankings: Sequence[Ranked], k: int) -> Ranked:
        """Return the best k of several rankings of different documents."""
        scores, documents = ([one for ranking in rankings for one in ranking[column]] for column in (0, 1))
        return self.best_of(np.array(scores, np.float32), np.array(documents, np.int64), k)

    def best_of(self, scores: Array, documents: Array, k: int) -> Ranked:
        """Return the best k of some documents (int64) with their scores (float32)."""
        expect(len(documents) * 8e-6)
        best_scores, best = (np.empty(min(k, len(documents)) + 1, kind) for kind in (np.float32, np.int64))
        size = _offer_all(self.ids, scores, documents, best_scores, best)
        return best_scores[:size].tolist(), best[:size].tolist()


_count = kernel(count_documents)


@kernel
def _rank(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    plan: Plan,
    work: Workspace,
    output: tuple[Array, Array, Array],
    queries: int,
    places: int,
) -> None:
    """Each query has that many places for its heap, which the first segment empties and the last one sorts."""
    scores, found, sizes = output
    for query in range(queries):
        own_scores, own = (scores[query * places : (query + 1) * places], found[query * places : (query + 1) * places])
        size = sizes[query] if documents.first else 0
        sizes[query] = offer_documents(scorer, lists, documents, plan, query, work, own_scores, own, size)
        if documents.first + lists.documents == documents.ids.size[0]:
            sort_best_first(own_scores, own, documents.ids, sizes[query])


@kernel
def _offer_all(ids: Strings, scores: Array, documents: Array, best_scores: Array, best: Array) -> int:
    size = 0
    # Backwards, because ids often rise with document numbers, and then few ties are taken.
    for position in range(len(documents) - 1, -1, -1):
        size = offer(best_scores, best, ids, size, scores[position], documents[position])
    sort_best_first(best_scores, best, ids, size)
    return size
