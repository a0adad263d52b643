import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from arsearch.cli import main

DOCUMENTS = [
    {"_id": "a 1", "title": "الطاقة\x1b[31m", "text": "الطاقة الشمسية\x1b]0;x\x07\x9b نظيفة", "year": 2020},
    {"_id": "b", "title": "", "text": "طاقة الرياح"},
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs.jsonl").write_text("\n".join(map(json.dumps, DOCUMENTS)))

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    run("index", "docs.jsonl")
    return run


def records(result):
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def test_search_prints_json_with_arabic_unescaped(run):
    result = run("search", "الطاقة الشمسية", "--json", "-k", "1")
    (hit,) = records(result)
    assert (hit["rank"], hit["id"], hit["snippet"]) == (1, "a 1", DOCUMENTS[0]["text"]) and "الطاقة" in result.stdout


@pytest.mark.parametrize("arguments", [["search", "طاقة"], ["search", "طاقة", "--json"], ["analyze", "\x1b[2Jطاقة"]])
def test_terminal_escapes_in_text_are_not_passed_on(arguments, run):
    assert not set(run(*arguments).stdout) & set("\x1b\x07\x9b")


def test_queries_become_a_trec_run(run, tmp_path):
    (tmp_path / "topics.tsv").write_text("q1\tالشمسية -نظيفة\nq2\tفي\n", encoding="utf-8")
    result = run("search", "--queries", "topics.tsv")
    assert result.stdout.split()[:4] == ["q1", "Q0", "a%201", "1"] and "1 of the 2" in result.stderr


def test_an_excluded_word_is_not_an_option(run):
    assert [hit["id"] for hit in records(run("search", "طاقة", "-الشمسية", "--json"))] == ["b"]


def test_a_query_without_words_is_explained(run):
    result = run("search", "؟!")
    assert result.stdout == "" and "no words" in result.stderr


def test_an_export_indexes_to_the_same_documents(run):
    exported = run("export").stdout
    run("index", "-", "--index", "copy", input=exported)
    assert run("export", env={"ARSEARCH_INDEX": "copy"}).stdout == exported


def test_inspection(run):
    assert [row["document"] for row in records(run("postings", "بالطاقة الشمسية", "--json"))] == ["a 1"]
    assert "طاقة ريح" in [row["phrase"] for row in records(run("phrases", "--json"))]
    assert records(run("analyze", "وبالقلم الأحمر", "--json"))[0]["proclitics"] == ["و", "ب", "ال"]
    assert "root" in records(run("search", "طاقة", "--explain", "--json"))[0]["explain"]["parts"]
    run("delete", "b")
    run("rebuild", "--units", "term")
    assert "1 document" in run("check").stdout
    assert records(run("info", "--json"))[0].items() >= {"documents": 1, "units": ["term"]}.items()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "absent.jsonl"], "absent.jsonl"),
        (["index", "bad.jsonl"], "bad.jsonl:2"),
        (["index", "empty.jsonl", "--index", "new"], "empty.jsonl"),
        (["index", "docs.jsonl", "--index", "."], "not an arsearch index"),
        (["search", "طاقة", "--index", "absent"], "no index at"),
        (["delete", "absent"], "absent"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(arguments, cause, run, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"_id": "c", "text": "x"}\n{"_id": ')
    (tmp_path / "empty.jsonl").touch()
    (line,) = run(*arguments, status=1).stderr.splitlines()
    assert cause in line and len(records(run("export"))) == 2


@pytest.mark.parametrize(
    "arguments", [["search"], ["search", "x", "--unit", "stem"], ["search", "x", "-k", "0"], ["frob"]]
)
def test_wrong_usage_exits_with_2(arguments, run):
    assert "Usage:" in run(*arguments, status=2).stderr


def test_a_small_job_loads_neither_numba_nor_scipy(run):
    command = [sys.executable, "-X", "importtime", "-m", "arsearch", "search", "طاقة"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports and "numba" not in imports and "scipy" not in imports
