"""An index's folder: claiming it, locking it, and writing files so that they survive a crash."""

import contextlib
import errno
import logging
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from arsearch.compute.arrayfile import write_arrays
from arsearch.errors import DamagedIndexError, InputError, LockedIndexError, StorageError
from arsearch.sources import INDEX_MARKER

LOCK, HOLDER = "write.lock", "write.holder"
DATA_SUFFIXES = (".segment", ".sources", ".pending")
DEFAULT_WAIT_SECONDS, QUIET_WAIT_SECONDS = 60.0, 2.0
POLL_SECONDS = 0.005  # About one small commit, so that a waiting writer finds the gaps between another's.
REPLACE_ATTEMPTS = 1000

_log = logging.getLogger(__name__)


class StoredFile(NamedTuple):
    name: str
    checksum: str


def write_synced[T](path: Path, write: Callable[[BinaryIO], T]) -> T:
    """Create a file, and return only once its contents are on the disk."""
    with path.open("wb") as file:
        result = write(file)
        file.flush()
        _sync(file.fileno())
    return result


def write_array_file(folder: Path, kind: str, contents: Any, **more: Any) -> StoredFile:
    """Write arrays under a name that no other writer, here or on a cluster, will choose."""
    name = f"{os.urandom(8).hex()}.{kind}"
    return StoredFile(name, write_synced(folder / name, lambda file: write_arrays(file, {kind: contents, **more})))


def sync_folder(folder: Path) -> None:
    """Make the folder's entries durable. Windows cannot open a folder, and journals them itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Some file systems there offer nothing better."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):
                raise
    os.fsync(descriptor)


def replace_file(new: Path, old: Path) -> None:
    """Put one file in another's place, atomically. Windows refuses while a reader has the old one open."""
    for _ in range(REPLACE_ATTEMPTS - 1 if sys.platform == "win32" else 0):
        with contextlib.suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(POLL_SECONDS)
    new.replace(old)


def stray_files(folder: Path, keep: set[str]) -> list[Path]:
    """List the index's own data files, except those named. Other files are never touched."""
    return [path for path in folder.iterdir() if path.suffix in DATA_SUFFIXES and path.name not in keep]


def remove_files(paths: list[Path]) -> None:
    for path in paths:
        # Windows refuses while a reader maps the file; a later writer removes it.
        with contextlib.suppress(PermissionError):
            path.unlink()


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a data file that is missing or altered as damage."""
    try:
        yield
    except (FileNotFoundError, ValueError) as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) else error
        raise DamagedIndexError(f"{path} is damaged ({cause}): restore it from a backup, or index anew") from error
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


@contextlib.contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Report what the system refuses, such as a write to a full disk, as a StorageError."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write the index {folder}: {error.strerror or error}") from error


def claim(folder: Path) -> None:
    """Mark a new or empty folder as an index's. Refuse any other that is not one already."""
    if (folder / INDEX_MARKER).exists():
        return
    # Another writer may be claiming the folder, or giving it up, at this moment.
    names = {path.name for path in folder.iterdir()} - {LOCK, HOLDER} if folder.is_dir() else set()
    if folder.is_file() or (names and INDEX_MARKER not in names):
        raise InputError(f"{folder} is not an arsearch index, nor an empty folder: choose another place")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / INDEX_MARKER).open("ab").close()


def mark_committed(folder: Path) -> None:
    """Record that the folder has had a manifest, so that its loss is not taken for a first build that failed."""
    if not was_committed(folder):
        (folder / INDEX_MARKER).write_text("This folder is an arsearch index.\n", encoding="utf-8")


def was_committed(folder: Path) -> bool:
    return (folder / INDEX_MARKER).is_file() and (folder / INDEX_MARKER).stat().st_size > 0


@contextlib.contextmanager
def write_lock(folder: Path, wait: float | None = None) -> Iterator[bool]:
    """Hold the index's lock, which the system releases if the process dies. Yield whether the last holder did."""
    import platform

    import filelock

    seconds = _seconds_to_wait(wait)
    lock = filelock.FileLock(folder / LOCK, thread_local=False)

    def acquire(timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while True:
            try:
                lock.acquire(timeout=0)
                return True
            except FileNotFoundError:
                folder.mkdir(parents=True, exist_ok=True)  # A first build that failed has just removed it.
            except filelock.Timeout:
                pass
            if time.monotonic() >= deadline:
                return False
            time.sleep(POLL_SECONDS)

    if not acquire(min(seconds, QUIET_WAIT_SECONDS)) and seconds > QUIET_WAIT_SECONDS:
        _log.warning("%s is being written by %s: waiting up to %g seconds", folder, _holder(folder), seconds)
        acquire(seconds - QUIET_WAIT_SECONDS)
    if not lock.is_locked:
        raise LockedIndexError(
            f"{folder} is being written by {_holder(folder)}: try later, or --wait more than {seconds:g} seconds"
        )
    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        was_left = (folder / HOLDER).exists()
        stack.callback(_remove_quietly, folder / HOLDER)
        since = time.strftime("%Y-%m-%d %H:%M:%S")
        (folder / HOLDER).write_text(f"process {os.getpid()} on {platform.node()}, since {since}", encoding="utf-8")
        yield was_left


def _seconds_to_wait(wait: float | None) -> float:
    given = (os.environ.get("ARSEARCH_WAIT") or DEFAULT_WAIT_SECONDS) if wait is None else wait
    with contextlib.suppress(ValueError, TypeError):
        if 0 <= float(given) < math.inf:
            return float(given)
    raise InputError(f"{'$ARSEARCH_WAIT' if wait is None else 'wait'} must be a number of seconds, not {given!r}")


def _holder(folder: Path) -> str:
    with contextlib.suppress(OSError):
        if holder := (folder / HOLDER).read_text(encoding="utf-8", errors="replace"):
            return holder
    return "another writer"


def _remove_quietly(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
