"""Compare the listed files with the ledger: which are new, changed, moved or gone, and how each is to be read."""

import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from arsearch.indexing.ledger import FORMAT_1_READER, READER, Record, Records, chosen_options
from arsearch.indexing.moves import follow_moves
from arsearch.indexing.places import Found, Named, folders_above, is_lost, leads_to, places_of
from arsearch.indexing.unrecorded import recover_kept_out
from arsearch.indexing.writer import Writer
from arsearch.sources import ReadOptions
from arsearch.sources.formats import Format, format_of_name
from arsearch.sources.pdf import has_ocr


@dataclass
class Reading:
    """A file to read, with what the ledger is to say of it if that succeeds."""

    found: Found
    record: Record
    deleted: set[str] = field(default_factory=set)
    displaced: set[str] = field(default_factory=set)


def needs_reading(known: Record, wanted: Record, allow_ocr: bool) -> bool:
    """Whether a file whose content is the same must be read again. What was deleted from it stays deleted."""
    return (
        (known.name, known.options) != (wanted.name, wanted.options)
        or (known.reader == FORMAT_1_READER and format_of_name(Path(known.name)) is Format.PDF)
        or (known.awaits_ocr and allow_ocr and has_ocr())
    )


class Changes:
    """What a run has to do. With `remember`, the given options add to those that files were read with."""

    def __init__(
        self, writer: Writer, found: list[Found], named: Named, given: ReadOptions, *, prune: bool, remember: bool
    ) -> None:
        self.records: Records = dict(writer.ledger.records)  # As they stand if every reading fails.
        self.readings: dict[str, Reading] = {}
        # Doing without OCR is a choice for one run: it is not remembered, and takes away no page that was read.
        self._allow_ocr, self._given = given.ocr, replace(given, ocr=True)
        self._named, self._remember = named, remember
        known = self._identify(found)
        self.gone = self._find_gone(set(known.values()))
        self._names = {record.name for source, record in self.records.items() if not (prune and source in self.gone)}
        self._names -= {self.records[known[f.path]].name for f in found if self._is_renamed(f, known.get(f.path))}
        self.listed = [self._compare(file, known.get(file.path)) for file in found]  # The sources, in order.
        self._carry_over_kept_out(writer)

    def _identify(self, found: list[Found]) -> dict[str, str]:
        """Return the source of each listed file that has a record, by path."""
        renamed = follow_moves(self.records, found, self._named)
        by_path = {record.path: source for source, record in self.records.items()} | renamed
        known = {file.path: by_path[file.path] for file in found if file.path in by_path}
        # A link that points elsewhere now is a file that changed.
        unclaimed = self.records.keys() - known.values()
        by_place = {places_of(self.records[source])[0]: source for source in unclaimed}
        for file in found:
            if file.path not in known and (source := by_place.get(file.place)) and is_lost(self.records[source]):
                known[file.path] = source
        return known

    def _find_gone(self, listed: set[str]) -> set[str]:
        return {
            source
            for source, record in self.records.items()
            if source not in listed and any(map(self._named.covers, places_of(record))) and is_lost(record)
        }

    def _is_renamed(self, file: Found, source: str | None) -> bool:
        if source is None or file.place in places_of(known := self.records[source]):
            return False
        return is_lost(known)

    def _compare(self, file: Found, source: str | None) -> str:
        if source is None:
            source = self._free_source(file.path)
            self.readings[source] = Reading(file, self._new_record(file, self._usual_options(file)))
            return source
        known = self.records[source]
        is_same = file.has_content_of(known)
        if self._is_renamed(file, source):
            wanted = self._new_record(file, known.options)
        else:
            digest = known.digest if known.digest and is_same else file.digest
            places, options = _places(known, file), self._options(known.options)
            wanted = replace(known, path=file.path, places=places, stamp=file.stamp, digest=digest, options=options)
        # Without a digest, the same size and date make the same content only likely.
        is_certain = bool(known.digest) or (known.path, known.stamp) == (file.path, file.stamp)
        if is_same and is_certain and not needs_reading(known, wanted, self._allow_ocr):
            self.records[source] = replace(wanted, reader=known.reader, awaits_ocr=known.awaits_ocr)
        else:
            self.readings[source] = Reading(file, replace(wanted, reader=READER))
        return source

    def _new_record(self, file: Found, earlier: ReadOptions) -> Record:
        name = _free_name(file.file.name, Path(file.place), self._names)
        self._names.add(name)
        depth = file.file.name.count("/")
        return Record(file.path, (file.place,), depth, name, file.stamp, file.digest, self._options(earlier))

    def _free_source(self, path: str) -> str:
        """A file that moved away keeps its first path as its source, so a successor there needs another."""
        labels = itertools.chain([path], (str(Path(path, str(number))) for number in itertools.count(2)))
        return next(label for label in labels if label not in self.records and label not in self.readings)

    def _options(self, earlier: ReadOptions) -> ReadOptions:
        if not self._remember:
            return self._given
        return replace(earlier, **chosen) if (chosen := chosen_options(self._given)) else earlier

    def _usual_options(self, file: Found) -> ReadOptions:
        """Return the options of the nearest recorded file in the named folder."""
        for folder in folders_above(file.place) if file.folder else ():
            if folder in self._options_below:
                return self._options_below[folder]
            if folder == file.folder:
                break
        return ReadOptions()

    @cached_property
    def _options_below(self) -> dict[str, ReadOptions]:
        own: dict[str, ReadOptions] = {}
        for record in self.records.values():
            own.setdefault(next(folders_above(places_of(record)[0])), record.options)
        return {above: options for folder, options in reversed(own.items()) for above in folders_above(folder)} | own

    def _carry_over_kept_out(self, writer: Writer) -> None:
        """Content that is read again still lacks what it lacked, also where files have taken each other's names."""
        reread = {source: self.readings[source].found for source in self.readings if source in self.records}
        earlier = {source: source for source, file in reread.items() if file.has_content_of(self.records[source])}
        left = {self.records[source].digest: source for source in sorted(self.gone | (reread.keys() - earlier.keys()))}
        for source, reading in self.readings.items():
            if source not in earlier and reading.record.digest and reading.record.digest in left:
                earlier[source] = left[reading.record.digest]
        unrecorded = {
            before: replace(self.records[before], path=self.readings[source].found.path)
            for source, before in earlier.items()
            if self.records[before].reader == FORMAT_1_READER
        }
        recover_kept_out(writer, unrecorded)
        for source, before in earlier.items():
            reading, known = self.readings[source], self.records[before]
            reading.deleted = _renamed_ids(writer.ledger.deleted.get(before, ()), known, reading.record)
            if known.options.prefix_ids == reading.record.options.prefix_ids:
                reading.displaced = set(writer.ledger.displaced.get(before, ()))


def _places(known: Record, file: Found) -> tuple[str, ...]:
    if file.place in known.places:
        return known.places
    return *(place for place in known.places if leads_to(place, file.path)), file.place


def _renamed_ids(ids: Iterable[str], old: Record, new: Record) -> set[str]:
    """Return what a file's ids become when its name changes, or is put before them, or no longer is."""
    renamed = set()
    for name in ids:
        if name == old.name or name.startswith(f"{old.name}#"):
            rest = name.removeprefix(old.name)
            is_unprefixed = rest and old.options.prefix_ids and not new.options.prefix_ids
            renamed |= {new.name + rest, rest[1:]} if is_unprefixed else {new.name + rest}
        else:
            renamed |= {name, f"{new.name}#{name}"} if new.options.prefix_ids else {name}
    return renamed


def _free_name(name: str, path: Path, taken: set[str]) -> str:
    """Lengthen a file's name with its parent folders until no other file has it."""
    parents = list(path.parts[: -len(PurePosixPath(name).parts)])
    while name in taken:
        name = f"{parents.pop().rstrip('/') if parents else '_'}/{name}"
    return os.fsencode(name).decode(errors="backslashreplace")
