"""Regenerate the tables and the plot of docs/phrases-or-terms.md from BEIR folders.

    python benchmarks/units.py COLLECTION... [--embed MODEL] [--docs FOLDER]

It needs the baselines, meaning and plot extras, and downloads the model. The page's text is left as it is: read it
against the new figures.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import arsearch
from arsearch.errors import import_extra
from arsearch.evaluation.layout import Table
from arsearch.evaluation.measures import RECALL_LEVELS
from arsearch.evaluation.significance import MARK, is_significant
from arsearch.evaluation.tables import as_markdown

DOCS = Path(__file__).resolve().parent.parent / "docs"
BASELINES = ("light10", "snowball", "isri", "ngrams")
ALONE = ("form", "term", "root", "phrase", "phrase:loose", "phrase:top=5000", "phrase:threshold=2", "keyphrase")
COMBINED = ("term+phrase", "term+keyphrase", "all")
SYSTEMS = (*BASELINES, *ALONE, *COMBINED, "all:expand", "vector", "all+vector")
PLOTTED = {
    "term": "#0072b2",
    "form": "#56b4e9",
    "phrase": "#d55e00",
    "phrase:loose": "#e69f00",
    "keyphrase": "#cc79a7",
    "term+phrase": "#009e73",
    "all": "#222222",
}

# Rows of `benchmark` by collection, then by unit and model.
Results = dict[str, dict[tuple[str, str], dict[str, Any]]]


def mean(results: Results, unit: str, model: str, key: str) -> Any:
    """Return the mean over the collections, or None for a model or a figure that the system lacks."""
    values = [rows[unit, model][key] for rows in results.values() if key in rows.get((unit, model), ())]
    return np.mean(values, axis=0) if values else None


def means_table(results: Results) -> Table:
    of_set = ("Recall", "Precision", "F1")
    of_ranking = {f"{name}, {m}": (m, name.lower()) for m in ("cosine", "bm25") for name in ("MAP", "nDCG@10")}
    rows = []
    for unit in SYSTEMS:
        # The model orders a retrieved set and does not change it.
        model = "cosine" if unit == "vector" else "bm25"
        cells = [mean(results, unit, model, name.lower()) for name in of_set]
        cells += [mean(results, unit, *column) for column in of_ranking.values()]
        vocabulary = mean(results, unit, model, "vocabulary")
        rows.append([unit, *cells, vocabulary and round(vocabulary)])
    return Table(["System", *of_set, *of_ranking, "Vocabulary"], rows)


def readings_table(results: Results) -> Table:
    units, rows = ("form", "term", "phrase", "phrase:loose"), []
    for name, own in results.items():
        sets = {unit: own[unit, "cosine"] for unit in units}
        holding = [
            f"{phrases} against {words}"
            for phrases in units[2:]
            for words in units[:2]
            if sets[phrases]["recall"] > sets[words]["recall"] and sets[phrases]["precision"] < sets[words]["precision"]
        ]
        cells = [f"{row['recall']:.3f} / {row['precision']:.3f}" for row in sets.values()]
        rows.append([name, sets["term"]["queries"], *cells, "; ".join(holding) or "no reading"])
    return Table(["Collection", "Queries", *units, "The finding holds for"], rows)


def gains_table(results: Results) -> Table:
    def gain(row: dict[str, Any]) -> str:
        return f"{row['difference']:+.3f}" + (f" {MARK}" if is_significant(row["p_holm"]) else "")

    systems = [(unit, model) for unit in COMBINED for model in ("cosine", "bm25")]
    rows = [[name, *(gain(own[system]) for system in systems)] for name, own in results.items()]
    return Table(["Collection", *map(", ".join, systems)], rows)


def plot(results: Results, path: Path) -> None:
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(11, 4.2), layout="constrained")
    sets, *curves = figure.subplots(1, 3)
    for unit, colour in PLOTTED.items():
        point = [mean(results, unit, "bm25", key) for key in ("recall", "precision")]
        is_combined = unit in COMBINED
        sets.plot(*point, "x" if is_combined else "o", color=colour, markersize=9, markeredgewidth=2 * is_combined)
        for axes, model in zip(curves, ("cosine", "bm25"), strict=True):
            curve = mean(results, unit, model, "interpolated_precision")
            style = "x--" if is_combined else "o-"
            axes.plot(
                RECALL_LEVELS, curve, style, color=colour, markersize=4, label=unit if axes is curves[0] else None
            )
            axes.set(title=f"Ranked by {model}", ylabel="Interpolated precision", ylim=(0, 0.8))
    sets.set(title="The whole retrieved set", ylabel="Precision", ylim=(0, 1.15 * sets.get_ylim()[1]))
    for axes in (sets, *curves):
        axes.set(xlabel="Recall", xlim=(0, 1))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(PLOTTED), frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collections", nargs="+", type=Path, metavar="COLLECTION")
    parser.add_argument("--embed", default=True, metavar="MODEL", help="of the vectors, in place of the default")
    parser.add_argument("--docs", type=Path, default=DOCS, help="a copy of the docs folder to rewrite instead")
    arguments = parser.parse_args()
    results: Results = {}
    for collection in arguments.collections:
        print(collection.name, flush=True)
        rows = arsearch.benchmark(collection, systems=SYSTEMS, baseline="term", embed=arguments.embed)
        results[collection.name] = {(row["unit"], row["model"]): row for row in rows}
    page = arguments.docs / "phrases-or-terms.md"
    text = page.read_text(encoding="utf-8")
    for name, table in {"means": means_table, "readings": readings_table, "gains": gains_table}.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        text = before + opening + as_markdown(table(results)) + rest[rest.index("<!-- end -->") :]
    page.write_text(text, encoding="utf-8")
    plot(results, arguments.docs / "images" / "phrases-or-terms.png")


if __name__ == "__main__":
    main()
