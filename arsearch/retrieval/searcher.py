"""Search one snapshot. Plain text takes the short way to the kernels; anything more goes through a request."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from arsearch.analysis.keyboards import has_stray_key
from arsearch.compute.kernels import collector_paused, expect
from arsearch.compute.machine import cores
from arsearch.compute.threads import parallel_map, spans
from arsearch.errors import InputError
from arsearch.indexing.channels import CHANNELS, NO_CHANNEL, level_among
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import VECTOR
from arsearch.meaning.reranker import Reranker
from arsearch.retrieval.assist.corrections import corrected
from arsearch.retrieval.assist.synonyms import with_synonyms
from arsearch.retrieval.matching.lists import Located
from arsearch.retrieval.matching.matcher import Matcher
from arsearch.retrieval.matching.planning import planned
from arsearch.retrieval.query.planner import LACKS_WORD, NO_LOOSE_WORD, ONE_WORD
from arsearch.retrieval.query.tree import Query, as_query, check_length
from arsearch.retrieval.ranking.engine import Engine, Prepared, Ranked
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, ranking_for
from arsearch.retrieval.request import Request
from arsearch.retrieval.rescoring.expansion import Expansion
from arsearch.retrieval.rescoring.fusion import Rescorer, rescored
from arsearch.retrieval.rescoring.nearness import Nearness, with_vectors
from arsearch.retrieval.rescoring.question import question_of
from arsearch.retrieval.rescoring.reranking import Reranking
from arsearch.retrieval.results.groups import Groups
from arsearch.retrieval.results.hits import Hits
from arsearch.retrieval.results.sorting import Sort, first_by, parse_sort

MATCHES = ("any", "all")
MAX_QUERIES_PER_TASK, MAX_PLACES_PER_TASK = 64, 1_000_000
MAX_SPELLINGS = 64  # Of units and models.


class Options(NamedTuple):
    """What a search asks for, besides its query and its ranking."""

    where: Mapping[str, Any] | None = None
    match: str | None = None
    sort: Sort | None = None
    group: str | None = None
    rescorers: tuple[Rescorer, ...] = ()
    strict: bool = False
    reranker: Reranker | None = None
    nearness: Nearness | None = None

    @property
    def rescores(self) -> bool:
        return bool(self.rescorers or self.reranker or self.nearness)

    @property
    def only_ranks(self) -> bool:
        return not (self.where or self.sort or self.group or self.rescores) and self.match in (None, "any")

    @property
    def needs_all(self) -> bool:
        """A sorted list has nothing to sink a weak match, so there it is the default."""
        if self.match is not None and self.match not in MATCHES:
            raise InputError(f"match must be {' or '.join(MATCHES)}, not {self.match!r}")
        return self.match == "all" if self.match else bool(self.sort)


USUAL = Options()


class Searcher:
    def __init__(self, snapshot: Snapshot, previous: Searcher | None = None) -> None:
        snapshot.manifest.require_this_analyser(snapshot.folder)
        self.engine: Engine = Engine(snapshot, previous.engine if previous else None)
        self._has_synonyms = bool(snapshot.manifest.synonyms)
        self.has_vectors = bool(snapshot.manifest.settings.embed)
        self._prepared: dict[tuple[str, str], Prepared] = {}

    def prepared(
        self,
        unit: str,
        model: str,
        k1: float | None = None,
        b: float | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Prepared:
        try:
            prepared = self._prepared[unit, model]
        except KeyError, TypeError:
            if VECTOR in str(unit).lower() and not self.has_vectors:
                raise InputError("this index has no vectors: add them with arsearch rebuild --embed MODEL") from None
            prepared = self.engine.prepare(ranking_for(unit, model, self.engine.snapshot.manifest.settings))
            if len(self._prepared) < MAX_SPELLINGS:
                self._prepared[unit, model] = prepared
        if k1 is None and b is None and weights is None:
            return prepared
        return self.engine.prepare(prepared.ranking.tuned(k1, b, weights))

    def by_lemma(self) -> Prepared:
        """The ranking under which a plain word matches by its lemma, or by the nearest level that the index has."""
        level = level_among(self.engine.indexed)
        unit = ALL if level == NO_CHANNEL else CHANNELS[level].unit
        return self.engine.prepare(replace(self.prepared(unit, DEFAULT_MODEL).ranking, is_default=True))

    def search(self, query: str | Query, k: int, offset: int, prepared: Prepared, options: Options = USUAL) -> Hits:
        depth = _depth(k, offset, self.engine.starts[-1])
        if type(query) is str and (options is USUAL or options.only_ranks):
            check_length(query)
            (ranked,) = self._rank_plain([query], depth, prepared, options)
            if ranked:
                return Hits(Request(self.engine, prepared, query), ranked, offset)
        return self._collect(query, depth, offset, prepared, options)

    def search_many(self, queries: Sequence[str | Query], k: int, prepared: Prepared, options: Options) -> list[Hits]:
        """Search on all cores. One thread makes its results while another is in a kernel."""
        depth = _depth(k, 0, self.engine.starts[-1])
        texts = [query for query in queries if not isinstance(query, Query)]
        for text in texts:
            check_length(text)

        def search(span: tuple[int, int]) -> list[Hits]:
            own, rankings = queries[span[0] : span[1]], list[Ranked | None]()
            if len(texts) == len(queries) and options.only_ranks:
                rankings = self._rank_plain(texts[span[0] : span[1]], depth, prepared, options)
            return [
                Hits(Request(self.engine, prepared, query), ranked)
                if ranked
                else self._collect(query, depth, 0, prepared, options)
                for query, ranked in zip(own, rankings or [None] * len(own), strict=True)
            ]

        expect(len(queries) * 5e-3)
        size = min(MAX_QUERIES_PER_TASK, len(queries) // (2 * cores()), MAX_PLACES_PER_TASK // (depth + 1)) + 1
        with collector_paused():
            tasks = parallel_map(search, spans(len(queries), size), 1 if options.rescorers else None)
        return [hits for task in tasks for hits in task]

    def request(self, query: str | Query, prepared: Prepared, options: Options = USUAL) -> Request:
        return self._planned(query, prepared, options, lasts=True)[0]

    def _planned(
        self, query: str | Query, prepared: Prepared, options: Options, lasts: bool
    ) -> tuple[Request, Matcher]:
        """The default ranking adds synonyms, and replaces a plain word that no document has by what was meant."""
        engine, needs_all, is_default = self.engine, options.needs_all, prepared.ranking.is_default
        widened = with_synonyms(engine, as_query(query)) if is_default and self._has_synonyms else query
        request = Request(engine, prepared, widened, options.where, needs_all)
        matcher = request.matcher if lasts else request.new_matcher(lasts=False)
        # The keystrokes `l;m` hold two words that a large collection has.
        if is_default and not options.strict and (request.lacks_word or has_stray_key(as_query(query).text)):
            meant, notes = corrected(engine, as_query(widened))
            request = Request(engine, prepared, meant, options.where, needs_all, notes)
            matcher = request.matcher
        return request, matcher

    def _rank_plain(self, texts: Sequence[str], k: int, prepared: Prepared, options: Options) -> list[Ranked | None]:
        """Rank plain texts in one plan. Give None for those that need more than their words' lists."""
        engine, ranking = self.engine, prepared.ranking
        rankings: list[Ranked | None] = [None] * len(texts)
        if not k or (ranking.is_default and (self._has_synonyms or any(map(has_stray_key, texts)))):
            return rankings
        plan, places, found = planned(engine.lists, prepared.policy, texts, prepared.plain_leaf * len(texts))
        rankings[:] = engine.rank(prepared.scoring, Located(plan, places, engine.lists), k)
        forgives = found & LACKS_WORD and ranking.is_default and not options.strict
        if forgives or found & NO_LOOSE_WORD or (found & ONE_WORD and ranking.widens_single_word):
            for place, (words, lacks) in enumerate(plan.queries[["loose_words", "lacks_word"]][: len(texts)].tolist()):
                if (forgives and lacks) or words <= ranking.widens_single_word:
                    rankings[place] = None
        return rankings

    def _collect(self, query: str | Query, depth: int, offset: int, prepared: Prepared, options: Options) -> Hits:
        if depth and not (options.group or options.rescores):
            request, matcher = self._planned(query, prepared, options, lasts=False)
            sort = options.sort
            return Hits(
                request, first_by(request, matcher, sort, depth) if sort else request.best(depth, matcher), offset
            )
        nearness, rescorers = options.nearness, options.rescorers
        if options.sort and (rescorers or options.reranker or (nearness and nearness.is_named)):
            raise InputError("a sorted search is not ranked, so it cannot be expanded, reranked or made by vector")
        by_words = not nearness or nearness.weight is not None
        can_expand = by_words and prepared.ranking.is_default and not prepared.ranking.is_cosine
        if rescorers and not can_expand:
            raise InputError("expand refines the default ranking: use it with unit all and model bm25")
        request = self.request(query, prepared, options if by_words else options._replace(strict=True))
        question = question_of(query) if (nearness or options.reranker) and not options.sort else ""
        if nearness and question:
            request = with_vectors(request, nearness, question)
        if options.reranker and question:
            # Beside a model, expansion costs nothing, and it gives the model better documents to read.
            first = rescorers or ((Expansion(),) if can_expand else ())
            rescorers = (*first, Reranking(options.reranker, question))
        collect: Callable[[int], Ranked] = request.best
        if options.sort:
            parse_sort(options.sort)  # Even for an empty page.
            collect = functools.partial(first_by, request, request.matcher, options.sort)
        elif rescorers:
            collect = functools.partial(rescored, request, rescorers)
        groups = Groups(request, options.group) if options.group else None
        ranked = ([], []) if not depth else groups.first(collect, depth) if groups else collect(depth)
        return Hits(request, ranked, offset, groups)


def _depth(k: int, offset: int, documents: int) -> int:
    """Return how many documents must be ranked to fill a page."""
    try:
        if k >= 0 and offset >= 0:
            return min(k.__index__() + offset.__index__(), documents) if k else 0
    except TypeError, AttributeError:
        pass
    raise InputError(f"k and offset must be whole numbers, 0 or more, not {k!r} and {offset!r}")
