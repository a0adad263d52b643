"""Sets of integers as arrays. `np.unique` hashes or sorts indirectly, which is several times slower."""

import numpy as np

from arsearch.compute.intrinsics import lowest_bit
from arsearch.compute.kernels import NON_NEGATIVE, Array, kernel, mode

UNROLLED = 8


def distinct(values: Array) -> Array:
    """Return the values in order, each once."""
    values = np.sort(values)
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return values[is_new]


def flagged(mask: Array) -> Array:
    """Return the places of the flags that are set: what `np.flatnonzero` does, in a third of its time."""
    if not mode.compiled:
        return np.flatnonzero(mask)
    words = np.frombuffer(np.packbits(mask, bitorder="little").tobytes() + bytes(7), np.int64, (len(mask) + 63) // 64)
    places = np.empty(np.count_nonzero(mask) + 1, np.int64)
    _list_bits(words, places)
    return places[:-1]


@kernel
def _list_bits(words: Array, places: Array) -> None:
    """Several bits are taken in each turn, whether they are there or not, since a branch would be mispredicted."""
    count = 0
    for number in range(len(words)):
        word = words[number]
        while word:
            for _ in range(UNROLLED):
                places[count & NON_NEGATIVE] = 64 * number + lowest_bit(word)
                count += word != 0
                word &= word - 1


def numbered(values: Array, limit: int) -> tuple[Array, Array]:
    """Return the distinct ones of some values below a limit, and each value's place among them."""
    is_used, places = np.zeros(limit, bool), np.empty(limit, np.int32)
    is_used[values] = True
    (used,) = is_used.nonzero()
    places[used] = np.arange(len(used))
    return used, places.take(values)
