"""Where compiled kernels and the compiled lexicon are kept between runs.

Nothing in the cache is trusted. An entry ends with a checksum of its name and contents, and one that
fails it counts as missing, so it is made again. That also makes syncing needless.
"""

import contextlib
import functools
import os
from collections.abc import Iterable
from pathlib import Path

import xxhash

SEAL_BYTES = 8


@functools.cache
def cache_folder() -> Path:
    """Return `$ARSEARCH_CACHE`, or the user's cache folder."""
    if folder := os.environ.get("ARSEARCH_CACHE"):
        return Path(folder).absolute()
    import platformdirs

    return platformdirs.user_cache_path("arsearch")


def digest(paths: Iterable[Path]) -> str:
    """Summarise the files' contents, so that a cache entry is never used with other sources."""
    checksum = xxhash.xxh3_64()
    for path in sorted(paths):
        # Git may check text out with Windows line ends.
        checksum.update(path.read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return checksum.hexdigest()


def is_sound(path: Path, entry: memoryview) -> bool:
    """Say whether the bytes of an entry are those that were stored under this name."""
    return entry[-SEAL_BYTES:] == _seal(path, entry[:-SEAL_BYTES])


def fetch(path: Path) -> bytes | None:
    """Return an entry's contents, or None if it is missing or damaged."""
    with contextlib.suppress(OSError):
        if is_sound(path, memoryview(entry := path.read_bytes())):
            return entry[:-SEAL_BYTES]
    return None


def store(path: Path, contents: bytes | memoryview) -> None:
    """Put an entry in place at once. Without a writable cache, each process makes its own."""
    pending = path.with_name(f"{os.urandom(8).hex()}.pending")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with pending.open("wb") as file:
            file.write(contents)
            file.write(_seal(path, contents))
        pending.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            pending.unlink()


def _seal(path: Path, contents: bytes | memoryview) -> bytes:
    return xxhash.xxh3_64_digest(contents, xxhash.xxh3_64_intdigest(path.name.encode()))
