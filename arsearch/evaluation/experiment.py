"""An experiment: its design, and what each system measured."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.evaluation import significance
from arsearch.evaluation.collection import Collection
from arsearch.evaluation.measures import STANDARD, measure_key
from arsearch.evaluation.systems import GRID, Named, System, TermsFunction, name_functions, parse_systems
from arsearch.evaluation.tuning import DEFAULT_FOLDS, Tuning
from arsearch.indexing.units import UNITS
from arsearch.meaning.embedder import EmbedChoice
from arsearch.meaning.reranker import RerankChoice
from arsearch.retrieval.ranking.rankings import DEFAULT_MODEL

type Row = dict[str, Any]
TIMED_DEPTH = 10  # The hits asked of a query that is timed.


@dataclass(frozen=True)
class Design:
    """What to run and what to measure. A `cutoff` or a score `threshold` shortens every ranking.

    `compare_on` is the measure that is tested, and that a sweep's `folds` choose by.
    """

    systems: Named | Iterable[Named] = GRID
    measures: str | Sequence[str] = ()
    cutoff: int | None = None
    threshold: float | None = None
    baseline: Named | None = None
    compare_on: str = "ndcg@10"
    timing: bool = False
    folds: int = DEFAULT_FOLDS
    stop_lists: Mapping[str, Iterable[str]] = field(default_factory=dict)
    reranker: RerankChoice = True

    def __post_init__(self) -> None:
        if self.cutoff is not None and not (isinstance(self.cutoff, int) and self.cutoff > 0):
            raise InputError(f"the cut-off must be a whole number, 1 or more, not {self.cutoff!r}")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"the threshold must be a finite number, not {self.threshold}")
        if not (isinstance(self.folds, int) and self.folds > 1):
            raise InputError(f"the number of folds must be a whole number, 2 or more, not {self.folds!r}")
        if not isinstance(self.stop_lists, Mapping):
            raise InputError('stop_lists must be lists of words by name, as in {"short": words} for term:stop=short')
        if len({system.unit for system in self.baselines()}) > 1:
            raise InputError(f"the baseline must be one system, not {self.baseline!r}")
        if not self.named_systems():
            raise InputError("there are no systems to compare")
        settings = (setting for system in self.named_systems() + self.baselines() for setting in system.settings())
        for name in self.stop_lists.keys() - {setting.option("stop") for setting in settings}:
            raise InputError(f"no system uses the stop list {name}: name it in one, as in term:stop={name}")

    def named_systems(self, units: Sequence[str] = UNITS) -> list[System]:
        return parse_systems(name_functions(self._given)[0], units, self._functions)

    def baselines(self) -> list[System]:
        return parse_systems(name_functions(self._given_baseline)[0], UNITS, self._functions)

    @cached_property
    def _given(self) -> list[Named]:
        is_one = isinstance(self.systems, str | Mapping) or not isinstance(self.systems, Iterable)
        return cast(list[Named], [self.systems] if is_one else list(cast(Iterable[Named], self.systems)))

    @property
    def _given_baseline(self) -> list[Named]:
        return [self.baseline] if self.baseline else []

    @cached_property
    def _functions(self) -> dict[str, TermsFunction]:
        return name_functions(self._given + self._given_baseline)[1]

    def with_baseline(self, baseline: str) -> Design:
        return replace(self, systems=self._given, baseline=baseline)

    def embedding(self, given: EmbedChoice, has_index: bool) -> EmbedChoice:
        """To name a system of vectors is to ask for the default model, unless it is given or an index records it."""
        needs_vectors = any(system.has_vectors for system in self.named_systems() + self.baselines())
        return True if needs_vectors and given is None and not has_index else given

    @property
    def measure_names(self) -> list[str]:
        given = [self.measures] if isinstance(self.measures, str) else self.measures
        return list(dict.fromkeys(map(measure_key, [*STANDARD, *given, self.compare_on])))


@dataclass
class Result:
    """One system's measures. Each array has an element, or a row, for each query."""

    system: System
    values: dict[str, Array]
    retrieved: Array
    curves: Array
    costs: dict[str, float] = field(default_factory=dict)
    tuning: Tuning | None = None


@dataclass
class Experiment:
    collection: Collection
    design: Design
    results: list[Result]

    def baseline_of(self, result: Result) -> Result | None:
        """A baseline named without a model stands for the one with the system's own model."""
        named = self.design.baselines()
        found = [other for other in self.results if other.system in named]
        found.sort(key=lambda other: (other.system.model != result.system.model, other.system.model != DEFAULT_MODEL))
        return found[0] if found and found[0] is not result else None

    def differences(self) -> dict[System, Array]:
        """Return what each system, other than a baseline, gains on its baseline for each query."""
        key = measure_key(self.design.compare_on)
        return {
            result.system: significance.differences(result.values[key], baseline.values[key])
            for result in self.results
            if (baseline := self.baseline_of(result))
        }

    def rows(self) -> list[Row]:
        """Return a row for each system, with its means over the queries."""
        differences = self.differences()
        comparisons = dict(zip(differences, significance.compare(list(differences.values())), strict=True))
        rows = []
        for result in self.results:
            row: Row = {"unit": result.system.unit, "model": result.system.model}
            row |= {name: float(values.mean()) for name, values in result.values.items()}
            row |= {"queries": len(result.retrieved), "no_hits": int(np.count_nonzero(result.retrieved == 0))}
            row |= {"retrieved": float(result.retrieved.mean()), **result.costs}
            if baseline := self.baseline_of(result):
                row |= {"baseline": baseline.system.name, "compared_on": measure_key(self.design.compare_on)}
                row |= comparisons[result.system]._asdict()
            if tuning := result.tuning:
                row |= {"best": tuning.best.unit, "chosen": [setting.unit for setting in tuning.chosen]}
                row["sweep"] = {setting.unit: mean for setting, mean in tuning.means.items()}
            rows.append(row | {"interpolated_precision": result.curves.mean(axis=0).tolist()})
        return rows

    def query_rows(self) -> list[Row]:
        """Return a row for each query and system."""
        return [
            {"query": query, "text": text, "unit": result.system.unit, "model": result.system.model}
            | {name: float(values[number]) for name, values in result.values.items()}
            | {"retrieved": int(result.retrieved[number]), "relevant": len(self.collection.relevant[number][0])}
            for number, (query, text) in enumerate(self.collection.queries.items())
            for result in self.results
        ]
