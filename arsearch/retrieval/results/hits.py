"""Search results. Their fields load on first use, from the commit that was searched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, overload

from arsearch.analysis.text import BODY_SPAN, OTHER_SPANS, TITLE_SPAN
from arsearch.documents import Document
from arsearch.indexing.segment import Segment
from arsearch.retrieval.matching.reading import Reader
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.facets import facets
from arsearch.retrieval.results.groups import Groups
from arsearch.retrieval.results.highlights import Marks, mark
from arsearch.retrieval.results.snippets import Excerpt, excerpt

_OWN_KEYS = ("rank", "id", "score", "title", "text", "snippet", "field")


class FieldMatch(NamedTuple):
    field: str
    excerpt: Excerpt


class Hit(Mapping[str, Any]):
    """One ranked document. `rank` counts from 1, across pages.

    As a mapping it is one flat row, so `dict(hit)` and `pandas.DataFrame(hits)` work.
    """

    __slots__ = ("_groups", "_marks", "_passage", "_request", "_row", "number", "rank", "score")

    def __init__(self, request: Request, rank: int, score: float, number: int, groups: Groups | None = None) -> None:
        self._request, self.rank, self.score, self.number, self._groups = request, rank, score, number, groups
        self._marks: tuple[Reader, Marks] | None = None
        self._passage: Excerpt | None = None
        self._row: dict[str, Any] | None = None

    @property
    def _place(self) -> tuple[Segment, int]:
        part, number = self._request.engine.locate(self.number)
        return self._request.engine.segments[part], number

    @property
    def id(self) -> str:
        return self._request.engine.ids.text(self.number)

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
    def group_size(self) -> int:
        """The number of matches that this hit stands for."""
        return self._groups.size(self.number) if self._groups else 1

    @property
    def snippet(self) -> str:
        """The best passage, exactly as it stands in the text; or in another field, if the match is only there."""
        return self.passage.text

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """The (start, end) offsets in `snippet` of the words that match."""
        return self.passage.highlights

    @property
    def passage(self) -> Excerpt:
        if self._passage is None:
            reader, marks = self._marked()
            others = [] if marks.in_span.item(0, BODY_SPAN) else self._matching_spans()
            span = next((span for span in others if span >= OTHER_SPANS), BODY_SPAN)
            self._passage = excerpt(reader, marks, span, is_whole=False)
        return self._passage

    @property
    def field(self) -> str | None:
        """The name of the field that matches best, or None if no word does."""
        spans = self._matching_spans()
        return self._field_name(spans[0]) if spans else None

    @property
    def text_passage(self) -> Excerpt:
        """The best passage of the text, or its opening."""
        return excerpt(*self._marked(), BODY_SPAN, is_whole=False)

    @property
    def other_matches(self) -> list[FieldMatch]:
        """Each value that has some of the query's words, besides the title and the text; the best first."""
        return [
            FieldMatch(self._field_name(span), excerpt(*self._marked(), span, is_whole=False))
            for span in self._matching_spans()
            if span >= OTHER_SPANS
        ]

    @property
    def highlighted_title(self) -> Excerpt:
        return excerpt(*self._marked(), TITLE_SPAN, is_whole=True)

    @property
    def highlighted_text(self) -> Excerpt:
        return excerpt(*self._marked(), BODY_SPAN, is_whole=True)

    def _marked(self) -> tuple[Reader, Marks]:
        if self._marks is None:
            part, number = self._request.engine.locate(self.number)
            reader = self._request.matcher.reader(part, number)
            self._marks = reader, mark(reader, self._request.matcher.plan, number)
        return self._marks

    def _matching_spans(self) -> list[int]:
        """The spans with the most different query words come first, and a root counts less."""
        found, exact = self._marked()[1].in_span.tolist()
        spans = [span for span, bits in enumerate(found) if bits]
        return sorted(spans, key=lambda span: -found[span].bit_count() - exact[span].bit_count())

    def _field_name(self, span: int) -> str:
        return self._place[0].field_of(self._marked()[1].first_span + span)

    def to_dict(self) -> dict[str, Any]:
        """Return the hit's own fields, and then the metadata. A name that both have becomes `metadata.name`."""
        row = {key: getattr(self, key) for key in _OWN_KEYS}
        return row | {f"metadata.{key}" if key in row else key: value for key, value in self.metadata.items()}

    def _as_row(self) -> dict[str, Any]:
        self._row = self._row or self.to_dict()
        return self._row

    def __getitem__(self, key: str) -> Any:
        return self._as_row()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._as_row())

    def __len__(self) -> int:
        return len(self._as_row())

    def __bool__(self) -> bool:
        return True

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

    __slots__ = ("_groups", "_hits", "_offset", "ranked", "request")

    def __init__(self, request: Request, ranked: Ranked, offset: int = 0, groups: Groups | None = None) -> None:
        self.request, self.ranked, self._offset, self._groups = request, ranked, offset, groups
        self._hits: list[Hit] | None = None

    @property
    def total(self) -> int:
        """The number of documents that match, or of their groups, on all pages."""
        return (self._groups or self.request).total

    @property
    def notes(self) -> list[Note]:
        """What was corrected, ignored or not understood."""
        return self.request.notes

    def facets(self, field: str, top: int | None = None) -> dict[Any, int]:
        """Count all the matching documents by their values of a field, the most frequent first."""
        return facets(self.request, field, top)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [hit.to_dict() for hit in self]

    def _list(self) -> list[Hit]:
        if self._hits is None:
            (scores, documents), places = self.ranked, range(self._offset, len(self.ranked[0]))
            self._hits = [Hit(self.request, at + 1, scores[at], documents[at], self._groups) for at in places]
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
        return max(len(self.ranked[0]) - self._offset, 0)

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
    fields = ("rank", "id", "score", "title", "field", "snippet", "highlights", "keyphrases", "metadata", "group_size")
    return {field: getattr(hit, field) for field in fields}
