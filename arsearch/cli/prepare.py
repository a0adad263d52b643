"""The prepare command: fill the cache ahead of time."""

import click

from arsearch import preparing
from arsearch.cli.output import printable


@click.command()
def prepare() -> None:
    """Compile the lexicon and kernels now, for an image or a read-only home."""
    click.echo(printable(f"The cache is ready in {preparing.prepare()}"))
