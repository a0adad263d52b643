"""Give each document one number for its value of a field, by which all of a snapshot's documents compare."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, kernel, mode
from arsearch.compute.strings import ABSENT
from arsearch.indexing.schema.columns import Column
from arsearch.indexing.schema.dates import YEAR
from arsearch.indexing.schema.values import Kind
from arsearch.indexing.segment import Segment
from arsearch.retrieval.fields import Field
from arsearch.retrieval.matching.matcher import Matched
from arsearch.retrieval.ranking.engine import Engine

MISSING = np.inf
QUEUE_SHARE = 8  # To walk more than one part in so many of a queue is slower than to list all the matches.


class Leading(NamedTuple):
    """The first k of some documents and all that tie with the last, in order, and their numbers."""

    documents: Array
    numbers: Array


class Order:
    """Each document's number, in one part."""

    def __init__(self, numbers: Array) -> None:
        self.numbers = numbers

    @cached_property
    def _queue(self) -> Leading:
        documents = self.numbers.argsort(kind="stable")
        return Leading(documents, self.numbers[documents])

    def leading_among(self, documents: Array, k: int) -> Leading:
        numbers = self.numbers.take(documents)
        if len(numbers) > k:
            is_leading = numbers <= np.partition(numbers, k - 1)[k - 1]
            documents, numbers = documents.compress(is_leading), numbers.compress(is_leading)
        order = numbers.argsort(kind="stable")
        return Leading(documents.take(order), numbers.take(order))

    def leading(self, matched: Matched, k: int) -> Leading:
        """If many are flagged, few are looked at."""
        if mode.compiled and len(flags := matched.flags):
            found = np.empty(len(flags) // QUEUE_SHARE + 1, np.int64)
            if (count := _walk(self._queue, flags, k, found)) != ABSENT:
                return Leading(found[:count], self.numbers.take(found[:count]))
        return self.leading_among(matched.documents(), k)


@kernel
def _walk(queue: Leading, flags: Array, k: int, found: Array) -> int:
    """Write the leading flagged documents; return their number, or ABSENT if that takes more steps than `found` has."""
    count = 0
    for step in range(min(len(found), len(flags))):
        if count >= k and queue.numbers[step] != queue.numbers[step - 1]:
            return count
        found[count] = queue.documents[step]
        count += flags[found[count]]
    return ABSENT


def order_of(engine: Engine, field: Field, is_descending: bool = False) -> list[Order]:
    """Return each part's numbers, least first. Of several values the first in that order counts; none comes last."""
    return engine.derived(_order, field, is_descending)


def value_orders(segment: Segment, field: Field) -> list[tuple[Any, ...]]:
    """Return `Value.order` for each of a field's values."""
    return segment.derived(_value_orders, field.identity)


def _order(engine: Engine, field: Field, is_descending: bool) -> list[Order]:
    columns = [field.column(segment) for segment in engine.segments]
    if all(column is None or column.is_numeric for column in columns):
        # These need no common numbering, so a commit leaves the older segments' as they are.
        return [segment.derived(_numeric_order, field.identity, is_descending) for segment in engine.segments]
    orders = [value_orders(segment, field) for segment in engine.segments]
    rank_of = {order: rank for rank, order in enumerate(sorted({order for own in orders for order in own}))}
    return [
        _by_document(segment, column, np.array([rank_of[order] for order in own], np.float64), is_descending)
        for segment, column, own in zip(engine.segments, columns, orders, strict=True)
    ]


def _value_orders(segment: Segment, field: Field) -> list[tuple[Any, ...]]:
    column = field.column(segment)
    return [value.order(field.is_month_first) for value in column.values] if column else []


def _numeric_order(segment: Segment, field: Field, is_descending: bool) -> Order:
    column, numbers = field.column(segment), np.zeros(0)
    if column:
        moments = column.moments(field.is_month_first)
        numbers = np.where(column.kinds == Kind.DATE, (moments + column.readings[:, 2]) / YEAR, moments)
    return _by_document(segment, column, numbers, is_descending)


def _by_document(segment: Segment, column: Column | None, numbers: Array, is_descending: bool) -> Order:
    order = np.full(segment.size, MISSING)
    if column:
        np.minimum.at(order, column.documents, (-numbers if is_descending else numbers)[column.codes])
    return Order(order)
