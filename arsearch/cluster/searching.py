"""Workers count, and then score, their own segments; the coordinator sums the counts and merges the best."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arsearch.cluster.connection import connect, unseen
from arsearch.compute.kernels import Array
from arsearch.compute.threads import spans
from arsearch.errors import InputError
from arsearch.indexing.manifest import Manifest
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.storage import StoredFile
from arsearch.indexing.units import Settings
from arsearch.retrieval.query.plan import Clause, Plan
from arsearch.retrieval.query.tree import Plain, Query, as_query
from arsearch.retrieval.ranking.engine import Engine, Prepared, Ranked, Scoring
from arsearch.retrieval.ranking.weights import Scorer
from arsearch.retrieval.results.hits import Hits
from arsearch.retrieval.searcher import Options, Searcher

QUERIES_PER_CALL, PLACES_PER_CALL = 2000, 2_000_000
SEGMENTS_KEPT_OPEN = 256


class Shard(NamedTuple):
    """One segment of one commit."""

    folder: Path
    file: StoredFile
    deleted: tuple[int, ...]


def search_on_cluster(
    address: str, searcher: Searcher, queries: Sequence[str | Query], k: int, prepared: Prepared, options: Options
) -> list[Hits]:
    """Rank plain words on the workers. The few queries that must read text, as stop words do, are ranked here."""
    if not options.only_ranks or not all(
        isinstance(node, Plain) for query in queries for node in as_query(query).nodes
    ):
        raise InputError(
            "a cluster ranks plain words only:"
            " search here to use operators, where, match, sort, group, expand, rerank or vectors"
        )
    requests = [searcher.request(query, prepared, options) for query in queries]
    remote = [request for request in requests if request.is_ranked_by_lists]
    plans = [request.matcher.plan.ranking_clauses() for request in remote]
    rankings = dict(zip(remote, rank_on_cluster(address, searcher.engine, prepared, plans, k), strict=True))
    return [Hits(request, rankings.get(request) or (request.best(k) if k else ([], []))) for request in requests]


def rank_on_cluster(
    address: str, engine: Engine, prepared: Prepared, plans: Sequence[list[Clause]], k: int
) -> list[Ranked]:
    """Return each query's best k, exactly as a local search does."""
    snapshot = engine.snapshot
    k = min(k, engine.starts[-1])
    if not k:
        return [([], []) for _ in plans]
    shards = [
        Shard(snapshot.folder, file, tuple(part.deleted.tolist()))
        for file, part in zip(snapshot.manifest.segments, snapshot.parts, strict=True)
    ]
    size = min(QUERIES_PER_CALL, PLACES_PER_CALL // k + 1)
    batches = [Plan.of(plans[start:stop]) for start, stop in spans(len(plans), size)]
    # A worker has its documents' lengths; the cosine's norms depend on the whole collection.
    norms = [own.norms if prepared.ranking.is_cosine else None for own in prepared.scoring.documents]
    with connect(address) as cluster:
        counts = iter(cluster.map(_count, [(shard, plan) for plan in batches for shard in shards]))
        for plan in batches:
            plan.clauses["df"] = sum(next(counts) for _ in shards)
        calls = [
            (*own, prepared.scoring.scorer, plan, k)
            for plan in batches
            for own in zip(shards, engine.starts, norms, strict=False)
        ]
        results = cluster.map(_rank, calls)
    return [
        engine.merge(rankings, k)
        for start, stop in spans(len(results), len(shards))
        for rankings in zip(*results[start:stop], strict=True)
    ]


@functools.lru_cache(SEGMENTS_KEPT_OPEN)
def _engine(shard: Shard) -> Engine:
    if not (shard.folder / shard.file.name).exists():
        raise unseen(shard.folder / shard.file.name)
    manifest = Manifest(Settings(), "", segments=(shard.file,), deleted={shard.file.name: list(shard.deleted)})
    return Engine(Snapshot(shard.folder, manifest))


def _count(shard: Shard, plan: Plan) -> Array:
    """Kernels write to a plan, and Dask may hand over read-only or shared arrays: hence the copies."""
    return _engine(shard).count(plan.copy()).plan.clauses["df"].copy()


def _rank(shard: Shard, start: int, norms: Array | None, scorer: Scorer, plan: Plan, k: int) -> list[Ranked]:
    engine = _engine(shard)
    located = engine.count(plan.copy())
    located.plan.clauses["df"] = plan.clauses["df"]
    documents = engine.documents(None if norms is None else [np.array(norms)])
    rankings = engine.rank(Scoring(scorer._replace(policy=np.array(scorer.policy)), documents), located, k)
    return [(scores, [start + document for document in documents]) for scores, documents in rankings]
