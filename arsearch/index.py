"""The public face of an index: create, open, search and change it."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from arsearch.compute.kernels import mode
from arsearch.documents import Document, DocumentLike, as_documents, as_id
from arsearch.errors import InputError
from arsearch.indexing.channels import NUMBER_OF
from arsearch.indexing.clashes import FROM_PYTHON, admit
from arsearch.indexing.families import delete_named, drop_outdated_pieces
from arsearch.indexing.manifest import FORMAT, MANIFEST
from arsearch.indexing.segment import Entry
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.synonyms import SynonymSource
from arsearch.indexing.units import UNITS, VECTOR, FieldChoice, Settings
from arsearch.indexing.writer import Writer, transaction
from arsearch.meaning.embedder import EmbedChoice, Embedder, embedder_for
from arsearch.meaning.reranker import RerankChoice, Reranker
from arsearch.retrieval.assist.completions import complete
from arsearch.retrieval.assist.similar import similar_query
from arsearch.retrieval.assist.suggestions import suggest
from arsearch.retrieval.fields import LiveFields
from arsearch.retrieval.query.tree import Query
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL
from arsearch.retrieval.rescoring.expansion import Expansion
from arsearch.retrieval.rescoring.nearness import without_vectors
from arsearch.retrieval.results import inspection
from arsearch.retrieval.results.concordance import CONTEXT, Line, concordance
from arsearch.retrieval.results.hits import Hit, Hits
from arsearch.retrieval.results.sorting import Sort
from arsearch.retrieval.searcher import USUAL, Options, Searcher

type PathLike = str | os.PathLike[str]
# A first run that opens an index compiles these packages' kernels first, the slowest to compile at the head.
SEARCHING = "arsearch.retrieval.query", "arsearch.retrieval.ranking.engine:_rank", "arsearch.retrieval"


class Index:
    """An open index, safe to share between threads.

    It sees the commit that was last when it opened, and its own changes. `refresh` moves it on.
    """

    def __init__(self, snapshot: Snapshot, embedder: Embedder | None = None) -> None:
        self.path, self._embedder = snapshot.folder, embedder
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
            searcher = self._searcher = Searcher(self.snapshot, searcher)
        return searcher

    @property
    def units(self) -> tuple[str, ...]:
        settings = self.snapshot.manifest.settings
        return (*settings.units, VECTOR) if settings.embed else settings.units

    @property
    def embedder(self) -> Embedder:
        """The model of the index's vectors. Another writer may have changed it since the index was opened."""
        recorded = self.snapshot.manifest.settings.embed
        return self._embedder if self._embedder and self._embedder.name == recorded else Embedder(recorded)

    def search(
        self,
        query: str | Query,
        k: int = 10,
        unit: str = ALL,
        model: str = DEFAULT_MODEL,
        *,
        where: Mapping[str, Any] | None = None,
        offset: int = 0,
        match: str | None = None,
        sort: Sort | None = None,
        group: str | None = None,
        strict: bool = False,
        expand: bool = False,
        rerank: RerankChoice = False,
        k1: float | None = None,
        b: float | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Hits:
        """Return the best k hits after the first `offset`. A string is plain text, never syntax.

        `match="all"` needs every word. `sort="-year"` orders by a field, and `group="parent"` keeps the first hit
        for each value of one. `strict` corrects no word. `expand` reads the best documents again, which is slower
        and ranks better. `rerank` also asks a model: True, a name, a folder, or a function of a query and texts.
        `k1`, `b` and `weights` replace the ranking's own.
        """
        searcher, options = self.searcher, USUAL
        if (
            where is not None
            or match is not None
            or sort is not None
            or group is not None
            or strict
            or expand
            or rerank
        ):
            options = _options(where, match, sort, group, strict, expand, rerank)
        if searcher.has_vectors:
            unit, weights, nearness = without_vectors(unit, weights, self.embedder)
            options = options._replace(nearness=nearness)
        return searcher.search(query, k, offset, searcher.prepared(unit, model, k1, b, weights), options)

    def search_many(
        self,
        texts: Iterable[str | Query],
        k: int = 10,
        unit: str = ALL,
        model: str = DEFAULT_MODEL,
        *,
        where: Mapping[str, Any] | None = None,
        match: str | None = None,
        sort: Sort | None = None,
        group: str | None = None,
        strict: bool = False,
        expand: bool = False,
        rerank: RerankChoice = False,
        k1: float | None = None,
        b: float | None = None,
        weights: Mapping[str, float] | None = None,
        scheduler: str | None = None,
    ) -> list[Hits]:
        """Search for each query, on all cores, or on the Dask cluster at `scheduler`."""
        if isinstance(texts, str | Query):
            raise InputError("search_many takes a list of queries; for one, use search")
        searcher, options = self.searcher, _options(where, match, sort, group, strict, expand, rerank)
        if searcher.has_vectors:
            unit, weights, nearness = without_vectors(unit, weights, self.embedder)
            options = options._replace(nearness=nearness)
        prepared = searcher.prepared(unit, model, k1, b, weights)
        if not scheduler:
            return searcher.search_many(list(texts), k, prepared, options)
        from arsearch.cluster.searching import search_on_cluster

        return search_on_cluster(scheduler, searcher, list(texts), k, prepared, options)

    def concordance(
        self,
        query: str | Query,
        *,
        where: Mapping[str, Any] | None = None,
        match: str | None = None,
        context: int = CONTEXT,
    ) -> Iterator[Line]:
        """Yield every occurrence of the query's words and phrases in its matches, in document order."""
        searcher = self.searcher
        return concordance(searcher.request(query, searcher.by_lemma(), Options(where, match, strict=True)), context)

    def similar(self, document_id: str, k: int = 10, *, offset: int = 0) -> Hits:
        """Return the documents most like one of the index's own."""
        searcher = self.searcher
        number = searcher.engine.number_of(as_id(document_id))
        if number is None:
            raise InputError(f"no document has the id {document_id!r}")
        query = similar_query(searcher.engine, number)
        return searcher.search(query, k, offset, searcher.prepared(ALL, DEFAULT_MODEL), Options(strict=True))

    def view(self, document_id: str, query: str | Query = "") -> Hit | None:
        """Return a document as an unranked hit, to show it with a query's words highlighted."""
        searcher = self.searcher
        number = searcher.engine.number_of(as_id(document_id))
        request = searcher.request(query, searcher.prepared(ALL, DEFAULT_MODEL))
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
        searcher = self.searcher
        self._channel(unit)
        return inspection.postings(searcher.request(text, searcher.prepared(unit, DEFAULT_MODEL)))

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
        return NUMBER_OF[unit]

    def info(self) -> dict[str, Any]:
        snapshot = self.snapshot
        return {
            "path": str(self.path),
            "documents": snapshot.documents,
            "deleted": sum(len(part.deleted) for part in snapshot.parts),
            "units": list(self.units),
            "tagger": snapshot.manifest.settings.tagger,
            "embed": snapshot.manifest.settings.embed or None,
            "fields": self._described_fields(),
            "synonyms": len(snapshot.manifest.synonyms),
            "segments": len(snapshot.parts),
            "bytes": sum(part.segment.bytes for part in snapshot.parts),
            "commits": snapshot.manifest.generation,
            "format": snapshot.manifest.format,
            "analyser": snapshot.manifest.analyser,
        }

    def _described_fields(self) -> list[dict[str, Any]]:
        """An older format has no columns to tell them by."""
        fields = LiveFields(self.snapshot)
        return [
            {
                "name": field.name,
                "kinds": [kind.name.lower() for kind in field.kinds],
                "documents": field.documents,
                "searched": fields.is_searched(field),
            }
            for field in (fields.all if self.snapshot.manifest.format == FORMAT else ())
        ]

    def add(self, documents: Iterable[DocumentLike], *, wait: float | None = None) -> None:
        """Add documents in one atomic commit. Each replaces any document with its id."""
        with self._lock, transaction(self.path, previous=self.snapshot, wait=wait) as writer:
            writer.manifest.require_this_analyser(self.path)
            writer.embed_with(self._embedder)
            _add(writer, documents, row_numbers=not len(self))
            self._snapshot = writer.commit()

    def delete(self, ids: str | Iterable[str], *, wait: float | None = None) -> int:
        """Delete documents, with their pages and passages, in one atomic commit; return how many went."""
        wanted = [as_id(one) for one in (ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids])]
        with self._lock, transaction(self.path, previous=self.snapshot, wait=wait) as writer:
            writer.manifest.require_this_analyser(self.path)
            deletion = delete_named(writer, wanted)
            self._snapshot = writer.commit()
        return deletion.documents

    def set_synonyms(self, synonyms: SynonymSource, *, wait: float | None = None) -> None:
        """Replace the index's synonyms by those of a file, or by some groups, in one commit."""
        with self._lock, transaction(self.path, previous=self.snapshot, wait=wait) as writer:
            writer.set_synonyms(synonyms)
            self._snapshot = writer.commit()

    def refresh(self) -> bool:
        """Move to the last commit; return whether there was a newer one. Hits in hand stay valid."""
        with self._lock:
            before = self.snapshot
            self._snapshot = Snapshot.latest(self.path, before)
            return self._snapshot is not before

    def close(self) -> None:
        """Let go of the files. Each is unmapped once no hit refers to it."""
        self._snapshot = self._searcher = None

    def __enter__(self) -> Index:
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
    fields: FieldChoice | None = None,
    synonyms: SynonymSource | None = None,
    embed: EmbedChoice = None,
    overwrite: bool = False,
    wait: float | None = None,
) -> Index:
    """Create an index, by default of all units and every text field. If that fails, the path stays as it was.

    `embed` adds the unit `vector`: it is True, a model's name or folder, or a function from texts to vectors.
    """
    embedder = Embedder.chosen(embed)
    folder, settings = Path(path).absolute(), Settings().updated(units, tagger, fields, embedder)
    with transaction(folder, create=True, overwrite=overwrite, wait=wait) as writer:
        if not overwrite and (folder / MANIFEST).exists():
            raise InputError(f"{folder} is already an index: open it, or pass overwrite=True")
        writer.configure(settings)
        writer.embed_with(embedder)
        writer.set_synonyms(synonyms)
        _add(writer, documents, row_numbers=True)
        return Index(writer.commit(), embedder)


def open_index(path: PathLike, *, embed: EmbedChoice = None) -> Index:
    """Open an index at its last commit. If a function made its vectors, pass it as `embed`."""
    mode.foreseen = SEARCHING
    snapshot = Snapshot.latest(Path(path).absolute())
    snapshot.manifest.require_this_analyser(snapshot.folder)
    embedder = Embedder.chosen(embed)
    return Index(snapshot, embedder and embedder_for(snapshot.manifest.settings.embed, embedder))


def _options(
    where: Mapping[str, Any] | None,
    match: str | None,
    sort: Sort | None,
    group: str | None,
    strict: bool,
    expand: bool,
    rerank: RerankChoice,
) -> Options:
    rescorers = (Expansion(),) if expand else ()
    return Options(where, match, sort, group, rescorers, strict, Reranker(rerank) if rerank else None)


def _add(writer: Writer, documents: Iterable[DocumentLike], row_numbers: bool) -> None:
    if isinstance(documents, str | os.PathLike | Mapping | Document) or not (
        isinstance(documents, Iterable) or hasattr(documents, "to_batches")
    ):
        raise InputError("expected a list of documents; to index files, use arsearch.index_files")
    numbered = enumerate(as_documents(documents, row_numbers=row_numbers), 1)
    new = writer.build(Entry(FROM_PYTHON, number, document) for number, document in numbered)
    for reason in admit(writer, new, (), {}, replace=True).rejected.values():
        raise InputError(reason)
    drop_outdated_pieces(writer, new, FROM_PYTHON, recut=False)
