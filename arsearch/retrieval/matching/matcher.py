"""Evaluate a resolved query's conditions, part by part.

The condition that can narrow the documents most lists them, and the others only test those.
"""

from collections.abc import Sequence

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.sets import flagged
from arsearch.indexing.channels import CHANNELS, TERM, Source
from arsearch.retrieval.matching.filters import passing
from arsearch.retrieval.matching.lists import Lists, Places
from arsearch.retrieval.matching.positions import count_reading, with_phrase
from arsearch.retrieval.matching.reading import Reader, having
from arsearch.retrieval.matching.sets import intersection, union
from arsearch.retrieval.query.filters import OneOf, Within
from arsearch.retrieval.query.plan import LEAVES, Plan
from arsearch.retrieval.query.resolving import Conjunction, Resolved, Scored
from arsearch.retrieval.query.tree import AllOf, AnyOf, Node, Not

# Masks of channels. Beside the terms' lists, those of phrases and of fields' terms can add no document.
_EVERY_CHANNEL = -1
_BEYOND_TERM = sum(
    1 << number
    for number, own in enumerate(CHANNELS)
    if own.source is Source.WORDS or own.column != CHANNELS[TERM].column
)


def is_sparse(condition: Node) -> bool:
    """Whether posting lists give its documents, so that its cost does not follow the segment's size."""
    if isinstance(condition, AllOf | AnyOf):
        return (any if isinstance(condition, AllOf) else all)(map(is_sparse, condition.nodes))
    return isinstance(condition, Conjunction)


class Matcher:
    def __init__(
        self, resolved: Resolved, plan: Plan, places: Places, lists: Sequence[Lists], reads_text: bool
    ) -> None:
        self.resolved, self.plan, self.places, self.lists = resolved, plan, places, lists
        self.parts, self._reads_text = resolved.context.fields.parts, reads_text
        self._readers: dict[int, Reader] = {}
        self._flags: dict[int, Array] = {}

    @property
    def is_sparse(self) -> bool:
        return any(map(is_sparse, self.resolved.conditions))

    def documents(self, part: int) -> Array:
        """Return a part's live matches."""
        return self.select(part, self.resolved.conditions) if self.is_sparse else flagged(self.flags(part))

    def flags(self, part: int) -> Array:
        """Flag a part's live matches. Unless the query is sparse, that is cheaper than to list them."""
        if part not in self._flags:
            self._flags[part] = self.allowed(part, self.resolved.conditions)
        return self._flags[part]

    def count(self, part: int) -> int:
        return len(self.documents(part)) if self.is_sparse else int(np.count_nonzero(self.flags(part)))

    def select(self, part: int, conditions: Sequence[Node]) -> Array:
        """Return the live documents that meet all the conditions."""
        ordered = sorted(conditions, key=lambda condition: not is_sparse(condition))
        if not ordered or not is_sparse(ordered[0]):
            return flagged(self.allowed(part, ordered))
        return self.keep(part, ordered[1:], self._list(part, ordered[0]))

    def keep(self, part: int, conditions: Sequence[Node], documents: Array) -> Array:
        """Return those of the documents that are live and meet all the conditions."""
        live = self.lists[part].live
        documents = documents.compress(live.take(documents)) if len(live) else documents
        for condition in conditions:
            documents = self._keep(part, condition, documents)
        return documents

    def allowed(self, part: int, conditions: Sequence[Node]) -> Array:
        """Flag the live documents that meet all the conditions. The result must not be changed."""
        masks = [self._mask(part, condition) for condition in conditions]
        if not masks or len(self.lists[part].live):
            masks.append(self.parts[part].live)
        mask = masks[0]
        for other in masks[1:]:
            mask = mask & other
        return mask

    def candidates(self, part: int, conjunction: int, among: Array | None = None) -> Array:
        """Return the documents in a conjunction's lists, until the next call. Its phrases are yet to be read."""
        return intersection(self.lists[part], self.plan, self.places, conjunction, among)

    def leaves_to_read(self, conjunction: int) -> list[int]:
        if not self._reads_text:
            return []
        leaves = self.plan.leaves[["conjunction", "is_read"]][: self.plan.sizes.item(LEAVES)].tolist()
        return [number for number, (own, is_read) in enumerate(leaves) if is_read and own == conjunction]

    def reader(self, part: int) -> Reader:
        if part not in self._readers:
            self._readers[part] = Reader.of(self.parts[part].segment, self.resolved.scopes, self.places, part)
        return self._readers[part]

    def look_up(self, part: int, leaves: list[int], documents: Array) -> tuple[Array, list[int]]:
        """Keep the documents that have those leaves which positions can decide; also return the other leaves."""
        unread: list[int] = []
        for leaf in leaves if len(documents) else ():
            found = with_phrase(self.parts[part].segment, self.reader(part), self.plan, leaf, documents)
            documents, unread = (documents, [*unread, leaf]) if found is None else (found, unread)
        return documents, unread

    def read(self, part: int, leaves: list[int], documents: Array, wanted: int | None = None) -> Array:
        """Return the documents that have the leaves, or the first `wanted` of them. Their array is overwritten."""
        for leaf in leaves if len(documents) else ():
            most = wanted if wanted and leaf == leaves[-1] else len(documents)
            count_reading(self.parts[part].segment, documents)
            documents = having(self.reader(part), self.plan, leaf, documents, most)
        return documents

    def _conjunction(self, part: int, number: int, among: Array | None) -> Array:
        documents, unread = self.look_up(part, self.leaves_to_read(number), self.candidates(part, number, among))
        return self.read(part, unread, documents).copy()

    def _list(self, part: int, condition: Node) -> Array:
        if isinstance(condition, Conjunction):
            return self._conjunction(part, condition.number, None)
        if isinstance(condition, AllOf):
            return self.select(part, condition.nodes)
        return flagged(self._mask(part, condition))

    def _keep(self, part: int, condition: Node, documents: Array) -> Array:
        match condition:
            case _ if not len(documents):
                return documents
            case Conjunction():
                return self._conjunction(part, condition.number, documents)
            case AllOf():
                return self.keep(part, condition.nodes, documents)
            case AnyOf():
                rest = self.keep(part, [Not(child) for child in condition.nodes], documents)
                return _without(documents, rest)
            case Not():
                return _without(documents, self._keep(part, condition.node, documents))
        return documents.compress(self._mask(part, condition).take(documents))

    def _mask(self, part: int, condition: Node) -> Array:
        match condition:
            case OneOf() | Within():
                return passing(self.parts[part].segment, condition)
            case Scored():
                units = _BEYOND_TERM if TERM in self.resolved.context.ranked else _EVERY_CHANNEL
                return union(self.lists[part], self.plan, self.places, units, condition.by_plain_word)
            case Not():
                return ~self._mask(part, condition.node)
            case AllOf() if not is_sparse(condition):
                return self.allowed(part, condition.nodes)
        mask = np.zeros(self.lists[part].documents, bool)
        for child in condition.nodes if isinstance(condition, AnyOf) else (condition,):
            if is_sparse(child):
                mask[self._list(part, child)] = True
            else:
                mask |= self._mask(part, child)
        return mask


def _without(documents: Array, some: Array) -> Array:
    """Return the documents less some of them."""
    return np.delete(documents, documents.searchsorted(some)) if len(some) else documents
