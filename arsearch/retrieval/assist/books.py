"""A book that was cut into pages or passages: its pieces in reading order, and its text put together again."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from arsearch.indexing.families import lineage
from arsearch.indexing.schema.fields import GRANDPARENT, PARENT
from arsearch.retrieval.query.tree import Query
from arsearch.retrieval.results.hits import Hit
from arsearch.retrieval.results.snippets import Excerpt
from arsearch.retrieval.searcher import Options, Searcher

# What cutting adds to a piece, to say where it stands.
PLACE_FIELDS = (PARENT, GRANDPARENT, "volume", "chapter", "page", "passage", "source_passage", "ocr")
PAGE_BREAK = "\n\n"


class Piece(NamedTuple):
    id: str
    number: int


class Place(NamedTuple):
    """Where a piece stands in its book. `position` counts from 1."""

    book: str
    position: int
    pieces: int
    previous: str | None
    next: str | None


class Book(NamedTuple):
    text: Excerpt
    pieces: list[tuple[int, Hit]]  # Each with the offset at which it starts.

    @property
    def metadata(self) -> dict[str, Any]:
        return {name: value for name, value in self.pieces[0][1].metadata.items() if name not in PLACE_FIELDS}


def book_of(document_id: str, metadata: Mapping[str, Any]) -> str | None:
    """Return the id of the whole that a document was cut from. A record's own field `parent` makes no book."""
    wholes = lineage(document_id, metadata)[1:3]
    return wholes[-1] if wholes else None


def place_of(searcher: Searcher, hit: Hit) -> Place | None:
    book = book_of(hit.id, hit.metadata)
    ids = [piece.id for piece in _pieces(searcher, book)] if book else []
    if not book or hit.id not in ids:
        return None
    at = ids.index(hit.id)
    return Place(book, at + 1, len(ids), ids[at - 1] if at else None, ids[at + 1] if ids[at + 1 :] else None)


def whole_book(searcher: Searcher, book: str, query: Query) -> Book | None:
    """Join a book's pieces, with a query's words highlighted; or return None if nothing was cut from this id."""
    request = searcher.request(query, searcher.by_lemma())
    texts, highlights, pieces = list[str](), list[tuple[int, int]](), list[tuple[int, Hit]]()
    size, last_page = 0, None
    for piece in _pieces(searcher, book):
        hit = Hit(request, 0, 0.0, piece.number)
        text, metadata = hit.highlighted_text, hit.metadata
        # Passages keep the space between them, and pages do not.
        page = metadata[PARENT] if "passage" in metadata else piece.id
        gap = PAGE_BREAK if pieces and page != last_page else ""
        start = size + len(gap)
        texts += [gap, text.text]
        highlights += [(start + low, start + high) for low, high in text.highlights]
        pieces.append((start, Hit(request, 0, 0.0, piece.number)))  # One that holds no marks.
        size, last_page = start + len(text.text), page
    return Book(Excerpt("".join(texts), highlights), pieces) if pieces else None


def _pieces(searcher: Searcher, book: str) -> list[Piece]:
    engine, numbers = searcher.engine, set[int]()
    for field in (PARENT, GRANDPARENT):
        request = searcher.request("", searcher.by_lemma(), Options(where={field: [book]}))
        for start, own in zip(engine.starts, request.matches, strict=False):
            numbers.update(start + number for number in own.tolist())
    pieces = (Piece(engine.ids.text(number), number) for number in sorted(numbers))
    cut = (piece for piece in pieces if piece.id.startswith(f"{book}#"))
    return sorted(cut, key=lambda piece: _reading_order(piece.id.removeprefix(f"{book}#")))


def _reading_order(cuts: str) -> list[list[float]]:
    """By the numbers in `page=10#2`. A cut without one, such as `end`, comes last."""
    return [[float(digits) for digits in re.findall(r"\d+", cut)] or [math.inf] for cut in cuts.split("#")]
