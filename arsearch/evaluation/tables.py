"""An experiment's rows as tables, and tables as CSV or Markdown. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from arsearch.evaluation.experiment import Experiment, Result, Row
from arsearch.evaluation.layout import QUERY_COLUMN, Bound, Figure, Table, cell_text
from arsearch.evaluation.measures import RECALL_LEVELS, measure_key
from arsearch.evaluation.significance import CONFIDENCE, MARK, SIGNIFICANCE, is_significant

_HEADINGS = {"f1": "F1", "map": "MAP", "ndcg@10": "nDCG@10", "no_hits": "no hits", "query_ms": "ms/query"}
_HEADINGS |= {"ci_low": f"{CONFIDENCE:.0%} CI from", "ci_high": "to", "p_holm": "p (Holm)"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]")
_SMALLEST_P = 1e-4
_MARK_NOTE = (
    f"A {MARK} marks a difference from the baseline with p < {SIGNIFICANCE}: a paired t-test with Holm's correction."
)


def heading(key: str) -> str:
    return _HEADINGS.get(key, key)


def p_value(p: float | None) -> float | Bound | None:
    """A small p must not be rounded to zero."""
    return p if p is None or p >= _SMALLEST_P else Bound(f"<{_SMALLEST_P}")


def _table(rows: Sequence[Row], keys: Sequence[str], title: str, note: str) -> Table:
    present = ["unit", "model", *(key for key in keys if any(key in row for row in rows))]
    return Table(list(map(heading, present)), [[row.get(key) for key in present] for row in rows], title, note, 2)


def summary_tables(experiment: Experiment) -> list[Table]:
    """Return the table of means and costs, then those of any comparisons and of any sweeps."""
    rows = experiment.rows()
    return [means_table(experiment, rows), *comparison_tables(rows), *sweep_tables(experiment)]


def means_table(experiment: Experiment, rows: Sequence[Row]) -> Table:
    collection, design = experiment.collection, experiment.design
    title = f"{collection.name}: {collection.ids.documents:,} documents, {len(collection.queries):,} queries"
    title += f", top {design.cutoff}" if design.cutoff else ""
    title += f", scores from {design.threshold:g}" if design.threshold is not None else ""
    # Figures that print alike are alike bold.
    best = {key: cell_text(max(row[key] for row in rows)) for key in design.measure_names if len(rows) > 1}

    def figure(row: Row, key: str) -> Figure:
        is_marked = key == row.get("compared_on") and is_significant(row["p_holm"])
        return Figure.of(row[key], is_best=cell_text(row[key]) == best[key], is_significant=is_marked)

    note = "The best of each measure is bold." if best else ""
    if baselines := list(dict.fromkeys(row["baseline"] for row in rows if "baseline" in row)):
        note += f" The baseline is {' or '.join(baselines)}{', by model' * (len(baselines) > 1)}. {_MARK_NOTE}"
    keys = [*design.measure_names, "no_hits", "vocabulary", "bytes", "query_ms"]
    return _table([row | {key: figure(row, key) for key in best} for row in rows], keys, title, note.strip())


def comparison_tables(rows: Sequence[Row]) -> list[Table]:
    """Return the table of comparisons, if there are any."""
    compared: list[Row] = [
        row
        | {"difference": Figure.of(row["difference"], is_significant=is_significant(row["p_holm"]))}
        | {"p_holm": p_value(row["p_holm"])}
        for row in rows
        if "baseline" in row
    ]
    if not compared:
        return []
    keys = ["baseline", "difference", "ci_low", "ci_high", "wins", "ties", "losses", "p_holm"]
    return [_table(compared, keys, f"{heading(compared[0]['compared_on'])} against the baseline", _MARK_NOTE)]


def sweep_tables(experiment: Experiment) -> list[Table]:
    """Return a table for each sweep: every setting's mean over all the queries, and how many folds chose it."""
    measure, tables = heading(measure_key(experiment.design.compare_on)), []
    for system, tuning in ((result.system, result.tuning) for result in experiment.results if result.tuning):
        rows = [
            [setting.unit, Figure.of(mean, is_best=setting == tuning.best), tuning.chosen.count(setting)]
            for setting, mean in tuning.means.items()
        ]
        title = f"The settings of {system.name}, on all the queries"
        note = "With the number of folds that chose each. The best, in bold, is not held out."
        tables.append(Table(["setting", measure, "folds"], rows, title, note))
    return tables


def per_query_table(experiment: Experiment, results: Sequence[Result]) -> Table:
    """Return ANPE's Table 1: each query's recall and precision under some systems, side by side."""
    columns = {f"{r.system.name} {key}": r.values[key] for r in results for key in ("recall", "precision")}
    rows = [
        [query, *(float(values[number]) for values in columns.values()), text]
        for number, (query, text) in enumerate(experiment.collection.queries.items())
    ]
    means = ["mean", *(float(values.mean()) for values in columns.values()), ""]
    return Table(
        ["query", *columns, QUERY_COLUMN], [*rows, means], "Recall and precision of each query's retrieved set"
    )


def as_csv(rows: Sequence[Row]) -> str:
    """Return JSON rows as CSV, at full precision."""
    flat = [_flattened(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(max(flat, key=len) | {k: 0 for row in flat for k in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _flattened(row: Row) -> Row:
    flat = {key: value for key, value in row.items() if key != "sweep"}
    flat |= {"chosen": " ".join(row["chosen"])} if "chosen" in row else {}
    flat = {key: _not_a_formula(value) if isinstance(value, str) else value for key, value in flat.items()}
    curve = flat.pop("interpolated_precision", ())
    return flat | {f"iprec@{level:.1f}": value for level, value in zip(RECALL_LEVELS, curve, strict=False)}


def _not_a_formula(value: str) -> str:
    text = cell_text(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_markdown(table: Table) -> str:
    def escaped(value: Any) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", cell_text(value))

    rule = ["---:" if is_numeric else "---" for is_numeric in table.numeric]
    lines = [f"| {' | '.join(map(escaped, row))} |\n" for row in (table.columns, rule, *table.rows)]
    return (f"**{escaped(table.title)}**\n\n" if table.title else "") + "".join(lines)
