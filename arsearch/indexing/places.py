"""Where files are: which named folder each was found in, and whether it is still there."""

import os
import stat
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from arsearch.indexing.ledger import Record, digest_of, stamp_of
from arsearch.sources import SourceFile


class Found:
    """A file that this run has listed. Its `place` is its path, or the link that it was reached through."""

    def __init__(self, file: SourceFile, place: str, folder: str | None) -> None:
        self.file, self.path, self.place = file, str(file.path), place
        self.folder = folder  # None if the file was named by itself.
        self.stamp = stamp_of(self.path)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.path)

    def has_content_of(self, record: Record) -> bool:
        if self.path == record.path and self.stamp == record.stamp:
            return True
        return self.digest == record.digest if record.digest else self.stamp[:2] == record.stamp[:2]


class Named:
    """The files and folders that a run was given."""

    def __init__(self, sources: Sequence[str | Path]) -> None:
        self.folders: dict[str, str | Path] = {}  # As the user gave each, by its real path.
        self._files: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        for source in sources:
            if str(source) == "-":
                continue
            path = os.path.realpath(source)
            if Path(path).is_dir():
                self.folders[path] = source
                for name in {Path(source).name, Path(path).name}:
                    self._by_name.setdefault(name, []).append(path)
            else:
                self._files.add(path)

    def covers(self, path: str) -> bool:
        return is_below(path, self.folders)

    def locate(self, file: SourceFile) -> Found:
        path = str(file.path)
        folder = next((above for above in folders_above(path) if above in self.folders), None)
        if folder is None and path not in self._files:
            top, *below = file.name.split("/")
            for candidate in self._by_name.get(top, ()):
                if leads_to(place := str(Path(candidate, *below)), path):
                    return Found(file, place, candidate)
        return Found(file, path, folder)


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, the nearest first."""
    while path != (path := os.path.split(path)[0]):
        yield path


def is_below(path: str, folders: Container[str]) -> bool:
    return any(folder in folders for folder in folders_above(path))


def leads_to(place: str, path: str) -> bool:
    """Whether a place still opens the file. One that is merely out of reach, as without permission, is taken to."""
    try:
        return stat.S_ISREG(Path(place).stat().st_mode) and os.path.realpath(place) == path
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)


def places_of(record: Record) -> tuple[str, ...]:
    return record.places or (record.path,)


def is_lost(record: Record) -> bool:
    return not any(leads_to(place, record.path) for place in places_of(record))
