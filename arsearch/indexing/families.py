"""A document and the pieces cut from it, such as `id#page=3` and `id#page=3#1`, are deleted and replaced together."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.strings import ABSENT, HASH_PRIME, Strings
from arsearch.indexing.ledger import FROM_PYTHON, is_file_source
from arsearch.indexing.segment import Segment
from arsearch.indexing.snapshot import Part
from arsearch.indexing.writer import Writer

MARK = ord("#")
HASH_FACTOR = 1_000_003
_CUT = re.compile(r"(page=|chapter=)?\d+")  # What cutting puts after a mark.


class Deletion(NamedTuple):
    documents: int
    unknown: list[str]  # The names that neither a document nor its pieces had.


class _Member(NamedTuple):
    """A live document, and the name that it was found by."""

    part: int
    document: int
    id: str
    source: str
    name: str


class _Stems(NamedTuple):
    """For each mark in a segment's ids, the hash of all that precedes it in its id. In order of hash."""

    hashes: Array
    documents: Array


def lineage(document_id: str, metadata: Mapping[str, Any]) -> list[str]:
    """Return a document's id, and then the ids of what it was cut from, the nearest first."""
    names = [document_id]
    for key in ("parent", "source_parent"):
        if key not in metadata or not names[-1].startswith(f"{metadata[key]}#"):
            return names
        names.append(str(metadata[key]))
    # Metadata remembers two cuts. Earlier ones show only in the id.
    while (split := names[-1].rpartition("#"))[0] and _CUT.fullmatch(split[2]):
        names.append(split[0])
    return names


def delete_named(writer: Writer, names: Iterable[str]) -> Deletion:
    """Delete documents with their pages and passages, and keep them out until their files' contents change."""
    wanted = list(dict.fromkeys(names))
    members = [*_named(writer.parts, wanted), *_pieces(writer.parts, wanted)]
    found = {member.name for member in members}
    seen = set(wanted)
    # A piece that is stored may have pieces that name only it.
    while parents := {member.id for member in members} - seen:
        seen |= parents
        known = {member.id for member in members}
        members += [member for member in _pieces(writer.parts, parents) if member.id not in known]
    documents = _remove(writer, members)
    if members and writer.manifest.sources:
        name_of = {own: member.name for member in members for own in (member.id, member.name)}
        for source, displaced in writer.ledger.displaced.items():
            # Else the document that this one replaced would take its place.
            for own in displaced & name_of.keys():
                displaced.remove(own)
                writer.ledger.deleted.setdefault(source, set()).add(name_of[own])
    return Deletion(documents, [name for name in wanted if name not in found])


def drop_outdated_pieces(writer: Writer, new: list[Part], source: str, recut: bool) -> int:
    """Delete what older segments hold of a source's new documents; return how many. With `recut`, those are passages.

    A file's documents are replaced all at once, so this concerns only Python and standard input.
    """
    new_segments = [part.segment for part in new]
    old = [part for part in writer.parts if part.segment not in new_segments]  # The new ones come last.
    if not recut and not any(len(part.segment.derived(_stems).hashes) for part in old):
        return 0
    names = {name for part in new if old for name in part.segment.ids.texts(documents_from(part, {source}))}
    if recut:
        names = {name.rpartition("#")[0] for name in names}
    outdated = [piece for piece in _pieces(old, names) if _is_cut(piece)]
    if recut:
        outdated += _named(old, list(names))
    return _remove(writer, [member for member in outdated if source in (FROM_PYTHON, member.source)])


def documents_from(part: Part, sources: Collection[str]) -> Array:
    """Return the numbers of the live documents that came from these sources."""
    is_wanted = np.array([source in sources for source in part.segment.sources], bool)
    return np.flatnonzero(is_wanted[part.segment.contents.source_of] & part.live)


def holders_of(parts: list[Part], names: Collection[str]) -> dict[str, set[str]]:
    """Return the sources that have each name in the index, whole or cut."""
    holders: dict[str, set[str]] = {}
    for member in (*_named(parts, list(names)), *filter(_is_cut, _pieces(parts, names))):
        holders.setdefault(member.name, set()).add(member.source)
    return holders


def without_pieces(parts: list[Part], wholes: Collection[tuple[str, str]]) -> list[Part]:
    """Return the parts without the pieces of some documents, each given as its source and id."""
    pieces = _pieces(parts, {name for _, name in wholes})
    return _without(parts, [piece for piece in pieces if (piece.source, piece.name) in wholes and _is_cut(piece)])


def _is_cut(piece: _Member) -> bool:
    return all(map(_CUT.fullmatch, piece.id.removeprefix(f"{piece.name}#").split("#")))


def _remove(writer: Writer, members: list[_Member]) -> int:
    for member in members:
        if is_file_source(member.source):
            writer.ledger.deleted.setdefault(member.source, set()).add(member.name)
    writer.parts = _without(writer.parts, members)
    return len({member.id for member in members})


def _without(parts: list[Part], members: list[_Member]) -> list[Part]:
    documents: list[list[int]] = [[] for _ in parts]
    for member in members:
        documents[member.part].append(member.document)
    return [part.without(np.array(own, np.int64)) if own else part for part, own in zip(parts, documents, strict=True)]


def _source(segment: Segment, document: int) -> str:
    source: str = segment.sources[segment.contents.source_of[document]]
    return source


def _table(names: Iterable[str]) -> Strings:
    """A name from the command line may not be valid Unicode. It then matches no id."""
    return Strings.of([name.encode(errors="surrogatepass") for name in names])


def _named(parts: list[Part], names: list[str]) -> Iterator[_Member]:
    table = _table(names)
    for position, part in enumerate(parts):
        documents = part.find(table)
        for at in np.flatnonzero(documents != ABSENT).tolist():
            yield _Member(position, int(documents[at]), names[at], _source(part.segment, documents[at]), names[at])


def _pieces(parts: list[Part], names: Collection[str]) -> Iterator[_Member]:
    """Yield each piece of the named documents, once for each name."""
    wanted = set(names)
    hashes, owners = _hashed_stems(_table(f"{name}#" for name in wanted))
    hashes = np.unique(hashes[np.diff(owners, append=len(wanted)) > 0])  # A name's last mark is the added one.
    for position, part in enumerate(parts):
        segment, stems = part.segment, part.segment.derived(_stems)
        if not len(stems.hashes):
            continue
        starts, stops = stems.hashes.searchsorted(hashes), stems.hashes.searchsorted(hashes, "right")
        ranges = zip(starts[starts < stops].tolist(), stops[starts < stops].tolist(), strict=True)
        for document in {document for start, stop in ranges for document in stems.documents[start:stop].tolist()}:
            if part.live[document]:
                own = segment.ids.text(document)
                for name in wanted.intersection(lineage(own, segment.metadata(document))[1:]):
                    yield _Member(position, document, own, _source(segment, document), name)


def _stems(segment: Segment) -> _Stems:
    hashes, documents = _hashed_stems(segment.ids)
    order = np.argsort(hashes)
    return _Stems(hashes[order], documents[order])


def _hashed_stems(ids: Strings) -> tuple[Array, Array]:
    size = int(ids.offsets[ids.length])
    hashes, owners = np.empty((2, np.count_nonzero(ids.data[:size] == MARK)), np.int32)
    if len(hashes):
        expect(size * 3e-7)
        _hash_stems(ids, hashes, owners)
    return hashes, owners


@kernel
def _hash_stems(ids: Strings, hashes: Array, owners: Array) -> None:
    """For each mark, write the hash of the bytes before it in its string, and that string's number."""
    count = 0
    for number in range(ids.size[0]):
        value = 0
        for position in range(ids.offsets[number], ids.offsets[number + 1]):
            if ids.data[position] == MARK:
                hashes[count], owners[count] = value, number
                count += 1
            value = (value * HASH_FACTOR + ids.data[position]) % HASH_PRIME
