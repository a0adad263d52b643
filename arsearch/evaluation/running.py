"""Run systems on a collection, and gather their measures."""

import math
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from arsearch.compute.kernels import Array, mode, pinned
from arsearch.compute.threads import spans
from arsearch.evaluation.collection import Collection, Progress, no_progress, open_collection
from arsearch.evaluation.experiment import TIMED_DEPTH, Design, Experiment, Result, Row
from arsearch.evaluation.measures import Measures, Ranking, measure_key
from arsearch.evaluation.rankers import Ranker, Rankers, TunedRanker
from arsearch.evaluation.report import render_report
from arsearch.evaluation.runs import trec_line
from arsearch.evaluation.systems import System
from arsearch.evaluation.tuning import cross_validate, deal_folds
from arsearch.index import Index, PathLike
from arsearch.meaning.embedder import EmbedChoice
from arsearch.retrieval.ranking.rankings import DEFAULT_MODEL

# Queries are ranked in batches, so that whole retrieved sets need not fit in memory together.
MAX_HITS_PER_BATCH, MAX_QUERIES_PER_BATCH = 2_000_000, 256
TIMED_QUERIES = 200
EXPORTED_JUDGMENTS = "evaluated.qrels"
MAX_FILE_NAME_BYTES = 240  # With a checksum and the suffix, within what file systems allow.


def benchmark(
    collection: PathLike | None = None,
    *,
    split: str = "test",
    index: Index | PathLike | None = None,
    queries: object = None,
    qrels: object = None,
    topic_fields: str | Iterable[str] | None = None,
    tagger: str | None = None,
    passages: int | None = None,
    embed: EmbedChoice = None,
    per_query: bool = False,
    report: PathLike | None = None,
    runs: PathLike | None = None,
    scheduler: str | None = None,
    **design: Any,
) -> list[Row]:
    """Compare systems on a BEIR folder, or on an index with queries and qrels; return the rows of `arsearch bench`.

    `queries` and `qrels` are each a path, a mapping, a list or a DataFrame. The further keywords are the
    fields of `Design`. `report` is an HTML file to write, and `runs` a folder.
    """
    chosen = Design(**design)
    with open_collection(
        collection,
        split=split,
        index=index,
        queries=queries,
        qrels=qrels,
        topic_fields=topic_fields,
        tagger=tagger,
        passages=passages,
        embed=chosen.embedding(embed, index is not None),
    ) as opened:
        experiment = run_experiment(opened, chosen, report=report, runs=runs, scheduler=scheduler)
        return experiment.query_rows() if per_query else experiment.rows()


def run_experiment(
    collection: Collection,
    design: Design,
    *,
    report: PathLike | None = None,
    runs: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Experiment:
    """Measure every system. A query with no hits counts as zero."""
    measures, queries = Measures(design.measure_names, collection), list(collection.queries)
    systems = _systems(design, collection)
    sweeps = {system: settings for system in systems if len(settings := system.settings()) > 1}
    folds = deal_folds(queries, design.folds) if sweeps else {}
    with Rankers(collection, design.stop_lists, scheduler, design.reranker) as factory:
        # Made first, so that a system that cannot run is refused before any has.
        with progress("Preparing systems", len(systems)) as advance:
            rankers = {}
            for system in systems:
                rankers[system] = factory.of(system.settings()[0])
                advance(1)
        if report:
            Path(report).parent.mkdir(parents=True, exist_ok=True)
        if runs:
            _export_judgments(collection, Path(runs))
        results, places = [], collection.ids.places()
        passes = len(systems) + sum(map(len, sweeps.values()))
        with progress("Ranking queries", passes * len(queries)) as advance:

            def measured(system: System, ranker: Ranker, folder: PathLike | None = None) -> Result:
                batches = _rankings(collection, design, ranker, places, advance)
                return _measure(system, _exported(batches, collection, system, folder), measures)

            for system in systems:
                tuning = None
                if system in sweeps:
                    key = measure_key(design.compare_on)
                    tuning = cross_validate({s: measured(s, factory.of(s)).values[key] for s in sweeps[system]}, folds)
                    rankers[system] = TunedRanker(tuning, factory.of)
                result = measured(system, rankers[system], runs)
                results.append(replace(result, costs=dict(rankers[system].sizes()), tuning=tuning))
        # Timed last, when every kernel is warm and all run in the same way.
        with pinned(mode.compiled):
            for result in results if design.timing or report else ():
                if not result.system.run:
                    result.costs["query_ms"] = _milliseconds_per_query(rankers[result.system], queries)
    experiment = Experiment(collection, design, results)
    if report:
        Path(report).write_text(render_report(experiment), encoding="utf-8", errors="replace")
    return experiment


def _systems(design: Design, collection: Collection) -> list[System]:
    """Return the systems named, after any baseline that they need and do not include."""
    systems, baselines = design.named_systems(collection.index.units), design.baselines()
    models = {system.model or DEFAULT_MODEL for system in systems}
    needed = [baseline for baseline in baselines if baseline.model in models] or baselines
    return [baseline for baseline in needed if baseline not in systems] + systems


type Batches = Iterator[tuple[list[str], list[Ranking]]]


def _rankings(
    collection: Collection, design: Design, ranker: Ranker, places: Array, advance: Callable[[int], object]
) -> Batches:
    queries, pieces, size = list(collection.queries), collection.ids.most_pieces, len(collection.index)
    depth = min(design.cutoff * pieces, size) if design.cutoff else size
    for start, stop in spans(len(queries), min(MAX_QUERIES_PER_BATCH, MAX_HITS_PER_BATCH // depth + 1)):
        rankings = []
        for ranked in ranker.rank(queries[start:stop], depth):
            scores, documents = np.array(ranked[0], np.float64), np.array(ranked[1], np.int64)
            order = np.lexsort((places[documents], scores))[::-1]  # As in trec_eval: ties by id, descending.
            if collection.ids.has_pieces:
                order = order[np.sort(np.unique(documents[order], return_index=True)[1])]
            if design.threshold is not None:
                order = order[scores[order] >= design.threshold]
            rankings.append(Ranking(scores[order[: design.cutoff]], documents[order[: design.cutoff]]))
        yield queries[start:stop], rankings
        advance(stop - start)


def _measure(system: System, batches: Batches, measures: Measures) -> Result:
    columns: dict[str, list[float]] = {name: [] for name in measures.names}
    retrieved, curves = list[int](), list[Array]()
    for queries, rankings in batches:
        values, own_curves = measures.of(queries, rankings)
        for name, column in columns.items():
            column += values[name]
        retrieved += (len(ranking.documents) for ranking in rankings)
        curves += own_curves
    return Result(system, {name: np.array(own) for name, own in columns.items()}, np.array(retrieved), np.array(curves))


def _export_judgments(collection: Collection, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (path := folder / EXPORTED_JUDGMENTS).resolve() not in map(Path.resolve, collection.files.values()):
        lines = (f"{q} 0 {d} {grade}\n" for q, grades in collection.judgments.items() for d, grade in grades.items())
        path.write_text("".join(lines), encoding="utf-8", newline="\n")


def _exported(batches: Batches, collection: Collection, system: System, folder: PathLike | None) -> Batches:
    """Pass the batches on, writing them as a TREC run if there is a folder for it."""
    if not folder:
        yield from batches
        return
    tag, names = _file_name(system), collection.ids.names
    with Path(folder, f"{tag}.run").open("w", encoding="utf-8", newline="\n") as file:
        for queries, rankings in batches:
            for query, (scores, documents) in zip(queries, rankings, strict=True):
                hits = enumerate(zip(documents.tolist(), scores.tolist(), strict=True), 1)
                file.writelines(f"{trec_line(query, names[d], rank, score, tag)}\n" for rank, (d, score) in hits)
            yield queries, rankings


def _file_name(system: System) -> str:
    name = re.sub(r"[^\w+=.]+", "-", system.name).encode()
    if len(name) <= MAX_FILE_NAME_BYTES:
        return name.decode()
    return f"{name[:MAX_FILE_NAME_BYTES].decode(errors='ignore')}-{zlib.crc32(name):08x}"


def _milliseconds_per_query(ranker: Ranker, queries: list[str]) -> float:
    sample = queries[:: math.ceil(len(queries) / TIMED_QUERIES)]
    start = time.perf_counter()
    for query in sample:
        ranker.rank([query], TIMED_DEPTH)
    return 1000 * (time.perf_counter() - start) / len(sample)
