"""The number of units that each document has, in the row that LENGTH_ROW gives for a channel."""

from typing import NamedTuple

import numpy as np

from arsearch.compute.bits import pack, read_bits
from arsearch.compute.intrinsics import LANES
from arsearch.compute.kernels import Array, expect, helper, kernel

STEPS, STEP_BITS = 16, 4  # Of a coarse length, from one power of two to the next.


class Lengths(NamedTuple):
    coarse: Array  # uint8: see `coarse_sizes`
    data: Array  # uint8: the rows, each packed at its own width
    starts: Array  # int64: each row's first byte there
    widths: Array  # int64
    totals: Array  # int64[2, rows]: see `totals_of`

    @classmethod
    def of(cls, table: Array) -> Lengths:
        """The table (int32) has a column for each document."""
        widths = [int(most).bit_length() for most in table.max(axis=1)]
        rows = [pack(row, width) for row, width in zip(table, widths, strict=True)]
        starts = np.cumsum([0, *map(len, rows[:-1])])
        return cls(coarse_sizes(table), np.concatenate(rows), starts, np.array(widths), totals_of(table))

    def of_documents(self, documents: Array) -> Array:
        """Return their columns of the table."""
        table = np.empty((len(self.starts), len(documents)), np.int64)
        expect(table.size * 1e-6)
        _look_up(self, documents, table)
        return table


def totals_of(table: Array) -> Array:
    """For each row, the sum of the lengths, and how many are not 0."""
    return np.array([table.sum(axis=1), np.count_nonzero(table, axis=1)], np.int64)


@helper
def length_of(lengths: Lengths, row: int, document: int) -> int:
    return read_bits(lengths.data, 8 * lengths.starts[row] + document * lengths.widths[row], lengths.widths[row])


@kernel
def _look_up(lengths: Lengths, documents: Array, table: Array) -> None:
    for row in range(len(lengths.starts)):
        for i in range(len(documents)):
            table[row, i] = length_of(lengths, row, documents[i])


@helper
def least_size(coarse: int) -> int:
    return ((STEPS + (coarse & (STEPS - 1))) << (coarse >> STEP_BITS)) - STEPS


def coarse_sizes(table: Array) -> Array:
    """Round lengths or norms down to bytes, which stay in the cache: row after row, and then LANES to spare."""
    # The leading bits of a float are its exponent, and then the step.
    leading = (table.ravel().astype(np.float32) + STEPS).view(np.int32) >> (23 - STEP_BITS)
    return np.pad((leading - _FIRST).clip(max=255).astype(np.uint8), (0, LANES))


_FIRST = int(np.float32(STEPS).view(np.int32)) >> (23 - STEP_BITS)
