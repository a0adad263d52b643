"""Whole-index jobs: keep an index in step with files, check it, rebuild it, and read it out."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.index import PathLike
from arsearch.indexing.families import delete_named
from arsearch.indexing.ingest import Build, Progress, Summary, build_tasks, counted, ingest
from arsearch.indexing.ledger import read_ledger, with_digest
from arsearch.indexing.segment import Entry
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.synonyms import SynonymSource
from arsearch.indexing.units import FieldChoice
from arsearch.indexing.writer import transaction
from arsearch.meaning.embedder import EmbedChoice, Embedder
from arsearch.sources import ReadOptions


def index_files(
    sources: PathLike | Sequence[PathLike],
    path: PathLike,
    *,
    units: str | Sequence[str] | None = None,
    tagger: str | None = None,
    fields: FieldChoice | None = None,
    synonyms: SynonymSource | None = None,
    embed: EmbedChoice = None,
    options: ReadOptions | None = None,
    reset_options: bool = False,
    prune: bool = False,
    replace: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    wait: float | None = None,
) -> Summary:
    """Create an index from files and folders, or update one, in one commit.

    A file that cannot be read is left out whole, and named in the summary's `problems`. The `options` add to
    those that each file was read with before, unless `reset_options` is set.
    """
    folder = Path(path).absolute()
    named = [source if isinstance(source, str) else Path(source) for source in _as_list(sources)]
    embedder = Embedder.chosen(embed)
    if scheduler and embedder and embedder.function:
        raise InputError("workers load a model by its name or folder: index here to embed with a function")
    with transaction(folder, create=True, wait=wait) as writer:
        writer.manifest.require_this_analyser(folder)
        settings = writer.manifest.settings.updated(units, tagger, fields, embedder)
        if settings != writer.manifest.settings and not writer.is_new:
            raise InputError(
                f"{folder} keeps the units, tagger, fields and model that it was made with:"
                " change them with arsearch rebuild"
            )
        if embedder:
            embedder.require()
        writer.configure(settings)
        writer.embed_with(embedder)
        build: Build = functools.partial(build_tasks, progress=progress, embedding=writer.embedding)
        if scheduler:
            from arsearch.cluster.building import build_on_cluster

            build = functools.partial(build_on_cluster, scheduler, progress=progress)
        known = writer.manifest.synonyms
        writer.set_synonyms(synonyms)
        writer.merges = not scheduler  # A merge would bring the workers' documents through this process.
        given = options or ReadOptions()
        summary = ingest(writer, named, given, prune=prune, overrule=replace, remember=not reset_options, build=build)
        if writer.manifest.synonyms != known and not writer.is_new and not writer.committed:
            writer.commit()
        return summary


def _as_list(sources: PathLike | Sequence[PathLike]) -> Sequence[PathLike]:
    return sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]


def delete_documents(path: PathLike, ids: Iterable[str], *, wait: float | None = None) -> int:
    """Delete documents, with the pages and passages that they were cut into. Refuse any unknown id."""
    folder = Path(path).absolute()
    with transaction(folder, wait=wait) as writer:
        writer.manifest.require_this_analyser(folder)
        deletion = delete_named(writer, ids)
        if deletion.unknown:
            raise InputError(f"no document has the id {deletion.unknown[0]!r}: nothing was deleted")
        writer.commit()
        return deletion.documents


def rebuild_index(
    path: PathLike,
    *,
    units: str | Sequence[str] | None = None,
    tagger: str | None = None,
    fields: FieldChoice | None = None,
    synonyms: SynonymSource | None = None,
    embed: EmbedChoice = None,
    progress: Progress | None = None,
    wait: float | None = None,
) -> int:
    """Analyse the stored text anew, atomically; return the number of documents.

    This adopts the current analyser and any new settings, and clears deleted text from the disk. Vectors are
    kept, unless the model or the fields change or a function is given.
    """
    with transaction(Path(path).absolute(), wait=wait) as writer:
        old, embedder = writer.manifest.settings, Embedder.chosen(embed)
        new = old.updated(units, tagger, fields, embedder)
        # A function's name does not tell it from another.
        is_same_model = new.embed == old.embed and not (embedder and embedder.function)
        if embedder:
            embedder.require()
        writer.configure(new)
        writer.embed_with(embedder, keeps_vectors=is_same_model)
        writer.set_synonyms(synonyms)
        entries: Iterable[Entry] = (entry for part in writer.parts for entry in part.entries())
        if not is_same_model or new.fields != old.fields:
            entries = (entry._replace(vector=None) for entry in entries)
        writer.parts = writer.build(counted(entries, progress))
        writer.ledger.set_records({source: with_digest(record) for source, record in writer.ledger.records.items()})
        return writer.commit().documents


def check_index(path: PathLike) -> int:
    """Verify every file of the last commit against its checksum; return the number of documents."""
    snapshot = Snapshot.latest(Path(path).absolute())
    snapshot.verify()
    read_ledger(snapshot.folder, snapshot.manifest)
    snapshot.manifest.require_this_analyser(snapshot.folder)
    return snapshot.documents


def export_documents(path: PathLike) -> Iterator[Document]:
    """Yield every document as it was given, whichever analyser built the index."""
    return (entry.document for entry in Snapshot.latest(Path(path).absolute()).entries())
