"""A table of byte strings, numbered in order of arrival, that kernels can search and extend."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.intrinsics import eight_bytes, prefetch
from arsearch.compute.kernels import Array, expect, helper, kernel

ABSENT = -1
CHUNK = 7  # Bytes that are hashed or compared at once. Eight would not stay within 63 bits.
HALF_CHUNK_BITS, HASH_PRIME = 4 * CHUNK, 2**31 - 1


class Strings(NamedTuple):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: Array  # uint8
    offsets: Array  # int32
    # int32: an open-addressed hash table, empty if never searched. A slot has number + 1 in the bits
    # that number the slots, and the rest of the string's hash above them.
    slots: Array
    size: Array  # int64[1]: the number of strings, in an array so that a kernel can change it

    @classmethod
    def of(cls, items: Sequence[bytes]) -> Strings:
        """Store the items as they are, repeats included, without a hash table."""
        offsets = np.zeros(len(items) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, items), np.int32, len(items)), out=offsets[1:])
        data = np.frombuffer(bytearray().join(items), np.uint8)
        return cls(data, offsets, np.zeros(0, np.int32), np.array([len(items)]))

    @classmethod
    def joined(cls, tables: Sequence[Strings], offset_type: type = np.int32) -> Strings:
        """Put tables without spare room one after another, without a hash table."""
        starts = itertools.accumulate((len(table.data) for table in tables), initial=0)
        ends = (
            np.add(table.offsets[1:], start, dtype=offset_type) for table, start in zip(tables, starts, strict=False)
        )
        data, offsets = (
            np.concatenate([table.data for table in tables]),
            np.concatenate([np.zeros(1, offset_type), *ends]),
        )
        return cls(data, offsets, np.zeros(0, np.int32), np.array([len(offsets) - 1]))

    @classmethod
    def with_room(cls, strings: int, size: int) -> Strings:
        """Return an empty table that can take this many strings and bytes."""
        slots = np.zeros(_slots_for(strings), np.int32)
        return cls(np.empty(size, np.uint8), np.zeros(strings + 1, np.int32), slots, np.zeros(1, np.int64))

    @property
    def length(self) -> int:
        return int(self.size[0])

    def reserved(self, strings: int, size: int) -> Strings:
        """Return this table, or a larger copy, with room for that many more strings and bytes."""
        length = self.length
        data = grown(self.data, int(self.offsets[length]) + size)
        offsets = grown(self.offsets, length + strings + 1)
        table = Strings(data, offsets, self.slots, self.size)
        return table if len(self.slots) >= _slots_for(length + strings) else table.searchable(strings)

    def searchable(self, room: int = 0) -> Strings:
        """Return the table with a new hash table. Of equal strings, the last is found."""
        expect(self.length * 3e-6)
        table = self._replace(slots=np.zeros(_slots_for(self.length + room), np.int32))
        _fill_slots(table)
        return table

    def trimmed(self, keep_slots: bool = True) -> Strings:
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

    def lines(self, numbers: Array) -> str:
        """Return the strings with these numbers, a line each. For many, this is far faster than `texts`."""
        starts = self.offsets.take(numbers)
        sizes = self.offsets.take(numbers + 1) - starts + 1
        ends = sizes.cumsum(dtype=np.int32)
        positions = np.arange(sizes.sum(), dtype=np.int32) + np.repeat(starts + sizes - ends, sizes)
        data = self.data.take(positions, mode="clip")
        data[ends - 1] = ord("\n")
        return data.tobytes().decode()

    def numbers_of(self, others: Strings) -> Array:
        """Return the number here of each of the other strings, or ABSENT."""
        expect(others.length * 3e-6)
        numbers = np.empty(others.length, np.int32)
        _find_all(self, others, numbers)
        return numbers

    def numbers_of_texts(self, texts: Iterable[str]) -> Array:
        return self.numbers_of(Strings.of([text.encode() for text in texts]))

    def add_all(self, others: Strings) -> tuple[Strings, Array]:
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
def _chunk(data: Array, start: int, stop: int) -> int:
    """Return the first CHUNK bytes of `data[start:stop]` as an integer: 0 if there are none."""
    size = max(min(stop - start, CHUNK), 0)
    if start + 8 <= len(data):
        return eight_bytes(data, start) & (1 << 8 * size) - 1
    value = 0
    for position in range(start + size - 1, start - 1, -1):
        value = value << 8 | data[position]
    return value


@helper
def hash_bytes(data: Array, start: int, stop: int) -> int:
    """Return a 31-bit hash. Two chunks a step hold most words, so the loop's end is seldom mispredicted."""
    value = stop - start
    for at in range(start, stop, 2 * CHUNK):
        first, second = _chunk(data, at, stop), _chunk(data, at + CHUNK, stop)
        mixed = _spread(first, 0x9E3779B1, 0x85EBCA6B) + _spread(second, 0xC2B2AE35, 0x27D4EB2F)
        value = (value * 0x2C1B3C6D + mixed) % HASH_PRIME
    return value


@helper
def _spread(chunk: int, high_factor: int, low_factor: int) -> int:
    return (chunk >> HALF_CHUNK_BITS) * high_factor + (chunk & (1 << HALF_CHUNK_BITS) - 1) * low_factor


@helper
def _equals(data: Array, start: int, stop: int, other: Array, shift: int) -> bool:
    for at in range(start, stop, 2 * CHUNK):
        first = _chunk(data, at, stop) ^ _chunk(other, at + shift, stop + shift)
        if first | _chunk(data, at + CHUNK, stop) ^ _chunk(other, at + CHUNK + shift, stop + shift):
            return False
    return True


@helper
def prefetch_slot(table: Strings, hashed: int) -> None:
    prefetch(table.slots, hashed & len(table.slots) - 1)


@helper
def prefetch_strings(table: Strings, hashes: Array) -> None:
    """Bring into the cache what finding the strings with these hashes will read.

    A search waits for three loads in turn. Here each step is taken for all the strings together,
    so their waits overlap.
    """
    for i in range(len(hashes)):
        prefetch_slot(table, hashes[i])
    for i in range(len(hashes)):
        prefetch(table.offsets, _number_in(table, _likely_slot(table, hashes[i], hashes[i])))
    for i in range(len(hashes)):
        number = max(_number_in(table, _likely_slot(table, hashes[i], hashes[i])), 0)
        prefetch(table.data, table.offsets[number])


@helper
def _number_in(table: Strings, slot: int) -> int:
    return (table.slots[slot] & len(table.slots) - 1) - 1


@helper
def _likely_slot(table: Strings, hashed: int, slot: int) -> int:
    """Return the first slot from the given one on that is empty, or agrees with the hash."""
    mask = len(table.slots) - 1
    while table.slots[slot & mask] ^ hashed > mask and table.slots[slot & mask]:
        slot += 1
    return slot & mask


@helper
def _slot_of(table: Strings, data: Array, start: int, stop: int, hashed: int) -> int:
    """Return the slot that holds the string, or the empty one where it belongs."""
    slot = hashed
    while True:
        slot = _likely_slot(table, hashed, slot)
        if not table.slots[slot]:
            return slot
        number = _number_in(table, slot)
        shift = table.offsets[number] - start
        if table.offsets[number + 1] - shift == stop and _equals(data, start, stop, table.data, shift):
            return slot
        slot += 1


@helper
def _occupy(table: Strings, slot: int, hashed: int, number: int) -> None:
    table.slots[slot] = hashed & -len(table.slots) | number + 1


@helper
def find(table: Strings, data: Array, start: int, stop: int, hashed: int) -> int:
    """Return the number of the string `data[start:stop]`, which has that hash, or ABSENT."""
    return _number_in(table, _slot_of(table, data, start, stop, hashed))


@helper
def intern(table: Strings, data: Array, start: int, stop: int) -> int:
    """Return the string's number, adding it if it is new. The caller has reserved the room."""
    hashed = hash_bytes(data, start, stop)
    slot = _slot_of(table, data, start, stop, hashed)
    if not table.slots[slot]:
        count = table.size[0]
        shift = table.offsets[count] - start
        for position in range(start, stop):
            table.data[position + shift] = data[position]
        table.offsets[count + 1], table.size[0] = stop + shift, count + 1
        _occupy(table, slot, hashed, count)
    return _number_in(table, slot)


@helper
def hash_of(table: Strings, number: int) -> int:
    return hash_bytes(table.data, table.offsets[number], table.offsets[number + 1])


@helper
def _own_slot(table: Strings, number: int, hashed: int) -> int:
    return _slot_of(table, table.data, table.offsets[number], table.offsets[number + 1], hashed)


@helper
def truncate(table: Strings, count: int) -> None:
    """Forget all but the first `count` strings. Undoing the latest first keeps every probe sequence whole."""
    for number in range(table.size[0] - 1, count - 1, -1):
        table.slots[_own_slot(table, number, hash_of(table, number))] = 0
    table.size[0] = count


@helper
def find_from(table: Strings, other: Strings, number: int) -> int:
    """Return the number in `table` of another table's string, or ABSENT."""
    return find(table, other.data, other.offsets[number], other.offsets[number + 1], hash_of(other, number))


@helper
def intern_from(table: Strings, other: Strings, number: int) -> int:
    """Return the number in `table` of another table's string, adding it if it is new."""
    return intern(table, other.data, other.offsets[number], other.offsets[number + 1])


@helper
def _look_ahead(table: Strings, others: Strings, number: int) -> None:
    """Prefetch the slot of one of the other strings that will soon be sought."""
    if number + 16 < others.size[0]:
        prefetch_slot(table, hash_of(others, number + 16))


@kernel
def _fill_slots(table: Strings) -> None:
    for number in range(table.size[0]):
        _look_ahead(table, table, number)
        hashed = hash_of(table, number)
        _occupy(table, _own_slot(table, number, hashed), hashed, number)


@kernel
def _find_all(table: Strings, others: Strings, numbers: Array) -> None:
    for number in range(len(numbers)):
        _look_ahead(table, others, number)
        numbers[number] = find_from(table, others, number)


@kernel
def _intern_all(table: Strings, others: Strings, numbers: Array) -> None:
    for number in range(len(numbers)):
        _look_ahead(table, others, number)
        numbers[number] = intern_from(table, others, number)
