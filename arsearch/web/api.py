"""The JSON API. Each request is answered from one commit: the last when it arrived."""

import threading
from collections import defaultdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from arsearch import __version__
from arsearch.errors import InputError
from arsearch.index import Index
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import UNITS
from arsearch.retrieval.query.filters import typed_limits
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, MODELS
from arsearch.retrieval.results.hits import Hit, Hits, hit_record
from arsearch.web import schemas

MAX_K, MAX_OFFSET, MAX_QUERY_CHARACTERS, MAX_COMPLETIONS = 100, 10_000, 2000, 20
MAX_FILTERS, MAX_FACETS, MAX_FACET_VALUES = 100, 20, 1000

Text = Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="The query, with any operators.")]
Count = Annotated[int, Query(ge=0, le=MAX_K, description="How many hits to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many hits to pass over first.")]
# In the query string, because a path cannot carry every id: a browser rewrites `a/../b`.
Id = Annotated[str, Query(alias="id", description="A document's id.")]

# Describing hits is many short kernel calls. Threads that did it together would only pass the GIL back and forth.
_describing = threading.Lock()


async def _refuse_unknown_parameters(request: Request) -> None:
    """A mistyped filter that was ignored would return hits that it should have removed."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    if unknown := [name for name in request.query_params if name not in known]:
        raise HTTPException(
            422, f"unknown parameter {unknown[0]!r:.100}: this route takes {', '.join(known) or 'none'}"
        )


router = APIRouter(
    prefix="/api",
    dependencies=[Depends(_refuse_unknown_parameters)],
    responses={"4XX": {"model": schemas.Problem, "description": "A bad request."}},
)


class Follower:
    """Follows an index's commits. The `Index` that it hands out never moves to another."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock = Index(index.snapshot), threading.Lock()

    def latest(self) -> Index:
        with self._lock:
            snapshot = Snapshot.latest(self._index.path, self._index.snapshot)
            snapshot.require_unchanged()
            if snapshot is not self._index.snapshot:
                self._index = Index(snapshot)
            return self._index


def _latest(request: Request) -> Index:
    return request.app.state.follower.latest()


@router.get("/search", response_model=schemas.Results)
def search(
    request: Request,
    q: Text = "",
    k: Count = 10,
    offset: Offset = 0,
    unit: Annotated[str, Query(description=f"{ALL}, or any of {', '.join(UNITS)}, joined by commas.")] = ALL,
    model: Annotated[str, Query(description=" or ".join(MODELS) + ".")] = DEFAULT_MODEL,
    filters: Annotated[
        list[str] | None,
        Query(
            alias="filter",
            max_length=MAX_FILTERS,
            description="field:value, field:low..high, or field:=value for a value that looks like a range."
            " Repeat it for other fields, which must all hold, or for other values of one, of which any will do.",
        ),
    ] = None,
    match: Annotated[Literal["any", "all"] | None, Query(description="The plain words that a hit needs.")] = None,
    sort: Annotated[str | None, Query(description="A field to order by; -field for descending.")] = None,
    group: Annotated[str | None, Query(description="Keep the first hit for each value of this field.")] = None,
    facet: Annotated[
        list[str] | None, Query(max_length=MAX_FACETS, description="A field to count the matches by. Repeatable.")
    ] = None,
    facet_size: Annotated[int, Query(ge=0, le=MAX_FACET_VALUES, description="The most values of each facet.")] = 10,
    strict: Annotated[bool, Query(description="Correct no word.")] = False,
    expand: Annotated[bool, Query(description="Take slower steps that rank better.")] = False,
) -> dict[str, Any]:
    """Rank the documents for a query."""
    index = _latest(request)
    # A plus sign in an address arrives as a space.
    hits = index.search(
        parse_query(q),
        k,
        unit.replace(" ", ","),
        model,
        where=_where(filters or []),
        offset=offset,
        match=match,
        sort=sort or None,
        group=group or None,
        strict=strict,
        expand=expand,
    )
    facets = {
        field: [{"value": value, "count": count} for value, count in hits.facets(field, facet_size).items()]
        for field in facet or ()
    }
    return _results(hits) | {"facets": facets, "notes": hits.notes, "suggestion": index.suggest(q)}


def _where(filters: list[str]) -> dict[str, Any]:
    values, ranges = defaultdict[str, list[str]](list), defaultdict[str, dict[str, str]](dict)
    for text in filters:
        field, colon, value = text.partition(":")
        if not colon:
            raise InputError(f"a filter is written field:value, not {text!r:.100}")
        if not value.startswith("=") and (limits := typed_limits(value)) is not None:
            ranges[field] |= limits
        else:
            values[field].append(value.removeprefix("="))
    if both := values.keys() & ranges.keys():
        raise InputError(f"filter {min(both)!r:.100} by values or by a range, not by both")
    return {**values, **ranges}


@router.get("/complete", response_model=schemas.Completions)
def complete(
    request: Request,
    q: Text = "",
    k: Annotated[int, Query(ge=0, le=MAX_COMPLETIONS, description="How many completions to return.")] = 8,
) -> dict[str, Any]:
    """Continue a query with the documents' frequent words and phrases."""
    return {"completions": _latest(request).complete(q, k)}


@router.get("/document", response_model=schemas.Document)
def document(request: Request, document_id: Id, q: Text = "") -> dict[str, Any]:
    """Return a whole document, with a query's words highlighted."""
    hit = _found(_latest(request), document_id, q)
    text = hit.highlighted_text
    return _hit(hit) | {"text": text.text, "highlights": text.highlights}


@router.get("/similar", response_model=schemas.Results)
def similar(request: Request, document_id: Id, k: Count = 10, offset: Offset = 0) -> dict[str, Any]:
    """Rank the documents that are most like one of the index's own."""
    index = _latest(request)
    return _results(index.similar(_found(index, document_id).id, k, offset=offset))


@router.get("/info", response_model=schemas.Info)
def info(request: Request) -> dict[str, Any]:
    """Describe the index."""
    return _latest(request).info() | {"version": __version__}


def _found(index: Index, document_id: str, text: str = "") -> Hit:
    hit = index.view(document_id, parse_query(text))
    if hit is None:
        raise HTTPException(404, "no document has this id")
    return hit


def _results(hits: Hits) -> dict[str, Any]:
    with _describing:
        described = [_hit(hit) for hit in hits]
    return {"hits": described, "total": hits.total}


def _hit(hit: Hit) -> dict[str, Any]:
    return hit_record(hit) | {
        "title_highlights": hit.highlighted_title.highlights,
        "is_cut_before": hit.passage.is_cut_before,
        "is_cut_after": hit.passage.is_cut_after,
    }
