import io
import shutil

import pytest

import arsearch
from arsearch.maintenance import delete_documents


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def run(tmp_path):
    """Index the named sources; return the summary and the texts now in the index."""

    def run(*names, **options):
        summary = arsearch.index_files([n if n == "-" else tmp_path / n for n in names], tmp_path / "ix", **options)
        exists = (tmp_path / "ix").exists()
        return summary, {d.id: d.text for d in arsearch.export_documents(tmp_path / "ix")} if exists else None

    return run


def counts(summary):
    return summary.added, summary.replaced, summary.removed, summary.gone, summary.unchanged_files


def test_a_second_run_adds_replaces_skips_and_prunes_when_asked(write, run, tmp_path):
    for name in ("kept", "changed", "gone"):
        write(f"archive/{name}.txt", name)
    write("other/lost.txt", "lost")
    run("archive", "other")
    write("archive/changed.txt", "CHANGED")
    write("archive/new.txt", "new")
    (tmp_path / "archive/gone.txt").unlink()
    (tmp_path / "other/lost.txt").unlink()
    summary, texts = run("archive")
    assert counts(summary) == (1, 1, 0, 1, 1) and len(texts) == 5
    summary, texts = run("archive", prune=True)
    assert counts(summary) == (0, 0, 1, 0, 3) and sorted(texts.values()) == ["CHANGED", "kept", "lost", "new"]
    for source in ("other", "missing"):
        with pytest.raises(arsearch.InputError):
            run(source, prune=True)


def test_a_changed_table_replaces_all_its_rows(write, run):
    write("t.csv", "id,text\n1,أ\n2,ب\n")
    run("t.csv")
    write("t.csv", "id,text\n2,ج\n3,د\n")
    summary, texts = run("t.csv")
    assert counts(summary) == (1, 1, 1, 0, 0) and texts == {"2": "ج", "3": "د"}


def test_equal_names_in_different_folders_do_not_collide(write, run):
    write("2020/docs/a.txt", "أول")
    write("2021/docs/a.txt", "ثان")
    run("2020/docs")
    assert run("2021/docs")[1] == {"docs/a.txt": "أول", "2021/docs/a.txt": "ثان"}
    assert counts(run("2021/docs/a.txt")[0]) == (0, 0, 0, 0, 1)


@pytest.mark.parametrize("together", [True, False])
def test_two_tables_numbered_from_one_never_overwrite_each_other(together, write, run, tmp_path):
    write("a.csv", "id,text\n" + "".join(f"{n},أ\n" for n in range(1, 30)))
    write("b.csv", "id,text\n99,ب\n1,ب\n")
    if not together:
        run("a.csv")
    summary, texts = run("a.csv", "b.csv")
    (problem,) = summary.problems
    assert "b.csv:3" in problem and "a.csv" in problem and set(texts.values()) == {"أ"}
    assert arsearch.open_index(tmp_path / "ix").get("1").text == "أ"
    assert run("b.csv", options=arsearch.ReadOptions(prefix_ids=True))[1]["b.csv#1"] == "ب"
    shutil.copy(tmp_path / "b.csv", tmp_path / "c.csv")
    assert run("c.csv", replace=True)[1]["1"] == "ب"


@pytest.mark.parametrize(("fault", "cause"), [("{oops", "bad.jsonl:2"), ('{"id": "x", "text": "ج"}', "bad.jsonl:2")])
def test_a_faulty_file_is_named_keeps_its_old_documents_and_stops_no_other(fault, cause, write, run):
    write("in/bad.jsonl", '{"id": "old", "text": "قديم"}\n')
    run("in")
    write("in/bad.jsonl", '{"id": "x", "text": "ب"}\n' + fault)
    write("in/good.txt", "جيد")
    for _ in range(2):
        summary, texts = run("in")
        assert cause in summary.problems[0] and texts == {"old": "قديم", "in/good.txt": "جيد"}


def test_a_first_build_that_reads_nothing_leaves_no_index(write, run):
    write("bad.jsonl", "{oops")
    summary, texts = run("bad.jsonl")
    assert summary.problems and texts is None
    write("empty/picture.png", "")
    with pytest.raises(arsearch.InputError, match="no documents"):
        run("empty")


def test_reading_options_are_remembered_and_passages_go_with_their_parent(write, run, tmp_path):
    write("books/a.txt", "جملة أولى هنا. جملة ثانية هنا. جملة ثالثة هنا.")
    assert len(run("books", options=arsearch.ReadOptions(passages=3))[1]) == 3
    write("books/a.txt", "جملة أولى هنا. جملة ثانية هنا.")
    write("books/b.txt", "كتاب جديد هنا. وفيه جملتان اثنتان.")
    assert sorted(run("books")[1]) == ["books/a.txt#1", "books/a.txt#2", "books/b.txt#1", "books/b.txt#2"]
    assert delete_documents(tmp_path / "ix", ["books/a.txt"]) == 2
    with pytest.raises(arsearch.InputError, match="nothing was deleted"):
        delete_documents(tmp_path / "ix", ["books/b.txt#1", "typo"])
    assert len(run("books")[1]) == 2


def test_standard_input_adds_and_never_drops_an_earlier_run(run, monkeypatch):
    for line in ('{"text": "أول"}', '{"text": "ثان"}', '{"id": "a", "text": "قديم"}', '{"id": "a", "text": "جديد"}'):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
        _, texts = run("-")
    assert sorted(texts.values()) == ["أول", "ثان", "جديد"]


def test_an_index_inside_its_own_source_is_skipped_and_keeps_its_units(write, run):
    write("a.txt", "نص")
    run(".", units="term")
    assert counts(run(".")[0]) == (0, 0, 0, 0, 1)
    with pytest.raises(arsearch.InputError, match="rebuild"):
        run(".", units="root")


def test_a_document_from_standard_input_or_python_replaces_its_passages(run, monkeypatch, tmp_path):
    def send(sentences, passages):
        line = '{"id": "d", "text": "%s"}' % ("جملة قصيرة هنا. " * sentences)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
        return sorted(run("-", options=arsearch.ReadOptions(passages=passages))[1])

    assert send(1, None) == ["d"]
    assert len(send(100, 3)) == 100
    assert send(2, 3) == ["d#1", "d#2"]
    index = arsearch.open_index(tmp_path / "ix")
    index.add([{"id": "d", "text": "نص"}])
    assert [document.id for document in index] == ["d"]


def test_an_emptied_file_in_a_folder_loses_its_documents(write, run):
    write("in/a.txt", "نص")
    write("in/b.txt", "نص")
    run("in")
    write("in/a.txt", "")
    summary, texts = run("in")
    assert (summary.problems, summary.removed, list(texts)) == ([], 1, ["in/b.txt"])
