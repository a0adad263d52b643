"""The tables for a paper, and the report on paper."""

import random
import re
import shutil
import subprocess
import unicodedata
from collections import Counter

import lxml.html
import pytest

import arsearch
from arsearch.evaluation.latex import as_latex
from arsearch.evaluation.layout import Figure, Table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MANY_MEASURES = [f"{name}@{depth}" for name in ("P", "nDCG", "Success") for depth in (1, 5, 20, 1000)]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")


def typeset(folder, body, options):
    """Compile a document, and fail on an error or on anything that does not fit."""
    document = rf"\documentclass[{options}]{{article}}\begin{{document}}" f"\n{body}\\end{{document}}"
    (folder / "paper.tex").write_text(document, "utf-8")
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text("latin-1")
    assert (re.findall(r"^!.*|Overfull.*|.*too large.*|Missing character.*", log, re.M), result.returncode) == ([], 0)


@pytest.fixture
def long_run(tmp_path):
    (tmp_path / "تجارب_2024 الأولى").mkdir()
    path = tmp_path / "تجارب_2024 الأولى" / f"{'BM25_with_RM3' * 4}.run"
    path.write_text("q01 Q0 energy-1 1 1 x\n")
    return f"run:{path}"


def test_latex_has_the_best_in_bold_and_marks_significance(run_cli, sample_files):
    options = sample_files | {"baseline": "term:bm25"}
    arguments = [part for key, value in options.items() for part in (f"--{key}", value)]
    means = run_cli("bench", *arguments, "--format", "latex").stdout.partition(r"\end{tabular}")[0]
    rows = arsearch.benchmark(**options)
    marked = [f"{row['ndcg@10']:.4f}" for row in rows if row.get("p_holm", 1) < 0.05]
    assert marked and re.findall(r"([\d.]+)\}?\\rlap\{\$\^\\dagger", means) == marked
    best = {f"{max(row[key] for row in rows):.4f}" for key in ("precision", "recall", "f1", "map", "ndcg@10")}
    assert set(re.findall(r"\\textbf\{(.*?)\}", means)) == best


@needs_tex
@pytest.mark.parametrize("options", ["10pt", "11pt,a4paper", "12pt", "twocolumn"])
def test_latex_compiles_and_fits(run_cli, sample_files, tmp_path, long_run, options):
    index = shutil.copytree(sample_files["index"], tmp_path / "مجموعة_الأخبار ٢ & 100%")
    arguments = [part for key, value in (sample_files | {"index": index}).items() for part in (f"--{key}", value)]
    arguments += ["--format", "latex", "--baseline", "term:bm25", "--timing"]
    usual = run_cli("bench", *arguments, "-s", "term", "-s", "keyphrase").stdout
    arguments += [f"--measure={name}" for name in MANY_MEASURES]
    wide = run_cli("bench", *arguments, "-s", long_run, "-s", "term:k1=0.5,1:b=0.2,0.9", "--per-query").stdout
    assert r"\arabicor{مجموعة\_الأخبار ٢}{mjmwEp" in usual and "Success@1000" in wide
    typeset(tmp_path, usual + wide, options)


@needs_tex
def test_any_table_compiles_and_fits(tmp_path):
    chance = random.Random(3)

    def text(most):
        return "".join(
            chance.choices("WMmi1 :/@=\\{}$&#^_~%[]*<>|\"'é中😀الطاقةأئَ؟٣ﻻ\u200f\n", k=chance.randint(0, most))
        )

    def figure():
        return Figure.of(chance.uniform(-1, 1), is_best=chance.random() < 0.5, is_significant=chance.random() < 0.5)

    tables = []
    for rows in (1, 5, 40, 300):
        numbers = chance.randint(1, 9)
        cells = [[text(30), *(figure() for _ in range(numbers)), text(400)] for _ in range(rows)]
        tables.append(Table([text(40) for _ in range(numbers + 1)] + ["text"], cells, text(200)))
    typeset(tmp_path, "".join(map(as_latex, tables)), "12pt")


@pytest.mark.parametrize(
    ("systems", "baseline", "finding"),
    [
        ("term:bm25", None, r"term:bm25 scores nDCG@10 0\.\d+ over 20 queries\."),
        ("term:bm25", "phrase:top=9", r"term:bm25 does best, .* above the baseline phrase:top=9:bm25, a significant"),
        ("phrase:top=9:bm25", "term", r"The baseline term:bm25 does best, .* a significant lead \(p < 0\.0001\)\."),
        ("term:k1=1.2", "term", "The baseline term:bm25 ties with term:k1=1.2:bm25 for the best"),
        ("term:k1=9", "term", r".* a lead that is not significant \(p = 0\.\d{4}\)\."),
    ],
)
def test_the_report_opens_with_its_finding(sample_files, tmp_path, systems, baseline, finding):
    rows = arsearch.benchmark(**sample_files, systems=systems, baseline=baseline, report=tmp_path / "r.html")
    page = lxml.html.parse(tmp_path / "r.html")
    assert re.match(finding, page.xpath("string(//h1/following-sibling::*[1])"))
    significant = [row["unit"] for row in rows if row.get("p_holm", 1) < 0.05]
    assert page.xpath("//tr[@class='significant'][td/sup='†']/td[1]/text()") == significant * 2


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_the_report_prints_whole_on_a4(sample_files, tmp_path, long_run):
    from pdfminer.high_level import extract_text
    from playwright.sync_api import sync_playwright

    systems = ["term", "keyphrase:loose", "light10:stop=none:k1=0.9,1.2:b=0.4", long_run]
    arsearch.benchmark(**sample_files, systems=systems, measures=MANY_MEASURES, report=tmp_path / "r.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.goto((tmp_path / "r.html").as_uri())
        page.pdf(path=tmp_path / "r.pdf", format="A4")
    printed = Counter(unicodedata.normalize("NFKC", extract_text(tmp_path / "r.pdf")).replace("†", " ").split())
    cells = lxml.html.parse(tmp_path / "r.html").xpath("//*[contains(@class, 'number')]/text()")
    words = Counter(" ".join(cells).split())
    assert words["(Holm)"] == 1 and words - printed == Counter()
