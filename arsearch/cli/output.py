"""Print results to standard output and notes to standard error. Users' text always stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

# Control characters, which a terminal would obey, and the marks that reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_C1_IN_UTF8 = re.compile(b"\xc2([\x80-\x9f])")


def printable(text: str) -> str:
    """Return the text on one line, with the same length, and nothing in it that a terminal acts on."""
    return _CONTROLS.sub(" ", text)


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_json(records: Iterable[Any]) -> None:
    """Print JSON Lines, with Arabic unescaped."""
    from arsearch.documents import encode_json

    sys.stdout.flush()
    for record in records:
        line = encode_json(record) + b"\n"
        sys.stdout.buffer.write(_C1_IN_UTF8.sub(lambda match: b"\\u%04x" % match[1][0], line))
    sys.stdout.buffer.flush()


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None, digits: int = 4
) -> None:
    """Print aligned columns, with numbers to the right. Nothing is cut short or wrapped."""
    from rich.cells import cell_len

    values = list(rows)
    is_numeric = [any(isinstance(row[i], int | float) for row in values) for i in range(len(columns))]
    cells = [list(columns), *([_cell(value, digits) for value in row] for row in values)]
    widths = [max(cell_len(row[i]) for row in cells) for i in range(len(columns))]

    def line(row: Sequence[str]) -> str:
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        aligned = (
            pad + cell if right else cell + pad for cell, pad, right in zip(row, padding, is_numeric, strict=True)
        )
        return "  ".join(aligned).rstrip()

    if title:
        click.secho(printable(title), bold=True)
    click.secho(line(cells[0]), bold=True)
    click.echo("\n".join([line(["-" * width for width in widths]), *map(line, cells[1:])]))


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}f}"
    return "" if value is None else printable(str(value))
