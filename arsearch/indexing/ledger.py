"""The ledger of source files: how each was named and read, how it looked, and which of its documents are kept out.

It is stored as two lines of JSON: the records, and the ids kept out. So a deletion copies the first line without
parsing it. Format 1 had only the first, with a shorter row for each file.
"""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import xxhash

from arsearch.compute.arrayfile import ArrayFile
from arsearch.indexing.manifest import Manifest
from arsearch.indexing.storage import StoredFile, reading, write_array_file
from arsearch.sources import ReadOptions

FROM_PYTHON, FROM_STANDARD_INPUT = "", "-"  # The two sources that are not files.
FORMAT_1_READER, READER = 0, 1
_DIGEST_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Record:
    """One file, as it was last read.

    What was deleted from a file stays deleted for as long as its `digest` is the same, however often it is read. So
    to have unchanged files read again, only `changes.needs_reading` has to say so; raise READER for it to go by when a
    format's reader improves. Format 1 recorded no deletions, so those of a file with FORMAT_1_READER are worked out
    just before it is read again (see `unrecorded.py`).
    """

    path: str  # Absolute, with links resolved.
    places: tuple[str, ...]  # Where it was found: at its path, or through links. Empty if not known.
    depth: int  # How far the first place is below the folder that was named.
    name: str  # What derived ids start with.
    stamp: tuple[int, ...]
    digest: str  # Of its bytes. Empty if not known.
    options: ReadOptions
    reader: int = READER
    awaits_ocr: bool = False  # Pages were left out or in doubt, for want of it.


# By source, the label that segments give the file's documents. That is its first path, and outlasts a move.
type Records = dict[str, Record]


class Ledger:
    """The records, and two sets of ids for each source.

    `deleted` has the names that were deleted, each of which stands for its pages and passages too. `displaced` has
    the ids that another source took over, and that come back when it gives them up.
    """

    def __init__(self, data: bytes = b"[]") -> None:
        self._rows, _, kept_out = data.partition(b"\n")
        self._kept_out = kept_out or b"[{},{}]"
        self.deleted, self.displaced = (
            {_from_hex(source): set(ids) for source, ids in table.items()} for table in orjson.loads(self._kept_out)
        )
        self._new_records: Records | None = None

    @functools.cached_property
    def _stored_records(self) -> Records:
        return dict(
            _record(row) if isinstance(row, dict) else _format_1_record(*row) for row in orjson.loads(self._rows)
        )

    @property
    def records(self) -> Mapping[str, Record]:
        return self._stored_records if self._new_records is None else self._new_records

    def set_records(self, records: Records) -> None:
        """Replace the records, and forget what was kept out of the files that no longer have one."""
        self._new_records = None if records == self._stored_records else records
        for table in (self.deleted, self.displaced):
            for source in table.keys() - records.keys():
                del table[source]

    @property
    def is_changed(self) -> bool:
        return self._new_records is not None or self._encoded_kept_out() != self._kept_out

    def write(self, folder: Path) -> StoredFile:
        rows = self._rows
        if self._new_records is not None:
            rows = orjson.dumps([_row(source, record) for source, record in self._new_records.items()])
        return write_array_file(folder, "sources", np.frombuffer(rows + b"\n" + self._encoded_kept_out(), np.uint8))

    def _encoded_kept_out(self) -> bytes:
        tables = (self.deleted, self.displaced)
        return orjson.dumps(
            [{_as_hex(source): sorted(ids) for source, ids in table.items() if ids} for table in tables]
        )


def read_ledger(folder: Path, manifest: Manifest) -> Ledger:
    if not manifest.sources:
        return Ledger()
    with reading(folder / manifest.sources.name):
        return Ledger(ArrayFile(folder / manifest.sources.name, manifest.sources.checksum).array("sources").tobytes())


def is_file_source(source: str) -> bool:
    return source not in (FROM_PYTHON, FROM_STANDARD_INPUT)


def stamp_of(path: str | Path) -> tuple[int, ...]:
    """Return what changes whenever a file does. The change time catches a copy that keeps its dates."""
    try:
        status = Path(path).stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest_of(path: str) -> str:
    """Return a hash of a file's bytes, or nothing if it cannot be read."""
    digest = xxhash.xxh3_128()
    try:
        with Path(path).open("rb", buffering=0) as file:
            while chunk := file.read(_DIGEST_CHUNK_BYTES):
                digest.update(chunk)
    except OSError:
        return ""
    return digest.hexdigest()


def with_digest(record: Record) -> Record:
    """Give a record from format 1 its digest, if the file is still as it was."""
    if record.digest or stamp_of(record.path)[:2] != record.stamp[:2]:
        return record
    return replace(record, digest=digest_of(record.path))


@functools.lru_cache(256)
def chosen_options(options: ReadOptions) -> dict[str, Any]:
    """Return the options that differ from the defaults."""
    defaults = ReadOptions()
    values = {field.name: getattr(options, field.name) for field in fields(options) if field.init}
    return {name: value for name, value in values.items() if value not in (getattr(defaults, name), ())}


def _row(source: str, record: Record) -> dict[str, Any]:
    """Leave out the paths that merely repeat another, as nearly all do."""
    row = vars(record) | {"path": _as_hex(record.path), "options": chosen_options(record.options)}
    if row.pop("places") != (record.path,):
        row["places"] = [_as_hex(place) for place in record.places]
    return row if source == record.path else row | {"source": _as_hex(source)}


def _record(row: dict[str, Any]) -> tuple[str, Record]:
    source = _from_hex(row.pop("source", row["path"]))
    row["places"] = [_from_hex(place) for place in row.get("places", [row["path"]])]
    row |= {"path": _from_hex(row["path"]), "options": _options(orjson.dumps(row["options"]))}
    return source, Record(**_with_tuples(row))


def _format_1_record(hex_path: str, name: str, stamp: list[int], options: dict[str, Any]) -> tuple[str, Record]:
    path = _from_hex(hex_path)
    places = (path,) if path.replace(os.sep, "/").endswith(f"/{name}") else ()
    read_with = _options(orjson.dumps(options))
    return path, Record(path, places, name.count("/"), name, tuple(stamp), "", read_with, FORMAT_1_READER)


@functools.lru_cache(256)
def _options(stored: bytes) -> ReadOptions:
    return ReadOptions(**_with_tuples(orjson.loads(stored)))


def _with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _as_hex(path: str) -> str:
    """A path need not be UTF-8, as JSON must."""
    return os.fsencode(path).hex()


def _from_hex(stored: str) -> str:
    return os.fsdecode(bytes.fromhex(stored))
