"""Workers that are short of memory, and a scheduler that stops answering: every wait ends."""

import contextlib
import signal
import sys
import time

import numpy as np
import pytest
from test_cluster import Cluster

import arsearch
from arsearch.cluster import connection
from arsearch.compute.arrayfile import write_arrays

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's signals and accounting of memory")
LIMIT = 500_000_000
PAUSE = "patch.setattr(worker.monitor, 'get_process_memory', lambda: 0.9 * worker.memory_manager.memory_limit)"


class SmallCluster(Cluster):
    def start(self, role, *arguments):
        process = super().start(role, *arguments, *(("--memory-limit", str(LIMIT)) if role == "worker" else ()))
        if role == "scheduler":
            self.scheduler = process
        return process

    def on_workers(self, condition, code):
        return self.patched(
            f"import os, distributed\n(worker,) = distributed.Worker._instances\nif {condition}: {code}"
        )

    def await_paused(self, count):
        while connection.Cluster(self.client)._state().paused != count:
            time.sleep(0.05)


@pytest.fixture(scope="module")
def cluster():
    with contextlib.ExitStack() as stack:
        yield SmallCluster(stack)


def test_workers_read_more_than_their_memory_limit(cluster, tmp_path):
    with (tmp_path / "arrays").open("wb") as file:
        checksum = write_arrays(file, {"ones": np.ones(LIMIT // 10, np.uint8)})

    def read(path=tmp_path / "arrays"):
        from arsearch.compute.arrayfile import ArrayFile

        vars(sys).setdefault("kept", []).append(file := ArrayFile(path, checksum))
        return int(file.array("ones").sum())

    with connection.connect(cluster.address) as connected:
        assert connected.map(read, [()] * 40) == [LIMIT // 10] * 40


def test_calls_leave_a_worker_that_pauses_with_them(cluster):
    """The scheduler learns of the pause only after it has handed out the calls."""
    pause = "patch.setattr(worker.state, 'running', False)"
    with cluster.on_workers(f"os.getpid() == {cluster.workers[0].pid}", pause):
        with connection.connect(cluster.address) as connected:
            code = f"import os, sys, distributed\n(worker,) = distributed.Worker._instances\npatch = sys.patch\n{PAUSE}"
            code = f"import os\nif os.getpid() == {cluster.workers[0].pid}: exec({code!r}, {{}})"
            results = connected.map(abs, [(-1,), (-2,)], lambda _: cluster.client.run(exec, code, {}))
        assert results == [1, 2]
    cluster.await_paused(0)


def test_workers_that_stay_paused_are_an_error(cluster, monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 1)
    with cluster.on_workers(True, PAUSE):
        cluster.await_paused(2)
        with pytest.raises(arsearch.ClusterError, match="--memory-limit"), connection.connect(cluster.address) as own:
            own.map(abs, [(-1,)])
    cluster.await_paused(0)


def test_a_scheduler_that_falls_silent_is_an_error(cluster, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 1)
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 2)
    with pytest.raises(arsearch.ClusterError, match="lost the Dask"), connection.connect(cluster.address) as own:
        cluster.scheduler.send_signal(signal.SIGSTOP)
        own.map(abs, [(-1,)])
    cluster.scheduler.send_signal(signal.SIGCONT)
