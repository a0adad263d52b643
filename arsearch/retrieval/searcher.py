"""Search one snapshot: plain text takes the short way to the kernels, and anything more goes through a request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from arsearch.compute.kernels import collector_paused, expect
from arsearch.compute.threads import cores, parallel_map, spans
from arsearch.errors import InputError
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import PHRASE
from arsearch.retrieval.engine import Engine, Prepared, Ranked
from arsearch.retrieval.hits import Hits
from arsearch.retrieval.plan import plan_queries
from arsearch.retrieval.query import Query, check_length
from arsearch.retrieval.rankings import ALL, ranking_for
from arsearch.retrieval.request import Request

T = TypeVar("T")
MAX_QUERIES_PER_TASK, MAX_PLACES_PER_TASK = 64, 1_000_000


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        snapshot.manifest.require_this_analyser(snapshot.folder)
        self.engine = Engine(snapshot)
        self._prepared: dict[tuple[str, str], Prepared] = {}

    def prepared(self, unit: str, model: str) -> Prepared:
        if not isinstance(unit, str) or not isinstance(model, str):
            raise InputError(f'the unit and the model must be strings, such as "term+root" and "bm25", not {unit!r}')
        if not (prepared := self._prepared.get((unit, model))):
            ranking = ranking_for(unit, model, self.engine.snapshot.manifest.settings)
            prepared = self._prepared[unit, model] = self.engine.prepare(ranking)
        return prepared

    def search(
        self, query: str | Query, k: int, prepared: Prepared, where: Mapping[str, Any] | None, offset: int
    ) -> Hits:
        if isinstance(query, Query):
            if query.conditions or query.filters:
                return self.page(Request(self.engine, prepared, query, where), k, offset)
            query = query.text
        check_length(query)
        request = Request(self.engine, prepared, query, where)
        if where or _may_widen(prepared):
            return self.page(request, k, offset)
        depth = _depth(k, offset, self.engine.starts[-1])
        return Hits(request, self._rank_texts([query], depth, prepared)[0] if depth else ([], []), offset)

    def page(self, request: Request, k: int, offset: int) -> Hits:
        depth = _depth(k, offset, self.engine.starts[-1])
        return Hits(request, request.best(depth) if depth else ([], []), offset)

    def expanded(self, request: Request, k: int, offset: int) -> Hits:
        from arsearch.retrieval.reranking import reranked

        if request.prepared is not self.prepared(ALL, "bm25"):
            raise InputError("expand refines the default ranking: use it with unit all and model bm25")
        units = self.engine.snapshot.manifest.settings.units
        cosine, depth = self.prepared("term" if "term" in units else units[0], "cosine"), _depth(k, offset, 1 << 62)
        return Hits(request, reranked(request, cosine, depth) if depth else ([], []), offset)

    def search_many(self, texts: Sequence[str], k: int, prepared: Prepared) -> list[Hits]:
        with collector_paused():
            return self._rank_all(texts, k, prepared, Hits)

    def rank_many(self, texts: Sequence[str], k: int, prepared: Prepared) -> list[Ranked]:
        return self._rank_all(texts, k, prepared, lambda _, ranked: ranked)

    def _rank_all(
        self, texts: Sequence[str], k: int, prepared: Prepared, result: Callable[[Request, Ranked], T]
    ) -> list[T]:
        """Rank plain texts on all cores. One thread makes its results while another is in a kernel."""
        depth = _depth(k, 0, self.engine.starts[-1])
        for text in texts:
            check_length(text)

        def rank(span: tuple[int, int]) -> list[T]:
            chunk = texts[span[0] : span[1]]
            requests = [Request(self.engine, prepared, text) for text in chunk]
            rankings = self._rank_texts(chunk, depth, prepared) if depth else [([], [])] * len(chunk)
            for position, request in enumerate(requests if depth and _may_widen(prepared) else ()):
                if len(request.words) == 1:
                    rankings[position] = request.best(depth)
            return list(map(result, requests, rankings))

        expect(len(texts) * 5e-3)
        size = min(MAX_QUERIES_PER_TASK, len(texts) // (2 * cores()), MAX_PLACES_PER_TASK // (depth + 1)) + 1
        return [one for chunk in parallel_map(rank, spans(len(texts), size)) for one in chunk]

    def _rank_texts(self, texts: Sequence[str], k: int, prepared: Prepared) -> list[Ranked]:
        plan = plan_queries(texts, prepared.channel_bits, prepared.ranking.shapes_query)
        self.engine.count(plan, len(texts))
        return self.engine.rank(prepared, plan, len(texts), k)


def _may_widen(prepared: Prepared) -> bool:
    return prepared.ranking.widens_single_word and prepared.channel_bits >= 1 << PHRASE


def _depth(k: int, offset: int, documents: int) -> int:
    """Return how many documents must be ranked to fill a page."""
    try:
        if k >= 0 and offset >= 0:
            return min(k.__index__() + offset.__index__(), documents) if k else 0
    except (TypeError, AttributeError):
        pass
    raise InputError(f"k and offset must be whole numbers, 0 or more, not {k!r} and {offset!r}")
