"""How a request's work is run: on the last commit, off the event loop, and in its turn."""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from arsearch.documents.values import encode_json
from arsearch.index import Index
from arsearch.indexing.snapshot import Snapshot
from arsearch.web.parameters import reader_for

PATIENCE_SECONDS = 0.01
MAX_THREADS = 32
JSON = "application/json"


class Follower:
    """Follows an index's commits. The `Index` that it hands out never moves to another."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock = Index(index.snapshot, index.embedder), threading.Lock()

    def latest(self) -> Index:
        with self._lock:
            snapshot = Snapshot.latest(self._index.path, self._index.snapshot)
            snapshot.require_unchanged()
            if snapshot is not self._index.snapshot:
                self._index = Index(snapshot, self._index.embedder)
            return self._index


class Turns:
    """A request is many short kernel calls, and threads that made them together would only pass the GIL around.

    So requests take turns. One that is slow gives up its turn and runs on beside the others.
    """

    def __init__(self) -> None:
        self._threads, self._turn = ThreadPoolExecutor(MAX_THREADS, "request"), asyncio.Lock()

    async def run(self, work: Callable[[], Response]) -> Response:
        async with self._turn:
            answer = asyncio.wrap_future(self._threads.submit(work))
            await asyncio.wait([answer], timeout=PATIENCE_SECONDS)
        return await answer


def latest(request: Request) -> Index:
    index: Index = request.app.state.follower.latest()
    return index


class Route(APIRoute):
    """Runs an endpoint in its turn, and does less than FastAPI would around it, which cost as much as a search.

    The parameters are validated in one call. The answer is encoded as it is: the tests check it by its schema.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        read = reader_for(self.endpoint)

        def answer(request: Request) -> Response:
            result = self.endpoint(request, **read(request.query_params))
            return result if isinstance(result, Response) else Response(encode_json(result), media_type=JSON)

        async def handle(request: Request) -> Response:
            turns: Turns = request.app.state.turns
            return await turns.run(functools.partial(answer, request))

        return handle
