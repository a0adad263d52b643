"""Reach a scheduler, and run functions on workers that are fit for the job."""

import contextlib
import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from arsearch.errors import ArsearchError, ClusterError, import_extra
from arsearch.indexing.manifest import FORMAT, analyser_fingerprint

R = TypeVar("R")
CONNECT_SECONDS, WORKER_SECONDS = 5, 30


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def map(
        self, function: Callable[..., R], calls: Iterable[Sequence[Any]], on_result: Callable[[R], object] | None = None
    ) -> list[R]:
        """Call the function with each list of arguments. Dask runs a call again if its worker dies."""
        from distributed import KilledWorker, wait

        futures = [self._client.submit(_Call(_version(), function, arguments), pure=False) for arguments in calls]
        pending, results, idle_seconds = set(futures), {}, 0
        while pending:
            with contextlib.suppress(TimeoutError):
                wait(pending, timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in pending if future.done()]:
                try:
                    results[future] = future.result(timeout=1)
                except TimeoutError:
                    continue  # Its worker died before handing the result over.
                except ArsearchError:
                    raise
                except KilledWorker as error:
                    raise ClusterError("a task killed every worker that ran it: give them more memory") from error
                except Exception as error:
                    raise ClusterError(f"a worker failed: {type(error).__name__}: {error}") from error
                pending.remove(future)
                if on_result:
                    on_result(results[future])
            idle_seconds = 0 if self._client.nthreads() else idle_seconds + 1
            if idle_seconds > WORKER_SECONDS:
                raise ClusterError(f"the cluster has had no worker for {WORKER_SECONDS} s: start one with dask worker")
        return [results[future] for future in futures]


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
        return self.function(*self.arguments)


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
            raise ClusterError(f"lost the Dask scheduler at {address}: {error}") from error
