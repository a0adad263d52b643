"""The JSON API. Each request is answered from one commit: the last when its turn came."""

import itertools
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import StreamingResponse

from arsearch import __version__
from arsearch.errors import InputError
from arsearch.retrieval.assist.books import whole_book
from arsearch.retrieval.assist.causes import causes
from arsearch.retrieval.assist.overview import overview
from arsearch.retrieval.assist.related import related as related_hits
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL
from arsearch.retrieval.results.concordance import CONTEXT, csv_rows
from arsearch.retrieval.searcher import Options
from arsearch.web import answers, schemas
from arsearch.web import parameters as given
from arsearch.web.answers import Answer
from arsearch.web.running import Route, latest

ROWS_PER_WRITE = 1000
FAILURES = {
    400: "The query, a filter, the unit or the model cannot be used, or the Host header is unknown.",
    404: "No document or book has the id.",
    422: "A parameter is unknown, missing, malformed or past its limit.",
    503: "The index has been removed or damaged. The server's log has the cause.",
}


def _failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schemas.Problem, "description": FAILURES[status]} for status in statuses}


router = APIRouter(prefix="/api", route_class=Route, responses=_failures(400, 422, 503))


@router.get("/search", response_model=schemas.Results)
def search(
    request: Request,
    q: given.Text = "",
    k: given.Count = 10,
    offset: given.Offset = 0,
    unit: given.Unit = ALL,
    model: given.Model = DEFAULT_MODEL,
    filters: given.Filters = None,
    match: given.Match = None,
    sort: given.Sort = None,
    group: given.Group = None,
    facet: given.Facets = None,
    facet_size: given.FacetSize = 10,
    strict: given.Strict = False,
    expand: given.Expand = False,
    rerank: given.Rerank = False,
    related: given.Related = False,
    explain: given.Explain = False,
) -> Answer:
    """Rank the documents for a query."""
    index, query = latest(request), parse_query(q)
    if rerank and not request.app.state.reranker:
        raise InputError("this server does not rerank: start it with --rerank")
    options = Options(given.where(index, filters), match, sort or None, group or None, strict=strict)
    hits = index.search(
        query,
        k,
        unit.replace(" ", ","),  # A plus sign in an address arrives as a space.
        model,
        where=options.where,
        offset=offset,
        match=match,
        sort=options.sort,
        group=options.group,
        strict=strict,
        expand=expand,
        rerank=rerank and request.app.state.reranker,
    )
    answer = answers.results(hits, facet or (), facet_size)
    if hits.request.lacks_word or hits.notes or not hits.total:
        answer["suggestion"] = index.suggest(q)
    if related and offset + k >= hits.total:
        more = related_hits(index.searcher, query, hits, options, k - len(hits), max(offset - hits.total, 0))
        answer["related"] = {
            "hits": [answers.hit(index.searcher.engine, own) for own in more.hits],
            "total": more.total,
        }
    if explain:
        found = [] if hits.total else causes(index.searcher, query, hits.request.prepared, options)
        answer |= {"lookups": answers.lookups(hits), "causes": [cause._asdict() for cause in found]}
    return answer


@router.get("/complete", response_model=schemas.Completions)
def complete(request: Request, q: given.Text = "", k: given.CompletionCount = 8) -> Answer:
    """Continue a query with the documents' frequent words and phrases."""
    return {"completions": latest(request).complete(q, k)}


@router.get("/document", response_model=schemas.Document, responses=_failures(404))
def document(request: Request, document_id: given.Id, q: given.Text = "") -> Answer:
    """Return a whole document, or a book put together from its pages or passages, with a query's words highlighted."""
    index, query = latest(request), parse_query(q)
    if hit := index.view(document_id, query):
        return answers.document(index, hit)
    if book := whole_book(index.searcher, document_id, query):
        return answers.book(index, document_id, book)
    raise HTTPException(404, "no document has this id")


@router.get("/similar", response_model=schemas.Results, responses=_failures(404))
def similar(request: Request, document_id: given.Id, k: given.Count = 10, offset: given.Offset = 0) -> Answer:
    """Rank the documents that are most like one of the index's own."""
    index = latest(request)
    if document_id not in index:
        raise HTTPException(404, "no document has this id")
    return answers.results(index.similar(document_id, k, offset=offset))


@router.get("/concordance", response_model=schemas.Concordance)
def concordance(
    request: Request,
    q: given.Text,
    k: given.Count = 50,
    offset: given.Offset = 0,
    filters: given.Filters = None,
    match: given.Match = None,
    context: given.Context = CONTEXT,
) -> Answer:
    """List the occurrences of a query's words and phrases, in the index's order."""
    index = latest(request)
    lines = index.concordance(parse_query(q), where=given.where(index, filters), match=match, context=context)
    page = list(itertools.islice(lines, offset, offset + k + 1))
    return {"lines": answers.lines(index, page[:k]), "has_more": len(page) > k}


@router.get("/concordance.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def concordance_csv(
    request: Request,
    q: given.Text,
    filters: given.Filters = None,
    match: given.Match = None,
    context: given.Context = CONTEXT,
) -> StreamingResponse:
    """Download every occurrence, as a table in which no cell acts as a formula."""
    index = latest(request)
    rows = csv_rows(index.concordance(parse_query(q), where=given.where(index, filters), match=match, context=context))

    def batches() -> Iterator[str]:
        for batch in itertools.batched(rows, ROWS_PER_WRITE, strict=False):
            yield "".join(batch)
            index.snapshot.require_unchanged()  # A slow client can make the pause long.

    headers = {"Content-Disposition": 'attachment; filename="concordance.csv"'}
    return StreamingResponse(batches(), media_type="text/csv", headers=headers)


@router.get("/info", response_model=schemas.Info)
def info(request: Request) -> Answer:
    """Describe the collection."""
    index = latest(request)
    public = {key: value for key, value in index.info().items() if key in schemas.Info.model_fields}
    own = {"name": request.app.state.name, "can_rerank": bool(request.app.state.reranker), "version": __version__}
    return public | overview(index.searcher)._asdict() | own
