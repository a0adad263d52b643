"""Run the examples in the README and the manual, on the sample, and hold the manual to the code."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from arsearch import sample
from arsearch.cli import COMMANDS, main

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
# These start a server or need a cluster, and have tests of their own; upper case marks a placeholder.
NOT_RUN = re.compile(r"arsearch serve|--scheduler|scheduler=|arsearch .* [A-Z]{4,}")
LAYERS = "errors documents compute analysis sources keyphrases meaning indexing retrieval cluster index maintenance"
ABOVE = "whoosh sample preparing training evaluation web cli __main__"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """What a reader starts with: the sample, and the files that the README says are their own."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "queries", "queries")
    for folder in ("archive", "arsearch/sample"):
        Path(folder).mkdir(parents=True)
    shutil.copy(sample.CORPUS, "arsearch/sample")
    Path("archive/a.txt").write_text("تضم المكتبات العامة مخطوطات نادرة", encoding="utf-8")
    Path("catalogue.csv").write_text("رمز,ملخص\nم1,مخطوط في الفلك\n", encoding="utf-8")


def run_line(line):
    program, *arguments = shlex.split(line.partition(" > ")[0], comments=True) or [""]
    if program == "mkdir":
        Path(arguments[-1]).mkdir(parents=True)
    elif program == "cp":
        shutil.copy(*arguments)
    elif program == "arsearch" and not NOT_RUN.search(line.partition("#")[0]):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0 and not re.search("No hits|No document", result.stderr), (line, result.output)


def test_the_examples_run_in_the_order_of_the_readme(clone):
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", README.read_text(encoding="utf-8"), re.MULTILINE)
    pages = [README, *(ROOT / name for name in listed)]
    assert sorted(pages) == sorted(PAGES)
    for page in pages:
        for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            if language == "sh":
                for line in code.splitlines():
                    run_line(line)
            elif not NOT_RUN.search(code):
                exec(compile(code, f"an example in {page.name}", "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], link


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
