"""The writer: one locked transaction that ends in an atomic commit, or changes nothing."""

import contextlib
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from arsearch.errors import ArsearchError, InputError, MissingIndexError
from arsearch.indexing import builder
from arsearch.indexing.embedding import Embedding
from arsearch.indexing.ledger import Ledger, read_ledger
from arsearch.indexing.manifest import FORMAT, MANIFEST, Manifest, analyser_fingerprint, read_manifest, write_manifest
from arsearch.indexing.segment import Entry
from arsearch.indexing.snapshot import Part, Snapshot, open_segment
from arsearch.indexing.storage import (
    HOLDER,
    LOCK,
    StoredFile,
    claim,
    mark_committed,
    remove_files,
    storage_errors,
    stray_files,
    sync_folder,
    was_committed,
    write_lock,
)
from arsearch.indexing.synonyms import SynonymSource, read_synonyms
from arsearch.indexing.units import Settings
from arsearch.meaning.embedder import Embedder, embedder_for, require_one_size
from arsearch.sources import INDEX_MARKER

MERGE_FACTOR = 4  # So many segments of about one size become one.
SMALLEST_TIER_TOKENS = 2000
MAX_DELETED_SHARE = 0.3
MAX_FIELDS_SHOWN = 30


class Writer:
    """Holds the next commit while it is put together. Get one from `transaction`."""

    def __init__(self, folder: Path, manifest: Manifest, parts: list[Part]) -> None:
        self.folder, self.manifest, self.parts = folder, manifest, parts
        self.merges = True
        self.embedding: Embedding | None = None
        self.committed: Manifest | None = None  # Set once the commit is durable.
        self._ledger: Ledger | None = None
        self._chooses_fields = False

    @property
    def ledger(self) -> Ledger:
        """The ledger, read when first needed. Changes to it are part of the commit."""
        if self._ledger is None:
            self._ledger = read_ledger(self.folder, self.manifest)
        return self._ledger

    @property
    def is_new(self) -> bool:
        return self.manifest.generation == 0

    def configure(self, settings: Settings) -> None:
        """Adopt settings, this analyser and this format. Every segment must then be built anew."""
        self._chooses_fields = settings.fields != self.manifest.settings.fields
        self.manifest = replace(self.manifest, settings=settings, analyser=analyser_fingerprint(), format=FORMAT)

    def embed_with(self, embedder: Embedder | None, keeps_vectors: bool = True) -> None:
        """Give new documents their vectors by the recorded model: as it is given here, or else loaded by its name."""
        previous = tuple(self.parts) if keeps_vectors else ()
        self.embedding = Embedding(embedder_for(self.manifest.settings.embed, embedder), previous)

    def set_synonyms(self, synonyms: SynonymSource | None) -> None:
        """Replace the synonyms, unless None is given. They apply to queries, so no segment changes."""
        if synonyms is not None:
            self.manifest = replace(self.manifest, synonyms=read_synonyms(synonyms))

    def open_parts(self, files: Iterable[StoredFile]) -> list[Part]:
        """Open segments that were written just now, and so need not be read through."""
        return [Part(open_segment(self.folder, file, verify=False)) for file in files]

    def build(self, entries: Iterable[Entry]) -> list[Part]:
        """Write new segments, which are not yet part of the index."""
        return self.open_parts(builder.build_segments(entries, self.folder, self.manifest.settings, self.embedding))

    def rewrite(self, parts: list[Part]) -> None:
        """Replace the parts with segments built from their live documents. A merge is just this."""
        rebuilt = self.build(entry for part in parts for entry in part.entries())
        self.parts = [part for part in self.parts if part not in parts] + rebuilt

    def commit(self) -> Snapshot:
        self.parts = [part for part in self.parts if part.documents]
        if embed := self.manifest.settings.embed:
            require_one_size(embed, {part.segment.vectors.dimensions for part in self.parts})
        if self._chooses_fields:
            _require_searched_field(self.parts, self.manifest.settings)
        while self.merges and (parts := _next_merge(self.parts)):
            self.rewrite(parts)
        if self._ledger and self._ledger.is_changed:
            self.manifest = replace(self.manifest, sources=self._ledger.write(self.folder))
        self.committed = None
        self.manifest = replace(
            self.manifest,
            generation=self.manifest.generation + 1,
            segments=tuple(StoredFile(part.segment.name, part.segment.checksum) for part in self.parts),
            deleted={part.segment.name: part.deleted.tolist() for part in self.parts if len(part.deleted)},
        )
        write_manifest(self.folder, self.manifest)
        self.committed = self.manifest
        mark_committed(self.folder)
        return Snapshot(self.folder, self.manifest, self.parts)


def _require_searched_field(parts: list[Part], settings: Settings) -> None:
    """A mistyped name would give an index that finds nothing."""
    if parts and not any(part.segment.is_searched.any() for part in parts):
        chosen = ", ".join(name for name, _ in settings.fields)
        known = ", ".join(sorted({name for part in parts for name in part.segment.field_names})[:MAX_FIELDS_SHOWN])
        raise InputError(f"no document has a field to search ({chosen}): the fields are {known}")


def _next_merge(parts: list[Part]) -> list[Part]:
    """Choose segments to rewrite: one with many deletions, or several small ones of a size."""
    tiers = defaultdict(list)
    for part in parts:
        segment = part.segment
        if len(part.deleted) > MAX_DELETED_SHARE * segment.size:
            return [part]
        tokens = segment.token_count
        vector_bytes = segment.vectors.codes.nbytes if segment.has_vectors else 0
        fullness = (tokens + vector_bytes // 8) / builder.SEGMENT_TOKENS, segment.size / builder.SEGMENT_DOCUMENTS
        # Leave alone those that could not all fit into one.
        if max(*fullness, 2 * segment.keys.length / builder.SEGMENT_KEYS) < 1 / MERGE_FACTOR:
            tiers[int(math.log(max(tokens / SMALLEST_TIER_TOKENS, 1), MERGE_FACTOR))].append(part)
    return next((tier for tier in tiers.values() if len(tier) >= MERGE_FACTOR), [])


@contextlib.contextmanager
def transaction(
    folder: Path,
    *,
    create: bool = False,
    overwrite: bool = False,
    previous: Snapshot | None = None,
    wait: float | None = None,
) -> Iterator[Writer]:
    """Lock an index and yield its writer. Whatever is not committed is removed afterwards.

    With `create`, a missing index starts empty; with `overwrite`, so does an existing one. Another writer is waited
    for up to `wait` seconds: by default $ARSEARCH_WAIT, then a minute.
    """
    if not create and not os.path.lexists(folder / MANIFEST):
        read_manifest(folder)  # Says why there is none, before anything is written.
    is_made_here = not folder.exists()
    with storage_errors(folder):
        claim(folder)
        with write_lock(folder, wait) as follows_crash:
            writer = None
            try:
                if create:
                    claim(folder)  # A first build that failed meanwhile has given the folder up.
                if follows_crash:
                    _sweep(folder)  # This writer may need the room.
                writer = _begin(folder, create, overwrite, previous)
                yield writer
            finally:
                with contextlib.suppress(OSError):
                    if writer and writer.committed:
                        remove_files(stray_files(folder, writer.committed.file_names))
                    else:
                        _sweep(folder)
                        _abandon_if_unused(folder, is_made_here)


def _begin(folder: Path, create: bool, overwrite: bool, previous: Snapshot | None) -> Writer:
    if not overwrite:
        try:
            snapshot = Snapshot.latest(folder, previous)
            return Writer(folder, snapshot.manifest, list(snapshot.parts))
        except MissingIndexError:
            if not create:
                raise
    return Writer(folder, Manifest(Settings(), analyser_fingerprint()), [])


def _sweep(folder: Path) -> None:
    """Remove the files that the last commit does not name, once that commit is surely durable."""
    try:
        keep = read_manifest(folder).file_names
    except MissingIndexError:
        keep = set()
    except ArsearchError:
        return
    if strays := stray_files(folder, keep):
        sync_folder(folder)
        remove_files(strays)


def _abandon_if_unused(folder: Path, is_made_here: bool) -> None:
    """Leave no trace of a first build that failed."""
    if not (folder / MANIFEST).exists() and not was_committed(folder):
        for name in (HOLDER, LOCK, INDEX_MARKER):
            (folder / name).unlink(missing_ok=True)
        if is_made_here:
            folder.rmdir()
