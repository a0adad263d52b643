"""Choose among a sweep's settings by cross-validation, so that no query helps to choose the one that ranks it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.evaluation.systems import System

DEFAULT_FOLDS = 5


class Tuning(NamedTuple):
    means: dict[System, float]  # Each setting's mean over all the queries.
    chosen: list[System]  # For each fold, the best setting on the other folds.
    folds: dict[str, int]  # Each query's fold.

    @property
    def best(self) -> System:
        """The setting to use on new queries."""
        return max(self.means, key=self.means.__getitem__)


def deal_folds(queries: Sequence[str], folds: int) -> dict[str, int]:
    """Deal the queries in the order of their ids, so that the order of a file does not matter."""
    if len(queries) < folds:
        raise InputError(f"a sweep over {folds} folds needs as many queries, and there are {len(queries)}")
    fold_of = {query: position % folds for position, query in enumerate(sorted(queries))}
    return {query: fold_of[query] for query in queries}


def cross_validate(values: Mapping[System, Array], folds: dict[str, int]) -> Tuning:
    """`values` has each setting's measure for the queries of `folds`, in that order. The first of equals wins."""
    settings, table, fold_of = list(values), np.array(list(values.values())), np.array(list(folds.values()))
    chosen = [settings[table[:, fold_of != fold].mean(axis=1).argmax()] for fold in np.unique(fold_of)]
    return Tuning(dict(zip(settings, table.mean(axis=1).tolist(), strict=True)), chosen, folds)
