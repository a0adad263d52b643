import errno
import itertools
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import orjson
import pytest

import arsearch
from arsearch.compute import arrayfile
from arsearch.indexing import manifest, storage
from arsearch.indexing.writer import transaction

OLD, NEW = {"0": "نص قديم"}, {"0": "نص بديل", "1": "نص جديد"}
WRITER = """
import itertools, sys, arsearch
index = arsearch.open_index(sys.argv[1])
for round in itertools.count(int(index.get("0").text.split()[1]) + 1):
    index.add([{"id": str(n), "text": f"جولة {round}"} for n in range(3)] + [{"id": f"r{round}", "text": "أثر"}])
    print(round, flush=True)
"""


def contents(path):
    index = arsearch.open_index(path)
    texts = {document.id: document.text for document in index}
    assert {hit.id for hit in index.search("نص")} == set(texts)
    return texts


def commit(path):
    arsearch.open_index(path).add({"id": name, "text": text} for name, text in NEW.items())


def watch_steps(patch, before_step):
    """Call `before_step(name, arguments)` before each call by which a commit changes the disk."""
    steps = [(os, "fsync"), (Path, "replace"), (Path, "unlink"), (Path, "write_text"), (arrayfile, "_aligned")]
    for owner, name in [*steps, (storage, "write_synced"), (manifest, "write_synced")]:
        real = getattr(owner, name)

        def step(*arguments, name=name, real=real, **options):
            # Of the many calls while a file is written, one stands for a failure in its middle.
            if name != "_aligned" or (arguments[0] == 8 and sys._getframe(1).f_code.co_name == "_write"):
                before_step(name, arguments)
            return real(*arguments, **options)

        patch.setattr(owner, name, step)


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_old_commit_or_the_new(failure, build, monkeypatch):
    outcomes = []
    for failing in itertools.count():
        path, steps = build(*OLD.values()).path, itertools.count()

        def fail(*_, steps=steps, failing=failing):
            if next(steps) == failing:
                raise failure

        with monkeypatch.context() as patch:
            watch_steps(patch, fail)
            try:
                commit(path)
                assert contents(path) == NEW
            except arsearch.StorageError, KeyboardInterrupt:
                outcomes.append(contents(path))
        if next(steps) <= failing:
            break
        commit(path)
        assert contents(path) == NEW
        assert {p.name for p in path.glob("*.segment")} == manifest.read_manifest(path).file_names
        assert not list(path.glob("*.pending"))
    assert OLD in outcomes and NEW in outcomes and all(outcome in (OLD, NEW) for outcome in outcomes)


@pytest.mark.skipif(os.name != "posix", reason="folders are synced on POSIX only")
def test_a_power_cut_at_any_step_leaves_the_old_commit_or_the_new(build, monkeypatch, tmp_path):
    """Before each step, copy the folder as a cut could leave it: unsynced data damaged, unsynced names undone."""
    path, rng, copies = build(*OLD.values()).path, random.Random(0), []
    synced = {file.stat().st_ino for file in path.iterdir()}
    durable = {file.name: file.read_bytes() for file in path.iterdir()}

    def cut(name, arguments):
        now = {
            file.name: file.read_bytes() if file.stat().st_ino in synced else file.read_bytes()[: rng.randrange(40)]
            for file in path.iterdir()
        }
        # Any change to the folder since it was last synced may be lost, whatever became of the others.
        for name_lost in [None, *now.keys() | durable.keys()]:
            state = {**now, name_lost: durable.get(name_lost)}
            copies.append({file: data for file, data in state.items() if data is not None})
        if name == "fsync" and os.fstat(arguments[0]).st_ino == path.stat().st_ino:
            durable.clear()
            durable.update(now)
        elif name == "fsync":
            synced.add(os.fstat(arguments[0]).st_ino)

    with monkeypatch.context() as patch:
        watch_steps(patch, cut)
        commit(path)
    outcomes = []
    for files in {tuple(sorted(files.items())) for files in copies}:
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        (tmp_path / "copy").mkdir()
        for name, data in files:
            (tmp_path / "copy" / name).write_bytes(data)
        outcomes.append(contents(tmp_path / "copy"))
    assert OLD in outcomes and NEW in outcomes and all(outcome in (OLD, NEW) for outcome in outcomes)


def test_readers_see_whole_commits_while_writers_are_killed(build):
    path, rng = build(*["جولة 0"] * 3).path, random.Random(0)

    def last_round():
        index = arsearch.open_index(path)
        (text,) = {hit.text for hit in index.search("جولة")}
        assert index.search("أثر").total == int(text.split()[1]) == len(index) - 3
        return int(text.split()[1])

    for _ in range(6):
        with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as writer:
            reported = int(writer.stdout.readline())
            deadline = time.monotonic() + rng.uniform(0, 0.15)
            while time.monotonic() < deadline:
                assert last_round() >= reported
            writer.kill()
        assert last_round() >= reported
    arsearch.open_index(path).delete([])
    assert {p.name for p in path.iterdir() if p.suffix in storage.DATA_SUFFIXES} == manifest.read_manifest(
        path
    ).file_names


def test_a_second_writer_is_told_who_holds_the_lock(build, monkeypatch):
    index = build("نص")
    monkeypatch.setenv("ARSEARCH_WAIT", "0.02")
    with transaction(index.path), pytest.raises(arsearch.LockedIndexError, match=f"process {os.getpid()} on"):
        index.delete(["0"])
    assert index.delete(["0"]) == 1


@pytest.mark.parametrize("pattern", ["*.segment", "manifest.json"])
def test_damage_anywhere_is_a_clear_error(pattern, build):
    path, rng = build("نص قصير").path, random.Random(0)
    (file,) = path.glob(pattern)
    sound = file.read_bytes()
    flips = [sound[:at] + bytes([sound[at] ^ 0x10]) + sound[at + 1 :] for at in rng.sample(range(len(sound)), 40)]
    for damaged in (b"", sound[:5], sound[: len(sound) // 2], *flips):
        file.unlink()
        file.write_bytes(damaged)
        with pytest.raises(arsearch.DamagedIndexError, match=file.name):
            arsearch.open_index(path)
    assert len(arsearch.build_index([{"id": "a", "text": "نص"}], path, overwrite=True)) == 1


def test_a_lost_manifest_is_damage_and_its_segments_are_kept(build, tmp_path):
    path = build("نص").path
    (path / "manifest.json").unlink()
    (tmp_path / "a.txt").write_text("نص آخر", encoding="utf-8")
    for attempt in (lambda: arsearch.open_index(path), lambda: arsearch.index_files(tmp_path / "a.txt", path)):
        with pytest.raises(arsearch.DamagedIndexError):
            attempt()
    assert len(list(path.glob("*.segment"))) == 1


def test_a_newer_format_is_refused(build):
    file = build("نص").path / "manifest.json"
    file.write_bytes(orjson.dumps(orjson.loads(file.read_bytes()) | {"format": manifest.FORMAT + 1}))
    with pytest.raises(arsearch.IncompatibleIndexError, match="newer"):
        arsearch.open_index(file.parent)


def test_another_analyser_s_index_is_exported_and_rebuilt_but_not_searched(build, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("arsearch.indexing.writer.analyser_fingerprint", lambda: "0-older")
        path = build(*OLD.values()).path
    with pytest.raises(arsearch.IncompatibleIndexError, match="arsearch rebuild"):
        arsearch.open_index(path)
    assert [document.text for document in arsearch.export_documents(path)] == list(OLD.values())
    arsearch.rebuild_index(path)
    assert contents(path) == OLD
