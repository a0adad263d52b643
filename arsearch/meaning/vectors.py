"""Vectors as bytes. Their products are whole numbers, so a cosine does not depend on where its document is stored."""

from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.threads import spans

LARGEST = 127
MAX_DIMENSIONS = 16_384
EXACT_IN_FLOAT32 = 2**24 // LARGEST**2  # Dimensions.
NUMBERS_AT_ONCE = 1 << 17  # They stay in the processor's cache between being widened and being multiplied.


class Vectors(NamedTuple):
    codes: Array  # int8[documents, dimensions]
    norms: Array  # float32: 1 for a vector of zeros

    @classmethod
    def of(cls, codes: Array) -> Vectors:
        squares = np.einsum("ij,ij->i", codes, codes, dtype=np.int32)
        return cls(codes, np.sqrt(squares.clip(1)).astype(np.float32))

    @property
    def dimensions(self) -> int:
        return self.codes.shape[1]

    def cosines(self, query: Array, documents: Array) -> Array:
        """Return the cosine of a query's code with each of some documents."""
        kind: type[np.floating] = np.float32 if self.dimensions <= EXACT_IN_FLOAT32 else np.float64
        wide, products = query.astype(kind), np.empty(len(documents), np.float32)
        for start, stop in spans(len(documents), NUMBERS_AT_ONCE // self.dimensions):
            products[start:stop] = self.codes.take(documents[start:stop], axis=0).astype(kind) @ wide
        return products / (self.norms.take(documents) * Vectors.of(query[None]).norms)


def quantised(rows: Array) -> Array:
    """Scale each row so that its largest number fills a byte. A cosine moves by about 0.001."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    return np.rint(rows / np.where(largest > 0, largest, 1) * LARGEST).astype(np.int8)
