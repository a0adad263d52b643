"""A snapshot: the segments of one commit, which stay readable whatever is committed later."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.kernels import Array
from arsearch.compute.memo import Memo
from arsearch.compute.strings import ABSENT, Strings
from arsearch.errors import DamagedIndexError
from arsearch.indexing import format1
from arsearch.indexing.manifest import FORMAT, Manifest, read_manifest
from arsearch.indexing.segment import Entry, Segment
from arsearch.indexing.storage import StoredFile, reading


class Part(Memo):
    """A segment, with the documents that are still live in one commit."""

    def __init__(self, segment: Segment, deleted: Sequence[int] | Array = ()) -> None:
        super().__init__()
        self.segment = segment
        self.deleted = np.array(deleted, np.int64)  # In increasing order.
        self.documents = segment.size - len(self.deleted)

    @cached_property
    def live(self) -> Array:
        live = np.ones(self.segment.size, bool)
        live[self.deleted] = False
        return live

    def without(self, documents: Array) -> Part:
        return Part(self.segment, np.union1d(self.deleted, documents)) if len(documents) else self

    def find(self, ids: Strings) -> Array:
        """Return the number of the live document with each id, or ABSENT."""
        numbers = self.segment.ids.numbers_of(ids)
        return np.where(self.live[numbers], numbers, ABSENT) if len(self.deleted) else numbers

    def entries(self) -> Iterator[Entry]:
        return self.segment.entries(self.live)


def open_segment(folder: Path, stored: StoredFile, verify: bool = True, format: int = FORMAT) -> Segment:
    """Kernels trust every byte, so each part of the file is verified before its first use."""
    with reading(folder / stored.name):
        file = ArrayFile(folder / stored.name, stored.checksum if verify else None)
        return Segment(stored, file, None if format == FORMAT else format1.read_contents(file))


class Snapshot:
    def __init__(self, folder: Path, manifest: Manifest, already_open: Iterable[Part] = ()) -> None:
        self.folder, self.manifest, self.parts = folder, manifest, list[Part]()
        known = {part.segment.name: part for part in already_open}
        for file in manifest.segments:
            part = known.get(file.name) or Part(open_segment(folder, file, format=manifest.format))
            deleted = manifest.deleted.get(file.name, ())
            # A part that is unchanged keeps what has been derived from it.
            self.parts.append(part if np.array_equal(part.deleted, deleted) else Part(part.segment, deleted))
        self.documents = sum(part.documents for part in self.parts)

    @classmethod
    def latest(cls, folder: Path, previous: Snapshot | None = None) -> Snapshot:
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

    def require_unchanged(self) -> None:
        """Refuse a segment that has been cut or overwritten since it was opened, which a kernel must not read."""
        for part in self.parts:
            with reading(part.segment.file.path):
                part.segment.file.require_unchanged()

    def verify(self) -> None:
        for part in self.parts:
            part.segment.verify()

    def locate(self, document_id: str) -> tuple[Segment, int] | None:
        ids = Strings.of([document_id.encode(errors="replace")])
        for part in self.parts:
            if (number := int(part.find(ids)[0])) != ABSENT:
                return part.segment, number
        return None

    def entries(self) -> Iterator[Entry]:
        for part in self.parts:
            yield from part.entries()
