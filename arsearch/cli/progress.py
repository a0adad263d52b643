"""Progress bars, on a terminal's standard error, for work that turns out to take a while."""

import contextlib
import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from arsearch.cli.output import note

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.4
PREPARING = "Preparing the lexicon and compiled code (first run only)"
_lock = threading.Lock()


@functools.cache
def _display() -> Progress:
    from rich import progress
    from rich.console import Console

    count = progress.TextColumn("{task.fields[count]}")
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        count,
        progress.TimeElapsedColumn(),
    )
    return progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextlib.contextmanager
def _bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    with _lock:
        display = _display()
        task = display.add_task(description, total=total, count="")
        display.start()
    try:
        yield lambda done: display.update(task, completed=done, count=f"{done:,}")
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                display.stop()


@contextlib.contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each further number of things done."""
    started, done, show = time.monotonic(), 0, None

    def advance(count: int) -> None:
        nonlocal done, show
        done += count
        if show is None and time.monotonic() - started > QUIET_SECONDS and sys.stderr.isatty():
            show = stack.enter_context(_bar(description, total))
        if show:
            show(done)

    with contextlib.ExitStack() as stack:
        yield advance


def show_compilation() -> None:
    """Have the library say when it compiles: with a bar on a terminal, else with one line."""
    from arsearch.compute.kernels import mode

    say_once = functools.cache(lambda: contextlib.nullcontext(note(f"{PREPARING}...")))  # type: ignore[func-returns-value]
    mode.announce = (lambda: _bar(PREPARING, None)) if sys.stderr.isatty() else say_once


@contextlib.contextmanager
def showing_warnings() -> Iterator[None]:
    """Print what the file readers leave out, such as a PDF page without text, as notes."""
    import logging

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(f"Note: {record.getMessage()}")

    logger, handler = logging.getLogger("arsearch"), Notes()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
