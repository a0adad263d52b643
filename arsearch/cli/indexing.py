"""Commands that write or describe a whole index."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from arsearch import maintenance
from arsearch.cli.options import (
    embed_option,
    field_options,
    fields_option,
    index_option,
    json_option,
    scheduler_option,
    synonyms_option,
    tagger_option,
    units_option,
)
from arsearch.cli.output import note, plural, print_json, print_table, printable
from arsearch.cli.progress import progress_bar, showing_warnings
from arsearch.documents import as_record
from arsearch.index import Index
from arsearch.indexing.ingest import Summary
from arsearch.indexing.snapshot import Snapshot
from arsearch.indexing.storage import DEFAULT_WAIT_SECONDS
from arsearch.sources import ReadOptions

wait_option = click.option(
    "--wait",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help=f"How long to wait for another writer.  [default: $ARSEARCH_WAIT, then {DEFAULT_WAIT_SECONDS:g}]",
)


@click.command()
@click.argument("sources", nargs=-1, required=True)
@index_option
@units_option
@tagger_option
@fields_option
@synonyms_option
@embed_option
@field_options
@click.option(
    "--passages",
    type=click.IntRange(0),
    metavar="N",
    help="Cut documents into passages of at most N words; 0 for whole.",
)
@click.option("--prefix-ids", is_flag=True, help="Put each file's name before its records' ids.")
@click.option("--reset-options", is_flag=True, help="Forget the options that these files were read with before.")
@click.option("--replace", is_flag=True, help="Let a document replace one with its id from another source.")
@click.option("--prune", is_flag=True, help="Remove the documents whose files are gone from the named folders.")
@scheduler_option
@wait_option
def index(
    sources: tuple[str, ...],
    index_path: Path,
    units: str | None,
    tagger: str | None,
    fields: str | None,
    synonyms: Path | None,
    embed: str | None,
    reset_options: bool,
    replace: bool,
    prune: bool,
    scheduler: str | None,
    wait: float | None,
    **reading: Any,
) -> None:
    """Create or update an index from files, folders or - (standard input)."""
    with showing_warnings(), progress_bar("Indexing documents") as progress:
        summary = maintenance.index_files(
            sources,
            index_path,
            units=units,
            tagger=tagger,
            fields=fields,
            synonyms=synonyms,
            embed=embed,
            options=ReadOptions(**reading),
            reset_options=reset_options,
            prune=prune,
            replace=replace,
            scheduler=scheduler,
            progress=progress,
            wait=wait,
        )
    for problem in summary.problems:
        note(f"Error: {problem}")
    if not summary.problems or summary.added or summary.replaced or summary.removed or summary.unchanged_files:
        _report(summary, index_path)
    sys.exit(1 if summary.problems else 0)


def _report(summary: Summary, index_path: Path) -> None:
    changes = [f"{summary.added:,} added", f"{summary.replaced:,} replaced", f"{summary.removed:,} removed"]
    changes += [f"{plural(summary.unchanged_files, 'file')} unchanged"] if summary.unchanged_files else []
    changes += [f"{plural(len(summary.problems), 'file')} left out"] if summary.problems else []
    note(f"{index_path} holds {plural(summary.documents, 'document')}: {', '.join(changes)}.")
    if summary.gone:
        note(f"The files of {plural(summary.gone, 'document')} are gone; --prune removes them from the index.")
    if summary.unsupported_files:
        kinds = Counter(path.suffix.lower() or "no extension" for path in summary.unsupported_files)
        listed = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common(8))
        note(f"Skipped {plural(len(summary.unsupported_files), 'file')} that arsearch does not read ({listed}).")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@index_option
@wait_option
def delete(ids: tuple[str, ...], index_path: Path, wait: float | None) -> None:
    """Remove documents by id, with any pages or passages cut from them."""
    with showing_warnings():
        documents = maintenance.delete_documents(index_path, ids, wait=wait)
    note(f"Deleted {plural(documents, 'document')}.")


@click.command()
@index_option
@json_option
def info(index_path: Path, as_json: bool) -> None:
    """Describe an index."""
    facts = Index(Snapshot.latest(index_path)).info()
    if as_json:
        print_json([facts])
        return
    fields = facts.pop("fields")
    for name, value in facts.items():
        if value is None:
            continue
        shown = ", ".join(value) if isinstance(value, list) else f"{value:,}" if isinstance(value, int) else value
        click.echo(printable(f"{name:<10} {shown}"))
    if fields:
        rows = ((f["name"], ", ".join(f["kinds"]), f["documents"], "yes" if f["searched"] else "no") for f in fields)
        click.echo()
        print_table(("field", "kind", "documents", "searched"), rows)


@click.command()
@index_option
def check(index_path: Path) -> None:
    """Verify every file of an index against its checksum."""
    click.echo(printable(f"{index_path} is sound: {plural(maintenance.check_index(index_path), 'document')}."))


@click.command()
@index_option
def export(index_path: Path) -> None:
    """Write every document to standard output as JSON Lines."""
    print_json(map(as_record, maintenance.export_documents(index_path)))


@click.command()
@index_option
@units_option
@tagger_option
@fields_option
@synonyms_option
@embed_option
@wait_option
def rebuild(
    index_path: Path,
    units: str | None,
    tagger: str | None,
    fields: str | None,
    synonyms: Path | None,
    embed: str | None,
    wait: float | None,
) -> None:
    """Analyse the stored text anew, and clear deleted text from the disk."""
    with showing_warnings(), progress_bar("Rebuilding documents") as progress:
        documents = maintenance.rebuild_index(
            index_path,
            units=units,
            tagger=tagger,
            fields=fields,
            synonyms=synonyms,
            embed=embed,
            progress=progress,
            wait=wait,
        )
    note(f"Rebuilt {index_path}: {plural(documents, 'document')}.")
