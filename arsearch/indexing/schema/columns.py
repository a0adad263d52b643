"""Typed columns: for each field, its distinct values, and which documents have which."""

from array import array
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.schema.fields import Scalar, holds_ids
from arsearch.indexing.schema.folding import field_key
from arsearch.indexing.schema.values import EXACT_IN_FLOAT, MAX_LABEL, Kind, Value, read_value, split_cell

READINGS = 3  # A value's day_first, month_first and to_utc.


class StoredColumns(NamedTuple):
    """Column `c` has the entries from `entry_starts[c]`, and the values from `value_starts[c]`, up to the next's."""

    keys: Strings
    names: Strings
    entry_starts: Array  # int32
    value_starts: Array  # int32
    documents: Array  # int32: each entry's, increasing within a column
    codes: Array  # int32: each entry's value, counted from its column's first
    texts: Strings  # Each value's.
    kinds: Array  # int8
    readings: Array  # float64[values, READINGS]


class Column:
    """One field of one segment. Entry `i` says that `documents[i]` has the value numbered `codes[i]`."""

    def __init__(self, stored: StoredColumns, number: int) -> None:
        entries, values = (slice(*starts[number : number + 2]) for starts in (stored.entry_starts, stored.value_starts))
        self.name = stored.names.text(number)
        self.documents, self.codes = stored.documents[entries], stored.codes[entries]
        self.kinds, self.readings = stored.kinds[values], stored.readings[values]
        self._texts, self._first = stored.texts, int(values.start)

    def value(self, code: int) -> Value:
        return Value(Kind(self.kinds[code]), self._texts.text(self._first + code), *self.readings[code].tolist())

    @cached_property
    def values(self) -> list[Value]:
        texts = self._texts.texts(np.arange(self._first, self._first + len(self.kinds)))
        return list(map(Value, map(Kind, self.kinds.tolist()), texts, *self.readings.T.tolist(), strict=True))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it has only dates, and numbers that a float holds exactly."""
        return bool(((self.kinds <= Kind.DATE) & ~(abs(self.readings[:, 0]) >= EXACT_IN_FLOAT)).all())

    def moments(self, is_month_first: bool) -> Array:
        """Return `Value.moment` for each value."""
        usual, other = self.readings.T[[1, 0] if is_month_first else [0, 1]]
        return np.where(np.isnan(usual), other, usual)


def find_column(stored: StoredColumns, key: str) -> Column | None:
    number = int(stored.keys.numbers_of_texts([key])[0])
    return None if number == ABSENT else Column(stored, number)


class Cell(NamedTuple):
    """One value of a field, ready to be entered for any document that has it."""

    number: int  # Among the values of all columns.
    identity: tuple[int, Any]  # Equal for two spellings of one value in one column.
    text: bytes  # To be searched; empty unless it is text.


class ColumnsBuilder:
    """Types each distinct value once."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._names: list[bytes] = []
        self._cells: dict[tuple[str, type, Scalar], list[Cell]] = {}
        self._texts: list[bytes] = []
        self._column_of, self._kinds, self._readings = array("i"), array("b"), array("d")
        self._documents, self._numbers = array("i"), array("i")

    def cells(self, name: str, raw: Scalar) -> list[Cell]:
        # The type is part of the key, because True equals 1.
        cells = self._cells.get((name, type(raw), raw))
        if cells is None:
            parts = split_cell(raw) if isinstance(raw, str) and not holds_ids(name) else [raw]
            cells = [self._cell(name, part) for part in parts if str(part).strip()]
            if not isinstance(raw, str) or len(raw) <= MAX_LABEL:
                self._cells[name, type(raw), raw] = cells
        return cells

    def _cell(self, name: str, raw: Scalar) -> Cell:
        column = self._columns.setdefault(field_key(name), len(self._columns))
        if column == len(self._names):
            self._names.append(name.encode())
        value = read_value(raw, holds_ids(name))
        self._column_of.append(column)
        self._kinds.append(value.kind)
        self._texts.append(value.text.encode())
        self._readings.extend((value.day_first, value.month_first, value.to_utc))
        identity = column, value.text if value.kind <= Kind.DATE else value.day_first
        return Cell(len(self._texts) - 1, identity, str(raw).encode() if value.kind == Kind.TEXT else b"")

    def enter(self, document: int, cells: list[Cell]) -> None:
        """Record a document's values, each once. Documents come in increasing order."""
        numbers = {cell.identity: cell.number for cell in cells}.values()
        self._numbers.extend(numbers)
        self._documents.extend([document] * len(numbers))

    def finish(self) -> StoredColumns:
        column_of, numbers = np.array(self._column_of, np.int32), np.array(self._numbers, np.int32)
        values, entries = np.argsort(column_of, kind="stable"), np.argsort(column_of[numbers], kind="stable")
        value_starts, entry_starts = (
            np.searchsorted(ordered, np.arange(len(self._names) + 1)).astype(np.int32)
            for ordered in (column_of[values], column_of[numbers[entries]])
        )
        codes = (np.argsort(values) - value_starts[column_of]).astype(np.int32)
        return StoredColumns(
            keys=Strings.of([key.encode() for key in self._columns]).searchable(),
            names=Strings.of(self._names),
            entry_starts=entry_starts,
            value_starts=value_starts,
            documents=np.array(self._documents, np.int32)[entries],
            codes=codes[numbers[entries]],
            texts=Strings.of([self._texts[number] for number in values.tolist()]),
            kinds=np.array(self._kinds, np.int8)[values],
            readings=np.array(self._readings).reshape(-1, READINGS)[values],
        )
