"""An index's folder: claiming it, locking it, and writing files so that they survive a crash."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from arsearch.compute.arrayfile import write_arrays
from arsearch.errors import InputError, LockedIndexError, StorageError
from arsearch.sources import INDEX_MARKER

T = TypeVar("T")
LOCK, HOLDER = "write.lock", "write.holder"
DATA_SUFFIXES = (".segment", ".sources", ".pending")


class StoredFile(NamedTuple):
    name: str
    checksum: str


def write_synced(path: Path, write: Callable[[BinaryIO], T]) -> T:
    """Create a file, and return only once its contents are on the disk."""
    with path.open("wb") as file:
        result = write(file)
        file.flush()
        os.fsync(file.fileno())
    return result


def write_array_file(folder: Path, kind: str, contents: Any) -> StoredFile:
    """Write arrays under a name that no other writer, here or on a cluster, will choose."""
    name = f"{os.urandom(8).hex()}.{kind}"
    return StoredFile(name, write_synced(folder / name, lambda file: write_arrays(file, {kind: contents})))


def sync_folder(folder: Path) -> None:
    """Make the folder's entries durable. Windows cannot open a folder, and journals them itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_data_files(folder: Path, keep: set[str]) -> None:
    """Remove the index's own data files, except those named. Other files are never touched."""
    for path in folder.iterdir():
        if path.suffix in DATA_SUFFIXES and path.name not in keep:
            # Windows refuses while a reader maps the file; a later writer removes it.
            with contextlib.suppress(PermissionError):
                path.unlink()


@contextlib.contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Report what the system refuses, such as a write to a full disk, as a StorageError."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write the index {folder}: {error.strerror or error}") from error


def claim(folder: Path) -> None:
    """Mark a new or empty folder as an index's. Refuse any other that is not one already."""
    if folder.exists() and not (folder / INDEX_MARKER).exists() and (not folder.is_dir() or any(folder.iterdir())):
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
def write_lock(folder: Path) -> Iterator[None]:
    """Hold the index's lock, which the system releases if the process dies."""
    import platform

    import filelock

    lock = filelock.FileLock(folder / LOCK, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        holder = "another writer"
        with contextlib.suppress(OSError):
            holder = (folder / HOLDER).read_text(encoding="utf-8") or holder
        raise LockedIndexError(f"{folder} is being written by {holder}") from None
    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        stack.callback(_remove_quietly, folder / HOLDER)
        since = time.strftime("%Y-%m-%d %H:%M:%S")
        (folder / HOLDER).write_text(f"process {os.getpid()} on {platform.node()}, since {since}", encoding="utf-8")
        yield


def _remove_quietly(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
