"""The application: the API, the two pages, and how failures are answered."""

import logging
import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from arsearch import __version__
from arsearch.errors import ArsearchError, InputError
from arsearch.index import Index
from arsearch.web.api import Follower, router
from arsearch.web.guard import LOOPBACK_NAMES, Guard

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(index: Index, hosts: Collection[str] | None = LOOPBACK_NAMES) -> FastAPI:
    """Return an ASGI application that follows the index's commits. With `hosts=None` it accepts any Host header."""
    # Windows takes these from its registry, where a script is often plain text, which no browser runs.
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="arsearch", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.follower = Follower(index)
    app.include_router(router)
    app.add_api_route("/", lambda: FileResponse(STATIC / "search.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "docs.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, hosts=hosts)
    app.exception_handler(RequestValidationError)(_bad_parameter)
    app.exception_handler(ArsearchError)(_failure)
    return app


def _bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
    return JSONResponse({"detail": "; ".join(f"{own['loc'][-1]}: {own['msg']}" for own in error.errors())}, 422)


def _failure(request: Request, error: ArsearchError) -> JSONResponse:
    if isinstance(error, InputError):
        return JSONResponse({"detail": str(error)}, 400)
    # The cause names paths on the server, so only its log gets it.
    logging.getLogger("arsearch").error("%s", error)
    return JSONResponse({"detail": "the index cannot be read: the server's log says why"}, 503)
