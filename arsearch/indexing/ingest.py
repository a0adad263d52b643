"""Bring an index up to date with files: add the new, replace the changed, skip the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arsearch.compute import machine
from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.indexing.builder import build_segments
from arsearch.indexing.changes import Changes, Reading
from arsearch.indexing.clashes import Admission, Origin, admit
from arsearch.indexing.embedding import Embedding
from arsearch.indexing.families import documents_from, drop_outdated_pieces, holders_of, lineage
from arsearch.indexing.ledger import FROM_STANDARD_INPUT, Record, Records
from arsearch.indexing.places import Found, Named, folders_above
from arsearch.indexing.segment import Entry
from arsearch.indexing.storage import StoredFile
from arsearch.indexing.units import Settings
from arsearch.indexing.writer import Writer
from arsearch.sources import ReadOptions, SourceFile, find_files
from arsearch.sources.workers import Request, read_files

type Progress = Callable[[int], object]  # Called with a number of further documents read.
PROGRESS_STEP = 200


class Task(NamedTuple):
    """A file, or a span of its bytes, to read."""

    source: str
    file: SourceFile
    options: ReadOptions
    span: tuple[int, int] | None = None
    deleted: frozenset[str] = frozenset()
    displaced: frozenset[str] = frozenset()
    restores: bool = False  # Whether to read just the displaced documents, rather than all the others.

    def wants(self, document: Document) -> bool:
        names = lineage(document.id, document.metadata)
        is_displaced = not self.displaced.isdisjoint(names[: 2 if self.options.passages else 1])
        return is_displaced == self.restores and self.deleted.isdisjoint(names)


class Built(NamedTuple):
    segments: list[StoredFile]
    rejected: dict[str, str]  # Each source that could not be read, with the reason.
    awaiting_ocr: frozenset[str] = frozenset()  # The sources that OCR would give more of.


type Build = Callable[[list[Task], Path, Settings], Built]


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


def build_tasks(
    tasks: list[Task],
    folder: Path,
    settings: Settings,
    progress: Progress | None = None,
    cores: int | None = None,
    embedding: Embedding | None = None,
) -> Built:
    """Read files, on all cores unless told how many, into new segments. This is all that a cluster's worker runs."""
    rejected: dict[str, str] = {}
    awaiting_ocr: set[str] = set()

    def entries() -> Iterator[Entry]:
        for task, (documents, job) in zip(tasks, files, strict=True):
            source, wants_all = task.source, not task.deleted and not task.displaced
            try:
                for line, document in documents:
                    if wants_all or task.wants(document):
                        yield Entry(source, line, document)
            except InputError as error:
                rejected.setdefault(source, str(error))
            if job.awaits_ocr:
                awaiting_ocr.add(source)

    requests = [Request(task.file, task.options, task.span) for task in tasks]
    with closing(read_files(requests, cores or machine.cores())) as files:
        segments = build_segments(counted(entries(), progress), folder, settings, embedding)
    return Built(segments, rejected, frozenset(awaiting_ocr))


def counted(entries: Iterable[Entry], progress: Progress | None) -> Iterable[Entry]:
    def counting(report: Progress) -> Iterator[Entry]:
        count = 0
        for entry in entries:
            yield entry
            count += 1
            # A page that OCR read took as long as thousands of other documents.
            if count == PROGRESS_STEP or "ocr" in entry.document.metadata:
                report(count)
                count = 0

    return counting(progress) if progress else entries


def ingest(
    writer: Writer,
    sources: Sequence[str | Path],
    options: ReadOptions,
    *,
    prune: bool,
    overrule: bool,
    remember: bool,
    build: Build,
) -> Summary:
    """Read what has changed into the writer, and commit. With `overrule`, a later id wins a clash."""
    listing, named = find_files(sources), Named(sources)
    found = [named.locate(file) for file in listing.files if file.path]
    if prune:
        _refuse_empty(named, found)
    changes = Changes(writer, found, named, options, prune=prune, remember=remember)
    missing = _count_documents(writer, changes.gone, remove=prune)
    read = _read_changes(writer, changes, listing.files, options, overrule, build)
    records = {source: record for source, record in changes.records.items() if not (prune and source in changes.gone)}
    records |= {source: r.record for source, r in changes.readings.items() if source not in read.rejected}
    writer.ledger.set_records(records)
    restored = _restore_displaced(writer, records, changes.listed if prune and overrule else [], build)
    added, replaced = read.added + restored.added, read.replaced + restored.replaced
    problems = [*listing.problems, *read.rejected.values(), *restored.rejected.values()]
    if not problems and writer.is_new and not added:
        names = ", ".join(map(str, sources))
        raise InputError(f"no documents in {names}: its files are empty, or of types that arsearch does not read")
    if added or replaced or (writer.ledger.is_changed and not writer.is_new):
        writer.commit()
    return Summary(
        documents=sum(part.documents for part in writer.parts),
        added=added,
        replaced=replaced,
        removed=read.removed + (missing if prune else 0),
        gone=0 if prune else missing,
        unchanged_files=len(found) - len(changes.readings),
        unsupported_files=listing.skipped,
        problems=problems,
    )


def _refuse_empty(named: Named, found: list[Found]) -> None:
    """An empty folder is more often a disk that is not mounted than an archive that was emptied."""
    filled = {folder for file in found for folder in folders_above(file.place)}
    for folder, source in named.folders.items():
        if folder not in filled:
            raise InputError(f"{source} holds no documents, so --prune would remove them all: nothing was changed")


def _count_documents(writer: Writer, sources: set[str], remove: bool) -> int:
    count = 0
    for position, part in enumerate(writer.parts if sources else ()):
        documents = documents_from(part, sources)
        count += len(documents)
        writer.parts[position] = part.without(documents) if remove else part
    return count


def _read_changes(
    writer: Writer, changes: Changes, files: list[SourceFile], given: ReadOptions, overrule: bool, build: Build
) -> Admission:
    """Read the new and changed files, and standard input, in the order of the listing."""
    by_file = {reading.found.file: (source, reading) for source, reading in changes.readings.items()}
    tasks = []
    for file in files:
        if file.path is None:
            # Each run has its own name, lest ids made from it replace an earlier run's.
            name = f"{file.name}-{writer.manifest.generation + 1}" if not writer.is_new else file.name
            tasks.append(Task(FROM_STANDARD_INPUT, replace(file, name=name), given))
        elif file in by_file and not _is_blank(by_file[file][1]):
            source, reading = by_file[file]
            tasks.append(_task(source, reading.record, reading.deleted, reading.displaced, given.ocr))
    built = build(tasks, writer.folder, writer.manifest.settings) if tasks else Built([], {})
    origins = _origins(changes.records | {source: reading.record for source, reading in changes.readings.items()})
    origins[FROM_STANDARD_INPUT] = Origin(FROM_STANDARD_INPUT, bool(given.passages))
    old, ledger = len(writer.parts), writer.ledger
    admission = admit(writer, writer.open_parts(built.segments), changes.readings, built.rejected, overrule, origins)
    for source, reading in changes.readings.items():
        if source not in admission.rejected:
            reading.record = replace(reading.record, awaits_ocr=source in built.awaiting_ocr)
            ledger.deleted[source] = reading.deleted
            ledger.displaced.setdefault(source, set()).update(reading.displaced)
    if any(file.path is None for file in files) and FROM_STANDARD_INPUT not in admission.rejected:
        outdated = drop_outdated_pieces(writer, writer.parts[old:], FROM_STANDARD_INPUT, recut=bool(given.passages))
        return admission._replace(removed=admission.removed + outdated)
    return admission


def _is_blank(reading: Reading) -> bool:
    """An empty file in a folder simply has no documents. Named by itself, it is a mistake."""
    return reading.record.stamp[:1] == (0,) and reading.found.folder is not None


def _task(source: str, record: Record, deleted: Iterable[str], displaced: Iterable[str], ocr: bool) -> Task:
    file = SourceFile(Path(record.path), record.name)
    return Task(
        source, file, replace(record.options, ocr=ocr), deleted=frozenset(deleted), displaced=frozenset(displaced)
    )


def _origins(records: Records) -> dict[str, Origin]:
    return {source: Origin(record.path, bool(record.options.passages)) for source, record in records.items()}


def _restore_displaced(writer: Writer, records: Records, order: list[str], build: Build) -> Admission:
    """Give files back the ids that others took and no longer have, or that a file earlier in `order` has."""
    displaced, ranks = writer.ledger.displaced, {source: rank for rank, source in enumerate(order)}
    holders = holders_of(writer.parts, {name for ids in displaced.values() for name in ids})
    tasks = []
    for source in sorted(filter(displaced.get, displaced), key=lambda source: records[source].name):
        rank = ranks.get(source, -1)
        due = {
            name
            for name in displaced[source]
            if all(ranks.get(holder, rank) < rank for holder in holders.get(name, set()) - {source})
        }
        deleted, ocr = writer.ledger.deleted.get(source, ()), not records[source].awaits_ocr
        task = _task(source, records[source], deleted, due, ocr)._replace(restores=True)
        # A file that has changed or gone waits for a run that names it.
        if due and Found(task.file, records[source].path, None).has_content_of(records[source]):
            tasks.append(task)
    if not tasks:
        return Admission(0, 0, 0, {})
    built = build(sorted(tasks, key=lambda task: ranks.get(task.source, -1)), writer.folder, writer.manifest.settings)
    for task in tasks:
        if task.source not in built.rejected:
            displaced[task.source] -= task.displaced
    return admit(writer, writer.open_parts(built.segments), (), built.rejected, replace=True, origins=_origins(records))
