"""Compare systems with baselines, query by query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array

CONFIDENCE, SIGNIFICANCE = 0.95, 0.05
MARK = "†"
# Smaller differences come from the order of a sum.
_DIGITS = 12


class Comparison(NamedTuple):
    """The mean difference with its confidence interval, and a two-sided paired t-test. One query allows neither."""

    difference: float
    ci_low: float | None
    ci_high: float | None
    wins: int
    ties: int
    losses: int
    p: float | None
    p_holm: float | None


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE


def differences(values: Array, baseline: Array) -> Array:
    return (values - baseline).round(_DIGITS)


def compare(all_differences: Sequence[Array]) -> list[Comparison]:
    """Test each system's differences from its baseline, correcting for the number of systems by Holm's method."""
    tests = [_t_test(own) for own in all_differences]
    corrected = holm([1.0 if p is None else p for _, _, p in tests])
    comparisons = []
    for own, (low, high, p), p_holm in zip(all_differences, tests, corrected, strict=True):
        wins, ties, losses = (int(np.count_nonzero(np.sign(own) == sign)) for sign in (1, 0, -1))
        comparisons.append(Comparison(float(own.mean()), low, high, wins, ties, losses, p, p and p_holm))
    return comparisons


def holm(p_values: Sequence[float]) -> list[float]:
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1).tolist()


def _t_test(values: Array) -> tuple[float | None, float | None, float | None]:
    from scipy.stats import ttest_1samp

    if len(values) < 2:
        return None, None, None
    if not np.ptp(values):
        # Without variance t is undefined; this is its limit.
        return float(values[0]), float(values[0]), 0.0 if values[0] else 1.0
    test = ttest_1samp(values, 0)
    low, high = test.confidence_interval(CONFIDENCE)
    return float(low), float(high), float(test.pvalue)
