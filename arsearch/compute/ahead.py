"""Compile kernels ahead of need, in other processes, while this one is waiting anyway.

numba compiles on one core, and a kernel's types are known only when it is called. So `kernels.jsonl` lists
the recipes in the order in which typical work needs them. A process that waits for one has the rest of
its cores compile those that follow. The list is only a hint: a kernel that it lacks, or that a worker
fails to deliver, is compiled by the process that calls it.
"""

import atexit
import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from arsearch.compute import cache, compiler
from arsearch.compute.machine import cores
from arsearch.compute.processes import can_start_python, start_python
from arsearch.compute.recipes import Recipe

RECIPES = Path(__file__).with_name("kernels.jsonl")
MAX_WORKERS = 4  # Each takes about 250 MB, and more would only wait for the longest kernel.
IDLE_SECONDS = 10
_WORKER = "import sys; sys.path[:] = sys.argv[1:]; from arsearch.compute.ahead import work; work()"


class Workers:
    """Processes that start when there is a recipe for them, and end when idle or when this process does."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue = deque(RECIPES.read_bytes().splitlines() if can_start_python() else ())
        self._started: set[bytes] = set()
        self._finished: dict[bytes, dict[str, bytes]] = {}  # For each recipe, its code by its entry's name.
        self._limit = min(cores(), MAX_WORKERS) if cores() > 1 else 0
        self._free_cores = 0
        self._threads = 0
        self._turn = filelock.FileLock(cache.cache_folder() / "compiling.lock", thread_local=False)
        self._processes: set[subprocess.Popen[bytes]] = set()
        atexit.register(self._stop)

    @contextlib.contextmanager
    def beside(self, first: Sequence[str] = ()) -> Iterator[None]:
        """Compile on the other cores while the caller works on one. The kernels of some packages come first."""
        with self._changed:
            starts = [f'["{package}'.encode() for package in first]
            self._queue = deque(sorted(self._queue, key=lambda line: [not line.startswith(own) for own in starts]))
        with self._lending(min(cores() - 1, self._limit)):
            yield

    def code_for(self, recipe: Recipe, entry: Path) -> bytes | None:
        """Wait for a kernel's code. Return None if the caller would do better to compile it."""
        line = recipe.line
        with self._changed:
            if line in self._queue:
                self._queue.rotate(-self._queue.index(line))
                if len(self._started) >= self._limit or not self._has_turn():
                    self._queue.popleft()
            if line in self._queue or line in self._started:
                with self._lending(self._limit):
                    self._changed.wait_for(lambda: line not in self._started and line not in self._queue)
            return self._finished.pop(line, {}).get(entry.name)

    @contextlib.contextmanager
    def _lending(self, free_cores: int) -> Iterator[None]:
        with self._changed:
            self._free_cores += free_cores
            while self._queue and self._threads < free_cores and self._has_turn():
                self._threads += 1
                threading.Thread(target=self._tend, name="arsearch-compiler", daemon=True).start()
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._free_cores -= free_cores

    def _has_turn(self) -> bool:
        """Of the processes that share a cache, such as a cluster's, only one at a time has workers."""
        try:
            if not self._turn.is_locked:
                cache.cache_folder().mkdir(parents=True, exist_ok=True)
                self._turn.acquire(timeout=0)
        except filelock.Timeout:
            return False
        except OSError, NotImplementedError:
            pass  # The cache cannot be written, or locked.
        return True

    def _next(self) -> bytes | None:
        with self._changed:
            self._changed.wait_for(lambda: not self._queue or len(self._started) < self._free_cores, IDLE_SECONDS)
            if self._queue and len(self._started) < self._free_cores:
                self._started.add(line := self._queue.popleft())
                return line
            self._threads -= 1
            if not self._threads:
                self._turn.release()
            return None

    def _tend(self) -> None:
        """Keep one worker supplied with recipes."""
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            process = None
            while line := self._next():
                codes = None
                with contextlib.suppress(Exception):
                    process = process or stack.enter_context(self._worker())
                    assert process.stdin and process.stdout
                    process.stdin.write(line + b"\n")
                    process.stdin.flush()
                    codes = pickle.load(process.stdout)
                self._finish(line, codes)

    def _finish(self, line: bytes, codes: dict[str, bytes] | None) -> None:
        with self._changed:
            self._started.remove(line)
            self._finished[line] = codes or {}
            if codes is None:  # What stopped one worker, such as a lack of memory, would stop the next.
                self._queue.clear()
            self._changed.notify_all()

    @contextlib.contextmanager
    def _worker(self) -> Iterator[subprocess.Popen[bytes]]:
        settings = {"ARSEARCH_CACHE": str(cache.cache_folder())}
        with start_python(_WORKER, settings, list(map(str, sys.path))) as process:
            self._processes.add(process)
            try:
                yield process
            finally:
                self._processes.discard(process)
                process.kill()

    def _stop(self) -> None:
        with self._changed:
            self._queue.clear()
        for process in list(self._processes):
            process.kill()
            process.wait()


_workers: dict[int, Workers] = {}


def workers() -> Workers:
    """Return this process's workers. A forked process cannot use its parent's."""
    return _workers.get(os.getpid()) or _workers.setdefault(os.getpid(), Workers())


def work() -> None:
    """Be a worker: answer each recipe on standard input with its code."""
    gc.disable()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for line in sys.stdin.buffer:
        codes = {}
        # The list may be out of date. If the fault is a real one, the kernel's caller will meet it too.
        with contextlib.suppress(Exception):
            recipe = Recipe.parse(line)
            entry = compiler.entry_of(recipe)
            if (code := cache.fetch(entry)) is None:
                _, code = compiler.compile_recipe(recipe)
                cache.store(entry, code)
            codes[entry.name] = code
        pickle.dump(codes, answers)
        answers.flush()
