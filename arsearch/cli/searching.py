"""The search command: one query to hits, or a file of them to a TREC run."""

import re
from pathlib import Path
from typing import Any

import click

from arsearch.cli.options import checked_units, index_option, json_option, scheduler_option
from arsearch.cli.output import note, plural, print_json, print_table, printable
from arsearch.cli.progress import progress_bar
from arsearch.compute.threads import spans
from arsearch.index import Index, open_index
from arsearch.indexing.units import UNITS
from arsearch.retrieval.explain import explain
from arsearch.retrieval.hits import Hit, Hits, hit_record
from arsearch.retrieval.query import parse_query
from arsearch.retrieval.rankings import ALL, DEFAULT_MODEL, MODELS
from arsearch.retrieval.snippets import Excerpt

HITS_PER_STEP = 20_000  # Of a run, between printing and moving the progress bar.


class TakesExclusions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No option is in Arabic, so such a word after a hyphen belongs to the query."""
        return super().parse_args(ctx, [f" {word}" if re.match(r"-[^-A-Za-z0-9]", word) else word for word in args])


@click.command(cls=TakesExclusions)
@click.argument("words", nargs=-1, metavar="QUERY")
@index_option
@click.option("-k", type=click.IntRange(1), default=10, show_default=True, help="Hits for each query.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Hits to pass over first.")
@click.option(
    "--unit",
    default=ALL,
    callback=checked_units,
    show_default=True,
    help=f"{', '.join(UNITS)}, or several: term+phrase.",
)
@click.option("--model", type=click.Choice(MODELS, case_sensitive=False), default=DEFAULT_MODEL, show_default=True)
@click.option("--expand", is_flag=True, help="Take slower steps that rank better.")
@click.option(
    "--explain",
    "explains",
    is_flag=True,
    help="Show the query's analysis, and each unit's share of each score.",
)
@click.option(
    "--queries",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Search for each topic in this file; print a TREC run.",
)
@scheduler_option
@json_option
def search(
    words: tuple[str, ...],
    index_path: Path,
    offset: int,
    explains: bool,
    queries: Path | None,
    scheduler: str | None,
    as_json: bool,
    **ranking: Any,
) -> None:
    """Search an index.

    A QUERY may hold "a phrase", +must, -not, =exact, prefix*, title:word, root:word and field:value.
    Put -- before one that starts with a hyphen and a Latin letter.
    """
    if bool(words) == bool(queries):
        raise click.UsageError("give either a QUERY or --queries FILE")
    if (explains or offset) if queries else scheduler:
        raise click.UsageError("--explain and --offset need a QUERY, and --scheduler needs --queries")
    index = open_index(index_path)
    if queries:
        _print_run(index, queries, scheduler, as_json, ranking)
        return
    text = " ".join(words)
    hits = index.search(parse_query(text), offset=offset, **ranking)
    explanation = explain(hits) if explains else None
    shares = explanation.parts if explanation else [None] * len(hits)
    if as_json:
        lookups = explanation and explanation.lookups
        print_json(
            hit_record(hit) | ({"explain": {"query": lookups, "parts": parts}} if explains else {})
            for hit, parts in zip(hits, shares, strict=True)
        )
    else:
        if explanation:
            print_table(
                ("unit", "key", "df", "boost"),
                [(c.channel, c.key, c.df, c.boost) for c in explanation.lookups],
                digits=2,
            )
            click.echo()
        for hit, parts in zip(hits, shares, strict=True):
            _print_hit(hit, parts)
    if not hits:
        _say_why_none(index, text, hits)


def _print_hit(hit: Hit, parts: dict[str, float] | None) -> None:
    page = hit.metadata.get("page")
    place = printable(f"{hit.id}{f', page {page}' if page else ''}  {hit.score:.3f}")
    lines = [
        f"{_styled(hit.highlighted_title)}  {click.style(place, dim=True)}".lstrip(),
        _styled(hit.passage),
    ]
    if keyphrases := hit.keyphrases[:5]:
        lines.append(click.style(printable("، ".join(keyphrases)), fg="cyan"))
    if parts:
        lines.append(" + ".join(f"{channel} {score:.3f}" for channel, score in parts.items()))
    click.echo(f"{hit.rank:>2}. " + "\n    ".join(filter(None, lines)) + "\n")


def _styled(excerpt: Excerpt) -> str:
    text, parts, done = printable(excerpt.text), ["… " * excerpt.is_cut_before], 0
    for start, end in excerpt.highlights:
        parts += text[done:start], click.style(text[start:end], fg="yellow", bold=True)
        done = end
    return "".join([*parts, text[done:], " …" * excerpt.is_cut_after])


def _say_why_none(index: Index, text: str, hits: Hits) -> None:
    query = hits.request.query
    if hits.total:
        note(f"No hits past the offset: the query has {plural(hits.total, 'hit')}.")
    elif hits.request.words or query.filters or any(c.level in ("prefix", "root") for c in query.conditions):
        note("No hits.")
    elif any(condition.is_negated for condition in query.conditions):
        note("No hits: the query only excludes words, and has none to search for.")
    elif any(map(str.isalnum, text)):
        note("No hits: the query has only stop words, which are not indexed.")
    else:
        note("No hits: the query has no words.")
    if not hits.total and (suggestion := index.suggest(text)):
        note(f"Did you mean: {suggestion}")


def _print_run(index: Index, queries: Path, scheduler: str | None, as_json: bool, ranking: dict[str, Any]) -> None:
    from arsearch.evaluation.runs import trec_line
    from arsearch.evaluation.topics import read_topics

    topics, empty = [*read_topics(None if str(queries) == "-" else queries).items()], 0
    step = len(topics) if scheduler else max(HITS_PER_STEP // ranking["k"] // (100 if ranking["expand"] else 1), 8)
    with progress_bar("Searching", len(topics)) as progress:
        for start, stop in spans(len(topics), step):
            names, texts = zip(*topics[start:stop], strict=True)
            for name, hits in zip(names, index.search_many(texts, scheduler=scheduler, **ranking), strict=True):
                empty += not hits
                if as_json:
                    print_json({"query": name, **hit_record(hit)} for hit in hits)
                elif hits:
                    click.echo("\n".join(trec_line(name, hit.id, hit.rank, hit.score, "arsearch") for hit in hits))
            progress(stop - start)
    if empty:
        note(f"{empty:,} of the {len(topics):,} queries had no hits.")
