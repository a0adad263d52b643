import json

import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main
from arsearch.keyphrases import benchmark

GOLD = [
    {"_id": "a", "text": "الطاقة الشمسية. بالطاقة الشمسية. والطاقة الشمسية", "keyphrases": ["طاقة شمسية", "الريح"]},
    {"_id": "b", "text": "القمر. القمر. القمر", "keyphrases": ["قمر"]},
]


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, GOLD)))
    return tmp_path / "gold.jsonl"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json(gold):
    first, second = records(run("keyphrases", gold, "--json", "-k", 1, "--method", "pattern-tfidf"))
    assert first == {"_id": "a", "keyphrases": ["الطاقة الشمسية"], "scores": [6], "tags": [["NN", "JJ"]]}
    assert second["keyphrases"] == ["القمر"]


def test_named_columns_and_plain_output(tmp_path):
    (tmp_path / "table.csv").write_text("code,story\nx\x1b[2J,الطاقة الشمسية\n", "utf-8")
    output = run("keyphrases", tmp_path / "table.csv", "--id-field", "code", "--text-field", "story").stdout
    assert output.startswith("x [2J\n")
    assert "الطاقة الشمسية" in output


def test_an_unreadable_file_is_named_and_the_rest_go_on(gold, tmp_path):
    (tmp_path / "broken.jsonl").write_text("{oops")
    result = run("keyphrases", tmp_path, "--json")
    assert (result.exit_code, len(records(result))) == (1, 2)
    assert "broken.jsonl:1" in result.stderr


def test_df_comes_from_the_index(gold, tmp_path):
    texts = ["الطاقة الشمسية", "القمر", "والقمر", "طاقة", "البحر", "البحر", "البحر"]
    index = arsearch.build_index([{"id": i, "text": text} for i, text in enumerate(texts)], tmp_path / "index")
    index.delete("6")
    found = records(run("keyphrases", gold, "--json", "--method", "pattern-tfidf", "--index", index.path))
    assert [record["scores"] for record in found] == [[3 * 6 / 1], [3 * 6 / 2]]


def test_an_index_without_the_unit_is_refused(gold, tmp_path):
    index = arsearch.build_index(GOLD, tmp_path / "index", units="term")
    result = run("keyphrases", gold, "--method", "pattern-tfidf", "--index", index.path)
    assert result.exit_code == 1
    assert "unit phrase" in result.stderr


@pytest.mark.parametrize(
    "options", [["--window", 3], ["--index", "x"], ["--method", "som", "--feature-set", 0], ["--graph", "x.doc"]]
)
def test_wrong_usage(gold, options):
    assert run("keyphrases", gold, *options).exit_code == 2


def test_a_graph_is_of_one_document(gold, tmp_path):
    path = tmp_path / "words.graphml"
    assert "--id" in run("keyphrases", gold, "--graph", path).stderr
    assert "no document has the id 'c'" in run("keyphrases", gold, "--graph", path, "--id", "c").stderr
    assert not path.exists()
    assert run("keyphrases", gold, "--graph", path, "--id", "b").exit_code == 0
    assert "القمر" in path.read_text("utf-8")


def test_measures_are_worked_from_their_definition():
    keys = [["الطاقة الشمسية", "ألعاب", "الريح"], [], ["قمر"]]
    found = [["طاقه شمسيه", "بالطاقةِ الشمسية", "a", "b", "c", "الألعاب", "ريح"], ["x"], []]
    by_phrase, by_word = benchmark.score(keys, found), benchmark.score(keys, found, "word")
    assert (by_phrase["P@5"], by_phrase["R@5"], by_phrase["F1@5"]) == (2 / 5 / 2, 2 / 3 / 2, 4 / 8 / 2)
    assert (by_phrase["P@10"], by_phrase["R@10"]) == (3 / 10 / 2, 1 / 2)
    assert (by_word["R@5"], by_word["P@10"]) == (2 / 4 / 2, 4 / 10 / 2)


def test_bench_runs_every_installed_method(gold):
    rows = {(row["method"], row["level"]): row for row in records(run("bench-keyphrases", gold, "--json"))}
    assert {method for method, _ in rows} == {name for name in benchmark.SYSTEMS if not benchmark.missing_package(name)}
    assert rows["pattern-tfidf", "phrase"]["R@5"] == (1 / 2 + 1) / 2
    assert rows["som", "word"]["R@5"] == (2 / 3 + 1) / 2


def test_bench_reruns_the_experiments(gold):
    output = run("bench-keyphrases", gold, "--experiment", "all").stdout
    assert output.count("som feature_set=") == 2 * 12
    assert "textrank direction=backward" in output


def test_gold_without_keys_is_refused(tmp_path):
    (tmp_path / "gold.jsonl").write_text('{"_id": "a", "text": "x"}')
    result = run("bench-keyphrases", tmp_path / "gold.jsonl")
    assert result.exit_code == 1
    assert "gold.jsonl:1" in result.stderr
