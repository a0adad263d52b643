"""Each thread's working space for matching. Memory that is never written is never taken from the system."""

import threading
from typing import NamedTuple

import numpy as np

from arsearch.compute.intrinsics import lanes_of
from arsearch.compute.kernels import Array
from arsearch.indexing.postings import BLOCK

BATCH = 4096  # Postings that are sought together.


class Scratch(NamedTuple):
    lanes: Array  # int32[BLOCK]: the documents of a block
    tfs: Array  # int32[BLOCK]
    found: Array  # int64[BATCH]
    flags: Array  # bool: for each document, and a block more
    listed: Array  # int64: twice as many places as documents

    @classmethod
    def new(cls, documents: int) -> Scratch:
        found, listed = np.empty(BATCH, np.int64), np.empty(2 * documents + BLOCK, np.int64)
        return cls(lanes_of(np.int32), lanes_of(np.int32), found, np.zeros(documents + BLOCK, bool), listed)


class _Local(threading.local):
    documents, scratch = -1, Scratch.new(0)


_local = _Local()


def scratch_for(documents: int) -> Scratch:
    if _local.documents < documents:
        _local.scratch, _local.documents = Scratch.new(documents), documents
    return _local.scratch
