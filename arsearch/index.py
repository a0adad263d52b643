"""The public face of an index: create, open, search and change it."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from arsearch.documents import Document, DocumentLike, as_document, as_id
from arsearch.errors import InputError
from arsearch.indexing.clashes import FROM_PYTHON, admit
from arsearch.indexing.families import delete_named, drop_outdated_pieces
from arsearch.indexing.manifest import FORMAT, MANIFEST
from arsearch.indexing.segment import Entry
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import CHANNEL_NAMES, UNITS, Settings
from arsearch.indexing.writer import Writer, transaction
from arsearch.retrieval import inspection
from arsearch.retrieval.completions import complete
from arsearch.retrieval.hits import Hit, Hits
from arsearch.retrieval.query import Query
from arsearch.retrieval.rankings import ALL, DEFAULT_MODEL
from arsearch.retrieval.request import Request
from arsearch.retrieval.searcher import Searcher
from arsearch.retrieval.similar import similar_request
from arsearch.retrieval.suggestions import suggest

PathLike = str | os.PathLike[str]


class Index:
    """An open index, safe to share between threads.

    It sees the commit that was last when it opened, and its own changes. `refresh` moves it on.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.path = snapshot.folder
        self._snapshot: Snapshot | None = snapshot
        self._searcher: Searcher | None = None
        self._lock = threading.RLock()

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            raise InputError(f"the index {self.path} is closed")
        return self._snapshot

    @property
    def searcher(self) -> Searcher:
        searcher = self._searcher
        if searcher is None or searcher.engine.snapshot is not self._snapshot:
            searcher = self._searcher = Searcher(self.snapshot)
        return searcher

    @property
    def units(self) -> tuple[str, ...]:
        return self.snapshot.manifest.settings.units

    def search(
        self,
        query: str | Query,
        k: int = 10,
        unit: str = ALL,
        model: str = DEFAULT_MODEL,
        *,
        where: Mapping[str, Any] | None = None,
        offset: int = 0,
        expand: bool = False,
    ) -> Hits:
        """Return the best k hits after the first `offset`. A string is plain text, never syntax.

        `expand` reads the best documents again, which is slower and ranks better.
        """
        searcher = self.searcher
        if expand:
            request = Request(searcher.engine, searcher.prepared(unit, model), query, where)
            return searcher.expanded(request, k, offset)
        return searcher.search(query, k, searcher.prepared(unit, model), where, offset)

    def search_many(
        self,
        texts: Iterable[str],
        k: int = 10,
        unit: str = ALL,
        model: str = DEFAULT_MODEL,
        *,
        expand: bool = False,
        scheduler: str | None = None,
    ) -> list[Hits]:
        """Search for each plain text, on all cores, or on the Dask cluster at `scheduler`."""
        if isinstance(texts, str):
            raise InputError("search_many takes a list of queries; for one, use search")
        searcher, texts = self.searcher, list(texts)
        prepared = searcher.prepared(unit, model)
        if not expand and not scheduler:
            return searcher.search_many(texts, k, prepared)
        requests = [Request(searcher.engine, prepared, text) for text in texts]
        if not scheduler:
            return [searcher.expanded(request, k, 0) for request in requests]
        if expand:
            raise InputError("expand reads documents on this machine, and cannot run on a cluster")
        from arsearch.cluster.searching import rank_on_cluster

        plans = [request.clauses for request in requests]
        return list(map(Hits, requests, rank_on_cluster(scheduler, searcher, prepared, plans, k)))

    def similar(self, document_id: str, k: int = 10, *, offset: int = 0) -> Hits:
        """Return the documents most like one of the index's own."""
        searcher = self.searcher
        number = searcher.engine.number_of(as_id(document_id))
        if number is None:
            raise InputError(f"no document has the id {document_id!r}")
        return searcher.page(similar_request(searcher.engine, searcher.prepared(ALL, DEFAULT_MODEL), number), k, offset)

    def view(self, document_id: str, query: str | Query = "") -> Hit | None:
        """Return a document as an unranked hit, to show it with a query's words highlighted."""
        searcher = self.searcher
        number = searcher.engine.number_of(as_id(document_id))
        request = Request(searcher.engine, searcher.prepared(ALL, DEFAULT_MODEL), query)
        return None if number is None else Hit(request, 0, 0.0, number)

    def suggest(self, text: str) -> str | None:
        """Return a query, operators and all, with its typos corrected from the index's words, or None."""
        return suggest(self.searcher.engine, text)

    def complete(self, text: str, k: int = 8) -> list[str]:
        """Return up to k queries that continue the text with the index's frequent words and phrases."""
        return complete(self.searcher.engine, text, k)

    def get(self, document_id: str) -> Document | None:
        """Return a document exactly as it was given, or None."""
        found = self.snapshot.locate(as_id(document_id))
        return found and found[0].document(found[1])

    def __len__(self) -> int:
        return self.snapshot.documents

    def __contains__(self, document_id: str) -> bool:
        return self.snapshot.locate(as_id(document_id)) is not None

    def __iter__(self) -> Iterator[Document]:
        return (entry.document for entry in self.snapshot.entries())

    def postings(self, text: str, unit: str = "term") -> list[inspection.Posting]:
        """Return the rows of a unit's inverted file for a word or phrase."""
        return inspection.postings(self.searcher.engine, text, self._channel(unit))

    def phrases(self, top: int | None = None, threshold: float | None = None) -> list[inspection.WeightedPhrase]:
        """Return the collection's noun phrases by ANPE's weight."""
        self._channel("term"), self._channel("phrase")
        return inspection.weighted_phrases(self.searcher.engine, top, threshold)

    def matrix(self, unit: str = "term") -> inspection.Matrix:
        """Return the weighted document–unit matrix as scipy sparse, with its vocabulary and ids."""
        return inspection.matrix(self.searcher.engine, self._channel(unit))

    def _channel(self, unit: str) -> int:
        if unit not in UNITS:
            raise InputError(f"unknown unit {unit!r}: choose one of {', '.join(UNITS)}")
        self.searcher.prepared(unit, DEFAULT_MODEL)
        return CHANNEL_NAMES.index(unit)

    def info(self) -> dict[str, Any]:
        snapshot = self.snapshot
        return {
            "path": str(self.path),
            "documents": snapshot.documents,
            "deleted": sum(len(part.deleted) for part in snapshot.parts),
            "units": list(self.units),
            "tagger": snapshot.manifest.settings.tagger,
            "segments": len(snapshot.parts),
            "bytes": sum(part.segment.bytes for part in snapshot.parts),
            "commits": snapshot.manifest.generation,
            "format": FORMAT,
            "analyser": snapshot.manifest.analyser,
        }

    def add(self, documents: Iterable[DocumentLike]) -> None:
        """Add documents in one atomic commit. Each replaces any document with its id."""
        with self._lock, transaction(self.path, previous=self.snapshot) as writer:
            writer.manifest.require_this_analyser(self.path)
            _add(writer, documents)
            self._snapshot = writer.commit()

    def delete(self, ids: str | Iterable[str]) -> int:
        """Delete documents, with their pages and passages, in one atomic commit; return how many went."""
        wanted = [as_id(one) for one in (ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids])]
        with self._lock, transaction(self.path, previous=self.snapshot) as writer:
            writer.manifest.require_this_analyser(self.path)
            deletion = delete_named(writer, wanted)
            self._snapshot = writer.commit()
        return deletion.documents

    def refresh(self) -> bool:
        """Move to the last commit; return whether there was a newer one. Hits in hand stay valid."""
        with self._lock:
            before = self.snapshot
            self._snapshot = Snapshot.latest(self.path, before)
            return self._snapshot is not before

    def close(self) -> None:
        """Let go of the files. Each is unmapped once no hit refers to it."""
        self._snapshot = self._searcher = None

    def __enter__(self) -> "Index":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"


def build_index(
    documents: Iterable[DocumentLike],
    path: PathLike,
    *,
    units: str | Sequence[str] | None = None,
    tagger: str | None = None,
    overwrite: bool = False,
) -> Index:
    """Create an index, with all units by default. If that fails, any index at the path stays as it was."""
    folder, settings = Path(path).absolute(), Settings().updated(units, tagger)
    with transaction(folder, create=True, overwrite=overwrite) as writer:
        if not overwrite and (folder / MANIFEST).exists():
            raise InputError(f"{folder} is already an index: open it, or pass overwrite=True")
        writer.configure(settings)
        _add(writer, documents)
        if not writer.parts:
            raise InputError("the collection is empty: there are no documents to index")
        return Index(writer.commit())


def open_index(path: PathLike) -> Index:
    """Open an index at its last commit, verifying its checksums."""
    snapshot = Snapshot.latest(Path(path).absolute())
    snapshot.manifest.require_this_analyser(snapshot.folder)
    return Index(snapshot)


def _add(writer: Writer, documents: Iterable[DocumentLike]) -> None:
    if isinstance(documents, str | os.PathLike | Mapping | Document) or not isinstance(documents, Iterable):
        raise InputError("expected a list of documents; to index files, use arsearch.index_files")
    new = writer.build(Entry(FROM_PYTHON, number, as_document(item)) for number, item in enumerate(documents, 1))
    for reason in admit(writer, new, (), {}, replace=True).rejected.values():
        raise InputError(reason)
    drop_outdated_pieces(writer, new, FROM_PYTHON, recut=False)
