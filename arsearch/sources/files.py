"""Find the files that the user's paths stand for."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from arsearch.errors import InputError
from arsearch.sources.formats import format_of_name, is_openiti

INDEX_MARKER = "arsearch.index"

# Hidden files, and the lock files that Office leaves beside an open document.
_IGNORED_PREFIXES = (".", "~$")


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file to read. `path` is resolved, or None for standard input; derived ids start with `name`."""

    path: Path | None
    name: str


@dataclass(slots=True)
class Listing:
    """The files to read, those of a type that arsearch does not read, and what could not be listed."""

    files: list[SourceFile] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def find_files(sources: Iterable[str | Path]) -> Listing:
    """List files, folders and "-". Each real file is listed once, under the first name that reaches it."""
    walk = _Walk()
    for source in sources:
        walk.add_source(source)
    walk.follow_links()
    walk.listing.files.sort(key=lambda file: (file.name, str(file.path)))
    walk.listing.skipped = sorted(set(walk.listing.skipped) - {file.path for file in walk.listing.files})
    return walk.listing


class _Walk:
    def __init__(self) -> None:
        self.listing = Listing()
        self._seen: set[Path | None] = set()
        self._links: list[tuple[Path, str]] = []

    def add_source(self, source: str | Path) -> None:
        if str(source) == "-":
            self._add_file(None, "stdin")
            return
        if source == "":
            raise InputError("a source's path is empty")
        try:
            path = Path(source).resolve(strict=True)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"{source}: {_cause(error)}") from None
        # A link keeps the name that the user knows it by; "." and ".." have none of their own.
        name = path.name if Path(source).name in ("", "..") else Path(source).name
        if path.is_file():
            self._add_file(path, name)
        elif not path.is_dir():
            raise InputError(f'{source}: not a regular file; pipe it in and give "-" as the source')
        else:
            self._add_folder(path, name)

    def follow_links(self) -> None:
        """Links come last, so that adding one never renames a file that has a place of its own."""
        for link, name in self._links:
            try:
                self._add_entry(link.resolve(strict=True), name)
            except (OSError, RuntimeError) as error:
                self.listing.problems.append(f"{link}: broken link: {_cause(error)}")

    def _add_entry(self, path: Path, name: str) -> None:
        if path.is_dir():
            self._add_folder(path, name)
        elif path.is_file() and (format_of_name(path) or format_of_name(Path(name)) or is_openiti(path)):
            self._add_file(path, name)
        else:
            self.listing.skipped.append(path)

    def _add_folder(self, root: Path, root_name: str) -> None:
        pending = [(root, root_name)]
        while pending:
            folder, name = pending.pop()
            if not self._is_new(folder):
                continue
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
                if any(entry.name == INDEX_MARKER for entry in entries):
                    continue
                for entry in entries:
                    if entry.name.startswith(_IGNORED_PREFIXES):
                        continue
                    child = (folder / entry.name, f"{name}/{entry.name}")
                    if entry.is_symlink():
                        # A link to a folder above would pull in everything around the source.
                        if Path(os.path.realpath(entry)) not in root.parents:
                            self._links.append(child)
                    elif entry.is_dir():
                        pending.append(child)
                    else:
                        self._add_entry(*child)
            except OSError as error:
                self.listing.problems.append(f"{folder}: {_cause(error)}")

    def _add_file(self, path: Path | None, name: str) -> None:
        if self._is_new(path):
            # Old archives have names that are not UTF-8, and an id must be valid Unicode.
            printable = os.fsencode(name).decode("utf-8", "backslashreplace")
            self.listing.files.append(SourceFile(path, printable))

    def _is_new(self, path: Path | None) -> bool:
        is_new = path not in self._seen
        self._seen.add(path)
        return is_new


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
