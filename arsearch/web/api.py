"""The JSON API. Each request is answered from one commit: the last when it arrived."""

import threading
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request

from arsearch import __version__
from arsearch.index import Index
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.units import UNITS
from arsearch.retrieval.hits import Hit, Hits, hit_record
from arsearch.retrieval.query import parse_query
from arsearch.retrieval.rankings import ALL, DEFAULT_MODEL, MODELS
from arsearch.web import schemas

MAX_K, MAX_OFFSET, MAX_QUERY_CHARACTERS, MAX_COMPLETIONS = 100, 10_000, 2000, 20

Text = Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="The query, with any operators.")]
Count = Annotated[int, Query(ge=0, le=MAX_K, description="How many hits to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many hits to pass over first.")]
# In the query string, because a path cannot carry every id: a browser rewrites `a/../b`.
Id = Annotated[str, Query(alias="id", description="A document's id.")]

# Describing hits is many short kernel calls. Threads that did it together would only pass the GIL back and forth.
_describing = threading.Lock()

router = APIRouter(prefix="/api", responses={"4XX": {"model": schemas.Problem, "description": "A bad request."}})


class Follower:
    """Follows an index's commits. The `Index` that it hands out never moves to another."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock = Index(index.snapshot), threading.Lock()

    def latest(self) -> Index:
        with self._lock:
            snapshot = Snapshot.latest(self._index.path, self._index.snapshot)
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
    expand: Annotated[bool, Query(description="Take slower steps that rank better.")] = False,
) -> dict[str, Any]:
    """Rank the documents for a query."""
    index = _latest(request)
    # A plus sign in an address arrives as a space.
    hits = index.search(parse_query(q), k, unit.replace(" ", ","), model, offset=offset, expand=expand)
    return _results(hits) | {"suggestion": index.suggest(q)}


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
