"""Commands that show how text is analysed and what the inverted files hold."""

from dataclasses import asdict
from pathlib import Path

import click

from arsearch.analysis.text import DEFAULT_TAGGER
from arsearch.analysis.tokens import analyze_with_phrases
from arsearch.cli.options import index_option, json_option, tagger_option
from arsearch.cli.output import note, print_json, print_table
from arsearch.index import open_index
from arsearch.indexing.units import UNITS
from arsearch.sources import read_text

USUAL_TOP = 50


@click.command()
@click.argument("text")
@tagger_option
@json_option
def analyze(text: str, tagger: str | None, as_json: bool) -> None:
    """Show a text's words, with clitics, lemma, root and tag, and its noun phrases. - reads standard input."""
    tokens, pairs = analyze_with_phrases(read_text(None) if text == "-" else text, tagger or DEFAULT_TAGGER)
    if as_json:
        starting = {first.start: f"{first.lemma} {second.lemma}" for first, second in pairs}
        print_json({**asdict(token), "phrase": starting.get(token.start)} for token in tokens)
        return
    rows = [
        (
            t.text,
            "+".join(t.proclitics),
            t.enclitic,
            t.lemma,
            t.root,
            t.pos,
            t.tag,
            "stop" if t.is_stop else "",
        )
        for t in tokens
    ]
    print_table(("word", "proclitics", "enclitic", "lemma", "root", "pos", "tag", ""), rows)
    if pairs:
        click.echo()
        print_table(("noun phrase", "lemmas"), [(f"{a.text} {b.text}", f"{a.lemma} {b.lemma}") for a, b in pairs])


@click.command()
@index_option
@click.option("--top", type=click.IntRange(1), metavar="N", help=f"The N heaviest.  [default: {USUAL_TOP}]")
@click.option("--threshold", type=float, metavar="T", help="All that weigh at least T.")
@json_option
def phrases(index_path: Path, top: int | None, threshold: float | None, as_json: bool) -> None:
    """List the collection's noun phrases by weight."""
    rows = open_index(index_path).phrases(top or (USUAL_TOP if threshold is None else None), threshold)
    if as_json:
        print_json(row._asdict() for row in rows)
    else:
        print_table(("phrase", "weight", "df"), rows)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD_OR_PHRASE")
@index_option
@click.option("--unit", type=click.Choice(UNITS), help="[default: term for a word, phrase for more]")
@json_option
def postings(words: tuple[str, ...], index_path: Path, unit: str | None, as_json: bool) -> None:
    """Show the inverted file's rows for a word or a phrase."""
    index, text = open_index(index_path), " ".join(words)
    usual = "phrase" if len(text.split()) > 1 else "term"
    rows = index.postings(text, unit or (usual if usual in index.units else index.units[0]))
    if as_json:
        print_json(row._asdict() for row in rows)
    elif rows:
        print_table(("key", "document", "tf", "max tf", "df", "idf", "weight"), rows)
    if not rows:
        note("No document has it. Stop words are not indexed.")
