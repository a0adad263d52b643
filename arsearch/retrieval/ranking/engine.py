"""The engine: ranks plans on one snapshot's segments, with that snapshot's statistics."""

import bisect
import itertools
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from arsearch.compute.kernels import Array, expect, kernel, mode
from arsearch.compute.memo import Memo
from arsearch.indexing.channels import CHANNELS, LENGTH_ROW, NO_CHANNEL, TERM, level_among
from arsearch.indexing.lengths import coarse_sizes, totals_of
from arsearch.indexing.segment import Segment
from arsearch.indexing.snapshot import Part, Snapshot
from arsearch.retrieval.fields import LiveFields
from arsearch.retrieval.matching.lists import NO_DOCUMENTS, NO_FLAGS, Lists, Located, PartLists, Places, locate
from arsearch.retrieval.query.plan import CLAUSES, ENDS_QUERY, IS_LOOSE, QUERIES, Clause, Leaf, Plan, pack_leaf
from arsearch.retrieval.query.resolving import POSITIVE, Context
from arsearch.retrieval.ranking.best import Heap, Ids, offer, sort_best_first
from arsearch.retrieval.ranking.cursors import Among, Documents, open_cursors
from arsearch.retrieval.ranking.inverted import InvertedFile, SharedKeys
from arsearch.retrieval.ranking.rankings import Ranking
from arsearch.retrieval.ranking.selection import Task, Workspace, offer_documents
from arsearch.retrieval.ranking.weights import Scorer, weigh

# Scores and document numbers, best first. A snapshot numbers its documents segment after segment.
type Ranked = tuple[list[float], list[int]]
USUAL_CLAUSES, USUAL_PLACES = 2048, 2048
SECONDS_PER_POSTING = 3e-6  # Interpreted.
NO_NORMS = np.zeros(0, np.float32)


class Scoring(NamedTuple):
    """What the kernel needs of a ranking."""

    scorer: Scorer
    documents: list[Documents]  # For each part.


class Prepared(NamedTuple):
    """A ranking, ready to run on one snapshot."""

    ranking: Ranking
    context: Context
    policy: Array
    plain_leaf: bytes  # For the planner: a whole query of plain words.
    scoring: Scoring


class _Output:
    """Where the kernel leaves its rankings. Python reads memoryviews faster than arrays."""

    def __init__(self, places: int) -> None:
        self.arrays = np.empty(places, np.float32), np.empty(places, np.int64), np.empty(places, np.int64)
        self.scores, self.documents, self.sizes = (cast(Any, array.data) for array in self.arrays)


class _Local(threading.local):
    def __init__(self) -> None:
        self.workspace, self.output = Workspace.new(USUAL_CLAUSES, 0), _Output(USUAL_PLACES)


_local = _Local()


class Engine(Memo):
    def __init__(self, snapshot: Snapshot, previous: Engine | None = None) -> None:
        super().__init__()
        self.snapshot, self.parts, self.fields = snapshot, snapshot.parts, LiveFields(snapshot)
        self.segments: list[Segment] = [part.segment for part in self.parts]
        self.starts = [0, *itertools.accumulate(segment.size for segment in self.segments)]
        self.lists = PartLists(self.parts)
        self.ids: Ids = Ids.of(self.segments, (previous.segments, previous.ids) if previous else None)
        self.indexed = frozenset(snapshot.manifest.settings.channels)
        self._largest = max((segment.size for segment in self.segments), default=0)
        self._live = [Among(False, NO_DOCUMENTS, lists.live) for lists in self.lists]

    def locate(self, document: int) -> tuple[int, int]:
        """Return a document's part, and its number there."""
        part = bisect.bisect_right(self.starts, document) - 1
        return part, document - self.starts[part]

    def by_part(self, documents: Array) -> list[Array]:
        """Split increasing document numbers among the parts, as their own numbers."""
        cuts = documents.searchsorted(self.starts).tolist()
        return [documents[low:high] - start for start, low, high in zip(self.starts, cuts, cuts[1:], strict=False)]

    def number_of(self, document_id: str) -> int | None:
        found = self.snapshot.locate(document_id)
        return found and self.starts[self.segments.index(found[0])] + found[1]

    @cached_property
    def shared_keys(self) -> SharedKeys:
        return SharedKeys(self.snapshot)

    def inverted_file(self, channel: int) -> InvertedFile:
        return self.derived(_inverted_file, channel)

    def prepare(self, ranking: Ranking) -> Prepared:
        """Gather the statistics. The cosine's norms take a pass over each channel, once a snapshot."""
        return self.derived(_prepared, ranking)

    def documents(self, norms: Sequence[Array] | None) -> list[Documents]:
        """Describe each part's documents by their norms or, for BM25, by their lengths."""
        lengths = [segment.contents.lengths for segment in self.segments]
        sizes = [(own, coarse_sizes(own)) for own in norms] if norms else [(NO_NORMS, own.coarse) for own in lengths]
        return [Documents(self.starts[part], self.ids, own, *sizes[part]) for part, own in enumerate(lengths)]

    def count(self, plan: Plan) -> Located:
        """Find a new plan's lists, and fill in their df."""
        return Located(plan, locate(self.lists, plan, lasts=True)[0], self.lists)

    def frequencies(self, clauses: Sequence[Clause]) -> list[int]:
        """Return the df of each of some distinct clauses."""
        frequencies: list[int] = self.count(Plan.of([clauses])).plan.clauses["df"].tolist()
        return frequencies

    def rank(
        self, scoring: Scoring, located: Located, k: int, among: Sequence[Among] | None = None, first_part: int = 0
    ) -> list[Ranked]:
        """Return each query's best k documents: of the live ones, or of those given for some parts from the first."""
        (plan, places, lists), room = located, min(k, self.starts[-1]) + 1
        queries, clauses = plan.sizes.item(QUERIES), plan.sizes.item(CLAUSES)
        if not mode.compiled:
            listed_count = sum(len(own.listed) for own in among or ())
            expect((int(plan.clauses["df"][:clauses].sum()) + listed_count) * SECONDS_PER_POSTING)
        work = _local.workspace if clauses <= USUAL_CLAUSES else Workspace.new(clauses, self._largest)
        if len(work.finalists) <= self._largest:
            work = _local.workspace = Workspace.new(USUAL_CLAUSES, self._largest)
        output = _local.output if queries * room <= USUAL_PLACES else _Output(queries * room)
        among = among or self._live
        last_part = first_part + len(among) - 1
        try:
            for part, own in enumerate(among, first_part):
                turn = part == first_part, part == last_part, room
                _rank(
                    scoring.scorer, lists[part], scoring.documents[part], own, plan, places, work, output.arrays, turn
                )
        except BaseException:
            # Ctrl-C in an interpreted kernel must not spoil the next search.
            _local.workspace = Workspace.new(USUAL_CLAUSES, 0)
            raise
        rankings = []
        for query in range(queries):
            found = slice(query * room, query * room + (output.sizes[query] if among else 0))
            rankings.append((output.scores[found].tolist(), output.documents[found].tolist()))
        return rankings

    def rank_among(
        self, scoring: Scoring, located: Located, documents: Sequence[Array], k: int, first_part: int = 0
    ) -> Ranked:
        """Return the best k of some documents of each part, whether they score or not."""
        return self.rank(scoring, located, k, [Among(True, own, NO_FLAGS) for own in documents], first_part)[0]

    def best_in_part(self, scoring: Scoring, located: Located, part: int, documents: Array, k: int) -> Array:
        """Return the best k of some of a part's documents, by their numbers there."""
        return np.array(self.rank_among(scoring, located, [documents], k, part)[1], np.int64) - self.starts[part]

    def scores_of(self, scoring: Scoring, located: Located, documents: list[int]) -> Array:
        own = self.by_part(np.sort(np.array(documents, np.int64)))
        scores, found = self.rank_among(scoring, located, own, len(documents))
        by_document = dict(zip(found, scores, strict=True))
        return np.array([by_document[document] for document in documents])

    def merge(self, rankings: Sequence[Ranked], k: int) -> Ranked:
        """Return the best k of several rankings of different documents."""
        scores, documents = ([one for ranking in rankings for one in ranking[column]] for column in (0, 1))
        expect(len(documents) * 8e-6)
        heap = Heap(*(np.empty(min(k, len(documents)) + 1, kind) for kind in (np.float32, np.int64)))
        size = _offer_all(self.ids, np.array(scores, np.float32), np.array(documents, np.int64), heap)
        return heap.scores[:size].tolist(), heap.documents[:size].tolist()


def _inverted_file(engine: Engine, channel: int) -> InvertedFile:
    return InvertedFile(engine.snapshot, engine.shared_keys, channel)


def _prepared(engine: Engine, ranking: Ranking) -> Prepared:
    # As in Lucene, a mean leaves out the documents that have nothing in the channel.
    totals, counts = sum((part.derived(_length_totals) for part in engine.parts), np.zeros((2, LENGTH_ROW.max() + 1)))
    policy = ranking.policy((totals.clip(1) / counts.clip(1))[LENGTH_ROW].tolist(), engine.indexed)
    policy["weight"] *= (counts[LENGTH_ROW] > 0) | [channel.is_level for channel in CHANNELS]
    norms = None
    if ranking.is_cosine:
        tables = [np.ones((len(CHANNELS), segment.size), np.float32) for segment in engine.segments]
        for channel in ranking.channels:
            for table, own in zip(tables, engine.inverted_file(channel).norms, strict=True):
                # A zero norm has only zero weights above it, so any divisor gives the score 0.
                table[channel] = np.where(own > 0, own, 1)
        norms = [table.ravel() for table in tables]
    level = level_among(ranking.channels)
    context = Context(
        engine.fields, engine.indexed, frozenset(ranking.channels), TERM if level == NO_CHANNEL else level
    )
    scorer = Scorer(policy, engine.snapshot.documents, ranking.is_cosine, ranking.long_query)
    plain_leaf = pack_leaf(*Leaf(POSITIVE | IS_LOOSE | ENDS_QUERY, context.plain_level, context.plain_level))
    return Prepared(ranking, context, policy, plain_leaf, Scoring(scorer, engine.documents(norms)))


def _length_totals(part: Part) -> Array:
    """For each row of lengths, their sum over the live documents, and how many are not 0."""
    lengths = part.segment.contents.lengths
    return lengths.totals - totals_of(lengths.of_documents(part.deleted)) if len(part.deleted) else lengths.totals


@kernel
def _rank(
    scorer: Scorer,
    lists: Lists,
    documents: Documents,
    among: Among,
    plan: Plan,
    places: Places,
    work: Workspace,
    output: tuple[Array, Array, Array],
    turn: tuple[bool, bool, int],
) -> None:
    """Each query has a heap of that many places in the output. The first segment empties it, and the last sorts it."""
    (scores, found, sizes), (is_first, is_last, room) = output, turn
    for number in range(plan.sizes[QUERIES]):
        query, start = plan.queries[number], number * room
        heap = Heap(scores[start : start + room], found[start : start + room])
        if is_first:
            weigh(scorer, plan, query)
            sizes[number] = 0
        if len(among.listed) or not among.is_listed:
            cursors = work.cursors[: open_cursors(scorer, lists, plan, places, query, work.cursors)]
            sizes[number] = offer_documents(
                Task(lists, documents, among, cursors, query.share), work, heap, sizes[number]
            )
        if is_last:
            sort_best_first(heap, documents.ids, sizes[number])


@kernel
def _offer_all(ids: Ids, scores: Array, documents: Array, heap: Heap) -> int:
    size = 0
    for position in range(len(documents)):
        size = offer(heap, ids, size, scores[position], documents[position])
    sort_best_first(heap, ids, size)
    return size
