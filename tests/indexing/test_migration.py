"""`format1/` holds an index that the first release wrote from the sample, its sources, and its export."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main
from arsearch.indexing.ledger import read_ledger
from arsearch.indexing.manifest import read_manifest

FIXTURE = Path(__file__).with_name("format1")


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    # Format 1 knew a file by its size and time, and git does not keep times.
    for record in read_ledger(Path("index"), read_manifest(Path("index"))).records.values():
        os.utime(record.name, ns=(record.stamp[1],) * 2)
    return lambda *arguments: CliRunner().invoke(main, [*arguments, "--index", "index"])


def test_until_it_is_rebuilt_it_can_be_read_out_but_not_searched_or_changed(run):
    assert run("export").stdout_bytes == Path("export.jsonl").read_bytes()
    assert json.loads(run("info", "--json").stdout)["format"] == 1
    for arguments in (("search", "الطاقة"), ("index", "archive"), ("delete", "energy-6"), ("check",)):
        result = run(*arguments)
        assert result.exit_code == 1 and "arsearch rebuild" in result.stderr
    assert Path("index/manifest.json").read_bytes() == (FIXTURE / "index/manifest.json").read_bytes()


def test_rebuild_migrates_it_whole(run):
    assert run("rebuild").exit_code == run("check").exit_code == 0
    assert run("export").stdout_bytes == Path("export.jsonl").read_bytes()
    index = arsearch.open_index("index")
    assert [hit.id for hit in index.search(arsearch.parse_query("publisher:العينة"))] == ["من-بايثون"]
    assert index.search("المياه", group="parent").total == len(index.search("المياه").facets("parent")) > 1
    # The ledger came along: although the files have moved they are known, and what was deleted stays so.
    assert "12 documents: 0 added" in run("index", "archive", "--prune").stderr
    assert sorted(run("export").stdout_bytes.splitlines()) == sorted(Path("export.jsonl").read_bytes().splitlines())
    assert "0 added, 0 replaced, 0 removed" in run("index", "archive").stderr
