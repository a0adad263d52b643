"""Run the application: open the port, warm up, and serve."""

import ipaddress
import socket
from collections.abc import Collection

import uvicorn

from arsearch.compute.kernels import expect
from arsearch.errors import InputError
from arsearch.index import Index
from arsearch.meaning.reranker import RerankChoice, Reranker
from arsearch.preparing import rehearse_searches
from arsearch.retrieval.assist.overview import overview
from arsearch.web.app import create_app
from arsearch.web.guard import LOOPBACK_NAMES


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
        config = uvicorn.Config(
            create_app(index, hosts, name, rerank), log_level="warning", ws="none", server_header=False
        )
        self._listener, self._uvicorn = listener, uvicorn.Server(config)

    def run(self) -> None:
        """Serve until interrupted or stopped."""
        with self._listener:
            self._uvicorn.run([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def warm_up(index: Index, rerank: RerankChoice = False) -> None:
    """Compile the kernels and count the words, by doing each kind of work once, so that no user waits for that."""
    if rerank:
        Reranker(rerank)  # This loads its model, or says why it cannot.
    expect(1e9)
    rehearse_searches(index)
    overview(index.searcher)
