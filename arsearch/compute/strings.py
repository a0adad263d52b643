"""A table of byte strings, numbered in order of arrival, that kernels can search and extend."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, helper, kernel

ABSENT = -1
HASH_SEED = 2166136261


class Strings(NamedTuple):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: Array  # uint8
    offsets: Array  # int32
    slots: Array  # int32: an open-addressed hash table of number + 1, empty if never searched
    size: Array  # int64[1]: the number of strings, in an array so that a kernel can change it

    @classmethod
    def of(cls, items: Sequence[bytes]) -> "Strings":
        """Store the items as they are, repeats included, without a hash table."""
        offsets = np.zeros(len(items) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, items), np.int32, len(items)), out=offsets[1:])
        data = np.frombuffer(bytearray().join(items), np.uint8)
        return cls(data, offsets, np.zeros(0, np.int32), np.array([len(items)]))

    @classmethod
    def joined(cls, tables: Sequence["Strings"]) -> "Strings":
        """Put tables without spare room one after another, without a hash table."""
        lengths = np.concatenate([[0], *(np.diff(table.offsets) for table in tables)])
        data, offsets = np.concatenate([table.data for table in tables]), lengths.cumsum(dtype=np.int32)
        return cls(data, offsets, np.zeros(0, np.int32), np.array([len(offsets) - 1]))

    @classmethod
    def with_room(cls, strings: int, size: int) -> "Strings":
        """Return an empty table that can take this many strings and bytes."""
        slots = np.zeros(_slots_for(strings), np.int32)
        return cls(np.empty(size, np.uint8), np.zeros(strings + 1, np.int32), slots, np.zeros(1, np.int64))

    @property
    def length(self) -> int:
        return int(self.size[0])

    def reserved(self, strings: int, size: int) -> "Strings":
        """Return this table, or a larger copy, with room for that many more strings and bytes."""
        length = self.length
        data = grown(self.data, int(self.offsets[length]) + size)
        offsets = grown(self.offsets, length + strings + 1)
        table = Strings(data, offsets, self.slots, self.size)
        return table if len(self.slots) >= _slots_for(length + strings) else table.searchable(strings)

    def searchable(self, room: int = 0) -> "Strings":
        """Return the table with a new hash table. Of equal strings, the last is found."""
        expect(self.length * 3e-6)
        table = self._replace(slots=np.zeros(_slots_for(self.length + room), np.int32))
        _fill_slots(table)
        return table

    def trimmed(self, keep_slots: bool = True) -> "Strings":
        """Return a view without the spare room, which strings added later do not change."""
        offsets = self.offsets[: self.length + 1]
        return Strings(self.data[: offsets[-1]], offsets, self.slots[: None if keep_slots else 0], self.size.copy())

    def raw(self, number: int) -> bytes:
        offsets = self.offsets.data
        return self.data.data[offsets[number] : offsets[number + 1]].tobytes()

    def text(self, number: int) -> str:
        return self.raw(number).decode()

    def texts(self, numbers: Array | None = None) -> list[str]:
        """Return all the strings, or those with the given numbers."""
        numbers = np.arange(self.length) if numbers is None else numbers
        data, starts, stops = self.data.data, self.offsets[numbers].tolist(), self.offsets[numbers + 1].tolist()
        return [str(data[start:stop], "utf-8") for start, stop in zip(starts, stops, strict=True)]

    def numbers_of(self, others: "Strings") -> Array:
        """Return the number here of each of the other strings, or ABSENT."""
        expect(others.length * 3e-6)
        numbers = np.empty(others.length, np.int32)
        _find_all(self, others, numbers)
        return numbers

    def add_all(self, others: "Strings") -> tuple["Strings", Array]:
        """Add the other strings that are new; return the table and each one's number."""
        expect(others.length * 4e-6)
        table = self.reserved(others.length, int(others.offsets[others.length]))
        numbers = np.empty(others.length, np.int32)
        _intern_all(table, others, numbers)
        return table, numbers


def grown(array: Array, rows: int) -> Array:
    """Return the array if it has that many rows, else a copy with room to spare."""
    if rows <= len(array):
        return array
    larger = np.empty((rows + rows // 2, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _slots_for(strings: int) -> int:
    """Return a power of two that keeps the table at most two thirds full."""
    return 1 << (strings + strings // 2 + 1).bit_length()


@helper
def has_room(table: Strings, strings: int, size: int) -> bool:
    count = table.size[0]
    fits: bool = count + strings < len(table.offsets) and table.offsets[count] + size <= len(table.data)
    return fits and 3 * (count + strings) <= 2 * len(table.slots)


@helper
def hash_bytes(data: Array, start: int, stop: int) -> int:
    """Return a 32-bit FNV-1a hash, with its high bits folded into the low ones."""
    value = HASH_SEED
    for position in range(start & NON_NEGATIVE, stop):
        value = _mix(value, data[position])
    return value ^ value >> 15


@helper
def _mix(value: int, byte: int) -> int:
    return (value ^ byte) * 16777619 & 0xFFFFFFFF


@helper
def prefetch(table: Strings, data: Array, separator: int, spare: Array) -> None:
    """Bring into the processor's cache what finding each of the separated strings will read.

    A search waits for three loads in turn. Here each step is taken for all the strings together,
    so their waits overlap. `spare` is longer than `data`.
    """
    count, value, mask = 0, HASH_SEED, len(table.slots) - 1
    for byte in data:
        spare[count & NON_NEGATIVE] = (value ^ value >> 15) & mask
        count += byte == separator
        value = HASH_SEED if byte == separator else _mix(value, byte)
    for i in range(count):
        spare[i] = max(table.slots[spare[i] & NON_NEGATIVE] - 1, 0)
    for i in range(count):
        spare[i] = table.offsets[spare[i] & NON_NEGATIVE]
    for i in range(count):
        spare[i] = table.data[spare[i] & NON_NEGATIVE]


@helper
def _slot_of(table: Strings, data: Array, start: int, stop: int) -> int:
    """Return the slot that holds the string, or the empty one where it belongs."""
    mask = len(table.slots) - 1
    slot = hash_bytes(data, start, stop) & mask
    while table.slots[slot]:
        number = table.slots[slot] - 1
        shift = table.offsets[number] - start
        if table.offsets[number + 1] - shift == stop:
            position = start
            while position < stop and table.data[position + shift] == data[position]:
                position += 1
            if position == stop:
                break
        slot = slot + 1 & mask
    return slot


@helper
def find(table: Strings, data: Array, start: int, stop: int) -> int:
    """Return the number of the string `data[start:stop]`, or ABSENT."""
    number: int = table.slots[_slot_of(table, data, start, stop)] - 1
    return number


@helper
def intern(table: Strings, data: Array, start: int, stop: int) -> int:
    """Return the string's number, adding it if it is new. The caller has reserved the room."""
    slot = _slot_of(table, data, start, stop)
    if not table.slots[slot]:
        count = table.size[0]
        shift = table.offsets[count] - start
        for position in range(start, stop):
            table.data[position + shift] = data[position]
        table.offsets[count + 1] = stop + shift
        table.slots[slot] = table.size[0] = count + 1
    number: int = table.slots[slot] - 1
    return number


@helper
def truncate(table: Strings, count: int) -> None:
    """Forget all but the first `count` strings. Undoing the latest first keeps every probe sequence whole."""
    for number in range(table.size[0] - 1, count - 1, -1):
        table.slots[_slot_of(table, table.data, table.offsets[number], table.offsets[number + 1])] = 0
    table.size[0] = count


@helper
def find_from(table: Strings, other: Strings, number: int) -> int:
    """Return the number in `table` of another table's string, or ABSENT."""
    return find(table, other.data, other.offsets[number], other.offsets[number + 1])


@helper
def intern_from(table: Strings, other: Strings, number: int) -> int:
    """Return the number in `table` of another table's string, adding it if it is new."""
    return intern(table, other.data, other.offsets[number], other.offsets[number + 1])


@kernel
def _fill_slots(table: Strings) -> None:
    for number in range(table.size[0]):
        table.slots[_slot_of(table, table.data, table.offsets[number], table.offsets[number + 1])] = number + 1


@kernel
def _find_all(table: Strings, others: Strings, numbers: Array) -> None:
    for number in range(len(numbers)):
        numbers[number] = find_from(table, others, number)


@kernel
def _intern_all(table: Strings, others: Strings, numbers: Array) -> None:
    for number in range(len(numbers)):
        numbers[number] = intern_from(table, others, number)
