"""A channel's whole inverted file, across segments: its units, their live df, and the cosine's norms."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.channels import LENGTH_ROW, NO_SECOND, list_keys, list_number
from arsearch.indexing.snapshot import Snapshot
from arsearch.retrieval.query.plan import Clause


class SharedKeys:
    """One numbering for the keys of all of a snapshot's segments."""

    def __init__(self, snapshot: Snapshot) -> None:
        segments = [part.segment for part in snapshot.parts]
        if len(segments) == 1:
            self.keys, self.numbers = segments[0].keys, [np.arange(segments[0].keys.length)]
            return
        self.keys, self.numbers = Strings.with_room(0, 0), []
        for segment in segments:
            self.keys, numbers = self.keys.add_all(segment.keys)
            self.numbers.append(numbers.astype(np.int64))


class InvertedFile:
    """Its units are those that some live document has, numbered in the order of `lists`."""

    def __init__(self, snapshot: Snapshot, shared: SharedKeys, channel: int) -> None:
        self.snapshot, self.shared, self.channel = snapshot, shared, channel
        expect(sum(part.segment.contents.lengths.totals.item(0, LENGTH_ROW[channel]) for part in snapshot.parts) * 2e-6)
        runs = [run[:2] for position in range(len(snapshot.parts)) for run in self._runs(position)]
        lists, counts = map(np.concatenate, zip((np.zeros(0, np.int64),) * 2, *runs, strict=True))
        self.lists, units = np.unique(lists, return_inverse=True)
        self.df = np.bincount(units, counts, len(self.lists)).astype(np.int64)
        self.idf = np.log(snapshot.documents / self.df)
        self._units_of_runs = units

    def _runs(self, position: int) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Yield chunks of a part's live postings: shared list numbers, their lengths, documents and tfs."""
        part, numbers = self.snapshot.parts[position], self.shared.numbers[position]
        for values, tfs in part.segment.read_channel(self.channel):
            lists, lengths = np.empty((2, len(values)), np.int64)
            runs, kept = _split_into_runs(values, tfs, part.live, lists, lengths)
            first, second = list_keys(self.channel, lists[:runs], part.segment.keys.length)
            second = np.where(second == NO_SECOND, NO_SECOND, numbers[second])
            shared = list_number(self.channel, numbers[first], second, self.shared.keys.length)
            yield shared, lengths[:runs].copy(), values[:kept], tfs[:kept]

    def postings(self) -> Iterator[tuple[int, Array, Array, Array]]:
        """Yield chunks of live postings: the part's position, then units, documents and tfs."""
        done = 0
        for position in range(len(self.snapshot.parts)):
            for _, lengths, documents, tfs in self._runs(position):
                yield (position, np.repeat(self._units_of_runs[done : done + len(lengths)], lengths), documents, tfs)
                done += len(lengths)

    @cached_property
    def keys(self) -> tuple[Array, Array]:
        """Each unit's first and second key, in `shared.keys`."""
        return list_keys(self.channel, self.lists, self.shared.keys.length)

    def containing(self, lemmas: Iterable[str]) -> list[Clause]:
        """Return a clause for each unit that has one of the lemmas, in a fixed order."""
        keys, (first, second) = self.shared.keys, self.keys
        numbers = keys.numbers_of_texts(lemmas)
        numbers = numbers[numbers != ABSENT]
        units = np.flatnonzero(np.isin(first, numbers) | np.isin(second, numbers))
        pairs = zip(first[units].tolist(), second[units].tolist(), strict=True)
        return sorted(Clause(self.channel, keys.text(a), "" if b == NO_SECOND else keys.text(b)) for a, b in pairs)

    def names(self, units: Array | slice = slice(None)) -> list[str]:
        """Return the units as text; a pair is two lemmas and a space."""
        text = self.shared.keys.text
        pairs = zip(self.keys[0][units].tolist(), self.keys[1][units].tolist(), strict=True)
        return [text(first) if second == NO_SECOND else f"{text(first)} {text(second)}" for first, second in pairs]

    @cached_property
    def norms(self) -> list[Array]:
        """For each part, the length of each document's vector of tf × idf. Max tf cancels in a cosine."""
        squares = [np.zeros(part.segment.size) for part in self.snapshot.parts]
        for position, units, documents, tfs in self.postings():
            np.add.at(squares[position], documents, (tfs * self.idf[units]) ** 2)
        return [np.sqrt(part) for part in squares]

    @cached_property
    def max_tfs(self) -> list[Array]:
        """For each part, each document's highest tf."""
        highest = [np.zeros(part.segment.size, np.int64) for part in self.snapshot.parts]
        for position, _, documents, tfs in self.postings():
            np.maximum.at(highest[position], documents, tfs)
        return highest


@kernel
def _split_into_runs(values: Array, tfs: Array, live: Array, lists: Array, lengths: Array) -> tuple[int, int]:
    """Keep the live postings, with documents in place of values; return the numbers of runs and of postings."""
    runs, kept, start = 0, 0, -len(live)
    for i in range(len(values)):
        if values[i] - start >= len(live):
            runs += runs == 0 or lengths[runs - 1] > 0
            lists[runs - 1], lengths[runs - 1] = values[i] // len(live), 0
            start = lists[runs - 1] * len(live)
        document = values[i] - start
        if live[document]:
            values[kept], tfs[kept], kept = document, tfs[i], kept + 1
            lengths[runs - 1] += 1
    return runs - (runs > 0 and lengths[runs - 1] == 0), kept
