"""Turn the library's results into the shapes that `schemas` describes."""

import dataclasses
import functools
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from arsearch.index import Index
from arsearch.indexing.segment import Segment
from arsearch.retrieval.assist.books import Book, book_of, place_of
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.results.concordance import Line
from arsearch.retrieval.results.explain import explain
from arsearch.retrieval.results.hits import Hit, Hits

Answer = dict[str, Any]
KEPT_KEYPHRASE_LISTS = 10_000  # For each segment.


def results(hits: Hits, facets: Iterable[str] = (), facet_size: int = 0) -> Answer:
    counts = {
        field: [{"value": value, "count": count} for value, count in hits.facets(field, facet_size).items()]
        for field in facets
    }
    notes = hits.notes  # After the facets, which may add to them.
    return {
        "hits": [hit(hits.request.engine, own) for own in hits],
        "total": hits.total,
        "matches": hits.request.total,
        "facets": counts,
        "notes": list(map(str, notes)),
        "note_details": [{"kind": note.kind, "details": note.details} for note in notes],
        "suggestion": None,
    }


def hit(engine: Engine, found: Hit) -> Answer:
    """Every key of the command line's `hit_record`, and some more."""
    part, number = engine.locate(found.number)
    own_id, metadata, title, passage = found.id, found.metadata, found.highlighted_title, found.passage
    return {
        "rank": found.rank,
        "id": own_id,
        "score": found.score,
        "title": title.text,
        "title_highlights": title.highlights,
        "field": found.field,
        "snippet": passage.text,
        "highlights": passage.highlights,
        "is_cut_before": passage.is_cut_before,
        "is_cut_after": passage.is_cut_after,
        "keyphrases": engine.segments[part].derived(_keyphrase_cache)(number),
        "metadata": metadata,
        "group_size": found.group_size,
        "book": book_of(own_id, metadata),
        "other_matches": [
            {"field": field, "text": excerpt.text, "highlights": excerpt.highlights}
            for field, excerpt in (found.other_matches if metadata else ())
        ],
    }


def _keyphrase_cache(segment: Segment) -> Callable[[int], list[str]]:
    """Keyphrases are slow to write out. The reference is weak, so that a merged segment's file goes at once."""
    return functools.lru_cache(KEPT_KEYPHRASE_LISTS)(functools.partial(Segment.keyphrases, weakref.proxy(segment)))


def lookups(hits: Hits) -> list[Answer]:
    return list(map(dataclasses.asdict, explain(Hits(hits.request, ([], []))).lookups))


def document(index: Index, found: Hit) -> Answer:
    text, place = found.highlighted_text, place_of(index.searcher, found)
    return _described(index, found) | {
        "text": text.text,
        "highlights": text.highlights,
        "best": max(text.text.find(found.text_passage.text), 0),
        "place": place and place._asdict(),
        "pieces": [],
    }


def book(index: Index, book_id: str, whole: Book) -> Answer:
    return _described(index, whole.pieces[0][1]) | {
        "id": book_id,
        "keyphrases": [],
        "metadata": whole.metadata,
        "text": whole.text.text,
        "highlights": whole.text.highlights,
        "best": 0,
        "place": None,
        "pieces": [{"id": own.id, "start": start, "page": own.metadata.get("page")} for start, own in whole.pieces],
    }


def _described(index: Index, found: Hit) -> Answer:
    record = hit(index.searcher.engine, found)
    return {key: record[key] for key in ("id", "title", "title_highlights", "keyphrases", "metadata", "other_matches")}


def lines(index: Index, found: list[Line]) -> list[Answer]:
    titles = {own: viewed.title for own in {line.id for line in found} if (viewed := index.view(own))}
    return [line._asdict() | {"title": titles[line.id]} for line in found]
