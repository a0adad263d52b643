"""Further processes that answer on the same port. Most of a request holds the GIL, so threads cannot use more cores."""

import multiprocessing
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait

from arsearch.errors import ArsearchError

# Makes a warm server, and returns the functions that run it and stop it. It is pickled.
type Preparation = Callable[[], tuple[Callable[[], None], Callable[[], None]]]


class Workers:
    """They start afresh, since a fork would inherit locks without their threads; and they end with this process."""

    def __init__(self, count: int, prepare: Preparation) -> None:
        context, self._signals = multiprocessing.get_context("spawn"), list[Connection]()
        for _ in range(count):
            signal, theirs = context.Pipe()
            with theirs:
                context.Process(target=_work, name="arsearch worker", args=(prepare, theirs), daemon=True).start()
            self._signals.append(signal)

    def wait_until_ready(self) -> None:
        """One that has failed has said why, and the others serve without it."""
        for signal in self._signals:
            wait([signal])

    def stop(self) -> None:
        for signal in self._signals:
            signal.close()


def _work(prepare: Preparation, parent: Connection) -> None:
    try:
        run, stop = prepare()
        parent.send(None)

        def stop_with_the_parent() -> None:
            wait([parent])  # It sends nothing, so this returns when its end closes, however it dies.
            stop()

        threading.Thread(target=stop_with_the_parent, daemon=True).start()
        run()
    except ArsearchError as error:
        raise SystemExit(f"Error: a worker could not start: {error}") from None
    except KeyboardInterrupt, BrokenPipeError:
        pass
