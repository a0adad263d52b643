"""Turn the library's results into the shapes that `schemas` describes."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from arsearch.index import Index
from arsearch.retrieval.assist.books import Book, book_of, place_of
from arsearch.retrieval.results.concordance import Line
from arsearch.retrieval.results.explain import explain
from arsearch.retrieval.results.hits import Hit, Hits, hit_record

Answer = dict[str, Any]


def results(hits: Hits, facets: Iterable[str] = (), facet_size: int = 0) -> Answer:
    counts = {
        field: [{"value": value, "count": count} for value, count in hits.facets(field, facet_size).items()]
        for field in facets
    }
    notes = hits.notes  # After the facets, which may add to them.
    return {
        "hits": [hit(own) for own in hits],
        "total": hits.total,
        "matches": hits.request.total,
        "facets": counts,
        "notes": list(map(str, notes)),
        "note_details": [{"kind": note.kind, "details": note.details} for note in notes],
        "suggestion": None,
    }


def hit(found: Hit) -> Answer:
    record, passage = hit_record(found), found.passage
    return record | {
        "title_highlights": found.highlighted_title.highlights if record["title"] else [],
        "is_cut_before": passage.is_cut_before,
        "is_cut_after": passage.is_cut_after,
        "book": book_of(record["id"], record["metadata"]),
        "other_matches": [
            {"field": field, "text": excerpt.text, "highlights": excerpt.highlights}
            for field, excerpt in (found.other_matches if record["metadata"] else ())
        ],
    }


def lookups(hits: Hits) -> list[Answer]:
    return list(map(dataclasses.asdict, explain(Hits(hits.request, ([], []))).lookups))


def document(index: Index, found: Hit) -> Answer:
    text, place = found.highlighted_text, place_of(index.searcher, found)
    return _described(found) | {
        "text": text.text,
        "highlights": text.highlights,
        "best": max(text.text.find(found.text_passage.text), 0),
        "place": place and place._asdict(),
        "pieces": [],
    }


def book(book_id: str, whole: Book) -> Answer:
    return _described(whole.pieces[0][1]) | {
        "id": book_id,
        "keyphrases": [],
        "metadata": whole.metadata,
        "text": whole.text.text,
        "highlights": whole.text.highlights,
        "best": 0,
        "place": None,
        "pieces": [{"id": own.id, "start": start, "page": own.metadata.get("page")} for start, own in whole.pieces],
    }


def _described(found: Hit) -> Answer:
    record = hit(found)
    return {key: record[key] for key in ("id", "title", "title_highlights", "keyphrases", "metadata", "other_matches")}


def lines(index: Index, found: list[Line]) -> list[Answer]:
    titles = {own: viewed.title for own in {line.id for line in found} if (viewed := index.view(own))}
    return [line._asdict() | {"title": titles[line.id]} for line in found]
