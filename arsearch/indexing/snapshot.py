"""A snapshot: the segments of one commit, which stay readable whatever is committed later."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT, Strings
from arsearch.errors import DamagedIndexError, StorageError
from arsearch.indexing.manifest import Manifest, read_manifest
from arsearch.indexing.segment import Entry, Segment
from arsearch.indexing.storage import StoredFile


class Part:
    """A segment, with the documents that are still live in one commit."""

    def __init__(self, segment: Segment, deleted: Sequence[int] | Array = ()) -> None:
        self.segment = segment
        self.deleted = np.array(deleted, np.int64)  # In increasing order.
        self.documents = segment.size - len(self.deleted)

    @cached_property
    def live(self) -> Array:
        live = np.ones(self.segment.size, bool)
        live[self.deleted] = False
        return live

    def without(self, documents: Array) -> "Part":
        return Part(self.segment, np.union1d(self.deleted, documents)) if len(documents) else self

    def find(self, ids: Strings) -> Array:
        """Return the number of the live document with each id, or ABSENT."""
        numbers = self.segment.ids.numbers_of(ids)
        return np.where(self.live[numbers], numbers, ABSENT) if len(self.deleted) else numbers

    def entries(self) -> Iterator[Entry]:
        return self.segment.entries(self.live)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a data file that is missing or altered as damage."""
    try:
        yield
    except (FileNotFoundError, ValueError) as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) else error
        raise DamagedIndexError(f"{path} is damaged ({cause}): restore it from a backup, or index anew") from error
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


def open_segment(folder: Path, file: StoredFile, verify: bool = True) -> Segment:
    with reading(folder / file.name):
        return Segment(folder / file.name, file.checksum, verify)


class Snapshot:
    def __init__(self, folder: Path, manifest: Manifest, already_open: Iterable[Part] = ()) -> None:
        self.folder, self.manifest = folder, manifest
        known = {part.segment.name: part.segment for part in already_open}
        self.parts = [
            Part(known.get(file.name) or open_segment(folder, file), manifest.deleted.get(file.name, ()))
            for file in manifest.segments
        ]
        self.documents = sum(part.documents for part in self.parts)

    @classmethod
    def latest(cls, folder: Path, previous: "Snapshot | None" = None) -> "Snapshot":
        """Open the last commit, sharing what it can with a previous snapshot."""
        manifest = read_manifest(folder)
        while not previous or manifest != previous.manifest:
            try:
                return cls(folder, manifest, previous.parts if previous else ())
            except DamagedIndexError:
                # A writer may have committed, and removed a segment, since the manifest was read.
                if manifest == (manifest := read_manifest(folder)):
                    raise
        return previous

    def locate(self, document_id: str) -> tuple[Segment, int] | None:
        ids = Strings.of([document_id.encode(errors="replace")])
        for part in self.parts:
            if (number := int(part.find(ids)[0])) != ABSENT:
                return part.segment, number
        return None

    def entries(self) -> Iterator[Entry]:
        for part in self.parts:
            yield from part.entries()
