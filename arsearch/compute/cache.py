"""Where compiled kernels and the compiled lexicon are kept between runs."""

import functools
import os
import zlib
from collections.abc import Iterable
from pathlib import Path


@functools.cache
def cache_folder() -> Path:
    """Return `$ARSEARCH_CACHE`, or the user's cache folder."""
    if folder := os.environ.get("ARSEARCH_CACHE"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_cache_path("arsearch")


def digest(paths: Iterable[Path]) -> str:
    """Summarise the files' contents, so that a cache entry is never used with other sources."""
    checksum = 0
    for path in sorted(paths):
        # Git may check text out with Windows line ends.
        checksum = zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"), checksum)
    return f"{checksum:08x}"
