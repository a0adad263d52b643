import contextlib
import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main

HOSTILE = "=الطاقة <script>alert(1)</script> \\input{x} 5% & | \x1b[31m"


@pytest.fixture
def hostile_beir(make_beir):
    documents = {"a": "الطاقة الشمسية", "b": "الكتاب"}
    return make_beir(documents, {"@q": HOSTILE, "q2": "الكتاب"}, [("@q", "a", 1), ("q2", "b", 1)])


def test_json_is_the_librarys_rows_and_ignores_the_everyday_index(run_cli, small_beir, sample_files):
    result = run_cli("bench", small_beir, "--json", env={"ARSEARCH_INDEX": str(sample_files["index"])})
    assert list(map(json.loads, result.stdout.splitlines())) == arsearch.benchmark(small_beir)


def test_per_query_puts_terms_beside_phrases(run_cli, small_beir):
    lines = run_cli("bench", small_beir, "--per-query").stdout.splitlines()
    assert lines[1].split()[1:9:2] == ["term:cosine"] * 2 + ["phrase:cosine"] * 2
    assert lines[3].split()[:5] == ["q1", "1.0000", "0.5000", "0.5000", "1.0000"]


def test_what_the_collection_lacks_is_counted(run_cli, make_beir):
    judgments = [("q1", "a", 1), ("q1", "gone", 1), ("q9", "a", 1)]
    folder = make_beir({"a": "الكتاب"}, {"q1": "الكتاب", "q2": "القلم"}, judgments, split="dev")
    assert "the splits there are: dev.tsv" in run_cli("bench", folder).stderr
    result = run_cli("bench", folder, "--split", "dev", "-s", "term:bm25", "--json")
    assert json.loads(result.stdout)["recall"] == 0.5
    for remark in ("1 of 2 judged queries", "1 of 2 topics", "1 of 2 judged documents"):
        assert remark in result.stderr


@pytest.mark.parametrize(("judgment", "ids"), [(("1", "a", 1), ("'1'", "'q1'")), (("q1", "A", 1), ("'A'", "'a'"))])
def test_no_overlap_shows_an_id_from_each_side(run_cli, make_beir, judgment, ids):
    result = run_cli("bench", make_beir({"a": "الكتاب"}, {"q1": "الكتاب"}, [judgment]))
    assert result.exit_code == 1
    assert all(name in result.stderr for name in ids)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-m", "P@0"], 1, "cannot use the measure"),
        (["-m", "P"], 1, "cannot use the measure"),
        (["-m", "nonsense"], 1, "cannot use the measure"),
        (["-s", "run:nowhere"], 1, "nowhere: no such file"),
        (["-s", "stem"], 2, "unknown system"),
        (["--baseline", "grid"], 2, "one system"),
        (["--threshold", "nan"], 2, "finite"),
    ],
)
def test_wrong_options_are_named(run_cli, small_beir, options, status, message):
    result = run_cli("bench", small_beir, *options)
    assert (result.exit_code, message in result.stderr) == (status, True)


def test_query_text_stays_text_in_tables(run_cli, hostile_beir):
    def output(layout):
        text = run_cli("bench", hostile_beir, "-s", "term:bm25", "--per-query", "--format", layout).stdout
        assert "\x1b" not in text
        return text

    row = next(csv.DictReader(io.StringIO(output("csv"))))
    assert (row["query"], row["text"][:8], row["recall"]) == ("'@q", "'=الطاقة", "1.0")
    assert r"\textbackslash{}input\{x\} 5\% \& \textbar{}" in output("latex").replace(r"\linebreak[0]{}", "")
    assert r"\<script\>alert(1)\</script\> \\input{x} 5% \& \|" in output("markdown")


def test_the_report_is_self_contained_and_keeps_text_as_text(hostile_beir, tmp_path):
    arsearch.benchmark(hostile_beir, report=tmp_path / "new" / "report.html")
    page = lxml.html.parse(tmp_path / "new" / "report.html")
    assert not page.xpath("//script | //@src | //@href")
    assert HOSTILE.replace("\x1b", " ") in page.xpath("//td[@dir='rtl']/text()")
    assert len(page.xpath("//polyline[title]")) == 12
    assert [len(value) for value in page.xpath("//td[starts-with(., 'SHA-256')]/../td[2]/text()")] == [64] * 3


def test_a_sweep_is_shown_in_every_format(run_cli, small_beir):
    def output(layout):
        return run_cli("bench", small_beir, "-s", "term:b=0,1", "--folds", 2, "--format", layout).stdout

    assert ["term:b=1", "0.4386", "0"] in map(str.split, output("table").splitlines())
    row = next(csv.DictReader(io.StringIO(output("csv"))))
    assert (row["unit"], row["best"], row["chosen"]) == ("term:b=0,1", "term:b=0", "term:b=0 term:b=0")


def test_the_manual_works_in_order_from_a_bare_clone(tmp_path):
    root = Path(__file__).parents[2]
    for folder in ("queries", "arsearch/sample"):
        shutil.copytree(root / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.py*"))
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (root / "docs/benchmark.md").read_text("utf-8"), re.DOTALL)
    commands = [shlex.split(line) for kind, code in blocks if kind == "sh" for line in code.splitlines()]
    with contextlib.chdir(tmp_path):
        for program, *arguments in commands:
            if program == "arsearch":
                assert CliRunner().invoke(main, arguments).exit_code == 0, arguments
            else:
                subprocess.run([program, *arguments], check=True)
        exec("\n".join(code for kind, code in blocks if kind == "python"), {})
    assert (tmp_path / "report.html").exists()


def test_the_demo_is_light_and_leaves_nothing_behind(tmp_path):
    script = (
        "import sys; from arsearch.cli import main; main(['demo'], standalone_mode=False);"
        "assert not {'scipy', 'numba', 'ir_measures', 'nltk', 'pandas'} & set(sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True).stdout
    for expected in ("cosine by phrase", "energy-1", "nDCG@10", "model-labelled", "arsearch index"):
        assert expected in output.decode()
    assert not list(tmp_path.iterdir())
