"""An index stays true to its archive, whatever happens to the files."""

import io
import json
import os
import random
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson
import pytest

import arsearch
from arsearch import ReadOptions
from arsearch.indexing import changes, families
from arsearch.indexing.manifest import read_manifest
from arsearch.indexing.storage import write_array_file
from arsearch.indexing.writer import transaction
from arsearch.maintenance import delete_documents

SENTENCE = "جملة قصيرة هنا. "
needs_links = pytest.mark.skipif(os.name != "posix", reason="links need a privilege on Windows")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def table(**texts):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())


def texts(path="ix"):
    documents = list(arsearch.export_documents(path))
    assert len({document.id for document in documents}) == len(documents)
    return {document.id: document.text for document in documents}


def run(*sources, **options):
    summary = arsearch.index_files(sources, "ix", units="term", **options)
    assert summary.problems == []
    return summary.added, summary.replaced, summary.removed, summary.gone


@pytest.fixture
def archive():
    write("old/archive/a.txt", "أول")
    write("old/archive/1990/b.txt", "ثان")
    write("old/archive/1990/c.txt", SENTENCE * 2)
    write("old/archive/t.jsonl", table(x="سين", y="صاد"))
    run("old/archive")
    return texts()


@pytest.mark.parametrize("place", ["new/archive", "new/renamed"])
@pytest.mark.parametrize("move", [os.renames, lambda old, new: (shutil.copytree(old, new), shutil.rmtree(old))])
def test_a_moved_archive_keeps_its_ids_and_is_not_read_again(place, move, archive):
    move("old/archive", place)
    assert run(place) == (0, 0, 0, 0) and texts() == archive
    write(f"{place}/a.txt", "معدل")
    Path(f"{place}/1990/b.txt").unlink()
    assert run(place, prune=True) == (0, 1, 1, 0) and texts()["archive/a.txt"] == "معدل"


def test_an_archive_that_moves_and_changes_at_once_is_followed(archive):
    os.renames("old/archive", "new/archive")
    Path("old/archive").mkdir(parents=True)  # The empty mount point.
    write("new/archive/a.txt", "معدل")
    write("new/archive/d.txt", "جديد")
    Path("new/archive/1990/b.txt").unlink()
    assert run("new/archive", prune=True) == (1, 1, 1, 0)
    assert texts().keys() == archive.keys() - {"archive/1990/b.txt"} | {"archive/d.txt"}


def test_a_new_archive_in_a_moved_one_s_place_is_another(archive):
    os.renames("old/archive", "new/archive")
    run("new/archive")
    write("old/archive/a.txt", "خلف")
    assert run("old/archive", prune=True) == (1, 0, 0, 0) and texts() == archive | {"old/archive/a.txt": "خلف"}


def test_an_unmounted_archive_is_not_taken_for_one_that_shares_a_file(archive):
    Path("old").rename("unmounted")
    write("other/a.txt", "أول")
    write("other/z.txt", "آخر")
    assert run("other", prune=True) == (2, 0, 0, 0) and archive.items() <= texts().items()


@needs_links
def test_an_archive_that_leaves_a_link_behind_is_followed(archive):
    os.renames("old/archive", "new/archive")
    Path("old").mkdir(parents=True)
    Path("old/archive").symlink_to("../new/archive")
    assert run("old/archive", prune=True) == (0, 0, 0, 0) and texts() == archive


@pytest.mark.parametrize("delete", [delete_documents, lambda path, ids: arsearch.open_index(path).delete(ids)])
def test_only_a_change_of_content_brings_a_deleted_document_back(delete, archive, monkeypatch):
    assert delete("ix", ["x", "archive/1990/c.txt"]) == 2
    left = texts()
    for name in ("old/archive/t.jsonl", "old/archive/1990/c.txt"):
        Path(name).chmod(0o600)
        os.utime(name, (1, 1))
    assert run("old/archive") == (0, 0, 0, 0)
    arsearch.rebuild_index("ix")
    os.renames("old/archive", "archive")
    assert run("archive") == (0, 0, 0, 0)
    with monkeypatch.context() as patch:
        patch.setattr(changes, "needs_reading", lambda *_: True)
        assert run("archive") == (0, 3, 0, 0) and texts() == left
    Path("archive/1990/c.txt").rename("archive/renamed.txt")
    run("archive", options=ReadOptions(passages=3, prefix_ids=True))
    assert sorted(texts()) == ["archive/1990/b.txt#1", "archive/a.txt#1", "archive/t.jsonl#y#1"]
    run("archive", reset_options=True)
    assert texts() == left
    write("archive/t.jsonl", table(x="سين", y="ضاد"))
    assert run("archive") == (1, 1, 0, 0)


def test_a_further_option_adds_to_those_remembered():
    write("in/t.csv", f"id,أ,ب\n1,كلمة,{SENTENCE * 2}\n")
    run("in", options=ReadOptions(text_field="ب", passages=3))
    run("in", options=ReadOptions(prefix_ids=True))
    assert {name: text.strip() for name, text in texts().items()} == {
        f"in/t.csv#1#{n}": SENTENCE.strip() for n in (1, 2)
    }


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("release", [os.remove, lambda name: write(name, table(z="زاي"))])
def test_a_displaced_document_returns_when_the_later_file_gives_up_its_id(together, release):
    write("in/a.jsonl", table(x="قديم", y="قديم", w="قديم"))
    if not together:
        run("in")
    write("in/b.jsonl", table(x="جديد", y="جديد"))
    run("in", replace=True)
    assert texts() == {"x": "جديد", "y": "جديد", "w": "قديم"}
    delete_documents("ix", ["y"])
    release("in/b.jsonl")
    run("in", prune=True)
    assert {name: text for name, text in texts().items() if name != "z"} == {"x": "قديم", "w": "قديم"}


def test_a_cut_document_is_replaced_and_restored_with_all_its_passages():
    write("in/a.jsonl", table(x=SENTENCE * 3))
    write("in/b.jsonl", table(x="بديل"))
    run("in", options=ReadOptions(passages=3), replace=True)
    assert texts() == {"x#1": "بديل"}
    Path("in/b.jsonl").unlink()
    assert run("in", prune=True) == (3, 0, 1, 0)


def test_a_document_replaced_from_python_survives_another_reading(archive, monkeypatch):
    arsearch.open_index("ix").add([{"id": "x", "text": "مصحح"}])
    monkeypatch.setattr(changes, "needs_reading", lambda *_: True)
    run("old/archive")
    assert texts() == archive | {"x": "مصحح"}


@needs_links
def test_a_removed_link_s_document_is_pruned_unless_it_has_a_place_of_its_own():
    for name in ("in/a.txt", "elsewhere/b.txt", "named/c.txt"):
        write(name, name)
    Path("in/b.txt").symlink_to("../elsewhere/b.txt")
    Path("in/c.txt").symlink_to("../named/c.txt")
    run("in")
    run("named")
    Path("in/b.txt").unlink()
    Path("in/c.txt").unlink()
    assert run("in") == (0, 0, 0, 1)
    assert run("in", prune=True) == (0, 0, 1, 0) and sorted(texts().values()) == ["in/a.txt", "named/c.txt"]


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("cuts", [0, 1, 2, 3])
def test_pieces_go_with_their_document_at_any_depth(cuts):
    records = [{"id": f"a.pdf#page={n}", "text": SENTENCE * 2, "parent": "a.pdf"} for n in (2, 3)]
    records += [{"id": "a.pdf#notes", "text": "غريب"}, {"id": "a.pdf2#page=1", "text": "آخر", "parent": "a.pdf2"}]
    index = arsearch.build_index(records, "ix0", units="term")
    for cut in range(1, cuts + 1):
        write(f"{cut}.jsonl", "".join(json.dumps({"id": d.id, "text": d.text, **d.metadata}) + "\n" for d in index))
        arsearch.index_files(f"{cut}.jsonl", f"ix{cut}", units="term", options=ReadOptions(passages=3))
        index = arsearch.open_index(f"ix{cut}")
    assert index.delete("a.pdf#page=2") == index.delete("a.pdf") == (2 if cuts else 1)
    assert sorted(document.text for document in index) == ["آخر", "غريب"]


def test_adding_a_document_keeps_children_that_were_not_cut_from_it():
    index = arsearch.build_index([{"id": "b#intro", "text": "مقدمة", "parent": "b"}], "ix", units="term")
    index.add([{"id": "b", "text": "كتاب"}])
    assert len(index) == 2 and index.delete("b") == 2


def test_stale_passages_from_standard_input_go_although_the_first_was_deleted(monkeypatch):
    def send(sentences):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table(d=SENTENCE * sentences).encode())))
        return run("-", options=ReadOptions(passages=3))

    send(100)
    delete_documents("ix", [f"d#{n}" for n in range(1, 90)])
    assert send(1) == (1, 0, 11, 0) and list(texts()) == ["d#1"]


def test_deleting_one_name_looks_only_at_its_own_pieces(monkeypatch):
    records = [{"id": f"d{n // 2}#{n % 2}", "text": "نص", "parent": f"d{n // 2}"} for n in range(400)]
    index, looked, lineage = arsearch.build_index(records, "ix", units="term"), [], families.lineage
    monkeypatch.setattr(families, "lineage", lambda name, metadata: looked.append(name) or lineage(name, metadata))
    assert index.delete("d7") == 2 and sorted(looked) == ["d7#0", "d7#1"]


def test_an_unchanged_run_grows_in_step_with_the_folders_named():
    def calls(count):
        folders = [f"{count}/{n}" for n in range(count)]
        for folder in folders:
            write(f"{folder}/a.txt", folder)
        arsearch.index_files(folders, f"ix{count}", units="term")
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            assert arsearch.index_files(folders, f"ix{count}", prune=True).unchanged_files == count
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(120) < 4.5 * calls(30)


def as_format_1():
    """Rewrite the ledger as format 1 had it, with no digests and no deletions."""
    with transaction(arsearch.open_index("ix").path) as writer:
        options = {"id_field": None, "title_field": None, "text_field": None, "prefix_ids": False}
        rows = [
            (os.fsencode(record.path).hex(), record.name, record.stamp, options | {"passages": record.options.passages})
            for record in writer.ledger.records.values()
        ]
        stored = write_array_file(writer.folder, "sources", np.frombuffer(orjson.dumps(rows), np.uint8))
        writer.manifest = replace(writer.manifest, sources=stored)
        writer.commit()


@pytest.mark.parametrize("rebuilt", [True, False])
def test_what_was_deleted_under_format_1_stays_deleted(rebuilt, archive, monkeypatch, tmp_path):
    run("old/archive", options=ReadOptions(passages=3))
    delete_documents("ix", ["x", "archive/a.txt", "archive/1990/c.txt#2"])
    as_format_1()
    left = texts()
    if rebuilt:
        arsearch.rebuild_index("ix")
        before = read_manifest(tmp_path / "ix")
        assert run("old/archive") == (0, 0, 0, 0) and read_manifest(tmp_path / "ix") == before
    Path("old/archive/t.jsonl").chmod(0o600)
    os.renames("old/archive", "archive")
    run("archive")
    assert texts() == left
    monkeypatch.setattr(changes, "needs_reading", lambda *_: True)
    run("archive")
    assert texts() == left
    run("archive", options=ReadOptions(passages=0))
    assert sorted(texts()) == ["archive/1990/b.txt", "archive/1990/c.txt", "y"]


def test_what_only_a_newer_reader_finds_is_not_taken_as_deleted(monkeypatch):
    write("t.jsonl", table(x="سين", y="صاد"))
    with monkeypatch.context() as patch:
        patch.setattr(
            "arsearch.sources.workers.read_documents", lambda *_: [(1, arsearch.Document("t.jsonl", "نص مشوه"))]
        )
        run("t.jsonl")
    as_format_1()
    monkeypatch.setattr(changes, "needs_reading", lambda *_: True)
    assert run("t.jsonl") == (2, 0, 1, 0)


class History:
    """Random changes to an archive, and what must stay deleted through them."""

    def __init__(self, seed):
        self.rng, self.root, self.options = random.Random(seed), "0/archive", {}
        self.count, self.ids = 0, list("uvwxyz")
        self.deleted = set()  # Each text is written once, and so stands for a document wherever its file goes.
        write(f"{self.root}/anchor.txt", "مرساة")

    def fresh(self):
        self.count += 1
        return self.count

    def files(self):
        names = [f"{folder}/{name}" for folder, _, names in os.walk(self.root) for name in names]
        return sorted(name for name in names if not name.endswith("anchor.txt"))

    def new_name(self, suffix):
        """Few names, so that one file takes another's old place."""
        while os.path.lexists(
            name := f"{self.root}/{self.rng.choice(['', 'p/', 'q/'])}{self.rng.randrange(9)}{suffix}"
        ):
            pass
        Path(name).parent.mkdir(exist_ok=True)
        return name

    def fill(self, name):
        def text():
            return f"نص رقم {self.fresh()}. " * self.rng.randint(1, 3)

        ids = self.rng.sample(self.ids, self.rng.randint(1, 3))
        write(name, text() if name.endswith(".txt") else table(**{name: text() for name in ids}))

    def step(self):
        rng, files = self.rng, self.files()
        action = rng.choice(["add", "add", "link", "edit", "remove", "touch", "rename", "cut"]) if files else "add"
        name = rng.choice(files) if files else None
        if action == "add":
            self.fill(self.new_name(rng.choice([".txt", ".jsonl", ".jsonl"])))
        elif action == "link":
            self.fill(target := str(Path(f"outside/{self.fresh()}.txt").absolute()))
            Path(self.new_name(".txt")).symlink_to(target)
        elif action == "edit":
            self.fill(name)
        elif action == "remove":
            Path(name).unlink()
        elif action == "touch":
            os.utime(name, (self.fresh(), self.count))
        elif action == "rename":
            Path(name).rename(self.new_name(Path(name).suffix))
        else:
            self.options["passages"] = rng.choice([0, 3])

    def delete(self, name, documents):
        """The name goes from every file that has it. Later files use another, or they would rightly bring it in."""
        delete_documents("ix", [name])
        tables = [Path(file).read_text(encoding="utf-8") for file in self.files() if file.endswith(".jsonl")]
        gone = [row["text"] for text in tables for row in map(json.loads, text.splitlines()) if row["id"] == name]
        self.deleted |= {text.split(".")[0] for text in gone + [text for top, _, text in documents if top == name]}
        self.ids = [f"id{self.fresh()}" if own == name else own for own in self.ids]

    def move(self):
        os.renames(self.root, root := f"{self.fresh()}/archive")
        self.root = root

    def index(self, path):
        """Return the documents by the names that they were cut from."""
        options = ReadOptions(**self.options)
        summary = arsearch.index_files(self.root, path, units="term", options=options, prune=True, replace=True)
        assert summary.problems == []
        return {(d.metadata.get("parent", d.id), d.id, d.text.strip()) for d in arsearch.export_documents(path)}


@needs_links
@pytest.mark.parametrize("seed", [*range(10), 44, 84])
def test_a_pruned_index_equals_a_fresh_build_less_what_was_deleted(seed):
    history = History(seed)
    for round in range(10):
        moves = history.rng.random() < 0.2
        for _ in range(1 if moves else history.rng.randint(1, 3)):  # An archive is known by half of its files.
            history.step()
        if moves:
            history.move()
        documents = history.index("ix")
        expected = {entry for entry in history.index(f"fresh{round}") if entry[2].split(".")[0] not in history.deleted}
        assert documents == expected
        if (name := history.rng.choice(sorted(documents))[0]) != "archive/anchor.txt":
            history.delete(name, documents)
