"""Run the examples in the README and the manual, on the sample, and hold the manual to the code."""

import ast
import json
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import arsearch
from arsearch import sample
from arsearch.cli import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These start a server or need a cluster, and have tests of their own; upper case marks a placeholder.
NOT_RUN = re.compile(r"arsearch serve|--scheduler|scheduler=|arsearch .* [A-Z]{4,}")
LAYERS = "errors documents compute analysis sources keyphrases meaning indexing retrieval cluster index maintenance"
ABOVE = "whoosh sample preparing training evaluation web cli __main__"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "queries", "queries")
    documents = [json.loads(line) for line in sample.CORPUS.read_text(encoding="utf-8").splitlines()]
    for folder in ("archive", "articles", "books", "arsearch/sample", "my-collection/qrels"):
        Path(folder).mkdir(parents=True)
    for copy in ("articles.jsonl", "arsearch/sample/corpus.jsonl", "my-collection/corpus.jsonl"):
        shutil.copy(sample.CORPUS, copy)
    for folder in ("archive", "articles", "books"):
        Path(folder, "a.txt").write_text(documents[0]["text"], encoding="utf-8")
    Path("catalogue.csv").write_text("رمز,ملخص\nم1,مخطوط في الفلك\n", encoding="utf-8")
    topics = [line.split("\t") for line in sample.TOPICS.read_text(encoding="utf-8").splitlines()]
    Path("my-collection/queries.jsonl").write_text("\n".join(json.dumps({"_id": q, "text": t}) for q, t in topics))
    shutil.copy(sample.JUDGMENTS, "my-collection/qrels/test.tsv")
    Path("other.run").write_text(f"{topics[0][0]} Q0 {documents[0]['_id']} 1 1.0 other\n")
    arsearch.build_index(documents, "indexes/sample")
    index = arsearch.build_index(documents, "indexes/default")
    return {"index": index, "documents": documents[:3], "text": documents[0]["text"], "title": documents[0]["title"]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, workspace):
    text = page.read_text(encoding="utf-8")
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python" and not NOT_RUN.search(code):
            exec(code, workspace)
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("arsearch ") and not NOT_RUN.search(line.partition("#")[0]):
                result = CliRunner().invoke(main, shlex.split(line.partition(" > ")[0], comments=True)[1:])
                assert result.exit_code == 0 and "No hits" not in result.stderr, (line, result.output)
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    command = main.get_command(click.Context(main), name)
    options = [option for option in command.params if isinstance(option, click.Option)]
    assert f"arsearch {name}" in manual
    assert [o.name for o in options if not any(flag in manual for flag in o.opts + o.secondary_opts)] == []


def test_imports_run_one_way():
    order = f"{LAYERS} {ABOVE}".split()
    backward = []
    for file in (ROOT / "arsearch").rglob("*.py"):
        layer = file.relative_to(ROOT / "arsearch").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))) if layer != "__init__" else ():
            is_own = isinstance(node, ast.ImportFrom) and node.module.startswith("arsearch.")
            if is_own and order.index(node.module.split(".")[1]) > order.index(layer):
                backward.append((file.name, node.module))
    assert backward == []
