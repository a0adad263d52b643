"""Map files into memory without holding them open.

Before Python 3.13, `mmap.mmap` keeps a descriptor for each mapping, and a process may usually have only 1,024.
"""

import ctypes
import functools
import mmap
import os
import sys
import weakref
from typing import BinaryIO

import numpy as np

_mapped: weakref.WeakValueDictionary[int, "_Mapping"] = weakref.WeakValueDictionary()  # By address.


def map_file(file: BinaryIO, size: int) -> memoryview:
    """Return the file's bytes, which stay mapped while anything refers to them. Never write to them.

    A private mapping counts as writable, so numba compiles one version of a kernel for disk and memory.
    """
    if sys.platform == "win32":  # Its handles have no such limit.
        return memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY))
    address = _libc().mmap(None, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE, file.fileno(), 0)
    if address == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), file.name)
    _mapped[address] = mapping = _Mapping(address, size)
    return np.asarray(mapping).data


def release_pages() -> None:
    """Stop the pages read so far from counting as this process's memory. They come back when they are next read."""
    if sys.platform == "win32":
        return
    for reference in _mapped.valuerefs():
        if mapping := reference():
            _libc().madvise(mapping.address, mapping.size, mmap.MADV_DONTNEED)


class _Mapping:
    def __init__(self, address: int, size: int) -> None:
        self.address, self.size = address, size
        self.__array_interface__ = {"version": 3, "data": (address, False), "shape": (size,), "typestr": "|u1"}
        # At exit another thread may still be reading.
        weakref.finalize(self, _libc().munmap, address, size).atexit = False


@functools.cache
def _libc() -> ctypes.CDLL:
    libc, span, flags = ctypes.CDLL(None, use_errno=True), (ctypes.c_void_p, ctypes.c_size_t), ctypes.c_int
    libc.mmap.argtypes = (*span, flags, flags, ctypes.c_int, ctypes.c_long)
    libc.mmap.restype = ctypes.c_void_p
    libc.munmap.argtypes = span
    libc.madvise.argtypes = (*span, flags)
    return libc
