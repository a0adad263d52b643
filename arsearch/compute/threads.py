"""Spread kernels over the cores. Compiled kernels and numpy's sort release the GIL."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from arsearch.compute.kernels import mode
from arsearch.compute.machine import cores

if TYPE_CHECKING:
    from concurrent.futures import Future


def parallel_map[T, R](function: Callable[[T], R], items: Sequence[T], limit: int | None = None) -> list[R]:
    """Map in order, on as many threads as help, and at most `limit`."""
    threads = min(cores(), len(items), limit or len(items))
    if threads < 2 or not mode.compiled:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def feed[T](consume: Callable[[T], None], items: Iterable[T], backlog: int = 8) -> None:
    """Consume items in order on another thread, while this one produces up to `backlog` more."""
    iterator = iter(items)
    first = list(itertools.islice(iterator, 2))
    if len(first) < 2:
        for item in first:
            consume(item)
        return
    from concurrent.futures import ThreadPoolExecutor

    pending: deque[Future[None]] = deque()
    pool = ThreadPoolExecutor(1)
    try:
        for item in itertools.chain(first, iterator):
            pending.append(pool.submit(consume, item))
            if len(pending) > backlog:
                pending.popleft().result()
        for future in pending:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)


class Background:
    """Runs one job at a time beside the caller's own work."""

    def __init__(self) -> None:
        self._job: Future[None] | None = None

    def start(self, job: Callable[[], None]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self.wait()
        pool = ThreadPoolExecutor(1)
        self._job = pool.submit(job)
        pool.shutdown(wait=False)

    def start_if_idle(self, job: Callable[[], None]) -> None:
        """For kernels, which gain by it only once they are compiled."""
        if mode.compiled and (self._job is None or self._job.done()):
            self.start(job)

    def wait(self) -> None:
        if self._job:
            self._job.result()


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pairs of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
