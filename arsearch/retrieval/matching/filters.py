"""Flag the documents that pass a filter, by a segment's typed columns."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT
from arsearch.indexing.schema.columns import Column
from arsearch.indexing.schema.dates import YEAR, read_date
from arsearch.indexing.schema.fields import ID
from arsearch.indexing.schema.folding import folded
from arsearch.indexing.schema.values import EXACT_IN_FLOAT, Kind, Value
from arsearch.indexing.segment import Segment
from arsearch.retrieval.query.filters import Limit, OneOf, Within

TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
LAST_YEAR = 9999


def passing(segment: Segment, condition: OneOf | Within) -> Array:
    """Return a flag for each document. The segment keeps it, so it must not be changed."""
    return segment.derived(_passing, condition)


def _passing(segment: Segment, condition: OneOf | Within) -> Array:
    mask, field = np.zeros(segment.size, bool), condition.field
    if isinstance(condition, OneOf) and field.is_role and field.key == ID:
        documents = segment.ids.numbers_of_texts(value.text for value in condition.values)
        mask[documents[documents != ABSENT]] = True
    elif column := field.column(segment):
        if isinstance(condition, OneOf):
            is_wanted = _among(column, condition.values, field.is_month_first)
        else:
            is_wanted = _within(column, condition.limits, field.is_month_first)
        mask[column.documents.compress(is_wanted.take(column.codes))] = True
    return mask


def _among(column: Column, values: tuple[Value, ...], is_month_first: bool) -> Array:
    is_wanted, has_dates = np.zeros(len(column.kinds), bool), Kind.DATE in column.kinds
    labels, numbers = [], []
    for value in values:
        if value.kind > Kind.DATE:
            labels.append(value.day_first)
        elif value.kind == Kind.NUMBER and abs(value.day_first) < EXACT_IN_FLOAT and not has_dates:
            numbers.append(value.day_first)
        else:
            is_wanted |= _within(column, (Limit("gte", value), Limit("lte", value)), is_month_first)
    for wanted, is_of_kind in ((labels, column.kinds > Kind.DATE), (numbers, column.kinds == Kind.NUMBER)):
        is_wanted |= is_of_kind & np.isin(column.readings[:, 0], wanted)
    return is_wanted


def _within(column: Column, limits: tuple[Limit, ...], is_month_first: bool) -> Array:
    is_wanted = np.ones(len(column.kinds), bool)
    for limit in limits:
        if limit.value.kind > Kind.DATE:
            test, bound = TESTS[limit.comparison], folded(limit.value.text)
            is_wanted &= np.array([own.kind != Kind.NUMBER and test(folded(own.text), bound) for own in column.values])
        else:
            is_wanted &= _numbers_within(column, limit) | _dates_within(column, limit, is_month_first)
    return is_wanted


def _numbers_within(column: Column, limit: Limit) -> Array:
    numbers, bound, test = column.readings[:, 0], limit.value.day_first, TESTS[limit.comparison]
    is_comparable = (column.kinds == Kind.NUMBER) & (limit.value.kind == Kind.NUMBER)
    is_wanted: Array = is_comparable & test(numbers, bound)
    if abs(bound) >= EXACT_IN_FLOAT:
        for code in np.flatnonzero(is_comparable & (numbers == bound)).tolist():
            is_wanted[code] = test(Decimal(column.value(code).text), Decimal(limit.value.text))
    return is_wanted


def _dates_within(column: Column, limit: Limit, is_month_first: bool) -> Array:
    """A limit stands for its whole year, month or day. With a zone it is an instant; without, a time as written."""
    value, moments = limit.value, column.moments(is_month_first)
    if date := read_date(folded(value.text)) if value.kind == Kind.DATE else None:
        start, seconds = value.moment(is_month_first) + value.to_utc, date.seconds
        moments = moments if date.to_utc is None else moments + column.readings[:, 2]
    elif value.day_first.is_integer() and 0 < value.day_first <= LAST_YEAR:
        start, seconds = value.day_first * YEAR, YEAR
    else:
        return np.zeros(len(moments), bool)
    last = math.nextafter(start + seconds, 0) if seconds else start
    bound = start if limit.comparison in ("gte", "lt") else last
    return (column.kinds == Kind.DATE) & TESTS[limit.comparison](moments, bound)
