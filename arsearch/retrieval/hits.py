"""Search results. Their fields load on first use, from the commit that was searched."""

from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, overload

from arsearch.compute.kernels import Array
from arsearch.documents import Document
from arsearch.indexing.segment import Segment
from arsearch.retrieval.engine import Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.snippets import Excerpt, best_passage, excerpt

TITLE, BODY = 0, 1


class Hit:
    """One ranked document. `rank` counts from 1, across pages."""

    __slots__ = ("_passage", "_request", "number", "rank", "score")

    def __init__(self, request: Request, rank: int, score: float, number: int) -> None:
        self._request, self.rank, self.score, self.number = request, rank, score, number

    @property
    def _place(self) -> tuple[Segment, int]:
        return self._request.engine.locate(self.number)

    @property
    def id(self) -> str:
        return self._request.engine.id_of(self.number)

    @property
    def title(self) -> str:
        return Segment.title(*self._place)

    @property
    def metadata(self) -> dict[str, Any]:
        return Segment.metadata(*self._place)

    @property
    def document(self) -> Document:
        return Segment.document(*self._place)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def keyphrases(self) -> list[str]:
        """The document's indexed keyphrases, best first; none if the index lacks that unit."""
        return Segment.keyphrases(*self._place)

    @property
    def snippet(self) -> str:
        """The best passage, exactly as it stands in the text."""
        return self.passage.text

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """The (start, end) offsets in `snippet` of the words that match."""
        return self.passage.highlights

    @property
    def passage(self) -> Excerpt:
        if not hasattr(self, "_passage"):
            self._passage = best_passage(*self._field(BODY))
        return self._passage

    @property
    def highlighted_title(self) -> Excerpt:
        return excerpt(*self._field(TITLE))

    @property
    def highlighted_text(self) -> Excerpt:
        return excerpt(*self._field(BODY))

    def _field(self, field: int) -> tuple[Segment, Array, Array]:
        segment, number = self._place
        tokens = segment.tokens(2 * number + field, 2 * number + field + 1)
        return segment, tokens, self._request.marks(segment, tokens)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.rank, self.score, self.id) == (other.rank, other.score, other.id)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy leaves the index behind, and so has its fields loaded."""
        return SimpleNamespace, (), hit_record(self) | {"text": self.text}

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Hit(rank={self.rank}, id={self.id!r}, score={self.score:.4f})"


class Hits(Sequence[Hit]):
    """One page of hits, best first. It equals a list of the same hits."""

    __slots__ = ("_hits", "_offset", "_ranked", "request")

    def __init__(self, request: Request, ranked: Ranked, offset: int = 0) -> None:
        self.request, self._ranked, self._offset = request, ranked, offset
        self._hits: list[Hit] | None = None

    @property
    def total(self) -> int:
        """The number of documents that match, on all pages."""
        return self.request.total

    def _list(self) -> list[Hit]:
        if self._hits is None:
            scores, documents = self._ranked
            self._hits = [
                Hit(self.request, at + 1, scores[at], documents[at]) for at in range(self._offset, len(scores))
            ]
        return self._hits

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        return self._list()[index]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._list())

    def __len__(self) -> int:
        return max(len(self._ranked[0]) - self._offset, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Hits) and self._list() == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._list(),)

    def __add__(self, other: Iterable[Hit]) -> list[Hit]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Hit]) -> list[Hit]:
        return [*other, *self]

    def __repr__(self) -> str:
        return repr(self._list())


def hit_record(hit: Hit) -> dict[str, Any]:
    """The JSON form of a hit, for the command line and the API."""
    fields = ("rank", "id", "score", "title", "snippet", "highlights", "keyphrases", "metadata")
    return {field: getattr(hit, field) for field in fields}
