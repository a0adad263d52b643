"""Evaluate a resolved query's conditions, part by part.

The condition that can narrow the documents most lists them, and the others only test those.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.sets import flagged
from arsearch.indexing.channels import CHANNELS, TERM, Source
from arsearch.retrieval.matching.filters import passing
from arsearch.retrieval.matching.lists import NO_DOCUMENTS, NO_FLAGS, Lists, Located, Places
from arsearch.retrieval.matching.positions import count_reading, has_positions, with_phrase
from arsearch.retrieval.matching.reading import Reader, having
from arsearch.retrieval.matching.sets import intersection, union
from arsearch.retrieval.query.filters import OneOf, Within
from arsearch.retrieval.query.plan import MAIN_CONJUNCTION, Plan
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
    if isinstance(condition, (AllOf, AnyOf)):
        return (any if isinstance(condition, AllOf) else all)(map(is_sparse, condition.nodes))
    return isinstance(condition, Conjunction)


class Matched(NamedTuple):
    """A part's live matches: listed in order if the query is sparse, and else flagged. The other array is empty."""

    listed: Array
    flags: Array

    def documents(self) -> Array:
        return flagged(self.flags) if len(self.flags) else self.listed


class Matcher:
    def __init__(
        self, resolved: Resolved, plan: Plan, places: Places, lists: Sequence[Lists], reads_text: bool
    ) -> None:
        self.resolved, self.plan, self.places, self.lists = resolved, plan, places, lists
        self.parts, self._reads_text = resolved.context.fields.parts, reads_text

    @property
    def located(self) -> Located:
        return Located(self.plan, self.places, self.lists)

    def matched(self, part: int) -> Matched:
        conditions = self.resolved.conditions
        if any(map(is_sparse, conditions)):
            return Matched(self.select(part, conditions), NO_FLAGS)
        return Matched(NO_DOCUMENTS, self.allowed(part, conditions))

    def select(self, part: int, conditions: Sequence[Node]) -> Array:
        """Return the live documents that meet all the conditions."""
        ordered = sorted(conditions, key=lambda condition: not is_sparse(condition))
        if not ordered or not is_sparse(ordered[0]):
            return flagged(self.allowed(part, ordered))
        return self.keep(part, ordered[1:], self._list(part, ordered[0]))

    def keep(self, part: int, conditions: Sequence[Node], documents: Array) -> Array:
        """Return those of some increasing documents that are live and meet all the conditions."""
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

    def candidates(self, part: int, conditions: Sequence[Node]) -> Array:
        """Return the live documents in the main conjunction's lists that meet other conditions, in any order.

        Its phrases are yet to be read.
        """
        lists = self.lists[part]
        documents = intersection(lists, self.plan, self.places, MAIN_CONJUNCTION)
        return self.keep(part, conditions, np.sort(documents)) if conditions or len(lists.live) else documents

    def leaves_to_read(self, conjunction: int) -> list[int]:
        if not self._reads_text:
            return []
        leaves = enumerate(zip(self.resolved.leaves, self.plan.leaves["is_read"], strict=False))
        return [number for number, (leaf, is_read) in leaves if leaf.conjunction == conjunction and is_read]

    def reader(self, part: int, document: int | None = None) -> Reader:
        return Reader.of(self.parts[part].segment, self.resolved.scopes, self.places, part, document)

    def look_up(self, part: int, leaves: list[int], documents: Array, most: int) -> tuple[Array, list[int]]:
        """Keep the documents that have those leaves which positions decide sooner than reading `most` documents would.

        Also return the other leaves. The documents' array is overwritten.
        """
        segment, unread = self.parts[part].segment, list[int]()
        if not has_positions(segment):
            return documents, leaves
        for leaf in leaves if len(documents) else ():
            found = with_phrase(segment, self.reader(part), self.plan, leaf, documents, min(most, len(documents)))
            documents, unread = (documents, [*unread, leaf]) if found is None else (found, unread)
        return documents, unread

    def read(self, part: int, leaves: list[int], documents: Array, wanted: int | None = None) -> Array:
        """Return the documents that have the leaves, or the first `wanted` of them. Their array is overwritten."""
        for leaf in leaves if len(documents) else ():
            most = wanted if wanted and leaf == leaves[-1] else len(documents)
            documents, tokens = having(self.reader(part), self.plan, leaf, documents, most)
            count_reading(self.parts[part].segment, tokens)
        return documents

    def _conjunction(self, part: int, number: int, among: Array | None) -> Array:
        documents = intersection(self.lists[part], self.plan, self.places, number, among)
        documents, unread = self.look_up(part, self.leaves_to_read(number), documents, len(documents))
        return self.read(part, unread, documents)

    def _list(self, part: int, condition: Node) -> Array:
        if isinstance(condition, Conjunction):
            return np.sort(self._conjunction(part, condition.number, None))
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
            case Scored():
                units = _BEYOND_TERM if TERM in self.resolved.context.ranked else _EVERY_CHANNEL
                return union(self.lists[part], self.plan, self.places, units, condition.by_plain_word)
            case OneOf() | Within():
                return passing(self.parts[part].segment, condition)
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
