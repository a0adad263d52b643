"""Measure rankings as trec_eval does. The standard measures are computed here, and any other by ir-measures."""

from collections.abc import Iterable, Sequence
from subprocess import SubprocessError
from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.evaluation.collection import Collection

STANDARD = ("precision", "recall", "f1", "map", "ndcg@10")
RECALL_LEVELS = np.arange(11) / 10
_DISCOUNTS = 1 / np.log2(np.arange(10) + 2)


class Ranking(NamedTuple):
    """One query's retrieved set, best first."""

    scores: Array  # float32
    documents: Array


def standard_measures(documents: Array, relevant: Array, grades: Array) -> tuple[list[float], Array]:
    """Return the STANDARD measures, and the interpolated precision at the RECALL_LEVELS.

    `relevant` is increasing, and `grades` go with it. A grade is nDCG's gain.
    """
    places = np.flatnonzero(np.isin(documents, relevant))
    if not len(places):
        return [0.0] * len(STANDARD), np.zeros(len(RECALL_LEVELS))
    precisions = np.arange(1, len(places) + 1) / (places + 1)
    precision, recall = len(places) / len(documents), len(places) / len(relevant)
    top, ideal = places[places < len(_DISCOUNTS)], np.sort(grades)[::-1][: len(_DISCOUNTS)]
    ndcg = grades[relevant.searchsorted(documents[top])] @ _DISCOUNTS[top] / (ideal @ _DISCOUNTS[: len(ideal)])
    best_from = np.append(np.maximum.accumulate(precisions[::-1])[::-1], 0)
    # trec_eval's rounding of a recall level to a number of relevant documents.
    needed = (RECALL_LEVELS * len(relevant) + 0.9).astype(int)
    f1, average_precision = 2 * precision * recall / (precision + recall), precisions.sum() / len(relevant)
    return [precision, recall, f1, average_precision, ndcg], best_from[np.clip(needed - 1, 0, len(places))]


def measure_key(name: str) -> str:
    """Return the key under which a measure is reported."""
    return name.lower() if name.lower() in STANDARD else name


class NamedMeasures:
    """The measures, among some names, that are left to ir-measures."""

    def __init__(self, names: Iterable[str]) -> None:
        self.measures = {name: _parse(name) for name in names if measure_key(name) not in STANDARD}
        # Only the hits that some measure reads are handed over.
        cutoffs = [not m.params.get("judged_only") and m.params.get("cutoff") for m in self.measures.values()]
        self._depth = max(cutoffs) if cutoffs and all(cutoffs) else None

    def of(self, collection: Collection, queries: Sequence[str], rankings: Sequence[Ranking]) -> dict[str, list[float]]:
        if not self.measures:
            return {}
        import ir_measures

        # Some providers take only numbers as query ids, and they break ties in different ways: so ranks are given.
        names, numbers = collection.ids.names, [str(number) for number in range(1, len(queries) + 1)]
        judgments = {number: collection.judgments[query] for number, query in zip(numbers, queries, strict=True)}
        run = {
            number: {names[document]: 1 / rank for rank, document in enumerate(documents[: self._depth].tolist(), 1)}
            for number, (_, documents) in zip(numbers, rankings, strict=True)
            if len(documents)
        }
        try:
            metrics = ir_measures.iter_calc(set(self.measures.values()), judgments, run) if run else ()
            values = {(metric.measure, metric.query_id): metric.value for metric in metrics}
        except (ArithmeticError, OSError, RuntimeError, SubprocessError, TypeError, ValueError) as error:
            raise InputError(f"ir-measures cannot compute {', '.join(self.measures)}: {_one_line(error)}") from None
        return {name: [values.get((m, number), 0.0) for number in numbers] for name, m in self.measures.items()}


def _parse(name: str) -> Any:
    import ir_measures

    base, at, cutoff = name.partition("@")
    spellings = {known.lower(): known for known in ir_measures.measures.registry}
    try:
        measure = ir_measures.parse_measure(spellings.get(base.lower(), base) + at + cutoff)
        measure.validate_params()
        if measure.params.get("cutoff", 1) < 1:
            raise ValueError("a cut-off must be 1 or more")
        ir_measures.evaluator([measure], {"1": {"d": 1}})
    except (AssertionError, KeyError, NameError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot use the measure {name!r} ({_one_line(error)}): name one of ir-measures, such as P@5, RR or Rprec"
        ) from None
    return measure


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
