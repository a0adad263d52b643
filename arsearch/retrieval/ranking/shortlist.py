"""Keep the documents with the best estimates, as *keys*: an estimate above a document, so that no two are equal."""

from arsearch.compute.kernels import Array, helper

DOCUMENT_BITS = 32
DOCUMENT_MASK = (1 << DOCUMENT_BITS) - 1
NO_KEY = 1 << 62


@helper
def key_of(estimate: int, document: int) -> int:
    """The document's bits are inverted, so that a later tie displaces nothing."""
    return (estimate << DOCUMENT_BITS) | (~document & DOCUMENT_MASK)


@helper
def estimate_of(key: int) -> int:
    return key >> DOCUMENT_BITS


@helper
def document_of(key: int) -> int:
    return ~key & DOCUMENT_MASK


@helper
def keep(keys: Array, size: int, key: int) -> int:
    """Keep a key if it is among the best; return how many are kept. Once full, they are a heap, the lowest on top."""
    is_new = size < len(keys)
    if not is_new and key < keys[0]:
        return size
    keys[size if is_new else 0] = key
    if size + is_new == len(keys):
        for top in range(len(keys) // 2 if is_new else 0, -1, -1):
            _sift_down(keys, top)
    return size + is_new


@helper
def _sift_down(keys: Array, hole: int) -> None:
    key = keys[hole]
    while 2 * hole + 1 < len(keys):
        child = 2 * hole + 1
        child += keys[min(child + 1, len(keys) - 1)] < keys[child]
        if key < keys[child]:
            break
        keys[hole], hole = keys[child], child
    keys[hole] = key
