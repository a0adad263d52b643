"""Read files on all cores, and give their documents in order.

The parsers are Python, so this takes processes. They are started afresh, and not through `multiprocessing`, which
would run the caller's script again or fork its threads. Whatever a worker fails at, the caller's process does itself.
"""

import contextlib
import itertools
import logging
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from arsearch.compute.processes import can_start_python, start_python
from arsearch.errors import InputError
from arsearch.sources.fields import ReadOptions
from arsearch.sources.files import SourceFile
from arsearch.sources.formats import Format, format_of_name
from arsearch.sources.pdf import PdfJob
from arsearch.sources.reader import Documents, read_documents

# About what starting a worker costs. They start once this much has been spent on files that they could have read.
START_SECONDS = 0.5
# These take far longer to parse than their documents take to send.
_SLOW_FORMATS = (Format.PDF, Format.WORD, Format.ODT, Format.EPUB, Format.HTML)
_FILES_AHEAD_PER_WORKER = 8
_log = logging.getLogger("arsearch.sources")


class Request(NamedTuple):
    file: SourceFile
    options: ReadOptions
    span: tuple[int, int] | None = None


def read_files(requests: Sequence[Request], cores: int) -> Generator[tuple[Documents, PdfJob]]:
    """Give each file's documents. Use them up before asking for the next; its `PdfJob` then has the outcome."""
    slow = deque(at for at, request in enumerate(requests) if _is_slow(request.file))
    spent, pool = 0.0, None
    with contextlib.ExitStack() as stack:
        for at, request in enumerate(requests):
            job, started = PdfJob(cores), time.monotonic()
            if not slow or slow[0] != at:
                yield read_documents(*request, job), job
                continue
            if pool is None and spent >= START_SECONDS and min(cores, len(slow)) > 1 and can_start_python():
                pool = stack.enter_context(contextlib.closing(_Pool([requests[later] for later in slow], cores)))
            slow.popleft()
            yield pool.next_file(request, job) if pool else read_documents(*request, job), job
            spent += time.monotonic() - started


def _is_slow(file: SourceFile) -> bool:
    return file.path is not None and format_of_name(file.path) in _SLOW_FORMATS


class _Pool:
    """Workers, each served by a thread that passes on its messages."""

    def __init__(self, requests: list[Request], cores: int) -> None:
        sizes = [_size(request.file) for request in requests]
        total, count = sum(sizes), min(cores, len(requests))
        # A large scan among small files gets most of the cores for its pages.
        jobs = (PdfJob(math.ceil(cores * size / total)) for size in sizes)
        self._unsent = zip(requests, jobs, strict=True)
        self._work: queue.SimpleQueue[tuple[Request, PdfJob, queue.SimpleQueue[Any]] | None] = queue.SimpleQueue()
        self._answers: deque[queue.SimpleQueue[Any]] = deque()
        self._workers = [_start_worker() for _ in range(count)]
        self._threads = [threading.Thread(target=self._serve, args=(worker,), daemon=True) for worker in self._workers]
        for thread in self._threads:
            thread.start()
        self._send(count * _FILES_AHEAD_PER_WORKER)

    def next_file(self, request: Request, job: PdfJob) -> Documents:
        self._send(1)
        return _received(self._answers.popleft(), request, job)

    def close(self) -> None:
        for worker in self._workers:
            self._work.put(None)
            if worker:
                worker.kill()
        for thread in self._threads:
            thread.join()

    def _send(self, count: int) -> None:
        for request, job in itertools.islice(self._unsent, count):
            self._answers.append(queue.SimpleQueue())
            self._work.put((request, job, self._answers[-1]))

    def _serve(self, worker: subprocess.Popen[bytes] | None) -> None:
        with contextlib.suppress(OSError), worker or contextlib.nullcontext():
            while work := self._work.get():
                request, job, answers = work
                try:
                    assert worker and worker.stdin and worker.stdout
                    _write(worker.stdin, (request, job))
                    message = None
                    while not isinstance(message, PdfJob | InputError):
                        answers.put(message := pickle.load(worker.stdout))
                except Exception:  # It never started, has died, or is out of step: it must answer no more.
                    if worker:
                        worker.kill()
                    worker = None
                answers.put(None)


def _received(answers: queue.SimpleQueue[Any], request: Request, job: PdfJob) -> Documents:
    """A worker sends documents and notes, and last the finished job or the file's fault."""
    given = 0
    while (message := answers.get()) is not None:
        match message:
            case InputError():
                raise message
            case PdfJob():
                job.awaits_ocr = message.awaits_ocr
                return
            case str():
                _log.warning("%s", message)
            case _:
                given += 1
                yield message
    yield from itertools.islice(read_documents(*request, job), given, None)


def _size(file: SourceFile) -> int:
    try:
        return max(1, (file.path or Path()).stat().st_size)
    except OSError:
        return 1


def _start_worker() -> subprocess.Popen[bytes] | None:
    """It imports from where this process does. Ctrl-C does not reach it: the pool stops it."""
    settings = {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    try:
        return start_python(f"from {__name__} import work; work()", settings, ignores_ctrl_c=True)
    except OSError:
        return None


def work() -> None:
    """Be a worker, until the caller closes the pipe or dies."""
    # Nothing that a library prints may get among the messages.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            _write(output, record.getMessage())

    _log.addHandler(Notes())
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        request, job = pickle.load(sys.stdin.buffer)
        try:
            for numbered in read_documents(request.file, request.options, request.span, job):
                _write(output, numbered)
        except InputError as error:
            _write(output, error)
        else:
            _write(output, job)


def _write(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()
