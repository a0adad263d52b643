"""Run the application: open the port, warm up, and serve."""

import ipaddress
import socket
from collections.abc import Collection

import uvicorn

from arsearch.compute.kernels import expect
from arsearch.errors import InputError
from arsearch.index import Index
from arsearch.retrieval.hits import hit_record
from arsearch.retrieval.query import parse_query
from arsearch.retrieval.words import words_of
from arsearch.web.app import create_app
from arsearch.web.guard import LOOPBACK_NAMES

WARMING_CHARACTERS = 200


class Server:
    """Holds its port from the start, so that a port in use is reported before any slow work."""

    def __init__(self, index: Index, host: str, port: int, allowed_hosts: Collection[str] = ()) -> None:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
            raise InputError(f"cannot listen on {host}, port {port}: {cause}; try another --host or --port") from error
        # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        name = f"[{host}]" if ":" in host else host or address
        self.url, self.is_local = f"http://{name}:{port}/", ipaddress.ip_address(address).is_loopback
        hosts = (*LOOPBACK_NAMES, name, *allowed_hosts) if self.is_local or allowed_hosts else None
        config = uvicorn.Config(create_app(index, hosts), log_level="warning", ws="none", server_header=False)
        self._listener, self._uvicorn = listener, uvicorn.Server(config)

    def run(self) -> None:
        """Serve until interrupted or stopped."""
        with self._listener:
            self._uvicorn.run([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def warm_up(index: Index) -> None:
    """Compile the kernels and count the words, by doing each kind of work once, so that no user waits for that."""
    expect(1e9)
    document = next((document for document in index if document.text.strip()), None)
    words = [word for word in (document.text[:WARMING_CHARACTERS] if document else "").split() if word.isalpha()]
    word = max(words, key=len, default="كتاب")
    text = " ".join([*words[:8], word])
    for query in (word, text, f'"{text}" -{word}ظ', f"{word[:4]}*", f"title:{word} root:{word}", f"+{word} ظغظغظ"):
        hits = index.search(parse_query(query))
        _ = hits.total, [hit_record(hit) for hit in hits], index.suggest(query), index.complete(query)
    for unit in index.units:
        index.search(word, unit=unit)
    # One unit compiles what all need, and its norms last only until the next commit.
    index.search(word, unit=index.units[0], model="cosine")
    index.search(text, expand=True)
    words_of(" ".join(map(str, range(2000))))  # So many words make the string tables grow.
    if document:
        index.similar(document.id)
