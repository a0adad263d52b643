"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from arsearch.analysis.text import TAGGERS
from arsearch.errors import InputError
from arsearch.indexing.units import UNITS, VECTOR, parse_units
from arsearch.sources.encodings import codec_name

DEFAULT_INDEX = "indexes/default"


def checked_units(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """A callback that makes an unknown unit a usage error. A search's `--unit` may also name the vectors."""
    if value is None:
        return None
    try:
        parse_units(value.lower().replace(VECTOR, "all") if parameter.name == "unit" else value)
        return value.lower()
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
fields_option = click.option(
    "--fields", metavar="F^W,F...", help="The fields to search, with weights: name^3,brand.  [default: all text]"
)
synonyms_option = click.option(
    "--synonyms",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Keep this file's synonyms with the index: a group a line, parted by commas.",
)
embed_option = click.option(
    "--embed",
    metavar="MODEL",
    help="Add the unit vector, by this model: a name, a folder, default or none. Needs the meaning extra.",
)
match_option = click.option(
    "--match",
    type=click.Choice(("any", "all"), case_sensitive=False),
    help="Whether a match needs any plain word, or all.  [default: any; all in a sorted search]",
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")


def _checked_encoding(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    try:
        return value and codec_name(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


def _negated(context: click.Context, parameter: click.Parameter, value: bool) -> bool:
    return not value


_READING_OPTIONS = {
    "id_field": click.option("--id-field", metavar="NAME", help="The column that holds the id."),
    "title_field": click.option("--title-field", metavar="NAME", help="The column that holds the title."),
    "text_field": click.option(
        "--text-field", metavar="NAME", multiple=True, help="The column that holds the text. Can be repeated."
    ),
    "encoding": click.option(
        "--encoding", metavar="NAME", callback=_checked_encoding, help="Of text files.  [default: detected]"
    ),
    "ocr": click.option("--no-ocr", "ocr", is_flag=True, callback=_negated, help="Leave out scanned PDF pages."),
}
READING_NAMES = tuple(_READING_OPTIONS)


def field_options[F: Callable[..., Any]](command: F) -> F:
    """Add the options that say how to read files, each under its name in `ReadOptions`."""
    for option in reversed(_READING_OPTIONS.values()):
        command = option(command)
    return command
