"""Format 1 did not record what was deleted from a file. Work it out: it is what the file has and the index lacks."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from arsearch.errors import InputError
from arsearch.indexing.families import documents_from, holders_of, lineage
from arsearch.indexing.ledger import Record
from arsearch.indexing.segment import Segment
from arsearch.indexing.writer import Writer
from arsearch.sources import SourceFile, read_documents
from arsearch.sources.pdf import PdfJob

type Held = dict[str, tuple[Segment, int]]  # Where each of a source's live documents is, by id.
_log = logging.getLogger(__name__)


def recover_kept_out(writer: Writer, unchanged: Mapping[str, Record]) -> None:
    """Enter in the ledger what is kept out of these files, by reading each as it was read before."""
    held: dict[str, Held] = defaultdict(dict)
    for part in writer.parts if unchanged else ():
        segment = part.segment
        for number in documents_from(part, unchanged).tolist():
            held[segment.sources[segment.contents.source_of[number]]][segment.ids.text(number)] = segment, number
    for source, record in unchanged.items():
        try:
            missing = _missing(record, held[source])
        except InputError:
            continue  # Reading it for the index reports the fault.
        displaced = {
            name
            for name, holders in holders_of(writer.parts, {*missing, *missing.values()}).items()
            if holders - {source}
        }
        deleted = {name for own, name in missing.items() if displaced.isdisjoint((own, name))}
        writer.ledger.displaced.setdefault(source, set()).update(displaced)
        if deleted := deleted - writer.ledger.deleted.setdefault(source, set()):
            writer.ledger.deleted[source] |= deleted
            _log.warning(
                "%s: taken as deleted, since the index lacked them: %.200s", record.path, ", ".join(sorted(deleted))
            )


def _missing(record: Record, held: Held) -> dict[str, str]:
    """Return the ids that the index lacks, each with the name of the largest whole that it lacks all of."""
    surviving = {name for own, (segment, number) in held.items() for name in lineage(own, segment.metadata(number))}
    missing: dict[str, str] = {}
    # After a passage that reads differently now, a further one may just be the result of cutting another text.
    doubtful: dict[str, list[str]] = {}
    is_recognised = not held
    # Format 1 indexed every page that had a text layer, and no scan.
    job = PdfJob(is_unjudged=True)
    for _, document in read_documents(SourceFile(Path(record.path), record.name), record.options, job=job):
        names = lineage(document.id, document.metadata)
        is_recognised = is_recognised or names[-1] in surviving
        parent = names[1] if len(names) > 1 and "passage" in document.metadata else ""
        if document.id in held:
            missing |= {own: own for own in doubtful.pop(parent, ())}
            segment, number = held[document.id]
            if parent and segment.document(number).text != document.text:
                doubtful[parent] = []
        elif parent in doubtful:
            doubtful[parent].append(document.id)
        else:
            missing[document.id] = next((name for name in reversed(names) if name not in surviving), document.id)
    # If today's reader gives none of the documents that the index has, what the index lacks proves nothing.
    return missing if is_recognised else {}
