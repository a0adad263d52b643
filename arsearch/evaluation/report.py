"""An experiment as one HTML page, with no script and nothing to fetch."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from importlib import metadata, resources
from typing import Any

import numpy as np

from arsearch import __version__
from arsearch.compute.kernels import Array, mode
from arsearch.evaluation import charts
from arsearch.evaluation.experiment import TIMED_DEPTH, Experiment, Result, Row
from arsearch.evaluation.layout import QUERY_COLUMN, Table, cell_text, is_best, mark_of, shortened
from arsearch.evaluation.measures import measure_key
from arsearch.evaluation.significance import is_significant
from arsearch.evaluation.tables import comparison_tables, heading, means_table, p_value, sweep_tables
from arsearch.meaning.reranker import Reranker

LISTED_QUERIES = 5
# What A4 holds at the printed size of type, in the ems of `Table.widths`.
PAGE_WIDTH = 58
# Packages that can change a figure, by their modules.
_LIBRARIES = {"scipy": "scipy", "ir_measures": "ir-measures", "nltk": "nltk", "Stemmer": "PyStemmer"}


def render_report(experiment: Experiment) -> str:
    """Without a baseline, systems are compared with single terms, or else with the first."""
    if not experiment.design.baseline:
        systems = [result.system for result in experiment.results]
        baseline = "term" if any(system.unit == "term" for system in systems) else systems[0].name
        experiment = replace(experiment, design=experiment.design.with_baseline(baseline))
    style = resources.files("arsearch.evaluation").joinpath("report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>arsearch benchmark: {_text(experiment.collection.name)}</title>\n"
        f"<style>\n{style}</style></head><body>\n" + "\n".join(_body(experiment)) + "\n</body></html>\n"
    )


def _body(experiment: Experiment) -> Iterator[str]:
    rows, key = experiment.rows(), measure_key(experiment.design.compare_on)
    yield f"<h1>arsearch benchmark: <bdi>{_text(experiment.collection.name)}</bdi></h1>"
    yield f'<p class="finding">{_text(_finding(experiment, rows, key))}</p>'
    if notes := experiment.collection.notes:
        yield f"<ul>{''.join(f'<li>{_text(note)}</li>' for note in notes)}</ul>"
    yield "<h2>Measures</h2><p>Means over the queries; one with no hits counts as zero."
    yield "Precision, recall and F1 are those of the retrieved set.</p>"
    yield _table(means_table(experiment, rows))
    yield "<h2>Precision and recall</h2><p>The best precision at or past each of 11 levels of recall."
    yield "A query with one relevant document has a flat curve.</p>"
    yield f'<div class="pair">{"".join(_curves(experiment.results))}</div>'
    if sweeps := sweep_tables(experiment):
        yield f"<h2>Sweeps</h2><p>Each of {experiment.design.folds} folds of the queries is ranked by the setting"
        yield f"that does best on the others.</p>{''.join(map(_table, sweeps))}"
    for comparison in comparison_tables(rows):
        yield "<h2>Against the baseline</h2><p>Two-sided paired t-tests over the queries."
        yield "The p-values are corrected for all the rows by Holm's method; the intervals are not.</p>"
        yield _table(comparison) + "<h2>Query by query</h2>"
    differences = experiment.differences()
    for result in experiment.results:
        if baseline := experiment.baseline_of(result):
            yield _by_query(experiment, result, baseline, differences[result.system])
    yield f'<h2>Version, settings and data</h2><div class="settings">{_table(_settings(experiment))}</div>'


def _finding(experiment: Experiment, rows: list[Row], key: str) -> str:
    """Say which system does best, and whether its lead is more than chance: on its baseline, or a baseline's on it."""
    by_name = {result.system.name: row for result, row in zip(experiment.results, rows, strict=True)}
    best = max(by_name, key=lambda name: (by_name[name][key], "baseline" not in by_name[name]))
    score = f"{heading(key)} {by_name[best][key]:.3f} over {len(experiment.collection.queries):,} queries"
    rivals = [name for name, row in by_name.items() if row.get("baseline") == best]
    if "baseline" in by_name[best]:
        row, opening, other = by_name[best], best, f"the baseline {by_name[best]['baseline']}"
    elif rivals:
        rival = max(rivals, key=lambda name: by_name[name][key])
        row, opening, other = by_name[rival], f"The baseline {best}", rival
    else:
        return f"{best} scores {score}."
    if not row["difference"]:
        return f"{opening} ties with {other} for the best, at {score}."
    lead = f"{opening} does best, at {score}: {abs(row['difference']):.4f} above {other}"
    if (p := p_value(row["p_holm"])) is None:
        return f"{lead}, which one query cannot test."
    verdict = "a significant lead" if is_significant(row["p_holm"]) else "a lead that is not significant"
    return f"{lead}, {verdict} (p {f'< {p[1:]}' if isinstance(p, str) else f'= {p:.4f}'})."


def _curves(results: list[Result]) -> Iterator[str]:
    """Yield a chart for each model. Outside runs, whose model is unknown, appear in each."""
    units = list(dict.fromkeys(result.system.unit for result in results))
    highest = max(result.curves.mean(axis=0).max() for result in results)
    for model in dict.fromkeys(result.system.model for result in results if result.system.model) or [""]:
        curves = {r.system.unit: r.curves.mean(axis=0) for r in results if r.system.model in (model, "")}
        yield f"<figure><figcaption>{model}</figcaption>{charts.precision_recall(curves, units, highest)}</figure>"


def _by_query(experiment: Experiment, result: Result, baseline: Result, differences: Array) -> str:
    key, queries = measure_key(experiment.design.compare_on), list(experiment.collection.queries.items())
    lists = []
    for title, gains in (("Wins most", differences), ("Loses most", -differences)):
        rows = [
            [queries[q][0], result.values[key][q], baseline.values[key][q], shortened(queries[q][1])]
            for q in np.argsort(-gains, kind="stable")[:LISTED_QUERIES]
            if gains[q] > 0
        ]
        lists += [_table(Table(["query", "system", "baseline", QUERY_COLUMN], rows, title))] if rows else []
    return (
        f"<section><h3>{_text(result.system.name)} against {_text(baseline.system.name)}</h3>"
        f'<div class="pair"><figure>{charts.sorted_differences(differences, heading(key))}</figure>'
        f"<div>{''.join(lists)}</div></div></section>"
    )


def _settings(experiment: Experiment) -> Table:
    info = experiment.collection.index.info()
    settings: dict[str, Any] = {"arsearch": __version__}
    settings |= {package: metadata.version(package) for module, package in _LIBRARIES.items() if module in sys.modules}
    settings |= {key: info[key] for key in ("analyser", "tagger", "units")} | experiment.collection.settings
    settings["systems"] = [result.system.name for result in experiment.results]
    if any(result.system.option("rerank") for result in experiment.results):
        settings["reranker"] = Reranker(experiment.design.reranker).name
    settings["baseline"] = [system.name for system in experiment.design.baselines()]
    settings |= {key: getattr(experiment.design, key) for key in ("cutoff", "threshold", "compare_on", "folds")}
    settings["measures follow"] = "trec_eval 9"
    kernels = "compiled" if mode.compiled else "interpreted"
    settings["measures"] = experiment.design.measure_names
    settings["timing"] = f"top {TIMED_DEPTH}, a query at a time, {kernels} kernels"
    settings |= {f"SHA-256 of {name}": checksum for name, checksum in experiment.collection.checksums().items()}
    shown = {name: ", ".join(value) if isinstance(value, list | tuple) else value for name, value in settings.items()}
    return Table(["setting", "value"], [[name, "none" if v in (None, "") else str(v)] for name, v in shown.items()])


def _table(table: Table) -> str:
    first, *others = table.divided(PAGE_WIDTH)
    parts = "".join(map(_part, [first, *(other._replace(title="") for other in others)]))
    return parts + (f'<p class="note">{_text(table.note)}</p>' if table.note else "")


def _part(table: Table) -> str:
    kinds = [
        "query" if column == QUERY_COLUMN else "number" if is_numeric else "name"
        for column, is_numeric in zip(table.columns, table.numeric, strict=True)
    ]

    def cell(kind: str, value: Any) -> str:
        if kind == "query":
            return f'<td class="query" lang="ar" dir="rtl">{_text(value)}</td>'
        mark = f"<sup>{mark_of(value)}</sup>" if mark_of(value) else ""
        return f'<td class="{kind}{" best" * is_best(value)}">{_text(value)}{mark}</td>'

    def line(row: list[Any]) -> str:
        opening = '<tr class="significant">' if any(map(mark_of, row)) else "<tr>"
        return f"{opening}{''.join(map(cell, kinds, row, strict=True))}</tr>\n"

    header = "".join(f'<th class="{kind}">{_text(name)}</th>' for name, kind in zip(table.columns, kinds, strict=True))
    # Without the mark, a number after an Arabic name would join it and change sides.
    title = _text(table.title).replace(": ", "&lrm;: ")
    caption = f"<caption>{title}</caption>" if title else ""
    body = "".join(map(line, table.rows))
    return f'<div class="scroll"><table>{caption}<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>'


def _text(value: Any) -> str:
    return escape(cell_text(value))
