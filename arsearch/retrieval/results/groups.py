"""Collect the best match of each value of a field, such as the best page of each book."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.indexing.schema.fields import GRANDPARENT, PARENT
from arsearch.retrieval.ranking.engine import Engine, Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.ordering import MISSING, order_of

FIRST_DEPTH, GROWTH = 4, 8


class Groups:
    """A document without a value is a group by itself, and one with several goes under the first in order."""

    def __init__(self, request: Request, name: str) -> None:
        field = request.field(name)
        self._request, self._keys = request, request.engine.derived(_keys, field.name if field else None)

    def first(self, collect: Callable[[int], Ranked], k: int) -> Ranked:
        """Return the first k groups' first documents, given a way to collect the first so many documents."""
        depth = FIRST_DEPTH * k
        while True:
            scores, documents = collect(depth)
            places: dict[float | tuple[int], int] = {}
            for place, document in enumerate(documents):
                key = self._key(document)
                places.setdefault((document,) if key == MISSING else key, place)
            if len(places) >= k or len(documents) < depth or len(places) == self.total:
                chosen = list(places.values())[:k]
                return [scores[place] for place in chosen], [documents[place] for place in chosen]
            depth *= GROWTH

    @cached_property
    def total(self) -> int:
        keys = self._keys_of_matches
        grouped = keys[keys != MISSING]
        return len(keys) - len(grouped) + int(np.count_nonzero(np.diff(grouped, prepend=-MISSING)))

    def size(self, document: int) -> int:
        """Return the number of matches in a document's group."""
        key, keys = self._key(document), self._keys_of_matches
        return 1 if key == MISSING else int(keys.searchsorted(key, "right") - keys.searchsorted(key))

    @cached_property
    def _keys_of_matches(self) -> Array:
        own = (keys.take(matches) for keys, matches in zip(self._keys, self._request.matches, strict=True))
        return np.sort(np.concatenate([np.zeros(0), *own]))

    def _key(self, document: int) -> float:
        part, number = self._request.engine.locate(document)
        key: float = self._keys[part].item(number)
        return key


def _keys(engine: Engine, name: str | None) -> list[Array]:
    field, book = engine.fields.named(name) if name else None, engine.fields.named(GRANDPARENT)
    if field is None:
        return [np.full(segment.size, MISSING) for segment in engine.segments]
    if field.name != PARENT or book is None:
        return [order.numbers for order in order_of(engine, field)]
    # A passage of a page goes under the page's book. The two fields' numbers are kept apart by their parity.
    pairs = zip(*([order.numbers for order in order_of(engine, own)] for own in (field, book)), strict=True)
    return [np.where(books == MISSING, 2 * parents, 2 * books + 1) for parents, books in pairs]
