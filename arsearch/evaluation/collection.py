"""A test collection: an index, with the topics that have judgments."""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.evaluation.judgments import Judgments, read_judgments
from arsearch.evaluation.runs import trec_id
from arsearch.evaluation.topics import read_topics
from arsearch.index import Index, PathLike, open_index
from arsearch.maintenance import index_files
from arsearch.sources.formats import format_of_name

# Given a step's description and size, yields a function to call with each further amount done.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], object]]]


def no_progress(description: str, total: int | None) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _: None)


class DocumentIds:
    """Ids as a TREC run spells them, under the engine's numbers. Ids that the index lacks get later numbers."""

    def __init__(self, index: Index) -> None:
        parts = index.searcher.engine.parts
        stored = [name for part in parts for name in part.segment.ids.texts()]
        live = [flag for part in parts for flag in part.live.tolist()]
        self.names = list(map(trec_id, stored))
        self.are_as_stored = self.names == stored
        self.indexed = {name: number for number, name in enumerate(self.names) if live[number]}
        if len(self.indexed) < len(index):
            raise InputError("two ids differ only in having %20 for a space, and a TREC run cannot tell them apart")
        self._others: dict[str, int] = {}

    def number(self, name: str) -> int:
        if name in self.indexed:
            return self.indexed[name]
        if name not in self._others:
            self._others[name] = len(self.names)
            self.names.append(name)
        return self._others[name]

    def places(self) -> Array:
        """Return each document's place in the order of ids."""
        return np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))


class Collection:
    """The queries to run are the judged topics. As in trec_eval, a judged document counts even if not indexed."""

    def __init__(
        self, name: str, index: Index, topics: Mapping[str, str], judgments: Judgments, files: Mapping[str, Path]
    ) -> None:
        self.name, self.index, self.files = name, index, dict(files)
        self.ids, self.notes = DocumentIds(index), list[str]()
        texts = {trec_id(topic): text for topic, text in topics.items()}
        self.require_overlap("queries", "the judgments", judgments, "the topics", texts)
        self.queries = {query: text for query, text in texts.items() if query in judgments}
        self.judgments = {query: judgments[query] for query in self.queries}
        judged = {document: None for grades in self.judgments.values() for document in grades}
        self.require_overlap("documents", "the judgments", judged, "the collection", self.ids.indexed)
        self.note_missing("judged queries are not among the topics, and are left out", judgments, texts)
        self.note_missing("topics have no judgments, and are left out", texts, judgments)
        self.note_missing("judged documents are not in the collection, and count as missed", judged, self.ids.indexed)
        answerable = {query: None for query, grades in self.judgments.items() if max(grades.values()) > 0}
        self.note_missing("queries have no relevant document, and score zero", self.queries, answerable)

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
            self.notes.append(f"{len(missing):,} of {len(wanted):,} {remark} (the first is {missing[0]:.100})")
            logging.getLogger("arsearch.evaluation").warning("%s", self.notes[-1])

    def checksums(self) -> dict[str, str]:
        """Return the SHA-256 of each input file. An index that was given stands for its stored documents."""
        checksums = {}
        for role, path in self.files.items():
            with path.open("rb") as file:
                checksums[f"{role} ({path.name})"] = hashlib.file_digest(file, "sha256").hexdigest()
        if "corpus" not in self.files:
            digest = hashlib.sha256()
            for document in self.index:
                digest.update(f"{document.id}\0{document.title}\0{document.text}\0".encode())
            checksums["indexed documents"] = digest.hexdigest()
        return checksums


@contextmanager
def open_collection(
    folder: PathLike | None = None,
    *,
    split: str = "test",
    index: Index | PathLike | None = None,
    queries: PathLike | None = None,
    qrels: PathLike | None = None,
    tagger: str | None = None,
    progress: Progress = no_progress,
) -> Iterator[Collection]:
    """Open a BEIR folder, whose corpus is indexed in a temporary folder. Any part of it can be given instead."""
    if tagger and index is not None:
        raise InputError("an index keeps the tagger that it was made with: change it with arsearch rebuild")
    files = {
        "topics": Path(queries) if queries else _beir_file(folder, "queries"),
        "judgments": Path(qrels) if qrels else _beir_file(folder, f"qrels/{split}"),
    }
    topics, judgments = read_topics(files["topics"]), read_judgments(files["judgments"])
    with ExitStack() as stack:
        if index is None:
            files["corpus"] = _beir_file(folder, "corpus")
            index = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))) / "index"
            with progress("Indexing documents", None) as advance:
                for problem in index_files(files["corpus"], index, tagger=tagger, progress=advance).problems:
                    raise InputError(problem)
        if not isinstance(index, Index):
            index = stack.enter_context(open_index(index))
        yield Collection(Path(folder or index.path).resolve().name, index, topics, judgments, files)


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
