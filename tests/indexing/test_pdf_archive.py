"""PDFs in an archive: when they are read again, and reading on all cores."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from pdfs import PROSE, arabic, garbled, joined, pdf, scanned

import arsearch
from arsearch import InputError, ReadOptions
from arsearch.indexing.ledger import FORMAT_1_READER
from arsearch.indexing.writer import transaction
from arsearch.maintenance import delete_documents
from arsearch.sources import find_files, workers
from arsearch.sources.pdf import ocr, pages

SOUND = pdf([arabic(500, 700, "كتاب قديم")])


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognise", lambda *_: PROSE)
    Path("archive").mkdir()


def run(**options):
    """The number of files left unread, and the pages in the index."""
    summary = arsearch.index_files("archive", "ix", options=ReadOptions(**options))
    assert not summary.problems
    return summary.unchanged_files, sorted(d.id.removeprefix("archive/") for d in arsearch.export_documents("ix"))


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_later_run_with_ocr_picks_up_the_pages_left_out(monkeypatch, is_installed):
    Path("archive/a.pdf").write_bytes(joined(SOUND, scanned(SOUND), SOUND))
    Path("archive/b.pdf").write_bytes(joined(SOUND, pdf([])))
    with monkeypatch.context() as patch:
        patch.setattr(ocr, "is_installed", lambda: is_installed)
        assert run(ocr=not is_installed) == (0, ["a.pdf#page=1", "a.pdf#page=3", "b.pdf#page=1"])
        delete_documents("ix", ["archive/a.pdf#page=3"])
        assert run(ocr=not is_installed)[0] == 2
    whole = ["a.pdf#page=1", "a.pdf#page=2", "b.pdf#page=1"]
    assert run() == (1, whole)
    assert run() == run(ocr=False) == (2, whole)


def test_progress_is_told_of_each_recognised_page():
    Path("archive/a.pdf").write_bytes(scanned(joined(SOUND, SOUND, SOUND)))
    arsearch.index_files("archive", "ix", progress=(counts := []).append)
    assert counts == [1, 1, 1]


def test_pdfs_from_format_1_are_read_again_less_what_was_deleted(monkeypatch):
    Path("archive/a.pdf").write_bytes(joined(SOUND, SOUND, scanned(SOUND), garbled(), garbled()))
    Path("archive/b.pdf").write_bytes(garbled())
    Path("archive/c.txt").write_text("نص", encoding="utf-8")
    with monkeypatch.context() as patch:
        # As the reader of format 1 did.
        patch.setattr(pages, "_choose", lambda layer, *_: (layer.text, False, None))
        run()
    delete_documents("ix", ["archive/a.pdf#page=2", "archive/a.pdf#page=5", "archive/b.pdf"])
    with transaction(Path("ix").absolute()) as writer:
        records = writer.ledger.records.items()
        writer.ledger.set_records({key: replace(record, digest="", reader=FORMAT_1_READER) for key, record in records})
        writer.ledger.deleted.clear()
        writer.commit()
    left = ["a.pdf#page=1", "a.pdf#page=3", "a.pdf#page=4", "c.txt"]
    assert run() == (1, left)
    assert arsearch.open_index("ix").get("archive/a.pdf#page=4").text == PROSE
    assert run() == (3, left)


def write_many(count):
    for number in range(count):
        Path(f"archive/{number}.html").write_text(f"<p>صفحة {number}", encoding="utf-8")
        Path(f"archive/{number}.txt").write_text(f"نص {number}", encoding="utf-8")
    Path("archive/1.pdf").write_bytes(joined(SOUND, garbled(), SOUND))
    Path("archive/2.pdf").write_bytes(b"%PDF-1.7 cut short")


def outcomes(cores):
    requests = [workers.Request(file, ReadOptions(ocr=False)) for file in find_files(["archive"]).files]
    for documents, job in workers.read_files(requests, cores):
        try:
            yield list(documents), job.awaits_ocr
        except InputError as error:
            yield str(error)


DYING = "import os, pickle, sys; sys.stdin.buffer.peek(); os._exit(1)"


@pytest.mark.parametrize("worker", ["sound", "dying", "absent"])
def test_workers_give_what_one_process_gives(monkeypatch, caplog, worker):
    write_many(20)
    expected, notes = list(outcomes(1)), list(caplog.messages)
    caplog.clear()
    monkeypatch.setattr(workers, "START_SECONDS", 0)
    if worker == "sound":
        real = workers.read_documents
        monkeypatch.setattr(workers, "read_documents", lambda file, *rest: ".txt" in file.name and real(file, *rest))
    elif worker == "dying":
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        monkeypatch.setattr(workers, "_start_worker", lambda: subprocess.Popen([sys.executable, "-c", DYING], **pipes))
    else:
        monkeypatch.setattr(sys, "executable", str(Path("python").absolute()))
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, outcomes(2)).result() == expected
    assert caplog.messages == notes != []


def test_workers_stop_when_the_caller_does(monkeypatch):
    write_many(20)
    started, start = [], workers._start_worker
    monkeypatch.setattr(workers, "START_SECONDS", 0)
    monkeypatch.setattr(workers, "_start_worker", lambda: started.append(start()) or started[-1])
    reading = outcomes(2)
    next(reading)
    reading.close()
    assert [worker.poll() is not None for worker in started] == [True, True]


def test_a_script_with_no_main_guard_runs_once():
    write_many(5)
    script = "import arsearch, arsearch.sources.workers as w, arsearch.compute.machine as m\n"
    script += "w.START_SECONDS, m.cores = 0, lambda: 2\n"
    script += "print(arsearch.index_files('archive', 'ix', options=arsearch.ReadOptions(ocr=False)).added)"
    Path("script.py").write_text(script)
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "12\n"
