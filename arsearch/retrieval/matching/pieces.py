"""Find the pieces that have some keys."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.kernels import Array
from arsearch.indexing.segment import Segment

PLACE_BITS = 32


class Buckets(NamedTuple):
    """Bucket `b` has `items[starts[b]:starts[b + 1]]`."""

    starts: Array  # int32
    items: Array  # int32


def pieces_by_key(segment: Segment) -> Buckets:
    """Return the places of each key in the segment's table of keys, read row after row."""
    keys = segment.text.keys.ravel()
    (places,) = (keys >= 0).nonzero()
    entries = np.sort((keys[places].astype(np.int64) << PLACE_BITS) | places)
    starts = np.concatenate([[0], np.bincount(keys[places], minlength=segment.keys.length).cumsum()], dtype=np.int32)
    return Buckets(starts, entries.astype(np.int32))


def content_pieces(segment: Segment, row: int, keys: Array) -> Array:
    """Return the content words that have one of some keys, in a row of the segment's keys."""
    (starts, items), kinds = segment.derived(pieces_by_key), segment.text.kinds
    rows, pieces = np.divmod(np.concatenate([items[:0], *(items[starts[k] : starts[k + 1]] for k in keys)]), len(kinds))
    return pieces[(rows == row) & (kinds[pieces] == CONTENT_WORD)]
