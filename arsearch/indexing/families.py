"""A document and the passages cut from it, `id#1`, `id#2`..., are replaced together.

A file's documents are replaced all at once, so this concerns only Python and standard input.
"""

from collections.abc import Iterator

import numpy as np

from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.clashes import FROM_PYTHON
from arsearch.indexing.snapshot import Part
from arsearch.indexing.writer import Writer

PROBE = 64  # Passages are looked for by id, and this many missing in a row end the search.


def drop_outdated_pieces(writer: Writer, new: list[Part], source: str, recut: bool) -> None:
    """Delete what older segments hold of the new documents from a source. With `recut`, those are passages."""
    new_segments = [part.segment for part in new]
    old = [position for position, part in enumerate(writer.parts) if part.segment not in new_segments]
    names = [name for part in new if old for name in _ids_from(part, source)]
    parents = list(dict.fromkeys(name.rpartition("#")[0] for name in names)) if recut else names
    numbers = range(1, 2)
    if recut:
        _drop(writer, old, source, dict.fromkeys(parents))
    while parents:
        parents = _drop(writer, old, source, {f"{parent}#{n}": parent for parent in parents for n in numbers})
        numbers = range(numbers.stop, numbers.stop + PROBE)


def _ids_from(part: Part, source: str) -> list[str]:
    segment = part.segment
    is_own = np.array([name == source for name in segment.sources])[segment.contents.source_of]
    return segment.ids.texts(np.flatnonzero(is_own))


def _drop(writer: Writer, old: list[int], source: str, parent_of: dict[str, str | None]) -> list[str]:
    """Delete the old documents that have these ids and parents; return the parents that had any."""
    ids, parents = Strings.of([name.encode() for name in parent_of]), list(parent_of.values())
    found: dict[str, None] = {}
    for position in old:
        part = writer.parts[position]
        outdated = []
        for at, document in _holders(part, ids):
            own_source = part.segment.sources[part.segment.contents.source_of[document]]
            if source in (FROM_PYTHON, own_source) and part.segment.metadata(document).get("parent") == parents[at]:
                outdated.append(document)
                found[str(parents[at])] = None
        writer.parts[position] = part.without(np.array(outdated, np.int64))
    return list(found)


def _holders(part: Part, ids: Strings) -> Iterator[tuple[int, int]]:
    """Deleted documents count too, since the first passage may just have been replaced."""
    documents = part.segment.ids.numbers_of(ids)
    at = np.flatnonzero(documents != ABSENT)
    return zip(at.tolist(), documents[at].tolist(), strict=True)
