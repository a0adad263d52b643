"""Commands that refit the shipped weights."""

from pathlib import Path

import click

from arsearch.analysis.model import WEIGHTS
from arsearch.cli.output import note
from arsearch.keyphrases.learned.ranking import COEFFICIENTS

output_option = click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write."
)


@click.group()
def train() -> None:
    """Refit the weights that ship with arsearch."""


@train.command(epilog=f"The shipped file is arsearch/analysis/data/{WEIGHTS.name}.")
@click.argument("treebank", type=click.Path(path_type=Path))
@output_option
def analyser(treebank: Path, output: Path) -> None:
    """Fit the segmenter and the tagger on a CoNLL-U file."""
    from arsearch.training.analyser import train_analyser

    train_analyser(treebank, output)
    note(f"Wrote {output}.")


@train.command(epilog=f"The shipped file is arsearch/keyphrases/learned/{COEFFICIENTS.name}.")
@click.argument("gold", nargs=-1, required=True, type=click.Path(path_type=Path))
@output_option
def keyphrases(gold: tuple[Path, ...], output: Path) -> None:
    """Fit the default keyphrase method on files of gold keys, and print each one's cross-validated F1@10."""
    from arsearch.keyphrases.gold import read_gold
    from arsearch.training.keyphrases import train_keyphrases

    for path, score in zip(gold, train_keyphrases([read_gold(path) for path in gold], output), strict=True):
        click.echo(f"{score:.3f}  {click.format_filename(path)}")
    note(f"Wrote {output}.")
