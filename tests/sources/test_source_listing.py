import os
import subprocess
import sys

import pytest

from arsearch.errors import InputError
from arsearch.sources import INDEX_MARKER, SourceFile, find_files, read_documents


def names(*sources):
    return [file.name for file in find_files(sources).files]


def test_a_walk_names_files_from_the_folder_and_skips_what_is_not_content(saved, tmp_path):
    for name in ["1990/a.txt", "B.CSV.gz", "x.jpg", ".a.txt", ".git/a.txt", "~$a.docx", "index/a.json"]:
        saved(f"archive/{name}", "x")
    saved(f"archive/index/{INDEX_MARKER}", "")
    listing = find_files([tmp_path / "archive"])
    assert [file.name for file in listing.files] == ["archive/1990/a.txt", "archive/B.CSV.gz"]
    assert (listing.skipped, listing.problems) == ([tmp_path / "archive/x.jpg"], [])


def test_each_real_file_is_listed_once(saved, tmp_path, monkeypatch):
    file = saved("archive/a.txt", "x")
    monkeypatch.chdir(tmp_path / "archive")
    assert names(".", file.path, "../archive") == ["archive/a.txt"]
    assert find_files(["a.txt", "-", "-"]).files == [
        SourceFile(file.path, "a.txt"),
        SourceFile(None, "stdin"),
    ]


def test_links_are_followed_but_not_in_circles_or_upwards(saved, tmp_path):
    root = saved("archive/b.txt", "x").path.parent
    saved("elsewhere/c.txt", "x")
    saved("unrelated.txt", "x")
    links = {
        "a.txt": "b.txt",
        "loop": ".",
        "up": "..",
        "more": "../elsewhere",
        "gone": "none",
        "self": "self",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    listing = find_files([root])
    assert [file.name for file in listing.files] == ["archive/b.txt", "archive/more/c.txt"]
    assert ["broken link" in problem for problem in listing.problems] == [True, True]


def test_a_name_that_is_not_utf_8_gives_a_valid_id(saved, tmp_path):
    saved(os.fsdecode(b"old/\xe4\xd5.txt"), "نص")
    [file] = find_files([tmp_path / "old"]).files
    assert next(read_documents(file))[1].id == r"old/\xe4\xd5.txt"


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        find_files([tmp_path / "absent"])


def test_importing_sources_loads_no_format_library():
    libraries = {"charset_normalizer", "lxml", "pyarrow", "pymarc", "pypdf", "python_calamine"}
    code = f"import sys, arsearch.sources; print(sorted({libraries} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
