"""The k best documents so far, as a heap with the worst on top.

Scores are rounded to float32, as trec_eval reads them, and ties break by id, descending, as it
breaks them. The rounding also hides the order in which a score's parts were added.
"""

from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import Strings


@helper
def _is_worse(scores: Array, documents: Array, ids: Strings, one: int, other: int) -> bool:
    if scores[one] != scores[other]:
        return scores[one] < scores[other]
    at, stop = ids.offsets[documents[one]], ids.offsets[documents[one] + 1]
    other_at, other_stop = ids.offsets[documents[other]], ids.offsets[documents[other] + 1]
    while at < stop and other_at < other_stop and ids.data[at] == ids.data[other_at]:
        at, other_at = at + 1, other_at + 1
    return other_at < other_stop and (at == stop or ids.data[at] < ids.data[other_at])


@helper
def _swap(scores: Array, documents: Array, one: int, other: int) -> None:
    scores[one], scores[other] = scores[other], scores[one]
    documents[one], documents[other] = documents[other], documents[one]


@helper
def _sift_down(scores: Array, documents: Array, ids: Strings, size: int) -> None:
    parent = 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and _is_worse(scores, documents, ids, child + 1, child):
            child += 1
        if not _is_worse(scores, documents, ids, child, parent):
            break
        _swap(scores, documents, parent, child)
        parent = child


@helper
def offer(scores: Array, documents: Array, ids: Strings, size: int, score: float, document: int) -> int:
    """Offer a document to a heap of `size`; return its new size. The arrays have k + 1 places."""
    scores[size], documents[size] = score, document
    if size < len(scores) - 1:
        child = size
        while child and _is_worse(scores, documents, ids, child, (child - 1) >> 1):
            _swap(scores, documents, child, (child - 1) >> 1)
            child = (child - 1) >> 1
        return size + 1
    if _is_worse(scores, documents, ids, 0, size):
        _swap(scores, documents, 0, size)
        _sift_down(scores, documents, ids, size)
    return size


@helper
def sort_best_first(scores: Array, documents: Array, ids: Strings, size: int) -> None:
    for last in range(size - 1, 0, -1):
        _swap(scores, documents, 0, last)
        _sift_down(scores, documents, ids, last)
