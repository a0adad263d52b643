"""Reach a scheduler, and run functions on workers that are fit for the job."""

import contextlib
import math
import platform
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from arsearch.compute.mapping import release_pages
from arsearch.errors import ArsearchError, ClusterError, import_extra
from arsearch.indexing.manifest import FORMAT, analyser_fingerprint

CONNECT_SECONDS, ANSWER_SECONDS = 5, 30
# While no worker is busy, calls are handed out anew after the first of these, and fail after the second.
RESUBMIT_SECONDS, WORKER_SECONDS = 3, 30
MAPPED_SHARE, WATCH_SECONDS = 0.6, 0.02  # Of its memory limit: Dask pauses a worker at 0.8.


class _State(NamedTuple):
    """What the scheduler knows of its workers."""

    workers: int
    paused: int
    is_busy: bool


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return max(sum(self._client.nthreads(callback_timeout=ANSWER_SECONDS).values()), 1)

    def map[R](
        self, function: Callable[..., R], calls: Iterable[Sequence[Any]], on_result: Callable[[R], object] | None = None
    ) -> list[R]:
        """Call the function with each list of arguments. Dask runs a call again if its worker dies."""
        from distributed import wait

        jobs = [_Call(_version(), function, arguments) for arguments in calls]
        pending = {number: self._client.submit(job, pure=False) for number, job in enumerate(jobs)}
        results: dict[int, R] = {}
        last_activity, may_resubmit = time.monotonic(), True
        while pending:
            with contextlib.suppress(TimeoutError):
                wait(list(pending.values()), timeout=1, return_when="FIRST_COMPLETED")
            arrived = dict(_results(pending))
            for number, result in arrived.items():
                results[number] = result
                del pending[number]
                if on_result:
                    on_result(result)
            if arrived or (state := self._state()).is_busy:
                last_activity, may_resubmit = time.monotonic(), True
            elif (idle_seconds := time.monotonic() - last_activity) > WORKER_SECONDS:
                raise ClusterError(_why_idle(state))
            elif may_resubmit and idle_seconds > RESUBMIT_SECONDS and 0 < state.paused < state.workers:
                # Dask leaves a call with the paused worker that it was given to, and gives it no new ones.
                pending = {number: self._client.submit(jobs[number], pure=False) for number in pending}
                may_resubmit = False
        return [results[number] for number in range(len(jobs))]

    def _state(self) -> _State:
        def look(dask_scheduler: Any) -> tuple[int, int, bool]:
            workers = dask_scheduler.workers.values()
            paused = sum(worker.status.name == "paused" for worker in workers)
            return len(workers), paused, any(worker.executing for worker in workers)

        return _State(*self._client.run_on_scheduler(look, callback_timeout=ANSWER_SECONDS))


def _results(futures: dict[int, Any]) -> Iterator[tuple[int, Any]]:
    """Yield those that have arrived."""
    from distributed import KilledWorker

    for number, future in futures.items():
        try:
            if future.done():
                yield number, future.result(timeout=ANSWER_SECONDS)
        except TimeoutError:
            return  # Its worker died before handing the result over.
        except ArsearchError:
            raise
        except KilledWorker as error:
            raise ClusterError("a task killed every worker that ran it: give them more memory") from error
        except Exception as error:
            raise ClusterError(f"a worker failed: {type(error).__name__}: {error}") from error


def _why_idle(state: _State) -> str:
    if not state.workers:
        return f"the cluster has had no worker for {WORKER_SECONDS} s: start one with dask worker"
    if state.paused:
        return f"Dask has paused its workers for {WORKER_SECONDS} s for lack of memory: raise their --memory-limit"
    return f"no worker has taken up the job for {WORKER_SECONDS} s: see their logs"


class _Call:
    """Every call checks its worker, since workers may join at any time. Dask cannot see into its arguments."""

    def __init__(self, version: str, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.version, self.function, self.arguments = version, function, arguments

    def __call__(self) -> Any:
        if _version() != self.version:
            raise ClusterError(
                f"the worker on {platform.node()} has another analyser ({_version()}, not {self.version}): "
                "install the same arsearch on every machine"
            )
        with _mapped_pages_released():
            return self.function(*self.arguments)


@contextlib.contextmanager
def _mapped_pages_released() -> Iterator[None]:
    """Dask counts the pages read from an index as the worker's memory, and would pause or kill it for them.

    They are only the system's cache of the files. So they are let go, during a call and after it, as the limit nears.
    """
    from distributed import get_worker

    worker, is_over = get_worker(), threading.Event()
    ceiling = MAPPED_SHARE * (worker.memory_manager.memory_limit or math.inf)

    def watch() -> None:
        is_last = False
        while not is_last:
            is_last = is_over.wait(WATCH_SECONDS)
            if worker.monitor.get_process_memory() > ceiling:
                release_pages()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def _version() -> str:
    return f"{FORMAT}/{analyser_fingerprint()}"


def unseen(path: object) -> ClusterError:
    return ClusterError(f"the worker on {platform.node()} cannot see {path}: put it on a file system that all share")


@contextlib.contextmanager
def connect(address: str) -> Iterator[Cluster]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client, client.as_current():
        try:
            yield Cluster(client)
        except OSError as error:
            raise ClusterError(f"lost the Dask scheduler at {address}: {str(error) or 'it does not answer'}") from error
