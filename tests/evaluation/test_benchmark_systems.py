import sys
from types import SimpleNamespace

import pytest

import arsearch
from arsearch.evaluation.systems import parse_systems
from arsearch.retrieval.plan import Plan


def retrieved(folder, runs, system):
    arsearch.benchmark(folder, systems=system, runs=runs)
    (path,) = runs.glob("*.run")
    return {line.split()[2] for line in path.read_text().splitlines()}


def test_the_default_grid_on_an_example_worked_by_hand(small_beir):
    rows = {(row["unit"], row["model"]): row for row in arsearch.benchmark(small_beir)}
    units = ("form", "term", "root", "phrase", "keyphrase", "all")
    assert set(rows) == {(unit, model) for unit in units for model in ("bm25", "cosine")}
    # The second query finds nothing, and halves every mean.
    assert [rows["term", "cosine"][key] for key in ("precision", "recall", "vocabulary")] == [0.25, 0.5, 5]
    assert [rows["phrase", "cosine"][key] for key in ("precision", "recall", "map")] == [0.5, 0.25, 0.25]


@pytest.mark.parametrize(
    ("system", "documents"),
    [
        ("phrase:cosine", "a"),
        ("phrase:loose:cosine", "abc"),
        ("term+phrase:bm25", "abcd"),
        # The commoner a phrase's terms, the less it weighs: the query's own phrase is the lightest.
        ("phrase:top=2:bm25", ""),
        ("phrase:top=3:bm25", "a"),
        ("phrase:loose:top=1:bm25", "c"),
        ("phrase:loose:threshold=1:bm25", "bc"),
        ("whoosh", "abcd"),
    ],
)
def test_what_each_reading_retrieves(small_beir, tmp_path, system, documents):
    assert retrieved(small_beir, tmp_path / "runs", system) == set(documents)


@pytest.mark.parametrize("name", ["stem", "term:loose", "root:top=3", "phrase:top=0", "phrase:threshold=nan", "run:"])
def test_a_wrong_system_is_refused(name):
    with pytest.raises(arsearch.InputError, match="system"):
        parse_systems(name)


def test_an_updated_index_measures_as_a_fresh_one(sample_files, tmp_path):
    documents = list(arsearch.open_index(sample_files["index"]))
    with arsearch.build_index([*documents[:40], {"id": "x", "text": "الطاقة الشمسية"}], tmp_path / "i") as index:
        index.add(documents[35:])
        index.delete("x")
        systems = ["term:cosine", "phrase:loose:top=300:bm25"]
        updated, fresh = (arsearch.benchmark(**sample_files | own, systems=systems) for own in ({"index": index}, {}))
    assert [row | {"bytes": 0} for row in updated] == [row | {"bytes": 0} for row in fresh]


def test_the_channels_sizes_add_up_to_the_postings(sample_files):
    (row,) = arsearch.benchmark(**sample_files, systems="all:bm25", timing=True)
    postings = arsearch.open_index(sample_files["index"]).snapshot.parts[0].segment.postings
    assert row["bytes"] == pytest.approx(sum(array.nbytes for array in postings), abs=8)
    assert row["query_ms"] > 0


def test_a_scheduler_is_given_the_same_queries(sample_files, monkeypatch):
    addresses = []

    def rank_on_cluster(address, searcher, prepared, plans, k):
        addresses.append(address)
        searcher.engine.count(plan := Plan.of(plans), len(plans))
        return searcher.engine.rank(prepared, plan, len(plans), k)

    monkeypatch.setitem(sys.modules, "arsearch.cluster.searching", SimpleNamespace(rank_on_cluster=rank_on_cluster))
    options = sample_files | {"systems": ["phrase:cosine", "all:bm25"]}
    assert arsearch.benchmark(**options, scheduler="there") == arsearch.benchmark(**options)
    assert addresses == ["there"] * 2


def test_the_matrix_has_the_postings_weights(sample_files):
    index = arsearch.open_index(sample_files["index"])
    matrix, vocabulary, ids = index.matrix("phrase")
    postings = index.postings("الطاقة الشمسية", "phrase")
    column = matrix[:, vocabulary.index(postings[0].key)].toarray().ravel()
    assert {ids[row]: column[row] for row in column.nonzero()[0]} == {p.document: p.weight for p in postings}
