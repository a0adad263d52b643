"""Count the matches by each value of a field."""

from typing import Any

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, kernel
from arsearch.errors import InputError
from arsearch.indexing.segment import Segment
from arsearch.retrieval.fields import Field
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.ordering import value_orders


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
    for segment, documents, numbers in zip(request.engine.segments, request.matches, values.numbers, strict=True):
        if column := field.column(segment):
            expect(len(documents) * 0.5e-6)
            _count(documents, segment.derived(_entry_starts, field.identity), column.codes, numbers, counts)
    totals = counts if len(values.starts) == len(counts) else np.add.reduceat(counts, values.starts)
    (found,) = totals.nonzero()
    found = found[np.argsort(-totals[found], kind="stable")][:top]
    spellings = found.tolist()
    if totals is not counts:
        ends = np.append(values.starts[1:], len(counts))
        spellings = [
            start + int(counts[start:end].argmax())
            for start, end in zip(values.starts[found], ends[found], strict=True)
        ]
    return dict(zip([values.shown[number] for number in spellings], totals[found].tolist(), strict=True))


def _shown(segment: Segment, field: Field) -> list[Any]:
    column = field.column(segment)
    return [value.shown for value in column.values] if column else []


def _entry_starts(segment: Segment, field: Field) -> Array:
    """Where each document's entries start; nothing if each has just one."""
    column = field.column(segment)
    counts = np.bincount(column.documents if column else [], minlength=segment.size)
    return np.zeros(0, np.int32) if (counts == 1).all() else np.concatenate([[0], counts.cumsum()], dtype=np.int32)


@kernel
def _count(documents: Array, starts: Array, codes: Array, numbers: Array, counts: Array) -> None:
    for i in range(len(documents)):
        document = documents[i] & NON_NEGATIVE
        if len(starts):
            for entry in range(starts[document], starts[document + 1]):
                counts[numbers[codes[entry]]] += 1
        else:
            counts[numbers[codes[document] & NON_NEGATIVE] & NON_NEGATIVE] += 1
