"""The concordance command: every occurrence of a query, with its context."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from arsearch.cli.options import index_option, json_option, match_option
from arsearch.cli.output import note, plural, print_json, printable
from arsearch.cli.searching import TakesExclusions
from arsearch.index import open_index
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.results.concordance import CONTEXT, Line, csv_rows


@click.command(cls=TakesExclusions)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@index_option
@match_option
@click.option("--context", type=click.IntRange(0), default=CONTEXT, show_default=True, help="Characters on each side.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
def concordance(
    words: tuple[str, ...], index_path: Path, match: str | None, context: int, as_json: bool, as_csv: bool
) -> None:
    """List every occurrence of a query's words and phrases, in document order."""
    if as_json and as_csv:
        raise click.UsageError("choose --json or --csv, not both")
    index, query = open_index(index_path), parse_query(" ".join(words))
    lines = index.concordance(query, match=match, context=context)
    for remark in index.search(query, 0, strict=True).notes:
        note(remark)
    if as_json:
        print_json(line._asdict() for line in lines)
    elif as_csv:
        sys.stdout.buffer.writelines(row.encode() for row in csv_rows(lines))
    else:
        _print_lines(lines)


def _print_lines(lines: Iterable[Line]) -> None:
    count = 0
    for line in lines:
        place = printable(f"{line.id}{f', page {line.page}' if line.page else ''}")
        match = click.style(f"[{printable(line.match)}]", fg="yellow", bold=True)
        click.echo(f"{click.style(place, dim=True)}\t{printable(line.before)}{match}{printable(line.after)}")
        count += 1
    note(f"{plural(count, 'occurrence')}." if count else "No hits.")
