"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arsearch.analysis.text import TAGGERS
from arsearch.errors import InputError
from arsearch.indexing.units import UNITS, parse_units

F = TypeVar("F", bound=Callable[..., Any])
DEFAULT_INDEX = "indexes/default"


def checked_units(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """A callback that makes an unknown unit a usage error."""
    try:
        return value if value is None or not parse_units(value) else value.lower()
    except InputError as error:
        raise click.BadParameter(str(error)) from error


index_option = click.option(
    "--index",
    "index_path",
    type=click.Path(path_type=Path),
    default=DEFAULT_INDEX,
    envvar="ARSEARCH_INDEX",
    metavar="DIR",
    help=f"The index's folder.  [default: $ARSEARCH_INDEX, then {DEFAULT_INDEX}]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
units_option = click.option(
    "--units",
    callback=checked_units,
    metavar="U,U...",
    help=f"What to index, of {', '.join(UNITS)}.  [default: all]",
)
tagger_option = click.option(
    "--tagger", type=click.Choice(TAGGERS), help="The learned tagger, or ANPE's rules.  [default: svm]"
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")


def field_options(command: F) -> F:
    """Add --id-field, --title-field and --text-field."""
    for role in ("text", "title", "id"):
        command = click.option(f"--{role}-field", metavar="NAME", help=f"The column that holds the {role}.")(command)
    return command
