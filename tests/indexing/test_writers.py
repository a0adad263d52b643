import errno
import os
import subprocess
import sys
import threading
import types
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main
from arsearch.indexing import storage
from arsearch.indexing.writer import transaction

WORKER = """
import sys, arsearch
index = arsearch.open_index(sys.argv[1])
print(flush=True)
sys.stdin.read()
for number in range(15):
    index.add([{"id": f"{sys.argv[2]}-{number}", "text": "نص"}])
"""


def test_four_processes_adding_one_document_at_a_time_never_fail(build):
    path = build("نص", units="term").path
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, path, name], **pipes) for name in "abcd"]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
        worker.stdout.close()
    assert [worker.wait() for worker in workers] == [0] * 4
    assert len(arsearch.open_index(path)) == 61


def test_a_command_says_whom_it_waits_for_and_gives_up_in_the_end(build, monkeypatch):
    path = build("نص").path
    monkeypatch.setattr(storage, "QUIET_WAIT_SECONDS", 0.01)
    with transaction(path):
        result = CliRunner().invoke(main, ["delete", "0", "--index", str(path), "--wait", "0.05"])
    assert result.exit_code == 1 and "waiting up to 0.05 seconds" in result.output and "--wait" in result.output


@pytest.mark.parametrize("wait", ["-1", "inf", "nan", "soon"])
def test_no_wait_is_endless(wait, build, monkeypatch):
    index = build("نص")
    monkeypatch.setenv("ARSEARCH_WAIT", wait)
    with pytest.raises(arsearch.InputError, match="ARSEARCH_WAIT must be a number of seconds"):
        index.delete("0")


def test_a_writer_that_waited_for_a_failed_first_build_makes_the_index(tmp_path, monkeypatch):
    is_waiting = threading.Event()
    monkeypatch.setattr(storage, "QUIET_WAIT_SECONDS", 0)
    monkeypatch.setattr(storage._log, "warning", lambda *_: is_waiting.set())
    second = threading.Thread(target=arsearch.build_index, args=([{"id": "a", "text": "نص"}], tmp_path / "ix"))
    with transaction(tmp_path / "ix", create=True):
        second.start()
        assert is_waiting.wait(60)
    second.join()
    assert "a" in arsearch.open_index(tmp_path / "ix")


def on_platform(monkeypatch, name):
    monkeypatch.setattr(storage, "sys", types.SimpleNamespace(platform=name))


@pytest.mark.parametrize("refusals", [3, storage.REPLACE_ATTEMPTS])
def test_on_windows_a_commit_outwaits_a_reader_of_the_manifest_but_not_for_ever(refusals, build, monkeypatch):
    index, replace, attempts = build("نص"), Path.replace, iter(range(refusals))

    def refusing(self, target):
        if next(attempts, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    on_platform(monkeypatch, "win32")
    monkeypatch.setattr(storage, "POLL_SECONDS", 0)
    monkeypatch.setattr(Path, "replace", refusing)
    if refusals == storage.REPLACE_ATTEMPTS:
        with pytest.raises(arsearch.StorageError, match="Access is denied"):
            index.delete("0")
    assert index.delete("0") == 1


@pytest.mark.parametrize(("failure", "plain_syncs"), [(None, 0), (errno.ENOTSUP, 2), (errno.EIO, None)])
def test_on_macos_files_and_folders_are_flushed_from_the_drive_s_cache(failure, plain_syncs, tmp_path, monkeypatch):
    fcntl, calls = pytest.importorskip("fcntl"), Counter()

    def full_sync(_, command):
        calls[command] += 1
        if failure:
            raise OSError(failure, os.strerror(failure))

    on_platform(monkeypatch, "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda _: calls.update(["plain"]))
    if plain_syncs is None:
        with pytest.raises(OSError, match=os.strerror(failure)):
            storage.sync_folder(tmp_path)
    else:
        storage.write_synced(tmp_path / "file", lambda file: file.write(b"x"))
        storage.sync_folder(tmp_path)
        assert (calls["full"], calls["plain"]) == (2, plain_syncs)


@pytest.mark.skipif(os.name != "posix", reason="folders are synced on POSIX only")
def test_adding_one_document_makes_four_syncs_one_manifest_read_and_one_walk(build, monkeypatch):
    index, calls = build("نص"), Counter()
    for owner, name in ((storage, "_sync"), (Path, "read_bytes"), (Path, "iterdir")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda first, name=name, real=real: calls.update([name]) or real(first))
    index.add([{"id": "b", "text": "نص"}])
    assert calls == {"_sync": 4, "read_bytes": 1, "iterdir": 1}
