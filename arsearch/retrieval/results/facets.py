"""Count the matches by each value of a field."""

from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.bits import pack, read_bits
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.sets import list_flagged
from arsearch.errors import InputError
from arsearch.indexing.segment import Segment
from arsearch.retrieval.fields import Field
from arsearch.retrieval.matching.scratch import scratch_for
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.ordering import value_orders


class _Entries(NamedTuple):
    """A segment's, for one field."""

    starts: Array  # Where each document's start; nothing if each has just one.
    codes: Array  # Packed, since counting waits for memory.
    width: int


class _Values:
    """A field's values in a snapshot. Spellings of one value, which a filter does not tell apart, count as one."""

    def __init__(self, engine: Engine, field: Field) -> None:
        shown = [segment.derived(_shown, field.identity) for segment in engine.segments]
        orders = [value_orders(segment, field) for segment in engine.segments]
        spellings = sorted({pair for own in zip(orders, shown, strict=True) for pair in zip(*own, strict=True)})
        number_of = {spelling: number for number, spelling in enumerate(spellings)}
        self.shown = [value for _, value in spellings]
        # For each part, the spelling of each of its values; and where each value's spellings start.
        self.numbers = [
            np.array([number_of[pair] for pair in zip(*own, strict=True)], np.int32)
            for own in zip(orders, shown, strict=True)
        ]
        self.starts = np.array([n for n, (order, _) in enumerate(spellings) if not n or order != spellings[n - 1][0]])
        # As keys of a dict, True and 1 would be one.
        if len(set(self.shown)) < len(self.shown):
            self.shown = [str(value).lower() if isinstance(value, bool) else value for value in self.shown]


def facets(request: Request, name: str, top: int | None) -> dict[Any, int]:
    """Return the counts, the highest first, and equal ones in the values' order. A value has its commonest spelling."""
    if top is not None and (not isinstance(top, int) or top < 0):
        raise InputError(f"top must be a whole number, 0 or more, not {top!r}")
    field = request.field(name)
    values = request.engine.derived(_Values, field) if field else None
    if not field or not values or not values.shown:
        return {}
    counts = np.zeros(len(values.shown), np.int64)
    for segment, (documents, flags), numbers in zip(
        request.engine.segments, request.matched, values.numbers, strict=True
    ):
        if len(numbers):
            expect((len(documents) + len(flags)) * 0.5e-6)
            _count(documents, flags, segment.derived(_entries, field.identity), numbers, counts, scratch_for(0).found)
    totals = counts if len(values.starts) == len(counts) else np.add.reduceat(counts, values.starts)
    (found,) = totals.nonzero()
    found = found[(-totals[found]).argsort(kind="stable")][:top]
    spellings = found.tolist()
    if totals is not counts:
        ends = np.append(values.starts[1:], len(counts))
        spellings = [
            start + int(counts[start:end].argmax())
            for start, end in zip(values.starts[found], ends[found], strict=True)
        ]
    return dict(zip(map(values.shown.__getitem__, spellings), totals[found].tolist(), strict=True))


def _shown(segment: Segment, field: Field) -> list[Any]:
    column = field.column(segment)
    return [value.shown for value in column.values] if column else []


def _entries(segment: Segment, field: Field) -> _Entries:
    column = field.column(segment)
    assert column
    counts, width = np.bincount(column.documents, minlength=segment.size), len(column.kinds).bit_length()
    starts = np.zeros(0, np.int32) if (counts == 1).all() else np.concatenate([[0], counts.cumsum()], dtype=np.int32)
    expect(len(column.codes) * 1e-6)
    return _Entries(starts, pack(column.codes, width), width)


@kernel
def _count(documents: Array, flags: Array, entries: _Entries, numbers: Array, counts: Array, spare: Array) -> None:
    """Count the listed documents, and the flagged ones. Those are listed a few at a time, which stay in the cache."""
    _count_listed(documents, 0, entries, numbers, counts)
    for first in range(0, len(flags), len(spare) // 2):
        listed = spare[: list_flagged(flags[first : first + len(spare) // 2], spare)]
        _count_listed(listed, first, entries, numbers, counts)


@helper
def _count_listed(documents: Array, first: int, entries: _Entries, numbers: Array, counts: Array) -> None:
    starts, codes, width = entries
    for i in range(len(documents)):
        document = first + documents[i]
        if len(starts):
            for entry in range(starts[document], starts[document + 1]):
                counts[numbers[read_bits(codes, entry * width, width)]] += 1
        else:
            counts[numbers[read_bits(codes, document * width, width)]] += 1
