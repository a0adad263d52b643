"""Run systems on a collection, and gather their measures."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from arsearch.compute.kernels import mode, pinned
from arsearch.compute.threads import spans
from arsearch.errors import InputError
from arsearch.evaluation.collection import Collection, Progress, no_progress, open_collection
from arsearch.evaluation.experiment import TIMED_DEPTH, Design, Experiment, Result, Row
from arsearch.evaluation.measures import STANDARD, NamedMeasures, Ranking, standard_measures
from arsearch.evaluation.rankers import Ranker, ranker_for
from arsearch.evaluation.report import render_report
from arsearch.evaluation.runs import trec_line
from arsearch.evaluation.systems import System, parse_systems
from arsearch.index import Index, PathLike
from arsearch.retrieval.rankings import DEFAULT_MODEL

# Queries are ranked in batches, so that whole retrieved sets need not fit in memory together.
MAX_HITS_PER_BATCH, MAX_QUERIES_PER_BATCH = 2_000_000, 256
TIMED_QUERIES = 200
EXPORTED_JUDGMENTS = "evaluated.qrels"


def benchmark(
    collection: PathLike | None = None,
    *,
    split: str = "test",
    index: Index | PathLike | None = None,
    queries: PathLike | None = None,
    qrels: PathLike | None = None,
    tagger: str | None = None,
    per_query: bool = False,
    report: PathLike | None = None,
    runs: PathLike | None = None,
    scheduler: str | None = None,
    **design: Any,
) -> list[Row]:
    """Compare systems on a BEIR folder, or on an index with queries and qrels; return the rows of `arsearch bench`.

    The further keywords are the fields of `Design`. `report` is an HTML file to write, and `runs` a folder.
    """
    chosen = Design(**design)
    with open_collection(collection, split=split, index=index, queries=queries, qrels=qrels, tagger=tagger) as opened:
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
    named = NamedMeasures(design.measure_names)
    systems = _systems(design, collection)
    rankers = {system: ranker_for(system, collection, scheduler) for system in systems}
    if report:
        Path(report).parent.mkdir(parents=True, exist_ok=True)
    if runs:
        _export_judgments(collection, Path(runs))
    results = []
    with progress("Ranking queries", len(systems) * len(collection.queries)) as advance:
        for system, ranker in rankers.items():
            batches = _rankings(collection, design, system, ranker, advance)
            result = _measure(collection, system, _exported(batches, collection, system, runs), named)
            result.costs |= ranker.sizes()
            results.append(result)
    # Timed last, when every kernel is warm and all run in the same way.
    with pinned(mode.compiled):
        for result in results if design.timing or report else ():
            if not result.system.run:
                result.costs["query_ms"] = _milliseconds_per_query(rankers[result.system], list(collection.queries))
    experiment = Experiment(collection, design, results)
    if report:
        Path(report).write_text(render_report(experiment), encoding="utf-8", errors="replace")
    return experiment


def _systems(design: Design, collection: Collection) -> list[System]:
    """Return the systems named, after any baseline that they need and do not include."""
    systems, baselines = (parse_systems(n or (), collection.index.units) for n in (design.systems, design.baseline))
    if not systems:
        raise InputError("there are no systems to compare")
    models = {system.model or DEFAULT_MODEL for system in systems}
    needed = [baseline for baseline in baselines if baseline.model in models] or baselines
    return [baseline for baseline in needed if baseline not in systems] + systems


Batches = Iterator[tuple[list[str], list[Ranking]]]


def _rankings(
    collection: Collection, design: Design, system: System, ranker: Ranker, advance: Callable[[int], object]
) -> Batches:
    queries, depth = list(collection.queries), min(design.cutoff or len(collection.index), len(collection.index))
    # The engine already has trec_eval's order, unless percent-encoding changes that of the ids.
    places = None if system.is_own and collection.ids.are_as_stored else collection.ids.places()
    for start, stop in spans(len(queries), min(MAX_QUERIES_PER_BATCH, MAX_HITS_PER_BATCH // depth + 1)):
        rankings = []
        for ranked in ranker.rank(queries[start:stop], depth):
            scores, documents = np.array(ranked[0], np.float32), np.array(ranked[1], np.int64)
            if places is not None:
                order = np.lexsort((places[documents], scores))[::-1]
                scores, documents = scores[order], documents[order]
            passing = len(scores) if design.threshold is None else np.count_nonzero(scores >= design.threshold)
            rankings.append(Ranking(scores[:passing][: design.cutoff], documents[:passing][: design.cutoff]))
        yield queries[start:stop], rankings
        advance(stop - start)


def _measure(collection: Collection, system: System, batches: Batches, named: NamedMeasures) -> Result:
    standard, retrieved, others = [], list[int](), defaultdict[str, list[float]](list)
    for queries, rankings in batches:
        for _, documents in rankings:
            standard.append(standard_measures(documents, *collection.relevant[len(retrieved)]))
            retrieved.append(len(documents))
        for name, values in named.of(collection, queries, rankings).items():
            others[name] += values
    means, curves = map(np.array, zip(*standard, strict=True))
    columns = dict(zip(STANDARD, means.T, strict=True)) | {name: np.array(own) for name, own in others.items()}
    return Result(system, columns, np.array(retrieved), curves)


def _export_judgments(collection: Collection, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (path := folder / EXPORTED_JUDGMENTS).resolve() != collection.files["judgments"].resolve():
        lines = (f"{q} 0 {d} {grade}\n" for q, grades in collection.judgments.items() for d, grade in grades.items())
        path.write_text("".join(lines), encoding="utf-8", newline="\n")


def _exported(batches: Batches, collection: Collection, system: System, folder: PathLike | None) -> Batches:
    """Pass the batches on, writing them as a TREC run if there is a folder for it."""
    if not folder:
        yield from batches
        return
    tag, names = re.sub(r"[^\w+=.]+", "-", system.name), collection.ids.names
    with Path(folder, f"{tag}.run").open("w", encoding="utf-8", newline="\n") as file:
        for queries, rankings in batches:
            for query, (scores, documents) in zip(queries, rankings, strict=True):
                hits = enumerate(zip(documents.tolist(), scores.tolist(), strict=True), 1)
                file.writelines(f"{trec_line(query, names[d], rank, score, tag)}\n" for rank, (d, score) in hits)
            yield queries, rankings


def _milliseconds_per_query(ranker: Ranker, queries: list[str]) -> float:
    sample = queries[:: math.ceil(len(queries) / TIMED_QUERIES)]
    start = time.perf_counter()
    for query in sample:
        ranker.rank([query], TIMED_DEPTH)
    return 1000 * (time.perf_counter() - start) / len(sample)
