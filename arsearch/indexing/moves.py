"""Recognise recorded files at new paths, by their content.

An archive that moved as a whole keeps its ids. A file that was renamed, or moved within or between archives, takes
the name of its new place, as in a fresh build.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace

from arsearch.indexing.ledger import Record, Records
from arsearch.indexing.places import Found, Named, folders_above, is_lost, leads_to, places_of


def follow_moves(records: Records, found: list[Found], named: Named) -> dict[str, str]:
    """Point the records of moved archives at their new paths. Return the sources of renamed files, by new path."""
    recorded = {record.path for record in records.values()}
    arrivals = {file.path: file for file in found if file.path not in recorded}
    matches = _match_contents(records, list(arrivals.values()), {file.path for file in found})
    if not matches:
        return {}
    archives: dict[str, Records] = defaultdict(dict)
    for source, record in records.items():
        archives[_split(places_of(record)[0], record)[0]][source] = record
    occupied = {folder for record in records.values() for folder in folders_above(places_of(record)[0])}
    renamed: dict[str, str] = {}
    for root, archive in archives.items():
        pairs = {source: matches[source] for source in archive if source in matches}
        if not pairs:
            continue
        is_vacated = root not in named.folders and all(map(is_lost, archive.values()))
        if is_vacated and (new_root := _destination(archive, pairs)) and new_root not in occupied:
            moved = {source: _moved(record, root, new_root) for source, record in archive.items()}
            # Two records must never claim one file.
            moved = {s: r for s, r in moved.items() if r.path not in recorded or r.path == archive[s].path}
            recorded.update(record.path for record in moved.values())
            records |= moved
            pairs = {source: file for source, file in pairs.items() if records[source].path != file.path}
        elif is_vacated and not named.covers(root) and 2 * len(pairs) < min(len(archive), len(arrivals) + 1):
            continue  # Another archive, which shares a few files with one whose disk is not mounted.
        renamed |= {file.path: source for source, file in pairs.items()}
    return {path: source for path, source in renamed.items() if path not in recorded and is_lost(records[source])}


def _match_contents(records: Records, arrivals: list[Found], listed: set[str]) -> dict[str, Found]:
    """Pair lost files with new ones that have their content. Of several copies, the one named most alike is taken."""
    sizes = {file.stamp[:1] for file in arrivals} - {(), (0,)}
    lost = {
        source: record
        for source, record in records.items()
        if record.stamp[:1] in sizes and record.path not in listed and is_lost(record)
    }
    matches: dict[str, Found] = {}
    for parts in range(max((max(record.depth, 1) for record in lost.values()), default=-1), -1, -1):
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for source, record in lost.items():
            if source not in matches:
                waiting[record.digest or record.stamp[:2], _tail(places_of(record)[0], parts)].append(source)
        unmatched = []
        for file in arrivals:
            tail = _tail(file.place, parts)
            if sources := waiting.get((file.digest, tail)) or waiting.get((file.stamp[:2], tail)):
                matches[sources.pop()] = file
            else:
                unmatched.append(file)
        arrivals = unmatched
    return matches


def _destination(archive: Records, pairs: Mapping[str, Found]) -> str | None:
    """Return the folder that has at least half of the archive's files in their places, half of them unchanged."""
    votes: Counter[str] = Counter()
    for source, file in pairs.items():
        root, below = _split(file.place, archive[source])
        votes[root] += below == _split(places_of(archive[source])[0], archive[source])[1]
    ((root, unchanged),) = votes.most_common(1)
    places = {source: root + _split(places_of(record)[0], record)[1] for source, record in archive.items()}
    present = [source for source, place in places.items() if os.path.lexists(place)]
    linked = sum(leads_to(places[source], archive[source].path) for source in present if source not in pairs)
    return root if unchanged and 4 * (unchanged + linked) >= 2 * len(present) >= len(archive) else None


def _split(place: str, record: Record) -> tuple[str, str]:
    """Split a place into an archive's folder and the rest, which is as deep as the record's."""
    root = place.rsplit(os.sep, max(record.depth, 1))[0]
    return root, place[len(root) :]


def _tail(place: str, parts: int) -> tuple[str, ...]:
    return tuple(place.rsplit(os.sep, parts)[1:])


def _moved(record: Record, root: str, new_root: str) -> Record:
    def moved(path: str) -> str:
        return new_root + path[len(root) :] if path.startswith(root + os.sep) else path

    return replace(record, path=moved(record.path), places=tuple(map(moved, record.places)))
