"""Admit new segments to an index, so that every id names one live document.

A source is admitted whole or not at all. It is rejected if it repeats an id, or, unless
replacing is allowed, if it has an id that another source holds.
"""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.families import documents_from, without_pieces
from arsearch.indexing.ledger import FROM_PYTHON as FROM_PYTHON
from arsearch.indexing.ledger import FROM_STANDARD_INPUT, is_file_source
from arsearch.indexing.snapshot import Part
from arsearch.indexing.writer import Writer

_DESCRIPTIONS = {FROM_PYTHON: "documents given from Python", FROM_STANDARD_INPUT: "standard input"}


class Admission(NamedTuple):
    added: int
    replaced: int
    removed: int
    rejected: dict[str, str]  # Each rejected source, with the reason.


class Origin(NamedTuple):
    """What a source's label does not tell."""

    path: str  # Where its file is now.
    is_cut: bool  # Into passages.


class _Holders(NamedTuple):
    """The documents that share an id, if one of them is new; old ones first. One int64 entry each."""

    id: Array
    source: Array
    part: Array
    document: Array


def admit(
    writer: Writer,
    new: list[Part],
    renewed: Collection[str],
    rejected: dict[str, str],
    replace: bool,
    origins: Mapping[str, Origin] | None = None,
) -> Admission:
    """Add the new parts. The `renewed` sources were read whole, so their old documents all go.

    Unless some are renewed, the work follows the number of new documents, whatever the size of the old segments.
    """
    old, parts, rejected = len(writer.parts), writer.parts + new, dict(rejected)
    origins = origins or {}
    holders, sources = _holders(parts, old)
    is_new = holders.part >= old
    while True:
        is_rejected = np.array([source in rejected for source in sources], bool)
        is_renewed = np.array([source in renewed for source in sources], bool) & ~is_rejected
        active = np.flatnonzero(np.where(is_new, ~is_rejected[holders.source], ~is_renewed[holders.source]))
        active = active[np.argsort(holders.id[active], kind="stable")]
        shared = holders.id[active[:-1]] == holders.id[active[1:]]
        earlier, later = active[:-1][shared], active[1:][shared]
        is_fault = np.where(holders.source[earlier] == holders.source[later], is_new[earlier], not replace)
        if not is_fault.any():
            break
        faults = np.flatnonzero(is_fault)
        for fault in faults[np.unique(holders.source[later[faults]], return_index=True)[1]]:
            reason = _reason(parts, holders, earlier[fault], later[fault], origins)
            rejected[sources[holders.source[later[fault]]]] = reason
    outdated = {source for source in renewed if source not in rejected}
    kept = []
    for position, part in enumerate(parts):
        leaving = outdated if position < old else rejected.keys()
        remaining = part.without(documents_from(part, leaving)) if leaving else part
        kept.append(remaining.without(holders.document[earlier[holders.part[earlier] == position]]))
    for source in outdated:
        writer.ledger.displaced.pop(source, None)
    taken = holders.source[earlier] != holders.source[later]
    losses = [
        (sources[holders.source[loser]], _id_of(parts, holders, loser), sources[holders.source[winner]])
        for loser, winner in zip(earlier[taken].tolist(), later[taken].tolist(), strict=True)
    ]
    kept = _displace(writer, kept, losses, origins)
    lost = sum(part.documents for part in parts[:old]) - sum(part.documents for part in kept[:old])
    replaced = len(np.intersect1d(holders.id[~is_new], holders.id[active[is_new[active]]]))
    writer.parts = kept[:old] + [sound for part in kept[old:] for sound in _without_shadowed_ids(writer, part)]
    return Admission(sum(part.documents for part in kept[old:]) - replaced, replaced, lost - replaced, rejected)


def _displace(
    writer: Writer, parts: list[Part], losses: list[tuple[str, str, str]], origins: Mapping[str, Origin]
) -> list[Part]:
    """Record each (source, id, source that took it). Between cut sources a document is lost with all its passages."""
    wholes = set()
    for loser, name, winner in losses:
        if all(source in origins and origins[source].is_cut for source in (loser, winner)):
            name = name.rpartition("#")[0]
            wholes.add((loser, name))
        if is_file_source(loser):
            writer.ledger.displaced.setdefault(loser, set()).add(name)
    return without_pieces(parts, wholes) if wholes else parts


def _id_of(parts: list[Part], holders: _Holders, holder: int) -> str:
    return parts[holders.part[holder]].segment.ids.text(holders.document[holder])


def _source_numbers(part: Part, documents: Array, numbers: dict[str, int]) -> Array:
    """Number the sources of some documents, going on from those in `numbers`."""
    segment = part.segment
    own, positions = np.unique(segment.contents.source_of[documents], return_inverse=True)
    return np.array([numbers.setdefault(segment.sources[n], len(numbers)) for n in own.tolist()], np.int64)[positions]


def _holders(parts: list[Part], old: int) -> tuple[_Holders, list[str]]:
    """Return the holders, and the sources that they number."""
    numbers: dict[str, int] = {}
    new = [part.segment.ids for part in parts[old:]]
    new_ids, held = Strings.with_room(sum(ids.length for ids in new), sum(len(ids.data) for ids in new)), []
    for own in new:
        new_ids, ids = new_ids.add_all(own)
        held.append((ids, np.arange(own.length)))
    held[:0] = [_having(part, new_ids) for part in parts[:old]]
    is_shared = np.bincount(np.concatenate([np.zeros(0, np.int32), *(ids for ids, _ in held)])) > 1
    columns: list[list[Array]] = [[np.zeros(0, np.int64)] * 4]
    for position, (ids, documents) in enumerate(held):
        if len(at := np.flatnonzero(is_shared[ids])):
            sources = _source_numbers(parts[position], documents[at], numbers)
            columns.append([ids[at], sources, np.full(len(at), position), documents[at]])
    return _Holders(*np.concatenate(columns, axis=1)), list(numbers)


def _having(part: Part, ids: Strings) -> tuple[Array, Array]:
    """Return which of some ids a part's live documents have, and those documents. The fewer are looked up."""
    if ids.length < part.segment.size:
        found = part.find(ids)
        return np.flatnonzero(found != ABSENT), found[found != ABSENT]
    found = np.where(part.live, ids.numbers_of(part.segment.ids), ABSENT)
    return found[found != ABSENT], np.flatnonzero(found != ABSENT)


def _without_shadowed_ids(writer: Writer, part: Part) -> list[Part]:
    """A segment finds only the last document with an id, so rewrite it if that one was rejected."""
    is_sound = not len(part.deleted) or (part.find(part.segment.ids) != ABSENT)[part.live].all()
    return [part] if is_sound else writer.build(part.entries())


def _reason(parts: list[Part], holders: _Holders, earlier: int, later: int, origins: Mapping[str, Origin]) -> str:
    def place(holder: int) -> tuple[str, int]:
        segment, document = parts[holders.part[holder]].segment, holders.document[holder]
        source = segment.sources[segment.contents.source_of[document]]
        path = origins[source].path if source in origins else source
        return _DESCRIPTIONS.get(source, path), int(segment.contents.lines[document])

    (first, first_line), (second, line) = place(earlier), place(later)
    shared = _id_of(parts, holders, later)
    if first == second:
        return f"{second}:{line}: the id {shared!r} is repeated from {first}:{first_line}"
    advice = "use --prefix-ids to keep both, or --replace to keep the later"
    if first not in _DESCRIPTIONS.values() and not os.path.lexists(first):
        advice = "that file is gone, so if this is it under a new name, use --replace"
    return f"{second}:{line}: the id {shared!r} already belongs to {first}: {advice}"
