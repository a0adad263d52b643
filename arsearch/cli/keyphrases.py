"""Commands that extract keyphrases and compare the methods."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from arsearch.cli.options import READING_NAMES, field_options, json_option
from arsearch.cli.output import note, plural, print_json, print_table, printable
from arsearch.cli.progress import progress_bar, showing_warnings
from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.keyphrases import benchmark
from arsearch.keyphrases.candidates import Key, Keyphrase
from arsearch.keyphrases.extraction import MAX_KEYPHRASES, extract_keyphrases_many
from arsearch.keyphrases.frequencies import Frequencies
from arsearch.keyphrases.gold import read_gold
from arsearch.keyphrases.graph import GRAPH_SUFFIXES, save_graph, word_graph
from arsearch.keyphrases.methods import DEFAULT_METHOD, METHODS, OPTIONS, configured
from arsearch.keyphrases.methods.textrank import DIRECTIONS, VERTICES
from arsearch.sources import ReadOptions, find_files, read_documents

PATH = click.Path(path_type=Path)


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("-k", type=click.IntRange(1, MAX_KEYPHRASES), default=10, help="Keyphrases a document.  [default: 10]")
@click.option("--method", type=click.Choice(list(METHODS), case_sensitive=False), help=f"[default: {DEFAULT_METHOD}]")
@json_option
@field_options
@click.option("--id", "ids", multiple=True, help="Take only the document with this id. Can be repeated.")
@click.option("--graph", type=PATH, help=f"textrank: write one document's word graph, as {', '.join(GRAPH_SUFFIXES)}.")
@click.option("--direction", type=click.Choice(DIRECTIONS), help="textrank: of the edges.  [default: forward]")
@click.option("--window", type=int, help="textrank: in words.  [default: 2]")
@click.option("--vertices", type=click.Choice(list(VERTICES)), help="textrank: which words.  [default: nouns]")
@click.option("--frequency-weight/--no-frequency-weight", default=None, help="textrank.  [default: on]")
@click.option("--title-weight", type=float, help="textrank: the factor for title words.  [default: 3]")
@click.option("--feature-set", type=int, help="som: from 1 to 12.  [default: 2]")
@click.option("--seed", type=int, help="som, word2vec, hybrid.  [default: 0]")
@click.option("--vectors", type=PATH, help="word2vec, hybrid: load vectors in word2vec format, instead of training.")
@click.option("--min-count", type=int, help="kpminer: the fewest occurrences.  [default: 3]")
@click.option("--cutoff", type=int, help="kpminer: the words within which a phrase first occurs.  [default: 400]")
@click.option("--index", "frequencies", type=PATH, metavar="DIR", help="pattern-tfidf, hybrid, kpminer: take df here.")
def keyphrases(
    sources: tuple[str, ...],
    k: int,
    method: str | None,
    as_json: bool,
    ids: tuple[str, ...],
    graph: Path | None,
    **given: Any,
) -> None:
    """List the keyphrases of each document in files, folders or - (standard input)."""
    reading = ReadOptions(**{name: given.pop(name) for name in READING_NAMES})
    method = method or ("textrank" if graph else DEFAULT_METHOD)
    options = _checked_options(method, given, graph)
    problems: list[str] = []
    with showing_warnings():
        documents = _documents(sources, reading, ids, problems)
        if graph:
            documents = _graphed(list(itertools.islice(documents, 2)), graph, options)
        documents, ahead = itertools.tee(documents)
        results = zip(extract_keyphrases_many(ahead, k, method, **options), documents, strict=True)
        if as_json:
            print_json(_record(document, phrases) for phrases, document in results)
        else:
            for phrases, document in results:
                _print_list(document, phrases)
    for problem in problems:
        note(f"Error: {problem}")
    sys.exit(1 if problems else 0)


def _checked_options(method: str, given: dict[str, Any], graph: Path | None) -> dict[str, Any]:
    options = {name: value for name, value in given.items() if value is not None}
    for parameter in keyphrases.params:
        if parameter.name in options and parameter.name not in OPTIONS[method]:
            methods = " or ".join(name for name in METHODS if parameter.name in OPTIONS[name])
            raise click.UsageError(f"{parameter.opts[0]} needs --method {methods}")
    if graph and (method != "textrank" or graph.suffix.lower() not in GRAPH_SUFFIXES):
        raise click.UsageError(f"--graph needs --method textrank, and a name that ends in {', '.join(GRAPH_SUFFIXES)}")
    if "frequencies" in options:
        options["frequencies"] = _index_frequencies(options["frequencies"], method)
    try:
        configured(method, options)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    return options


def _index_frequencies(path: Path, method: str) -> Frequencies:
    from arsearch.index import open_index
    from arsearch.indexing.channels import PHRASE, TERM
    from arsearch.retrieval.query.plan import Clause

    index = open_index(path)
    for unit in ("term",) if method == "kpminer" else ("term", "phrase"):
        if unit not in index.units:
            raise InputError(f"{method} takes df from the unit {unit}, which the index {path} does not have")

    def count(keys: Sequence[Key]) -> list[int]:
        clauses = [Clause(TERM, key[0]) if len(key) == 1 else Clause(PHRASE, key[0], key[1]) for key in keys]
        return index.searcher.engine.frequencies(clauses) if clauses else []

    return Frequencies(len(index), count)


def _documents(
    sources: Sequence[str], reading: ReadOptions, ids: Sequence[str], problems: list[str]
) -> Iterator[Document]:
    """Stream the wanted documents. A file's fault is added to `problems`, and the next file is read."""
    listing, unseen = find_files(sources), dict.fromkeys(ids)
    problems += listing.problems
    if listing.skipped:
        note(f"Skipped {plural(len(listing.skipped), 'file')} that arsearch does not read.")
    if not listing.files:
        problems.append(f"{', '.join(sources)}: there is no file that arsearch reads")
    for file in listing.files:
        try:
            for _, document in read_documents(file, reading):
                if not ids or document.id in ids:
                    unseen.pop(document.id, None)
                    yield document
        except InputError as error:
            problems.append(str(error))
    problems += [f"no document has the id {one!r}" for one in unseen]


def _graphed(documents: list[Document], path: Path, options: dict[str, Any]) -> Iterator[Document]:
    if len(documents) > 1:
        raise InputError(f"a graph is of one document: choose it with --id, such as --id {documents[0].id!r}")
    for document in documents:
        save_graph(word_graph(document.text, document.title, **options), path)
        note(f"Wrote {path}.")
    return iter(documents)


def _record(document: Document, phrases: list[Keyphrase]) -> dict[str, Any]:
    scores, tags = [phrase.score for phrase in phrases], [phrase.tags for phrase in phrases]
    return {"_id": document.id, "keyphrases": phrases, "scores": scores, "tags": tags}


def _print_list(document: Document, phrases: list[Keyphrase]) -> None:
    click.secho(printable(f"{document.id}  {document.title}".rstrip()), bold=True)
    # The Arabic comes last, so that a terminal's reordering leaves the columns in place.
    lines = [f"{phrase.score:10.3f}  {' '.join(phrase.tags):<15}  {printable(phrase)}" for phrase in phrases]
    click.echo("\n".join(lines or ["  No keyphrases."]) + "\n")


@click.command("bench-keyphrases")
@click.argument("gold", type=PATH)
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(benchmark.SYSTEMS, case_sensitive=False),
    help="Can be repeated.  [default: all that are installed]",
)
@click.option(
    "--experiment",
    "experiments",
    multiple=True,
    type=click.Choice([*benchmark.EXPERIMENTS, "all"], case_sensitive=False),
    help="Rerun one of the papers' experiments instead. Can be repeated.",
)
@json_option
def bench_keyphrases(gold: Path, methods: tuple[str, ...], experiments: tuple[str, ...], as_json: bool) -> None:
    """Compare keyphrase methods on documents that each have a list of gold "keyphrases"."""
    documents, systems = read_gold(gold), _systems(methods, experiments)
    results = []
    with progress_bar("Running methods", len(systems)) as progress:
        for system in systems:
            results.append(benchmark.run(documents, system))
            progress(1)
    if as_json:
        print_json(
            {**result.system._asdict(), "level": level, **measures, "seconds": result.seconds}
            for result in results
            for level, measures in result.measures.items()
        )
        return
    for level in benchmark.LEVELS:
        rows = [[_label(result.system), *result.measures[level].values(), result.seconds] for result in results]
        title = f"By {level}, {plural(len(documents), 'document')}"
        print_table(["method", *results[0].measures[level], "seconds"], rows, title, digits=3)
        click.echo()


def _systems(methods: Sequence[str], experiments: Sequence[str]) -> list[benchmark.System]:
    systems = []
    for method in methods or (() if experiments else benchmark.SYSTEMS):
        if not (package := benchmark.missing_package(method)):
            systems.append(benchmark.System(method, {}))
        elif methods:
            raise InputError(f"{method} needs {package}: run {benchmark.INSTALLERS[package]}")
        else:
            note(f"Left out {method}, which needs {package}: run {benchmark.INSTALLERS[package]}")
    chosen = benchmark.EXPERIMENTS if "all" in experiments else experiments
    return systems + [system for name in chosen for system in benchmark.EXPERIMENTS[name]]


def _label(system: benchmark.System) -> str:
    return " ".join([system.method, *(f"{name}={value}" for name, value in system.options.items())])
