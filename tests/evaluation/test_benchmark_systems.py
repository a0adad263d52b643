import pytest

import arsearch
from arsearch.evaluation.systems import parse_systems
from arsearch.retrieval.query.plan import Plan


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


WRONG = """stem term:loose root:top=3 phrase:top=0 phrase:threshold=nan run: term:b=2 term:k1=-1 term:k1= all:k1=1,,2
term:k1=1:cosine term:cosine:k1=1 term:bm25:cosine term:root=2 term:title=1 term:expand all:expand=1 light10:n=3
all:stop=none all:b=0:b=1 whoosh:k1=1 light10+term"""


@pytest.mark.parametrize("name", WRONG.split())
def test_a_wrong_system_is_refused(name):
    with pytest.raises(arsearch.InputError, match="system"):
        parse_systems(name)


def test_a_name_has_one_spelling_that_reads_back():
    (system,) = parse_systems(r" Light10 : B=.40 : stop=C:\Lists\Short.txt : k1=0.9, 1.0")
    assert system.name == r"light10:stop=C:\Lists\Short.txt:k1=0.9,1:b=0.4:bm25"
    assert parse_systems(system.name) == [system]


def test_weights_scale_each_units_own_scores(sample_files, scores):
    terms, roots, both = (
        scores(**sample_files, systems=f"{name}:bm25") for name in ("term", "root", "term+root:term=2:root=0.5")
    )
    assert both == pytest.approx({key: 2 * terms.get(key, 0) + 0.5 * roots.get(key, 0) for key in terms | roots}, 1e-5)
    with pytest.raises(arsearch.InputError, match="weigh"):
        scores(**sample_files, systems="term:term=0")


def test_expand_ranks_as_search_does(sample_files, scores):
    index, query = arsearch.open_index(sample_files["index"]), "الطاقة الشمسية في الصحراء"
    found = scores(**sample_files | {"queries": {"q01": query}}, systems="all:expand", cutoff=10)
    assert found == {("q01", hit.id): hit.score for hit in index.search(query, expand=True)}
    assert found != {("q01", hit.id): hit.score for hit in index.search(query)}


def test_a_selection_of_phrases_has_its_own_size(sample_files, both_ways):
    names = ["phrase", "phrase:threshold=0", "phrase:top=200", "phrase:threshold=99", "term", "term+phrase:top=200"]
    whole, every, few, none, terms, both = arsearch.benchmark(**sample_files, systems=[f"{n}:bm25" for n in names])
    assert (every["vocabulary"], every["bytes"]) == (whole["vocabulary"], pytest.approx(whole["bytes"], 0.05))
    assert few["vocabulary"] == 200 and 0 < few["bytes"] < whole["bytes"] / 2
    assert (none["vocabulary"], none["bytes"]) == (0, 0)
    assert [both[key] for key in ("vocabulary", "bytes")] == [terms[key] + few[key] for key in ("vocabulary", "bytes")]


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
    postings = arsearch.open_index(sample_files["index"]).snapshot.parts[0].segment.contents.postings
    assert row["bytes"] == pytest.approx(sum(array.nbytes for array in postings), abs=24)
    assert row["query_ms"] > 0


def test_a_scheduler_is_given_the_same_queries(sample_files, monkeypatch):
    addresses = []

    def rank_on_cluster(address, engine, prepared, plans, k):
        addresses.append(address)
        return engine.rank(prepared.scoring, engine.count(Plan.of(plans)), k)

    monkeypatch.setattr("arsearch.cluster.searching.rank_on_cluster", rank_on_cluster)
    options = sample_files | {"systems": ["phrase:cosine", "all:bm25"]}
    assert arsearch.benchmark(**options, scheduler="there") == arsearch.benchmark(**options)
    assert addresses == ["there"] * 2


def test_the_matrix_has_the_postings_weights(sample_files):
    index = arsearch.open_index(sample_files["index"])
    matrix, vocabulary, ids = index.matrix("phrase")
    postings = index.postings("الطاقة الشمسية", "phrase")
    column = matrix[:, vocabulary.index(postings[0].key)].toarray().ravel()
    assert {ids[row]: column[row] for row in column.nonzero()[0]} == {p.document: p.weight for p in postings}
