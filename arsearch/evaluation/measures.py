"""Measure rankings as trec_eval 9 does. The usual measures are computed here, and any other by ir-measures."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from subprocess import SubprocessError
from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError, MissingExtraError, import_extra
from arsearch.evaluation.collection import Collection

STANDARD = ("precision", "recall", "f1", "map", "ndcg@10")
RECALL_LEVELS = np.arange(11) / 10


class Ranking(NamedTuple):
    """One query's retrieved set, best first."""

    scores: Array  # float64
    documents: Array


class Found(NamedTuple):
    """The relevant documents in the first `depth` places of a ranking."""

    ranks: Array  # Counted from 1.
    gains: Array
    ideal: Array  # The grades of all the query's relevant documents, highest first.
    retrieved: int
    depth: int | None = None

    def precisions(self) -> Array:
        return np.arange(1, len(self.ranks) + 1) / self.ranks


def _ndcg(found: Found) -> float:
    ideal = found.ideal[: found.depth]
    return (found.gains / np.log2(found.ranks + 1)).sum() / (ideal / np.log2(np.arange(len(ideal)) + 2)).sum()


type Formula = Callable[[Found], float]
# By their names in lower case. An @ stands for a cut-off.
_SYNONYMS: dict[str, Formula] = {
    "precision p@ precision@": lambda found: len(found.ranks) / (found.depth or found.retrieved),
    "recall r@ recall@": lambda found: len(found.ranks) / len(found.ideal),
    "f1": lambda found: 2 * len(found.ranks) / (found.retrieved + len(found.ideal)),
    "map map@ ap ap@": lambda found: found.precisions().sum() / len(found.ideal),
    "ndcg ndcg@": _ndcg,
    "rr rr@ mrr mrr@": lambda found: 1 / found.ranks[0],
    "rprec": lambda found: int((found.ranks <= len(found.ideal)).sum()) / len(found.ideal),
    "success@": lambda _: 1.0,
}
_FORMULAS = {name: formula for names, formula in _SYNONYMS.items() for name in names.split()}
_USUAL_NAMES = "P@k, R@k, AP@k, nDCG@k, RR@k, Success@k, nDCG, RR, Rprec"
_NAME = re.compile(r"([a-z1]+)|([a-z]+@)([1-9]\d{0,8})")


def measure_key(name: str) -> str:
    """Return the key under which a measure is reported."""
    return name.lower() if name.lower() in STANDARD else name


class Measures:
    """Computes some named measures for batches of a collection's queries."""

    def __init__(self, names: Iterable[str], collection: Collection) -> None:
        self.names, self._collection = list(names), collection
        self._relevant = dict(zip(collection.queries, collection.relevant, strict=True))
        self._usual = {name: usual for name in self.names if (usual := _usual(name))}
        self._others = {name: _parse(name) for name in self.names if name not in self._usual}

    def of(self, queries: Sequence[str], rankings: Sequence[Ranking]) -> tuple[dict[str, list[float]], list[Array]]:
        """Return each measure's value for each query, and each query's interpolated precision."""
        founds = [_found(r.documents, *self._relevant[query]) for query, r in zip(queries, rankings, strict=True)]
        values = {name: [_value(found, *usual) for found in founds] for name, usual in self._usual.items()}
        if self._others:
            values |= _by_ir_measures(self._others, self._collection, queries, rankings)
        return values, list(map(_interpolated_precision, founds))


def _usual(name: str) -> tuple[Formula, int | None] | None:
    match = _NAME.fullmatch(name.lower())
    formula = _FORMULAS.get(match[1] or match[2]) if match else None
    return (formula, int(match[3]) if match[3] else None) if match and formula else None


def _found(documents: Array, relevant: Array, grades: Array) -> Found:
    """`relevant` is increasing, and `grades` go with it. A grade is nDCG's gain."""
    places = np.flatnonzero(np.isin(documents, relevant))
    return Found(places + 1, grades[relevant.searchsorted(documents[places])], np.sort(grades)[::-1], len(documents))


def _value(found: Found, formula: Formula, depth: int | None) -> float:
    """Every measure is 0 where nothing relevant is found, so formulas need not think of that."""
    count = len(found.ranks) if depth is None else found.ranks.searchsorted(depth, "right")
    return formula(found._replace(ranks=found.ranks[:count], gains=found.gains[:count], depth=depth)) if count else 0.0


def _interpolated_precision(found: Found) -> Array:
    best_from = np.append(np.maximum.accumulate(found.precisions()[::-1])[::-1], 0)
    # Version 9 rounds a recall level up to a number of documents, as the textbook does; 10 rounds to the nearest.
    needed = (RECALL_LEVELS * len(found.ideal) + 0.9).astype(int)
    return best_from[np.clip(needed - 1, 0, len(found.ranks))]


def _by_ir_measures(
    measures: dict[str, Any], collection: Collection, queries: Sequence[str], rankings: Sequence[Ranking]
) -> dict[str, list[float]]:
    import ir_measures

    # Only the hits that some measure reads are handed over.
    cutoffs = [not m.params.get("judged_only") and m.params.get("cutoff") for m in measures.values()]
    depth = max(cutoffs) if all(cutoffs) else None
    # Some providers take only numbers as query ids, and they break ties in different ways: so ranks are given.
    names, numbers = collection.ids.names, [str(number) for number in range(1, len(queries) + 1)]
    judgments = {number: collection.judgments[query] for number, query in zip(numbers, queries, strict=True)}
    run = {
        number: {names[document]: 1 / rank for rank, document in enumerate(documents[:depth].tolist(), 1)}
        for number, (_, documents) in zip(numbers, rankings, strict=True)
        if len(documents)
    }
    try:
        metrics = ir_measures.iter_calc(set(measures.values()), judgments, run) if run else ()
        values = {(metric.measure, metric.query_id): metric.value for metric in metrics}
    except (ArithmeticError, OSError, RuntimeError, SubprocessError, TypeError, ValueError) as error:
        raise InputError(f"ir-measures cannot compute {', '.join(measures)}: {_one_line(error)}") from None
    return {name: [values.get((m, number), 0.0) for number in numbers] for name, m in measures.items()}


def _parse(name: str) -> Any:
    try:
        ir_measures = import_extra("ir_measures", "measures")
    except MissingExtraError as error:
        raise MissingExtraError(f"the measure {name!r} is none of {_USUAL_NAMES}, so {error}") from None
    try:
        measure = _named({known.lower(): own for known, own in ir_measures.measures.registry.items()}, name)
        measure.validate_params()
        if measure.params.get("cutoff", 1) < 1:
            raise ValueError("a cut-off must be 1 or more")
        ir_measures.evaluator([measure], {"1": {"d": 1}})
    except (AssertionError, KeyError, RuntimeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot use the measure {name!r} ({_one_line(error)}): name {_USUAL_NAMES}, or one of ir-measures"
        ) from None
    return measure


def _named(registry: dict[str, Any], name: str) -> Any:
    """Read a name such as `P(rel=2)@5`. The parser of ir-measures 0.4 needs classes that Python 3.14 removed."""

    def read(node: ast.expr) -> Any:
        match node:
            case ast.Name(base) if base.lower() in registry:
                return registry[base.lower()]
            case ast.Call(measure, [], keywords):
                return read(measure)(**{str(own.arg): ast.literal_eval(own.value) for own in keywords})
            case ast.BinOp(measure, ast.MatMult(), cutoff):
                return read(measure) @ ast.literal_eval(cutoff)
        raise ValueError("there is no such measure")

    return read(ast.parse(name, mode="eval").body)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
