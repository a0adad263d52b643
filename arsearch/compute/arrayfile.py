"""A file of named arrays that opens by memory mapping.

Layout: the header's length and CRC-32 (4 bytes each, little-endian); the header, a JSON object
of name -> [dtype, shape, offset]; then the arrays, each on a 64-byte boundary. A named tuple's
arrays are stored as `name.field`.

A large file ends with the array `checksums`: one for each *stretch* of the arrays before it, so that a reader need
verify only what it uses. The file's own checksum covers all that those do not.
"""

import math
import os
import struct
import zlib
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import orjson
import xxhash

from arsearch.compute.kernels import Array
from arsearch.compute.mapping import map_file

PREAMBLE = struct.Struct("<II")
ALIGNMENT = 64
CHECKSUMS, STRETCH, LARGE = "checksums", 1 << 16, 1 << 22
MAX_REQUESTS = 500  # A reader that has asked for so many parts will go on, so the rest is then verified too.


def write_arrays(file: BinaryIO, contents: Mapping[str, Any]) -> str:
    """Write arrays and named tuples of arrays; return the file's checksum."""
    arrays = dict(_flatten(contents))
    layout, offset = {}, 0
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, offset)
        offset = _aligned(offset + array.nbytes)
    is_large, checksums = offset >= LARGE, _Checksums()
    if is_large:
        layout[CHECKSUMS] = ("<u8", (-(-offset // STRETCH),), offset)
    header = orjson.dumps(layout)
    checksum = xxhash.xxh3_64()
    _write(file, PREAMBLE.pack(len(header), zlib.crc32(header)) + header, checksum)
    for array in arrays.values():
        _write(file, np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, checksums if is_large else checksum)
    if is_large:
        _write(file, checksums.digest(), checksum)
    return checksum.hexdigest()


def _write(file: BinaryIO, data: bytes | memoryview, checksum: xxhash.xxh3_64 | _Checksums) -> None:
    for part in (data, bytes(_aligned(len(data)) - len(data))):
        file.write(part)
        checksum.update(part)


class _Checksums:
    """Hashes each stretch of what it is given."""

    def __init__(self) -> None:
        self._done: list[int] = []
        self._current, self._room = xxhash.xxh3_64(), STRETCH

    def update(self, data: bytes | memoryview) -> None:
        while len(data):
            if not self._room:
                self._done.append(self._current.intdigest())
                self._current, self._room = xxhash.xxh3_64(), STRETCH
            self._current.update(taken := data[: self._room])
            data, self._room = data[len(taken) :], self._room - len(taken)

    def digest(self) -> bytes:
        return np.array([*self._done, self._current.intdigest()], "<u8").tobytes()


class ArrayFile:
    """The arrays of one file. They stay valid for as long as anything refers to them.

    Whatever is found damaged raises ValueError. Without the file's checksum, only its header is verified.
    """

    def __init__(self, path: Path, checksum: str | None = None) -> None:
        self.path, self._checksum = path.absolute(), checksum
        with path.open("rb") as file:
            self._status = os.fstat(file.fileno())
            if self._status.st_size < PREAMBLE.size:
                raise ValueError("it is cut short")
            self.bytes = map_file(file, self._status.st_size)
        length, header_checksum = PREAMBLE.unpack_from(self.bytes)
        header = self.bytes[PREAMBLE.size : min(PREAMBLE.size + length, LARGE)]
        if zlib.crc32(header) != header_checksum:
            raise ValueError("its header does not match its checksum")
        self._layout = orjson.loads(header)
        self._start = _aligned(PREAMBLE.size + length)
        self._stretches = self.bytes[self._start :][: self._layout[CHECKSUMS][2] if CHECKSUMS in self else 0]
        self._requests, self.is_verified = 0, True
        self._distrust()

    def _distrust(self) -> None:
        """Verify all but the stretches, and those no longer count as verified."""
        if self._checksum is not None:
            checksum = xxhash.xxh3_64(self.bytes[: self._start])
            checksum.update(self.bytes[self._start + len(self._stretches) :])
            if checksum.hexdigest() != self._checksum:
                raise ValueError("it does not match its checksum")
            self._is_sound = bytearray(-(-len(self._stretches) // STRETCH))
            self.is_verified = not self._is_sound

    def verify(self, part: Array | None = None) -> None:
        """Verify a slice of one of the arrays, or else all of them."""
        if self.is_verified or (part is not None and not part.size):
            return
        self._requests += 1
        low, high = 0, len(self._stretches)
        if part is not None and self._requests <= MAX_REQUESTS:
            low = part.ctypes.data - np.asarray(self._stretches).ctypes.data
            high = low + part.nbytes
        checksums = self._array(CHECKSUMS)
        for number in range(low // STRETCH, -(-high // STRETCH)):
            if not self._is_sound[number]:
                if xxhash.xxh3_64_intdigest(self._stretches[number * STRETCH :][:STRETCH]) != checksums.item(number):
                    raise ValueError("it does not match its checksum")
                self._is_sound[number] = True
        self.is_verified |= high - low == len(self._stretches)

    def require_unchanged(self) -> None:
        """Raise ValueError if the file has been cut or overwritten since it was opened. This costs one `stat`.

        Reading a mapping past its file's end kills the process, so call this before each piece of work.
        """
        try:
            status = self.path.stat()
        except OSError:
            return  # A mapping outlives its file's name, as after a merge.
        if not os.path.samestat(status, self._status):
            return  # Another file has taken the name, and the mapped one is as it was.
        if status.st_size != self._status.st_size:
            raise ValueError("it is cut short" if status.st_size < self._status.st_size else "it has grown")
        if (status.st_mtime_ns, status.st_ctime_ns) != (self._status.st_mtime_ns, self._status.st_ctime_ns):
            self._distrust()
            self.verify()
            self._status = status

    def __contains__(self, name: str) -> bool:
        return name in self._layout

    def array(self, name: str, is_checked: bool = True) -> Array:
        """Unless it is checked here, the caller must `verify` each part of it that it relies on."""
        array = self._array(name)
        if is_checked:
            self.verify(array)
        return array

    def load[T](self, name: str, kind: type[T], unchecked: Container[str] = ()) -> T:
        """Rebuild an array, or a named tuple of them. For the fields named `unchecked`, see `array`."""
        if not hasattr(kind, "_fields"):
            return cast(T, self.array(name))
        return kind(
            *(
                self.array(f"{name}.{field}", False) if field in unchecked else self.load(f"{name}.{field}", hint)
                for field, hint in kind.__annotations__.items()
            )
        )

    def _array(self, name: str) -> Array:
        dtype, shape, offset = self._layout[name]
        return np.frombuffer(self.bytes, dtype, math.prod(shape), self._start + offset).reshape(shape)


def _flatten(contents: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in contents.items():
        if isinstance(value, np.ndarray):
            yield prefix + name, value
        else:
            yield from _flatten(value._asdict(), f"{prefix}{name}.")


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
