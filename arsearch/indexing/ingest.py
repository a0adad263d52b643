"""Bring an index up to date with files: add the new, replace the changed, skip the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from arsearch.errors import InputError
from arsearch.indexing.builder import build_segments
from arsearch.indexing.clashes import FROM_STANDARD_INPUT, admit
from arsearch.indexing.families import drop_outdated_pieces
from arsearch.indexing.ledger import Ledger, Record, read_ledger, stamp_of, write_ledger
from arsearch.indexing.segment import Entry
from arsearch.indexing.storage import StoredFile
from arsearch.indexing.units import Settings
from arsearch.indexing.writer import Writer
from arsearch.sources import ReadOptions, SourceFile, find_files, read_documents

Progress = Callable[[int], object]  # Called with a number of further documents read.
PROGRESS_STEP = 200


class Task(NamedTuple):
    """A file, or a span of its bytes, to read."""

    file: SourceFile
    options: ReadOptions
    span: tuple[int, int] | None = None

    @property
    def source(self) -> str:
        return str(self.file.path or FROM_STANDARD_INPUT)


class Built(NamedTuple):
    segments: list[StoredFile]
    rejected: dict[str, str]  # Each source that could not be read, with the reason.


Build = Callable[[list[Task], Path, Settings], Built]


@dataclass(frozen=True)
class Summary:
    """What a run over files did. The first five count documents."""

    documents: int
    added: int
    replaced: int
    removed: int
    gone: int  # Still in the index, although their files are no more.
    unchanged_files: int
    unsupported_files: list[Path]
    problems: list[str]  # One line for each file that was left out.


def build_tasks(tasks: list[Task], folder: Path, settings: Settings, progress: Progress | None = None) -> Built:
    """Read files into new segments. This is all that a cluster's worker runs, too."""
    rejected: dict[str, str] = {}

    def entries() -> Iterator[Entry]:
        for task in tasks:
            source = task.source
            try:
                for line, document in read_documents(*task):
                    yield Entry(source, line, document)
            except InputError as error:
                rejected.setdefault(source, str(error))

    return Built(build_segments(counted(entries(), progress), folder, settings), rejected)


def counted(entries: Iterable[Entry], progress: Progress | None) -> Iterable[Entry]:
    def counting(report: Progress) -> Iterator[Entry]:
        for count, entry in enumerate(entries, 1):
            yield entry
            if count % PROGRESS_STEP == 0:
                report(PROGRESS_STEP)

    return counting(progress) if progress else entries


def ingest(
    writer: Writer, sources: Sequence[str | Path], options: ReadOptions, *, prune: bool, overrule: bool, build: Build
) -> Summary:
    """Read what has changed into the writer, and commit. With `overrule`, a later id wins a clash."""
    listing = find_files(sources)
    folders = [Path(source).resolve() for source in sources if Path(source).is_dir()]
    if prune:
        _refuse_empty(sources, listing.files)
    before = read_ledger(writer.folder, writer.manifest)
    gone = {path for path in before if any(map(Path(path).is_relative_to, folders)) and _is_gone(path)}
    ledger = {path: record for path, record in before.items() if not (prune and path in gone)}
    missing = _documents_from(writer, gone, remove=prune)
    tasks, records = _plan(listing.files, ledger, folders, options, writer.manifest.generation)
    built = build(tasks, writer.folder, writer.manifest.settings) if tasks else Built([], {})
    new = writer.open_parts(built.segments)
    admission = admit(writer, new, records, built.rejected, overrule)
    if any(task.file.path is None for task in tasks) and FROM_STANDARD_INPUT not in admission.rejected:
        drop_outdated_pieces(writer, new, FROM_STANDARD_INPUT, recut=bool(options.passages))
    ledger |= {path: record for path, record in records.items() if path not in admission.rejected}
    problems = [*listing.problems, *admission.rejected.values()]
    if not problems and writer.is_new and not admission.added:
        named = ", ".join(map(str, sources))
        raise InputError(f"no documents in {named}: its files are empty, or of types that arsearch does not read")
    if ledger != before:
        write_ledger(writer, ledger)
    if admission.added or admission.replaced or (ledger != before and not writer.is_new):
        writer.commit()
    return Summary(
        documents=sum(part.documents for part in writer.parts),
        added=admission.added,
        replaced=admission.replaced,
        removed=admission.removed + (missing if prune else 0),
        gone=0 if prune else missing,
        unchanged_files=sum(file.path is not None for file in listing.files) - len(records),
        unsupported_files=listing.skipped,
        problems=problems,
    )


def _refuse_empty(sources: Sequence[str | Path], files: list[SourceFile]) -> None:
    """An empty folder is more often a disk that is not mounted than an archive that was emptied."""
    for source in sources:
        folder = Path(source).resolve()
        if folder.is_dir() and not any(file.path and file.path.is_relative_to(folder) for file in files):
            raise InputError(f"{source} holds no documents, so --prune would remove them all: nothing was changed")


def _is_gone(path: str) -> bool:
    """A file that merely cannot be reached, as in a folder without permission, is not gone."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _documents_from(writer: Writer, sources: set[str], remove: bool) -> int:
    count = 0
    for position, part in enumerate(writer.parts if sources else ()):
        is_wanted = np.array([source in sources for source in part.segment.sources])
        documents = np.flatnonzero(is_wanted[part.segment.contents.source_of] & part.live)
        count += len(documents)
        writer.parts[position] = part.without(documents) if remove else part
    return count


def _plan(
    files: list[SourceFile], ledger: Ledger, folders: list[Path], given: ReadOptions, generation: int
) -> tuple[list[Task], Ledger]:
    """Return the files to read, and their records. Without options, files are read as they were before."""
    names = {record.name for record in ledger.values()}
    usual = {
        folder: next((record.options for path, record in ledger.items() if Path(path).is_relative_to(folder)), given)
        for folder in folders
    }
    tasks, records = [], {}
    for file in files:
        if file.path is None:
            # Each run has its own name, lest ids made from it replace an earlier run's.
            tasks.append(Task(replace(file, name=f"{file.name}-{generation + 1}") if generation else file, given))
            continue
        known, options = ledger.get(str(file.path)), given
        if given == ReadOptions():
            options = (
                known.options if known else next((usual[f] for f in folders if file.path.is_relative_to(f)), given)
            )
        record = Record(known.name if known else _free_name(file.name, file.path, names), stamp_of(file.path), options)
        names.add(record.name)
        if record != known:
            # An empty file in a folder simply has no documents. Named by itself, it is a mistake.
            if record.stamp[:1] != (0,) or not any(map(file.path.is_relative_to, folders)):
                tasks.append(Task(replace(file, name=record.name), options))
            records[str(file.path)] = record
    return tasks, records


def _free_name(name: str, path: Path, taken: set[str]) -> str:
    """Lengthen a file's name with its parent folders until no other file has it."""
    parents = list(path.parts[: -len(PurePosixPath(name).parts)])
    while name in taken:
        name = f"{parents.pop().rstrip('/') if parents else '_'}/{name}"
    return os.fsencode(name).decode(errors="backslashreplace")
