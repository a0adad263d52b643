"""The bench command: compare units and models against relevance judgments."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from arsearch.cli.options import embed_option, index_option, json_option, scheduler_option, tagger_option
from arsearch.cli.output import note, print_json, print_table
from arsearch.cli.progress import progress_bar, showing_warnings
from arsearch.errors import InputError
from arsearch.evaluation import tables
from arsearch.evaluation.collection import open_collection
from arsearch.evaluation.experiment import Design, Experiment
from arsearch.evaluation.latex import as_latex
from arsearch.evaluation.running import run_experiment
from arsearch.evaluation.systems import GRID
from arsearch.evaluation.tuning import DEFAULT_FOLDS

FORMATS = ("table", "json", "csv", "markdown", "latex")
ANPE_SYSTEMS = ("term:cosine", "phrase:cosine")
_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command()
@click.argument("collection", required=False, type=click.Path(path_type=Path))
@click.option("--split", default="test", show_default=True, help="The judgments of the BEIR folder to use.")
@index_option
@click.option("--queries", type=_FILE, help="Topics: TSV, JSON Lines, TREC topics, or a query a line.")
@click.option("--qrels", type=_FILE, help="Judgments, in TREC's layout or BEIR's.")
@click.option("--topic-fields", metavar="F,F...", help="What makes a query, such as title,desc,narr.  [default: title]")
@tagger_option
@click.option("--passages", type=click.IntRange(1), metavar="WORDS", help="Index the corpus in passages of this size.")
@embed_option
@click.option("--reranker", metavar="MODEL", help="The cross-encoder of all:rerank: a name, or a folder.")
@click.option(
    "-s",
    "--system",
    "systems",
    multiple=True,
    metavar="SYSTEM",
    help="A system to run; repeat for more. For example: term+phrase, root:cosine, phrase:loose, phrase:top=500,"
    " light10, isri, snowball, ngrams, term:stop=FILE, all:expand, all:k1=0.9:b=0.4, all:root=0.5,1,2 (a sweep),"
    " all:rerank, vector, all+vector, whoosh, run:FILE.  [default: grid, which is each unit and all, with both models]",
)
@click.option("-m", "--measure", "measures", multiple=True, metavar="NAME", help="Add a measure, such as P@5 or RR.")
@click.option("-k", "--cutoff", type=click.IntRange(1), help="Keep each query's best hits only.  [default: all]")
@click.option("--threshold", type=float, help="Keep only the hits that score at least this.")
@click.option("--baseline", metavar="SYSTEM", help="Test the other systems against this one.")
@click.option("--compare-on", default="ndcg@10", show_default=True, metavar="NAME", help="The measure to test or tune.")
@click.option("--folds", type=click.IntRange(2), default=DEFAULT_FOLDS, show_default=True, help="A sweep's folds.")
@click.option("--timing", is_flag=True, help="Also time top-10 queries.")
@click.option("--per-query", is_flag=True, help="Show each query: by default, single terms beside noun phrases.")
@click.option("--format", "layout", type=click.Choice(FORMATS, case_sensitive=False), default="table")
@json_option
@click.option("--report", type=_FILE, metavar="FILE.html", help="Write a self-contained report.")
@click.option("--runs", type=click.Path(path_type=Path, file_okay=False), help="Write TREC runs to this folder.")
@scheduler_option
def bench(
    collection: Path | None,
    split: str,
    index_path: Path,
    queries: Path | None,
    qrels: Path | None,
    topic_fields: str | None,
    tagger: str | None,
    passages: int | None,
    embed: str | None,
    reranker: str | None,
    systems: tuple[str, ...],
    per_query: bool,
    layout: str,
    as_json: bool,
    report: Path | None,
    runs: Path | None,
    scheduler: str | None,
    **measuring: Any,
) -> None:
    """Compare units and models against relevance judgments.

    COLLECTION is a BEIR folder, which is indexed in a temporary folder. Without one, give --queries
    and --qrels for an existing index.
    """
    if not (collection or (queries and qrels)):
        raise click.UsageError("give a COLLECTION, or --queries and --qrels for an index")
    if as_json and layout not in ("table", "json"):
        raise click.UsageError("give either --json or --format")
    try:
        design = Design(systems or GRID, reranker=reranker or True, **measuring)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    # The user's everyday index must not stand in for a collection's corpus unasked.
    is_named = click.get_current_context().get_parameter_source("index_path") is ParameterSource.COMMANDLINE
    index = index_path if is_named or not collection else None
    opening = open_collection(
        collection,
        split=split,
        index=index,
        queries=queries,
        qrels=qrels,
        topic_fields=topic_fields,
        tagger=tagger,
        passages=passages,
        embed=design.embedding(embed, index is not None),
        progress=progress_bar,
    )
    with showing_warnings(), opening as opened:
        experiment = run_experiment(
            opened, design, report=report, runs=runs, scheduler=scheduler, progress=progress_bar
        )
        _print(experiment, "json" if as_json else layout, per_query)
    for written in filter(None, (report, runs)):
        note(f"Wrote {written}")


def _print(experiment: Experiment, layout: str, per_query: bool) -> None:
    if layout in ("json", "csv"):
        rows = experiment.query_rows() if per_query else experiment.rows()
        if layout == "json":
            print_json(rows)
        else:
            click.echo(tables.as_csv(rows), nl=False)
        return
    shown = tables.summary_tables(experiment)
    if per_query:
        paper = [r for r in experiment.results if experiment.design.systems == GRID and r.system.name in ANPE_SYSTEMS]
        shown.insert(0, tables.per_query_table(experiment, paper or experiment.results))
    for position, table in enumerate(shown):
        if position:
            click.echo()
        if layout == "table":
            print_table(table.columns, table.rows, table.title)
        else:
            click.echo(tables.as_markdown(table) if layout == "markdown" else as_latex(table), nl=False)
