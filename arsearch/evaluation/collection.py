"""A test collection: an index, with the topics that have judgments."""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.evaluation.document_ids import Ancestors, DocumentIds, ancestors_of, judged_wholes
from arsearch.evaluation.index_ranker import ids_by_number, searched_texts
from arsearch.evaluation.judgments import Judgments, as_judgments, read_judgments
from arsearch.evaluation.runs import trec_id
from arsearch.evaluation.topics import as_topics, parse_fields, read_topics
from arsearch.index import Index, PathLike, build_index, open_index
from arsearch.meaning.embedder import EmbedChoice
from arsearch.sources import SourceFile, read_documents
from arsearch.sources.formats import format_of_name
from arsearch.sources.passages import cut_passages

# Given a step's description and size, yields a function to call with each further amount done.
type Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], object]]]


def no_progress(description: str, total: int | None) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _: None)


class Collection:
    """The queries to run are the judged topics. As in trec_eval, a judged document counts even if not indexed.

    `ancestors` are given where the index does not keep them.
    """

    def __init__(
        self,
        name: str,
        index: Index,
        topics: Mapping[str, str],
        judgments: Judgments,
        files: Mapping[str, Path],
        ancestors: Ancestors | None = None,
    ) -> None:
        self.name, self.index, self.files, self.notes = name, index, dict(files), list[str]()
        self.settings: dict[str, object] = {}  # How it was read, for the report.
        texts = {trec_id(topic): text for topic, text in topics.items()}
        self.require_overlap("queries", "the judgments", judgments, "the topics", texts)
        self.queries = {query: text for query, text in texts.items() if query in judgments}
        self.judgments = {query: judgments[query] for query in self.queries}
        judged = {document: None for grades in self.judgments.values() for document in grades}
        self.ids = self._document_ids(judged, ancestors)
        self.require_overlap("documents", "the judgments", judged, "the collection", self.ids.indexed)
        self.note_missing("judged queries are not among the topics, and are left out", judgments, texts)
        self.note_missing("topics have no judgments, and are left out", texts, judgments)
        self.note_missing("judged documents are not in the collection, and count as missed", judged, self.ids.indexed)
        answerable = {query: None for query, grades in self.judgments.items() if max(grades.values()) > 0}
        self.note_missing("queries have no relevant document, and score zero", self.queries, answerable)

    def _document_ids(self, judged: Mapping[str, None], ancestors: Ancestors | None) -> DocumentIds:
        names = [trec_id(name) for name in ids_by_number(self.index) if name is not None]
        if judged.keys() <= set(names):
            return DocumentIds(names, {})
        if ancestors is None:
            ancestors = {trec_id(piece.id): own for piece in self.index if (own := ancestors_of(piece))}
        if wholes := judged_wholes(names, ancestors, judged):
            self.note("The judgments are of whole documents, so each is ranked by the best of its passages or pages")
        return DocumentIds(names, wholes)

    @cached_property
    def relevant(self) -> list[tuple[Array, Array]]:
        """For each query, the numbers of its relevant documents, in increasing order, and their grades."""
        pairs = (
            sorted((self.ids.number(document), grade) for document, grade in grades.items() if grade > 0)
            for grades in self.judgments.values()
        )
        return [(own[:, 0], own[:, 1]) for own in (np.array(one, np.int64).reshape(-1, 2) for one in pairs)]

    @staticmethod
    def require_overlap(
        kind: str, one_side: str, one: Mapping[str, object], other_side: str, other: Mapping[str, object]
    ) -> None:
        if one.keys().isdisjoint(other):
            first, second = (next(iter(ids), "") for ids in (one, other))
            raise InputError(
                f"{one_side} and {other_side} have no {kind} in common:"
                f" an id in {one_side} is {first!r:.100}, and one in {other_side} is {second!r:.100}"
            )

    def note_missing(self, remark: str, wanted: Mapping[str, object], present: Mapping[str, object]) -> None:
        if missing := [name for name in wanted if name not in present]:
            self.note(f"{len(missing):,} of {len(wanted):,} {remark} (the first is {missing[0]:.100})")

    def note(self, remark: str) -> None:
        self.notes.append(remark)
        logging.getLogger("arsearch.evaluation").warning("%s", remark)

    def checksums(self) -> dict[str, str]:
        """Return the SHA-256 of each input file. What was given as no file stands for its content."""
        checksums = {}
        for role, path in self.files.items():
            with path.open("rb") as file:
                checksums[f"{role} ({path.name})"] = hashlib.file_digest(file, "sha256").hexdigest()
        for role, content in (("topics", self.queries), ("judgments", self.judgments)):
            if role not in self.files:
                checksums[role] = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        if "corpus" not in self.files:
            digest = hashlib.sha256()
            for name, texts in searched_texts(self.index):
                digest.update("\0".join([name, *texts, ""]).encode())
            checksums["indexed documents"] = digest.hexdigest()
        return checksums


@contextmanager
def open_collection(
    folder: PathLike | None = None,
    *,
    split: str = "test",
    index: Index | PathLike | None = None,
    queries: object = None,
    qrels: object = None,
    topic_fields: str | Iterable[str] | None = None,
    tagger: str | None = None,
    passages: int | None = None,
    embed: EmbedChoice = None,
    progress: Progress = no_progress,
) -> Iterator[Collection]:
    """Open a BEIR folder, whose corpus is indexed in a temporary folder. Any part of it can be given instead."""
    if tagger and index is not None:
        raise InputError("an index keeps the tagger that it was made with: change it with arsearch rebuild")
    if passages is not None and not (isinstance(passages, int) and passages > 0):
        raise InputError(f"a passage must have a whole number of words, 1 or more, not {passages!r}")
    if passages and index is not None:
        raise InputError("an index keeps the passages that it was made with: make another with arsearch index")
    parts = {
        "topics": _beir_file(folder, "queries") if queries is None else queries,
        "judgments": _beir_file(folder, f"qrels/{split}") if qrels is None else qrels,
    }
    files = {role: Path(part) for role, part in parts.items() if isinstance(part, str | os.PathLike)}
    fields = parse_fields(topic_fields)
    topics = read_topics(files["topics"], fields) if "topics" in files else as_topics(queries, fields)
    judgments = read_judgments(files["judgments"]) if "judgments" in files else as_judgments(qrels)
    with ExitStack() as stack:
        ancestors: dict[str, list[str]] | None = None
        if index is None:
            files["corpus"], ancestors = _beir_file(folder, "corpus"), {}
            scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            with progress("Indexing documents", None) as advance:
                documents = _titles_and_texts(files["corpus"], passages, ancestors, advance)
                index = stack.enter_context(build_index(documents, Path(scratch, "index"), tagger=tagger, embed=embed))
        elif not isinstance(index, Index):
            index = stack.enter_context(open_index(index, embed=embed))
        elif embed is not None:
            raise InputError("an index that is open has its own model: pass embed to open_index")
        collection = Collection(Path(folder or index.path).resolve().name, index, topics, judgments, files, ancestors)
        collection.settings = {"topic fields": fields, "passages": passages, "embed": index.embedder.name}
        yield collection


def _titles_and_texts(
    corpus: Path, passages: int | None, ancestors: dict[str, list[str]], advance: Callable[[int], object]
) -> Iterator[Document]:
    """Yield the documents without their other fields, which may hold the answers. Fill in the `ancestors`."""
    lines: dict[str, int] = {}
    for line, document in read_documents(SourceFile(corpus, corpus.name)):
        if document.id in lines:
            raise InputError(f"{corpus}:{line}: the id {document.id!r:.100} is also on line {lines[document.id]}")
        lines[document.id] = line
        whole = Document(document.id, document.text, document.title)
        for piece in cut_passages(whole, passages) if passages else [whole]:
            if own := ancestors_of(piece) + ancestors_of(document):
                ancestors[trec_id(piece.id)] = own
            yield Document(piece.id, piece.text, piece.title)
        advance(1)


def _beir_file(folder: PathLike | None, name: str) -> Path:
    """Find a file of a BEIR folder under any suffix that arsearch reads."""
    if folder is None:
        raise InputError("give a BEIR folder, or an index with queries and qrels")
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder; a BEIR folder has corpus.jsonl, queries.jsonl and qrels/test.tsv")
    is_split = "/" in name
    usual = Path(folder, name + (".tsv" if is_split else ".jsonl"))
    files = sorted(filter(format_of_name, usual.parent.glob("*")))
    found = [usual] if usual in files else [f for f in files if f.name.lower().startswith(f"{usual.stem.lower()}.")]
    if len(found) != 1:
        others = ", ".join(file.name for file in found or files) or "none"
        raise InputError(f"{usual}: no such file; the {'splits' if is_split else 'files'} there are: {others:.200}")
    return found[0]
