"""The ledger of source files: how each was named and read, and how it looked when it was."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import orjson

from arsearch.compute.arrayfile import ArrayFile
from arsearch.indexing.manifest import Manifest
from arsearch.indexing.snapshot import reading
from arsearch.indexing.storage import write_array_file
from arsearch.indexing.writer import Writer
from arsearch.sources import ReadOptions


@dataclass(frozen=True)
class Record:
    name: str
    stamp: tuple[int, ...]
    options: ReadOptions


Ledger = dict[str, Record]  # By absolute path.


def stamp_of(path: Path) -> tuple[int, ...]:
    """Return what changes when a file does. The change time catches a copy that keeps its dates."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_ledger(folder: Path, manifest: Manifest) -> Ledger:
    if not manifest.sources:
        return {}
    with reading(folder / manifest.sources.name):
        file = ArrayFile(folder / manifest.sources.name, manifest.sources.checksum)
    return {
        os.fsdecode(bytes.fromhex(path)): Record(name, tuple(stamp), ReadOptions(**options))
        for path, name, stamp, options in orjson.loads(file.array("sources").data)
    }


def write_ledger(writer: Writer, ledger: Ledger) -> None:
    """Store the ledger for the writer's next commit. Paths are in hex, as they need not be UTF-8."""
    rows = [
        (os.fsencode(path).hex(), record.name, record.stamp, asdict(record.options)) for path, record in ledger.items()
    ]
    stored = write_array_file(writer.folder, "sources", np.frombuffer(orjson.dumps(rows), np.uint8))
    writer.manifest = replace(writer.manifest, sources=stored)
