import sys

import numpy as np
import pytest
from scipy import stats

import arsearch
from arsearch.evaluation.significance import compare, holm

TREC_NAMES = {
    "precision": "set_P",
    "recall": "set_recall",
    "f1": "set_F",
    "map": "map",
    "ndcg@10": "ndcg_cut_10",
    "p@5": "P_5",
    "RR": "recip_rank",
    "P@100": "P_100",
    "R@5": "recall_5",
    "AP@5": "map_cut_5",
    "nDCG@5": "ndcg_cut_5",
    "nDCG": "ndcg",
    "Rprec": "Rprec",
    "Success@1": "success_1",
    "Bpref": "bpref",
    "P(rel=1)@5": "P_5",
    "nDCG(dcg='log2')@3": "ndcg_cut_3",
}


@pytest.mark.parametrize("limits", [{}, {"cutoff": 7}, {"threshold": 0.6}])
def test_measures_equal_trec_evals_on_the_exported_runs(tied_beir, tmp_path, limits):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    systems = ["term", "phrase", "all:bm25"]
    rows = arsearch.benchmark(tied_beir, systems=systems, measures=list(TREC_NAMES), runs=tmp_path, **limits)
    judgments = pytrec_eval.parse_qrel((tmp_path / "evaluated.qrels").read_text().splitlines())
    evaluator = pytrec_eval.RelevanceEvaluator(judgments, {*TREC_NAMES.values(), "iprec_at_recall"})
    assert len(rows) == 5
    for row in rows:
        run = pytrec_eval.parse_run((tmp_path / f"{row['unit']}-{row['model']}.run").read_text().splitlines())
        values = evaluator.evaluate(run).values()
        assert row["queries"] == len(judgments) == 28
        assert row["no_hits"] == len(judgments) - len(run) >= 2
        assert all(len(hits) <= limits.get("cutoff", 60) for hits in run.values())
        assert all(min(hits.values()) >= limits.get("threshold", 0) for hits in run.values())
        names = [*TREC_NAMES.values(), *(f"iprec_at_recall_{level / 10:.2f}" for level in range(11))]
        expected = [sum(own[name] for own in values) / len(judgments) for name in names]
        assert [*map(row.get, TREC_NAMES), *row["interpolated_precision"]] == pytest.approx(expected, abs=1e-12)


def test_an_exported_run_measures_the_same_from_outside(tied_beir, tmp_path):
    (own,) = arsearch.benchmark(tied_beir, systems="term:bm25", runs=tmp_path)
    shuffled = tmp_path / "shuffled.txt"
    shuffled.write_text("\n".join(sorted((tmp_path / "term-bm25.run").read_text().splitlines())))
    baseline, outside = arsearch.benchmark(tied_beir, systems=f"run:{shuffled}", baseline="term")
    assert baseline == own
    assert (outside["map"], outside["ties"], outside["p_holm"]) == (own["map"], 28, 1)


def test_an_outside_run_keeps_an_order_that_only_doubles_hold(small_beir, tmp_path, scores):
    # As float32 these scores tie, and the id c would come first. trec_eval ignores the seventh column.
    (tmp_path / "run").write_text("# by hand\nq1 Q0 c 1 16777216 x\nq1 Q0 a 2 16777217 x some note\n")
    options = {"systems": f"run:{tmp_path / 'run'}", "measures": "RR@1"}
    assert arsearch.benchmark(small_beir, **options, per_query=True)[0]["RR@1"] == 1
    assert list(scores(small_beir, **options).items()) == [(("q1", "a"), 16777217), (("q1", "c"), 16777216)]


def test_the_usual_measures_need_no_extra(small_beir, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    (row,) = arsearch.benchmark(small_beir, systems="phrase:bm25", measures=["P@5", "mrr@10"], report=tmp_path / "r")
    assert (row["P@5"], row["mrr@10"]) == (0.1, 0.5)
    with pytest.raises(arsearch.MissingExtraError, match=r"'Bpref' is none of P@k.*\[measures\]"):
        arsearch.benchmark(small_beir, measures="Bpref")


def test_a_comparison_is_scipys_paired_test():
    one, other = np.random.default_rng(1).random((2, 40))
    one[:3] = other[:3]
    found, _ = compare([one - other, np.zeros(40)])
    test = stats.ttest_rel(one, other)
    assert (found.p, found.ci_low, found.ci_high) == pytest.approx((test.pvalue, *test.confidence_interval()))
    assert found.p_holm == pytest.approx(min(1, 2 * test.pvalue))
    assert (found.wins, found.ties, found.losses) == (sum(one > other), 3, sum(one < other))


def test_one_query_allows_no_test():
    assert compare([np.array([0.5])]) == [(0.5, None, None, 1, 0, 0, None, None)]


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
