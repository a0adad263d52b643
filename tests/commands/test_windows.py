"""What differs on Windows, with the libraries told that they are there."""

import mimetypes
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from arsearch.cli import main
from arsearch.web.app import STATIC, create_app


def test_wildcards_name_files_only_where_files_are_expected(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["arsearch", *arguments])
        with pytest.raises(SystemExit, match="0"):
            main(prog_name="arsearch")
        return capsys.readouterr().out

    for module in ("click.core", "arsearch.cli"):
        monkeypatch.setattr(f"{module}.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    Path("power.txt").write_text("محطات الكهرباء", encoding="utf-8")
    Path("محطم.md").touch()
    run("index", "*.txt", "--index", "~/index")
    assert "power.txt" in run("search", "محط*", "--index", "~/index")


@pytest.mark.parametrize("name", ["search.js", "search.css", "search.html", "icon.svg"])
def test_static_files_keep_their_types_whatever_the_registry_says(name, build, monkeypatch):
    expected = mimetypes.guess_type(name)[0].partition("/")[2]
    monkeypatch.setitem(mimetypes.types_map, (STATIC / name).suffix, "text/plain")
    assert mimetypes.guess_type(name)[0] == "text/plain"
    response = TestClient(create_app(build("نص"), hosts=None)).get(f"/static/{name}")
    assert expected in response.headers["content-type"]
