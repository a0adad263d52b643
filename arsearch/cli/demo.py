"""The demo command: search the bundled sample and compare the units, in a temporary folder."""

import shlex
import tempfile
from pathlib import Path

import click

from arsearch import sample
from arsearch.cli.output import plural, print_table
from arsearch.compute.kernels import pinned
from arsearch.evaluation.collection import Collection, open_collection
from arsearch.evaluation.experiment import Design
from arsearch.evaluation.running import run_experiment
from arsearch.evaluation.tables import summary_tables
from arsearch.maintenance import index_files
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL

SHOWN_TOPICS, SHOWN_HITS = ("q01", "q02", "q20"), 3
RANKINGS = {
    "cosine by term": ("term", "cosine"),
    "cosine by phrase": ("phrase", "cosine"),
    "default": (ALL, DEFAULT_MODEL),
}


@click.command()
def demo() -> None:
    """Index the bundled sample, run a few queries, and compare the units."""
    # Compiling the kernels would take far longer than the sample takes without them.
    with pinned(compiled=False), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "sample")
        summary = index_files(sample.CORPUS, folder)
        click.echo(f"Indexed {plural(summary.documents, 'sample article')} in a temporary folder.")
        click.echo("The cosine is the ranking of the ANPE paper. The default combines every unit.\n")
        with open_collection(index=folder, queries=sample.TOPICS, qrels=sample.JUDGMENTS) as collection:
            for topic in SHOWN_TOPICS:
                _print_rankings(collection, topic)
            (means,) = summary_tables(run_experiment(collection, Design()))
            print_table(means.columns, means.rows, means.title)
    click.echo(
        "\nThe sample is model-written and model-labelled: it shows how arsearch works, and backs no quality claim."
    )
    _print_next_steps()


def _print_rankings(collection: Collection, topic: str) -> None:
    text, rows = collection.queries[topic], []
    for name, (unit, model) in RANKINGS.items():
        hits = collection.index.search(text, SHOWN_HITS, unit, model)
        label: list[object] = [name, hits.total]
        for hit in hits:
            is_relevant = collection.judgments[topic].get(hit.id, 0) > 0
            rows.append([*label, hit.score, "yes" if is_relevant else "no", hit.id, hit.title])
            label = [None, None]
        if not hits:
            rows.append([*label, None, None, None, None])
    print_table(("ranking", "hits", "score", "relevant", "id", "title"), rows, f"Query: {text}", digits=3)
    click.echo()


def _print_next_steps() -> None:
    corpus, topics, judgments = (shlex.quote(str(path)) for path in (sample.CORPUS, sample.TOPICS, sample.JUDGMENTS))
    click.secho("\nTry next, with the sample or with your own files:", bold=True)
    for command in (
        f"index {corpus} --index indexes/sample",
        'search "الطاقة الشمسية" --index indexes/sample',
        f"bench --index indexes/sample --queries {topics} --qrels {judgments} --report report.html",
    ):
        click.echo(f"  arsearch {command}")
