"""Sets of integers as arrays. `np.unique` hashes or sorts indirectly, which is several times slower."""

import numpy as np

from arsearch.compute.kernels import Array


def distinct(values: Array) -> Array:
    """Return the values in order, each once."""
    values = np.sort(values)
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return values[is_new]


def numbered(values: Array, limit: int) -> tuple[Array, Array]:
    """Return the distinct ones of some values below a limit, and each value's place among them."""
    is_used, places = np.zeros(limit, bool), np.empty(limit, np.int32)
    is_used[values] = True
    (used,) = is_used.nonzero()
    places[used] = np.arange(len(used))
    return used, places.take(values)
