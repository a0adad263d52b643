"""The serve command: the search page and the JSON API."""

import contextlib
from pathlib import Path

import click

from arsearch.cli.options import index_option
from arsearch.cli.output import note, plural
from arsearch.errors import import_extra
from arsearch.index import open_index


@click.command()
@index_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Accept this Host header too, as from a proxy.")
@click.option("--name", help="What the page calls the collection.")
@click.option("--rerank", is_flag=True, help="Let requests ask for reranking. Needs the meaning extra.")
@click.option("--reranker", metavar="MODEL", help="The same, with this cross-encoder: a name, or a folder.")
@click.option("--workers", type=click.IntRange(1, 64), help="Processes that answer. [default: 2, or 1 with a model]")
def serve(
    index_path: Path,
    port: int,
    host: str,
    allow_host: tuple[str, ...],
    name: str | None,
    rerank: bool,
    reranker: str | None,
    workers: int | None,
) -> None:
    """Serve a search page and a read-only JSON API."""
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    from arsearch.web.server import Server, usual_workers, warm_up

    index = open_index(index_path)
    model = reranker or rerank
    server = Server(index, host, port, allow_host, name, model, workers or usual_workers(index, model))
    warm_up(index, model)
    server.wait_for_workers()
    if not server.is_local:
        note("Anyone who can reach this address can read every document: there is no password.")
    note(f"Serving {plural(len(index), 'document')} at {server.url} (Ctrl+C stops it)")
    # The server follows later commits, and this one's files should be free to go.
    index.close()
    with contextlib.suppress(KeyboardInterrupt):
        server.run()
