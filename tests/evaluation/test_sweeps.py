import numpy as np
import pytest

import arsearch
from arsearch.evaluation.tuning import cross_validate, deal_folds


def test_a_query_does_not_choose_its_own_setting():
    folds = deal_folds(["b", "a", "d", "c"], 2)
    tuning = cross_validate({"odd": np.array([1, 0, 1, 0]), "even": np.array([0, 0.9, 0, 0.9])}, folds)
    assert folds == {"a": 0, "b": 1, "c": 0, "d": 1}
    assert (tuning.chosen, tuning.best) == (["odd", "even"], "odd")


@pytest.mark.parametrize("sweep", ["term:k1=0.1,3:b=0,1", "ngrams:n=2,5:k1=0.1,3"])
def test_a_sweep_reports_what_its_settings_score_on_held_out_queries(sample_files, tmp_path, sweep):
    options = sample_files | {"compare_on": "map", "folds": 4}
    (row,) = arsearch.benchmark(**options, systems=sweep, runs=tmp_path)
    alone = arsearch.benchmark(**options, systems=[f"{name}:bm25" for name in row["sweep"]], per_query=True)
    values = {name: [r["map"] for r in alone if r["unit"] == name] for name in row["sweep"]}
    held_out = []
    for query in range(row["queries"]):
        best = max(values, key=lambda name: sum(v for q, v in enumerate(values[name]) if q % 4 != query % 4))
        assert best == row["chosen"][query % 4]
        held_out.append(values[best][query])
    assert len({*row["sweep"].values()}) == 4
    assert row["sweep"] == pytest.approx({name: np.mean(own) for name, own in values.items()})
    assert row["map"] == pytest.approx(np.mean(held_out))
    (run,) = tmp_path.glob("*.run")
    assert arsearch.benchmark(**options, systems=f"run:{run}")[0]["map"] == row["map"]


def test_a_long_sweep_can_be_exported(small_beir, scores):
    values = ",".join(f"0.{number}23456789" for number in range(30))
    assert len(scores(small_beir, systems=f"term:b={values}", folds=2)) == 4


def test_a_sweep_has_limits(small_beir):
    with pytest.raises(arsearch.InputError, match="5 folds needs as many queries, and there are 2"):
        arsearch.benchmark(small_beir, systems="all:b=0,1")
    values = ",".join(map(str, range(40)))
    with pytest.raises(arsearch.InputError, match="limit of 1,000 settings"):
        arsearch.benchmark(small_beir, systems=f"all:k1={values}:root={values}")
