"""Lay documents out as spans of text, each of a field, and enter their other values in columns."""

from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from arsearch.analysis.text import BODY_SPAN, OTHER_SPANS, TITLE_SPAN
from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings
from arsearch.indexing.schema.columns import ColumnsBuilder
from arsearch.indexing.schema.fields import TEXT, TITLE, Weights, role_key, scalars


class Fields(NamedTuple):
    """The fields that a segment's spans belong to."""

    names: Strings
    places: Array  # int8: TITLE_SPAN, BODY_SPAN or OTHER_SPANS
    weights: Array  # float64: 0 for a field that is not searched


class SpansBuilder:
    def __init__(self, weights: Weights) -> None:
        self.columns = ColumnsBuilder()
        self._weights = weights
        self._fields: dict[tuple[str, int, float], int] = {}
        self._others: dict[str, int] = {}
        self._usual = self._title_and_body({})
        self._field_of, self._first_spans = array("i"), array("i", [0])

    def add(self, titles_and_bodies: list[bytes], metadata: list[Mapping[str, Any]]) -> list[bytes]:
        """Return the spans of some more documents."""
        if not any(metadata):
            last = len(self._field_of)
            self._field_of.extend(array("i", self._usual) * len(metadata))
            self._first_spans.extend(range(last + OTHER_SPANS, len(self._field_of) + 1, OTHER_SPANS))
            return titles_and_bodies
        spans: list[bytes] = []
        for title, body, own in zip(titles_and_bodies[::2], titles_and_bodies[1::2], metadata, strict=True):
            spans += self._spans(title, body, own)
            self._first_spans.append(len(self._field_of))
        return spans

    def _spans(self, title: bytes, body: bytes, metadata: Mapping[str, Any]) -> list[bytes]:
        spans, first, cells = [title, body], len(self._field_of), []
        self._field_of.extend(self._title_and_body(metadata) if self._weights.are_chosen else self._usual)
        for name, raw in scalars(metadata):
            own = self.columns.cells(name, raw)
            cells += own
            for cell in own:
                if title and cell.text == title and role_key(name) == TITLE:
                    # The field that stands in for the title is not indexed twice.
                    weight = max(self._weights.of_field(name), self._weights.of_role(TITLE, metadata))
                    self._field_of[first + TITLE_SPAN] = self._field(name, TITLE_SPAN, weight)
                elif cell.text:
                    if name not in self._others:
                        self._others[name] = self._field(name, OTHER_SPANS, self._weights.of_field(name))
                    self._field_of.append(self._others[name])
                    spans.append(cell.text)
        self.columns.enter(len(self._first_spans) - 1, cells)
        return spans

    def _title_and_body(self, metadata: Mapping[str, Any]) -> list[int]:
        roles = (TITLE, TITLE_SPAN), (TEXT, BODY_SPAN)
        return [self._field(role, place, self._weights.of_role(role, metadata)) for role, place in roles]

    def _field(self, name: str, place: int, weight: float) -> int:
        return self._fields.setdefault((name, place, weight), len(self._fields))

    def finish(self) -> tuple[Fields, Array, Array]:
        """Return the fields, each span's field, and each document's first span."""
        names, places, weights = zip(*self._fields, strict=True)
        fields = Fields(Strings.of([name.encode() for name in names]), np.array(places, np.int8), np.array(weights))
        return fields, np.array(self._field_of, np.int32), np.array(self._first_spans, np.int32)
