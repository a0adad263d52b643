"""What a processor does in a few instructions and Python cannot say.

These plain versions define them, and serve interpreted kernels. `instructions.py` has what is compiled in their place.
"""

from typing import Any

import numpy as np

LANES = 64  # Elements that a vector operation takes. It returns a bit for each, so use that only as a set of bits.
LANE_BITS, WIDEST_LANE = LANES.bit_length() - 1, 30
# `unpack_lanes` may read this many bytes from where it starts, so every packed array has as many to spare.
SPARE_BYTES = LANES * 5


def lanes_of(kind: type, count: int = LANES) -> np.ndarray[Any, Any]:
    """Return zeros that start on a cache line, as vectors should."""
    room = np.zeros(count * np.dtype(kind).itemsize + 64, np.uint8)
    return np.frombuffer(room, kind, count, -room.ctypes.data % 64)


def lowest_bit(flags: int) -> int:
    """Return the number of the lowest bit that is set."""
    return (flags & -flags).bit_length() - 1


def bit_count(flags: int) -> int:
    return flags.bit_count()


def prefetch(array: Any, index: int) -> None:
    """Start to bring an element into the cache, without waiting for it. The index counts all the rows' elements.

    Any index is harmless.
    """


def eight_bytes(data: Any, start: int) -> int:
    """Read them as one little-endian integer. They must all be within the array."""
    return int.from_bytes(data[start : start + 8], "little", signed=True)


def packed_at(data: Any, start: int, width: int, i: int) -> int:
    """Return the i-th of the integers, up to WIDEST_LANE bits wide, that are packed from a byte on."""
    return (eight_bytes(data, start + (i * width >> 3)) >> (i * width & 7)) & ((1 << width) - 1)


def unpack_lanes(data: Any, start: int, width: int, base: int, lanes: Any) -> None:
    """Fill the lanes (int32) with `base` plus each of such integers."""
    for i in range(LANES):
        lanes[i] = base + packed_at(data, start, width, i)


def count_packed(data: Any, start: int, width: int, most: int) -> int:
    """Of LANES such integers in increasing order, return how many are at most a value (int32). The first must be."""
    last = 0
    for bit in range(LANE_BITS - 1, -1, -1):
        last += (1 << bit) * (packed_at(data, start, width, last + (1 << bit)) <= most)
    return last + 1


def at_least(array: Any, start: int, least: int) -> int:
    """Flag those of the LANES unsigned elements from `start` on that are at least a value that their type can hold."""
    return sum(1 << i for i in range(LANES) if array[start + i] >= least)


def agreeing(lanes: Any, mask: int, bits: int) -> int:
    """Flag the lanes (uint32) that have these bits under a mask."""
    return sum(1 << i for i in range(LANES) if lanes[i] & mask == bits)
