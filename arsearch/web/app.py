"""The application: the API, the two pages, and how failures are answered."""

import logging
import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from arsearch import __version__
from arsearch.errors import ArsearchError, InputError
from arsearch.index import Index
from arsearch.meaning.reranker import RerankChoice
from arsearch.retrieval.query.parser import MAX_NESTING, MAX_OPERATORS
from arsearch.web.api import router
from arsearch.web.guard import LOOPBACK_NAMES, Guard
from arsearch.web.parameters import MAX_QUERY_CHARACTERS
from arsearch.web.running import Follower, Turns

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
QUERY_LIMITS = (
    f"The parameter q takes at most {MAX_QUERY_CHARACTERS:,} characters, {MAX_OPERATORS} operators besides OR,"
    f" and {MAX_NESTING} levels of parentheses."
)


def create_app(
    index: Index,
    hosts: Collection[str] | None = LOOPBACK_NAMES,
    name: str | None = None,
    rerank: RerankChoice = False,
) -> FastAPI:
    """Return an ASGI application that follows the index's commits. With `hosts=None` it accepts any Host header.

    The page calls the collection by `name`. `rerank` is what `Index.search` gets when a request asks to rerank.
    """
    # Windows takes these from its registry, where a script is often plain text, which no browser runs.
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(
        title="arsearch",
        description=QUERY_LIMITS,
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.follower, app.state.turns = Follower(index), Turns()
    app.state.name, app.state.reranker = name, rerank
    app.include_router(router)
    app.add_api_route("/", lambda: FileResponse(STATIC / "search.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "docs.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, hosts=hosts)
    app.exception_handler(ArsearchError)(_failure)
    return app


def _failure(request: Request, error: ArsearchError) -> JSONResponse:
    if isinstance(error, InputError):
        return JSONResponse({"detail": str(error)}, 400)
    # The cause names paths on the server, so only its log gets it.
    logging.getLogger("arsearch").error("%s", error)
    return JSONResponse({"detail": "the index cannot be read: the server's log says why"}, 503)
