"""Map files into memory without holding them open, since a process may usually have only 1,024 descriptors."""

import mmap
import sys
import weakref
from typing import BinaryIO

_mapped = weakref.WeakValueDictionary[int, mmap.mmap]()


def map_file(file: BinaryIO, size: int) -> memoryview:
    """Return the file's bytes, which stay mapped while anything refers to them. Never write to them.

    A private mapping counts as writable, so numba compiles one version of a kernel for disk and memory.
    """
    if sys.platform == "win32":  # Its handles have no such limit.
        return memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY))
    mapping = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY, trackfd=False)
    _mapped[id(mapping)] = mapping
    return memoryview(mapping)


def release_pages() -> None:
    """Stop the pages read so far from counting as this process's memory. They come back when they are next read."""
    for reference in _mapped.valuerefs():
        if (mapping := reference()) is not None:
            mapping.madvise(mmap.MADV_DONTNEED)
