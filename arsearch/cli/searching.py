"""The search command: one query to hits, or a file of them to a TREC run."""

import re
from pathlib import Path
from typing import Any

import click

from arsearch.cli.options import checked_units, index_option, json_option, match_option, scheduler_option
from arsearch.cli.output import note, plural, print_json, print_table, printable
from arsearch.cli.progress import progress_bar
from arsearch.compute.threads import spans
from arsearch.index import Index, open_index
from arsearch.indexing.units import UNITS, VECTOR
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, MODELS
from arsearch.retrieval.results.explain import explain
from arsearch.retrieval.results.hits import Hit, Hits, hit_record
from arsearch.retrieval.results.snippets import Excerpt

MAX_FIELDS_SHOWN, MAX_FACETS_SHOWN = 4, 20
HITS_PER_STEP = 20_000  # Of a run, between printing and moving the progress bar.


class TakesExclusions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No option is in Arabic, so such a word after a hyphen belongs to the query."""
        return super().parse_args(ctx, [f" {word}" if re.match(r"-[^-A-Za-z0-9]", word) else word for word in args])


def _weights(context: click.Context, parameter: click.Parameter, value: str | None) -> dict[str, float] | None:
    try:
        pairs = (item.partition("=") for item in value.split(",")) if value else ()
        return {name.strip().lower(): float(weight) for name, _, weight in pairs} or None
    except ValueError:
        raise click.BadParameter("write each as a unit and a number, as in root=0.5") from None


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
    help=f"{', '.join(UNITS)}, {VECTOR}, or several: term+phrase.",
)
@click.option("--model", type=click.Choice(MODELS, case_sensitive=False), default=DEFAULT_MODEL, show_default=True)
@match_option
@click.option("--sort", metavar="FIELD", help="Order the hits by a field; -FIELD for descending.")
@click.option("--group", metavar="FIELD", help="Keep the first hit for each value of a field, such as parent.")
@click.option("--facet", "facets", metavar="FIELD", multiple=True, help="Count the matches by a field's values.")
@click.option("--strict", is_flag=True, help="Correct no word.")
@click.option("--k1", type=float, help="BM25's saturation of term frequency.")
@click.option("--b", type=float, help="BM25's allowance for length, from 0 to 1.")
@click.option("--weights", metavar="U=W,...", callback=_weights, help="Other weights for units: root=0.5,phrase=1.")
@click.option("--expand", is_flag=True, help="Take slower steps that rank better.")
@click.option("--rerank", is_flag=True, help="Have a model read the best hits. Needs the meaning extra.")
@click.option("--reranker", metavar="MODEL", help="Rerank with this cross-encoder: a name, or a folder.")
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
    facets: tuple[str, ...],
    explains: bool,
    queries: Path | None,
    reranker: str | None,
    scheduler: str | None,
    as_json: bool,
    **ranking: Any,
) -> None:
    """Search an index.

    A QUERY may hold "a phrase", "near words"~3, +must, -not, =exact, prefix*, root:word, field:value,
    field:low..high, AND, OR, NOT, parentheses, and * for every document.
    Put -- before one that starts with a hyphen and a Latin letter.
    """
    if bool(words) == bool(queries):
        raise click.UsageError("give either a QUERY or --queries FILE")
    if (explains or offset or facets) if queries else scheduler:
        raise click.UsageError("--explain, --offset and --facet need a QUERY, and --scheduler needs --queries")
    index = open_index(index_path)
    ranking["rerank"] = reranker or ranking["rerank"]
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
    for field in facets:
        _print_facets(field, hits, as_json)
    for remark in hits.notes:
        note(remark)
    if not hits:
        _say_why_none(index, text, hits)


def _print_hit(hit: Hit, parts: dict[str, float] | None) -> None:
    page = hit.metadata.get("page")
    more = f"  ({plural(hit.group_size, 'hit')})" if hit.group_size > 1 else ""
    place = printable(f"{hit.id}{f', page {page}' if page else ''}  {hit.score:.3f}{more}")
    lines = [
        f"{_styled(hit.highlighted_title)}  {click.style(place, dim=True)}".lstrip(),
        _styled(hit.text_passage),
        *(
            f"{click.style(printable(field) + ':', dim=True)} {_styled(excerpt)}"
            for field, excerpt in hit.other_matches[:MAX_FIELDS_SHOWN]
        ),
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


def _print_facets(field: str, hits: Hits, as_json: bool) -> None:
    counts = hits.facets(field, None if as_json else MAX_FACETS_SHOWN)
    if as_json:
        print_json({"facet": field, "value": value, "count": count} for value, count in counts.items())
    elif counts:
        print_table((printable(field), "hits"), ((str(value), count) for value, count in counts.items()))
        click.echo()


def _say_why_none(index: Index, text: str, hits: Hits) -> None:
    if hits.total:
        note(f"No hits past the offset: the query has {plural(hits.total, 'hit')}.")
    elif suggestion := index.suggest(text):
        note("No hits.")
        note(f"Did you mean: {suggestion}")
    else:
        note("No hits." if any(map(str.isalnum, text)) or "*" in text else "No hits: the query has no words.")


def _print_run(index: Index, queries: Path, scheduler: str | None, as_json: bool, ranking: dict[str, Any]) -> None:
    from arsearch.evaluation.runs import trec_line
    from arsearch.evaluation.topics import read_topics

    topics, empty = [*read_topics(None if str(queries) == "-" else queries).items()], 0
    slowness = HITS_PER_STEP if ranking["rerank"] else 100 if ranking["expand"] else 1
    step = len(topics) if scheduler else max(HITS_PER_STEP // ranking["k"] // slowness, 8)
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
