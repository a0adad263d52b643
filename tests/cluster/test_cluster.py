"""A real scheduler and two worker processes, on loopback."""

import contextlib
import random
import socket
import subprocess
import sys
import threading
import time

import orjson
import pytest
from corpora import SYSTEMS, assert_same_rankings, random_document, random_query, ranking
from distributed import Client

import arsearch
from arsearch.cluster import connection
from arsearch.documents import as_record


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


class Cluster:
    def __init__(self, stack):
        self.stack, self.address = stack, free_address()
        self.start("scheduler", "--port", self.address.rpartition(":")[2], "--dashboard-address", "127.0.0.1:0")
        self.client = stack.enter_context(Client(self.address, timeout=60, set_as_default=False))
        self.workers = [self.start_worker() for _ in range(2)]
        self.client.wait_for_workers(2, timeout=60)

    def start(self, role, *arguments):
        command = [sys.executable, "-m", "dask", role, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        process = self.stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self.stack.callback(process.kill)
        return process

    def start_worker(self):
        return self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0")

    @contextlib.contextmanager
    def patched(self, code):
        """Run a statement on each worker, and restore the patched names afterwards."""
        setup = "import pytest, sys; sys.patch = patch = pytest.MonkeyPatch()\n"
        self.client.run(exec, setup + code, {})
        yield
        self.client.run(exec, "import sys; hasattr(sys, 'patch') and sys.patch.undo()", {})


@pytest.fixture(scope="module")
def cluster():
    with contextlib.ExitStack() as stack:
        yield Cluster(stack)


@pytest.fixture
def corpus(tmp_path):
    rng, folder = random.Random(0), tmp_path / "corpus"
    folder.mkdir()
    lines = [orjson.dumps(as_record(random_document(rng, f"d{i}"))) for i in range(1500)]
    (folder / "large.jsonl").write_bytes(b"\n".join(lines))
    for number in range(5):
        (folder / f"{number}.txt").write_text("نص " + random_query(rng), encoding="utf-8")
    return folder


def assert_as_local(corpus, path):
    arsearch.index_files(corpus, path.with_name("local"))
    index, local, rng = arsearch.open_index(path), arsearch.open_index(path.with_name("local")), random.Random(1)
    assert sorted(index, key=lambda d: d.id) == sorted(local, key=lambda d: d.id)
    assert_same_rankings(index, local, [random_query(rng) for _ in range(4)], k=50)


def test_a_cluster_builds_and_searches_as_one_machine_does(cluster, corpus, tmp_path):
    summary = arsearch.index_files(corpus, tmp_path / "ix", scheduler=cluster.address)
    assert (summary.added, summary.problems) == (1505, [])
    assert_as_local(corpus, tmp_path / "ix")
    index, rng = arsearch.open_index(tmp_path / "ix"), random.Random(2)
    index.delete(["d1", "d1400"])
    assert index.info()["segments"] > 1
    queries = [random_query(rng) for _ in range(10)] + ["في"]
    for unit, model in SYSTEMS[2:]:
        remote, local = (index.search_many(queries, 20, unit, model, scheduler=s) for s in (cluster.address, None))
        assert list(map(ranking, remote)) == list(map(ranking, local))


def test_workers_embed_by_the_recorded_model(cluster, corpus, tmp_path, monkeypatch):
    code = """
import types
encode = lambda texts, **_: [[len(text) % 7, text.count("ا"), 1] for text in texts]
model = types.SimpleNamespace(encode_query=encode, encode_document=encode)
patch.setattr("arsearch.meaning.embedder.load", lambda *_: model)
"""
    exec(code, {"patch": monkeypatch})
    with cluster.patched(code):
        arsearch.index_files(corpus, tmp_path / "ix", embed="some/model", scheduler=cluster.address)
    arsearch.index_files(corpus, tmp_path / "local", embed="some/model")
    remote, local = (arsearch.open_index(tmp_path / name).search("كتاب", 50, "vector") for name in ("ix", "local"))
    assert ranking(remote) == ranking(local) and remote.total == 1505
    with pytest.raises(arsearch.InputError, match="embed with a function"):
        arsearch.index_files(corpus, tmp_path / "other", embed=len, scheduler=cluster.address)


def test_a_fault_in_one_span_rejects_its_whole_file(cluster, corpus, tmp_path):
    with (corpus / "large.jsonl").open("ab") as file:
        file.write(b'\n{"_id": "d0", "text": "again"}')
    summary = arsearch.index_files(corpus, tmp_path / "ix", scheduler=cluster.address)
    assert summary.documents == 5 and "large.jsonl:1501" in summary.problems[0]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("patch.setattr('arsearch.cluster.connection.analyser_fingerprint', lambda: 'other')", "another analyser"),
        ("patch.setattr('arsearch.cluster.building.stamp_of', lambda path: ())", "cannot see .*corpus"),
        ("patch.setattr('arsearch.cluster.building.HOLDER', 'elsewhere')", "cannot see .*index-"),
    ],
)
def test_an_unfit_worker_is_named_and_the_index_stays(code, cause, cluster, corpus, build):
    path = build("قديم").path
    before = sorted(path.iterdir())
    with cluster.patched(code), pytest.raises(arsearch.ClusterError, match=cause):
        arsearch.index_files(corpus, path, scheduler=cluster.address)
    assert sorted(path.iterdir()) == before and len(arsearch.open_index(path)) == 1


def test_an_unreachable_scheduler(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with pytest.raises(arsearch.ClusterError, match="cannot reach"):
        arsearch.index_files(corpus, tmp_path / "ix", scheduler=free_address())
    assert not (tmp_path / "ix").exists()


def test_a_worker_killed_midway_loses_and_doubles_nothing(cluster, corpus, tmp_path):
    """The victim has written a segment, and is killed before it can report it."""
    victim, stalled = cluster.workers[0], tmp_path / "stalled"
    code = f"""
import os, pathlib, time
from arsearch.cluster import building
def stall(*arguments, real=building.build_tasks):
    real(*arguments)
    pathlib.Path({str(stalled)!r}).touch()
    time.sleep(120)
if os.getpid() == {victim.pid}:
    patch.setattr(building, "build_tasks", stall)
"""

    def kill_when_stalled():
        deadline = time.monotonic() + 120
        while not stalled.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        victim.kill()

    threading.Thread(target=kill_when_stalled, daemon=True).start()
    with cluster.patched(code):
        arsearch.index_files(corpus, tmp_path / "ix", scheduler=cluster.address)
    assert stalled.exists() and victim.wait(5) != 0
    assert len(list((tmp_path / "ix").glob("*.segment"))) == arsearch.open_index(tmp_path / "ix").info()["segments"]
    assert_as_local(corpus, tmp_path / "ix")
