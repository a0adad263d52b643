"""Filter documents by their metadata: equality, any of several values, and ranges."""

import datetime
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import orjson

from arsearch.analysis.alphabet import fold, unvowelled
from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.indexing.segment import Segment

Value = str | int | float | None
Test = Callable[[Value], bool]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_SYMBOLS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
# Not 007, which is a code rather than a number.
_NUMBER = re.compile(r"-?(?![0٠۰]\d)\d{1,18}(\.\d+)?")


class Column(NamedTuple):
    """A field's values. Each pair of entries in the arrays says that a document has a value."""

    codes: dict[Value, int]
    code: Array
    document: Array


_columns: WeakKeyDictionary[Segment, dict[str, Column]] = WeakKeyDictionary()


def columns(segment: Segment) -> dict[str, Column]:
    """Return the segment's metadata by field. It is parsed on first use, and kept."""
    if segment not in _columns:
        found: dict[str, tuple[list[Value], list[int]]] = defaultdict(lambda: ([], []))
        rows = segment.contents.metadata.texts() if len(segment.contents.metadata.data) else ()
        for document, row in enumerate(rows):
            for field, value in orjson.loads(row).items() if row else ():
                values, documents = found[field]
                for one in value if isinstance(value, list) else (value,):
                    if not isinstance(one, dict | list):
                        values.append(one)
                        documents.append(document)
        _columns[segment] = {field: _column(*entries) for field, entries in found.items()}
    return _columns[segment]


def _column(values: list[Value], documents: list[int]) -> Column:
    codes: dict[Value, int] = {}
    code_of = {value: codes.setdefault(_comparable(value), len(codes)) for value in dict.fromkeys(values)}
    return Column(codes, np.array([code_of[value] for value in values], np.intp), np.array(documents, np.intp))


def _comparable(value: Any) -> Value:
    """A number is one however it was stored: a CSV file has only text. A date is its ISO text."""
    if isinstance(value, str):
        number = _NUMBER.fullmatch(value.strip())
        return value if not number else float(value) if number[1] else int(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, np.generic):
        return _comparable(value.item())
    if value is None or isinstance(value, int | float):
        return value
    raise InputError(f"cannot filter on a value of type {type(value).__name__}")


def matching(segment: Segment, field: str, wanted: frozenset[Value] | Test) -> Array:
    """Return a flag for each of the segment's documents."""
    column, mask = columns(segment).get(field), np.zeros(segment.size, bool)
    if column:
        values = filter(wanted, column.codes) if callable(wanted) else [v for v in wanted if v in column.codes]
        is_wanted = np.zeros(len(column.codes), bool)
        is_wanted[[column.codes[value] for value in values]] = True
        mask[column.document[is_wanted[column.code]]] = True
    return mask


def given_value(wanted: Any) -> frozenset[Value] | Test:
    """Read a value of `where`: one value, a list or set of them, `(low, high)`, or comparisons by name."""
    if isinstance(wanted, range):
        wanted = {"gte": wanted.start, "lt": wanted.stop} if wanted.step == 1 else list(wanted)
    if isinstance(wanted, tuple) and len(wanted) == 2:
        wanted = {"gte": wanted[0], "lte": wanted[1]}
    if isinstance(wanted, Mapping):
        if unknown := [name for name in wanted if name not in COMPARISONS]:
            raise InputError(f"unknown comparison {unknown[0]!r} in where: use {', '.join(COMPARISONS)}")
        return _range_test({name: _comparable(limit) for name, limit in wanted.items() if limit is not None})
    return frozenset(map(_comparable, wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]))


def typed_value(text: str) -> frozenset[Value] | Test:
    """Read what follows `field:` in a query: `1990..1999`, `>=1990`, or a value however it is spelt."""
    if match := re.fullmatch(r"([<>]=?)(.+)", text):
        return _range_test({_SYMBOLS[match[1]]: _comparable(match[2])})
    if ".." in text:
        low, _, high = text.partition("..")
        return given_value((low or None, high or None))
    wanted = _loose(_comparable(text))
    # A year, or a month, also stands for its dates.
    period = f"{wanted}-" if re.fullmatch(r"\d{4}(-\d\d)?", str(wanted)) else None
    return lambda value: _loose(value) == wanted or bool(period and str(value).startswith(period))


def _loose(value: Value) -> Value:
    if isinstance(value, str | bool):
        return " ".join(fold(unvowelled(str(value))).casefold().split())
    return value


def _range_test(limits: dict[str, Value]) -> Test:
    def holds(value: Value, name: str, limit: Value) -> bool:
        if isinstance(value, str) and (isinstance(limit, str) or re.match(r"\d{4}-\d\d", value)):
            # A date is within its own day, month and year: 1999-12-31 is at most 1999.
            limit = str(limit)
            value = value[: len(limit)] if value[:4].isdigit() else value
        elif isinstance(value, str) or isinstance(limit, str) or value is None:
            return False
        return COMPARISONS[name](value, limit)

    return lambda value: all(holds(value, name, limit) for name, limit in limits.items())
