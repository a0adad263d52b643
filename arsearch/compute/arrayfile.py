"""A file of named arrays that opens by memory mapping.

Layout: the header's length and CRC-32 (4 bytes each, little-endian); the header, a JSON object
of name -> [dtype, shape, offset]; then the arrays, each on a 64-byte boundary. A named tuple's
arrays are stored as `name.field`.
"""

import math
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import orjson
import xxhash

from arsearch.compute.kernels import Array
from arsearch.compute.mapping import map_file

T = TypeVar("T")
PREAMBLE = struct.Struct("<II")
ALIGNMENT = 64
HASHED_AT_ONCE = 1 << 22  # Other threads run in between.


def write_arrays(file: BinaryIO, contents: Mapping[str, Any]) -> str:
    """Write arrays and named tuples of arrays; return the file's checksum."""
    arrays = dict(_flatten(contents))
    layout, offset = {}, 0
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, offset)
        offset = _aligned(offset + array.nbytes)
    header = orjson.dumps(layout)
    checksum = xxhash.xxh3_64()
    for part in (PREAMBLE.pack(len(header), zlib.crc32(header)) + header, *arrays.values()):
        data = part if isinstance(part, bytes) else np.ascontiguousarray(part).reshape(-1).view(np.uint8).data
        for chunk in (data, bytes(_aligned(len(data)) - len(data))):
            file.write(chunk)
            checksum.update(chunk)
    return checksum.hexdigest()


class ArrayFile:
    """The arrays of one file. They stay valid for as long as anything refers to them."""

    def __init__(self, path: Path, checksum: str | None = None) -> None:
        """Raise ValueError if the header is damaged or, given its checksum, any of the file."""
        self.path, self._checksum = path.absolute(), checksum
        with path.open("rb") as file:
            self._status = os.fstat(file.fileno())
            if self._status.st_size < PREAMBLE.size:
                raise ValueError("it is cut short")
            self.bytes = map_file(file, self._status.st_size)
        self._verify()
        length, header_checksum = PREAMBLE.unpack_from(self.bytes)
        header = self.bytes[PREAMBLE.size : PREAMBLE.size + length]
        if zlib.crc32(header) != header_checksum:
            raise ValueError("its header does not match its checksum")
        self._layout = orjson.loads(header)
        self._start = _aligned(PREAMBLE.size + length)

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
            self._verify()
            self._status = status

    def _verify(self) -> None:
        if self._checksum is not None:
            checksum = xxhash.xxh3_64()
            for start in range(0, len(self.bytes), HASHED_AT_ONCE):
                checksum.update(self.bytes[start : start + HASHED_AT_ONCE])
            if checksum.hexdigest() != self._checksum:
                raise ValueError("it does not match its checksum")

    def __contains__(self, name: str) -> bool:
        return name in self._layout

    def array(self, name: str) -> Array:
        dtype, shape, offset = self._layout[name]
        return np.frombuffer(self.bytes, dtype, math.prod(shape), self._start + offset).reshape(shape)

    def load(self, name: str, kind: type[T]) -> T:
        """Rebuild a named tuple of arrays."""
        fields = kind.__annotations__.items()
        return kind(
            *(
                self.load(f"{name}.{field}", hint) if hasattr(hint, "_fields") else self.array(f"{name}.{field}")
                for field, hint in fields
            )
        )


def _flatten(contents: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in contents.items():
        if isinstance(value, np.ndarray):
            yield prefix + name, value
        else:
            yield from _flatten(value._asdict(), f"{prefix}{name}.")


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
