"""The command line: each command parses its arguments, calls the library and prints."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from arsearch import __version__
from arsearch.cli.output import printable
from arsearch.errors import ArsearchError

# Only the module of the command that runs is imported.
COMMANDS = {
    "analyze": "inspecting",
    "bench": "bench",
    "bench-keyphrases": "keyphrases",
    "check": "indexing",
    "concordance": "concordance",
    "delete": "indexing",
    "demo": "demo",
    "export": "indexing",
    "index": "indexing",
    "info": "indexing",
    "keyphrases": "keyphrases",
    "phrases": "inspecting",
    "postings": "inspecting",
    "prepare": "prepare",
    "rebuild": "indexing",
    "search": "searching",
    "serve": "serve",
    "train": "train",
}
TAKE_FILES = frozenset({"bench", "bench-keyphrases", "index", "keyphrases", "train"})


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Windows leaves wildcards to the program. Click expands them everywhere, so the query محط* could name a file.
        if not TAKE_FILES.intersection(sys.argv[1:2]):
            options["windows_expand_args"] = False
        return super().main(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # It leaves the home folder to the program too.
        expanded = [os.path.expanduser(arg) if arg.startswith(("~/", "~\\")) else arg for arg in args]  # noqa: PTH111
        return super().parse_args(ctx, expanded if os.name == "nt" else args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"arsearch.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ArsearchError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # Click ends quietly, as after `| head`.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{place}{error.strerror or error}")) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="arsearch")
def main() -> None:
    """Search Arabic text by words, roots, noun phrases and keyphrases."""
    # A pipe on Windows, or the C locale, would otherwise be unable to carry Arabic.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from arsearch.cli.progress import show_compilation

    show_compilation()
    # At exit the collector would walk all of numba's objects, which takes longer than a small job.
    atexit.register(gc.freeze)
