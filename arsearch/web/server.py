"""Run the application: open the port, warm up, and serve."""

import functools
import ipaddress
import socket
from collections.abc import Callable, Collection
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from arsearch.compute.kernels import expect
from arsearch.compute.machine import cores
from arsearch.errors import InputError
from arsearch.index import Index, open_index
from arsearch.meaning.reranker import RerankChoice, Reranker
from arsearch.preparing import rehearse_searches
from arsearch.retrieval.assist.overview import overview
from arsearch.web.app import create_app
from arsearch.web.guard import LOOPBACK_NAMES
from arsearch.web.workers import Workers

USUAL_WORKERS = 2


class Server:
    """Holds its port from the start, so that a port in use is reported before any slow work."""

    def __init__(
        self,
        index: Index,
        host: str,
        port: int,
        allowed_hosts: Collection[str] = (),
        name: str | None = None,
        rerank: RerankChoice = False,
        workers: int = 1,
    ) -> None:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
            raise InputError(f"cannot listen on {host}, port {port}: {cause}; try another --host or --port") from error
        # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        own_host = f"[{host}]" if ":" in host else host or address
        self.url, self.is_local = f"http://{own_host}:{port}/", ipaddress.ip_address(address).is_loopback
        hosts = (*LOOPBACK_NAMES, own_host, *allowed_hosts) if self.is_local or allowed_hosts else None
        self._listener, self._uvicorn = listener, _uvicorn_for(create_app(index, hosts, name, rerank))
        self._workers = Workers(workers - 1, functools.partial(_another, index.path, listener, hosts, name, rerank))

    def wait_for_workers(self) -> None:
        self._workers.wait_until_ready()

    def run(self) -> None:
        """Serve until interrupted or stopped."""
        try:
            with self._listener:
                self._uvicorn.run([self._listener])
        finally:
            self._workers.stop()

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def usual_workers(index: Index, rerank: RerankChoice) -> int:
    """Each worker takes its own memory, and would load its own copy of a model."""
    return 1 if rerank or index.searcher.has_vectors else min(cores(), USUAL_WORKERS)


def _uvicorn_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", server_header=False))


def _another(
    path: Path, listener: socket.socket, hosts: Collection[str] | None, name: str | None, rerank: RerankChoice
) -> tuple[Callable[[], None], Callable[[], None]]:
    with open_index(path) as index:
        warm_up(index, rerank)
        server = _uvicorn_for(create_app(index, hosts, name, rerank))
    return functools.partial(server.run, [listener]), functools.partial(setattr, server, "should_exit", True)


def warm_up(index: Index, rerank: RerankChoice = False) -> None:
    """Compile the kernels and count the words, by doing each kind of work once, so that no user waits for that."""
    if rerank:
        Reranker(rerank)  # This loads its model, or says why it cannot.
    expect(1e9)
    rehearse_searches(index)
    overview(index.searcher)
