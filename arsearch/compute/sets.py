"""Sets of integers as arrays. `np.unique` hashes or sorts indirectly, which is several times slower."""

import numpy as np

from arsearch.compute.intrinsics import LANES, at_least, bit_count, lowest_bit
from arsearch.compute.kernels import Array, helper, kernel, mode

UNROLLED = 8


def distinct(values: Array) -> Array:
    """Return the values in order, each once."""
    values = np.sort(values)
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return values[is_new]


def counted(values: Array) -> tuple[Array, Array]:
    """Likewise, with the number of times that each comes."""
    values, is_edge = np.sort(values), np.ones(len(values) + 1, bool)
    is_edge[1:-1] = values[1:] != values[:-1]
    (edges,) = is_edge.nonzero()
    return values.take(edges[:-1]), edges[1:] - edges[:-1]


def flagged(mask: Array) -> Array:
    """Return the places of the bytes or flags that are not 0: what `np.flatnonzero` does, in a third of its time."""
    if not mode.compiled:
        return np.flatnonzero(mask)
    places = np.empty(count_flagged(mask) + UNROLLED, np.int64)
    _list_flagged(mask.view(np.uint8), places)
    return places[:-UNROLLED]


def count_flagged(mask: Array) -> int:
    """Likewise for `np.count_nonzero`."""
    return _count_flagged(mask.view(np.uint8)) if mode.compiled and len(mask) else int(np.count_nonzero(mask))


@kernel
def _count_flagged(mask: Array) -> int:
    count, whole = 0, len(mask) // LANES * LANES
    for start in range(0, whole, LANES):
        count += bit_count(at_least(mask, start, 1))
    for place in range(whole, len(mask)):
        count += mask[place] != 0
    return count


@helper
def list_flagged(mask: Array, places: Array) -> int:
    """Write those places, with room for UNROLLED more; return their number.

    Several bits are taken in each turn, whether they are there or not, since a branch would be mispredicted.
    """
    count, whole = 0, len(mask) // LANES * LANES
    for start in range(0, whole, LANES):
        bits = at_least(mask, start, 1)
        at, count = count, count + bit_count(bits)
        while bits:
            for i in range(UNROLLED):
                places[at + i], bits = start + lowest_bit(bits), bits & (bits - 1)
            at += UNROLLED
    for place in range(whole, len(mask)):
        places[count] = place
        count += mask[place] != 0
    return count


_list_flagged = kernel(list_flagged)


def numbered(values: Array, limit: int) -> tuple[Array, Array]:
    """Return the distinct ones of some values below a limit, and each value's place among them."""
    is_used, places = np.zeros(limit, bool), np.empty(limit, np.int32)
    is_used[values] = True
    (used,) = is_used.nonzero()
    places[used] = np.arange(len(used))
    return used, places.take(values)
