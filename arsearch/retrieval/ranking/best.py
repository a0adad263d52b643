"""The k best documents so far, as a heap with the worst on top.

Scores are rounded to float32, as trec_eval reads them, and ties break by id, descending, as it
breaks them. The rounding also hides the order in which a score's parts were added.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import Strings
from arsearch.indexing.segment import Segment

# The ids of the first segments, up to the last that is this large, are joined once for all later commits.
SETTLED_DOCUMENTS = 20_000


class Ids(NamedTuple):
    """A snapshot's ids by document number, in two tables so that a small commit need not copy the first."""

    settled: Strings
    recent: Strings

    @classmethod
    def of(cls, segments: Sequence[Segment], previous: tuple[Sequence[Segment], Ids] | None) -> Ids:
        settled = _settled(segments)
        is_known = previous is not None and _settled(previous[0]) == settled
        return cls(
            previous[1].settled if previous and is_known else _joined(settled), _joined(segments[len(settled) :])
        )

    def text(self, document: int) -> str:
        count = self.settled.size.item()
        return self.settled.text(document) if document < count else self.recent.text(document - count)


def _settled(segments: Sequence[Segment]) -> Sequence[Segment]:
    large = [position for position, segment in enumerate(segments, 1) if segment.size >= SETTLED_DOCUMENTS]
    return segments[: max(large, default=0)]


def _joined(segments: Sequence[Segment]) -> Strings:
    return Strings.joined([Strings.of([]), *(segment.ids for segment in segments)], np.int64)


class Heap(NamedTuple):
    """The arrays have k + 1 places."""

    scores: Array  # float32
    documents: Array  # int64


@helper
def _id_of(ids: Ids, document: int) -> tuple[Array, int, int]:
    """Return the bytes that hold a document's id, where it starts, and its length."""
    is_recent = document >= ids.settled.size[0]
    table, number = ids.recent if is_recent else ids.settled, document - is_recent * ids.settled.size[0]
    return table.data, table.offsets[number], table.offsets[number + 1] - table.offsets[number]


@helper
def _is_worse(heap: Heap, ids: Ids, one: int, other: int) -> bool:
    if heap.scores[one] != heap.scores[other]:
        return heap.scores[one] < heap.scores[other]
    data, start, length = _id_of(ids, heap.documents[one])
    other_data, other_start, other_length = _id_of(ids, heap.documents[other])
    for i in range(min(length, other_length)):
        if data[start + i] != other_data[other_start + i]:
            return data[start + i] < other_data[other_start + i]
    return length < other_length


@helper
def _swap(heap: Heap, one: int, other: int) -> None:
    heap.scores[one], heap.scores[other] = heap.scores[other], heap.scores[one]
    heap.documents[one], heap.documents[other] = heap.documents[other], heap.documents[one]


@helper
def _sift_down(heap: Heap, ids: Ids, size: int) -> None:
    parent = 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and _is_worse(heap, ids, child + 1, child):
            child += 1
        if not _is_worse(heap, ids, child, parent):
            break
        _swap(heap, parent, child)
        parent = child


@helper
def offer(heap: Heap, ids: Ids, size: int, score: float, document: int) -> int:
    """Offer a document to a heap of `size`; return its new size."""
    heap.scores[size], heap.documents[size] = score, document
    if size < len(heap.scores) - 1:
        child = size
        while child and _is_worse(heap, ids, child, (child - 1) >> 1):
            _swap(heap, child, (child - 1) >> 1)
            child = (child - 1) >> 1
        return size + 1
    if _is_worse(heap, ids, 0, size):
        _swap(heap, 0, size)
        _sift_down(heap, ids, size)
    return size


@helper
def sort_best_first(heap: Heap, ids: Ids, size: int) -> None:
    for last in range(size - 1, 0, -1):
        _swap(heap, 0, last)
        _sift_down(heap, ids, last)
