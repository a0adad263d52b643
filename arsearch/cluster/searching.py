"""Workers count, and then score, their own segments; the coordinator sums the counts and merges the best."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arsearch.cluster.connection import connect, unseen
from arsearch.compute.kernels import Array
from arsearch.compute.threads import spans
from arsearch.indexing.manifest import Manifest
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.storage import StoredFile
from arsearch.indexing.units import Settings
from arsearch.retrieval.engine import Engine, Prepared, Ranked
from arsearch.retrieval.plan import DF, Clause, Plan
from arsearch.retrieval.searcher import Searcher

QUERIES_PER_CALL, PLACES_PER_CALL = 2000, 2_000_000
SEGMENTS_KEPT_OPEN = 256


class Shard(NamedTuple):
    """One segment of one commit."""

    folder: Path
    file: StoredFile
    deleted: tuple[int, ...]


def rank_on_cluster(
    address: str, searcher: Searcher, prepared: Prepared, plans: Sequence[list[Clause]], k: int
) -> list[Ranked]:
    """Return each query's best k, exactly as a local search does."""
    engine, snapshot = searcher.engine, searcher.engine.snapshot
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
    norms = [own.sizes if prepared.ranking.is_cosine else None for own in prepared.documents]
    bare = prepared._replace(documents=[])
    with connect(address) as cluster:
        counts = iter(cluster.map(_count, [(shard, plan) for plan in batches for shard in shards]))
        for plan in batches:
            plan.clauses[:, DF] = sum(next(counts) for _ in shards)
        calls = [(*own, bare, plan, k) for plan in batches for own in zip(shards, engine.starts, norms, strict=False)]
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


def _own_copy(plan: Plan) -> Plan:
    """Kernels write to a plan, and Dask may hand over read-only or shared arrays."""
    return Plan(type(plan.keys)(*map(np.array, plan.keys)), *map(np.array, plan[1:]))


def _count(shard: Shard, plan: Plan) -> Array:
    plan = _own_copy(plan)
    _engine(shard).count(plan, len(plan.starts) - 1)
    return plan.clauses[:, DF].copy()


def _rank(shard: Shard, start: int, norms: Array | None, prepared: Prepared, plan: Plan, k: int) -> list[Ranked]:
    engine = _engine(shard)
    scorer = prepared.scorer._replace(channels=np.array(prepared.scorer.channels))
    prepared = prepared._replace(
        scorer=scorer, documents=engine.documents(None if norms is None else [np.array(norms)])
    )
    rankings = engine.rank(prepared, _own_copy(plan), len(plan.starts) - 1, k)
    return [(scores, [start + document for document in documents]) for scores, documents in rankings]
