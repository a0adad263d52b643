"""An experiment's rows as tables, and tables as CSV, Markdown or LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from arsearch.evaluation.experiment import Experiment, Result, Row
from arsearch.evaluation.measures import RECALL_LEVELS
from arsearch.evaluation.significance import CONFIDENCE

_HEADINGS = {"f1": "F1", "map": "MAP", "ndcg@10": "nDCG@10", "no_hits": "no hits", "query_ms": "ms/query"}
_HEADINGS |= {"ci_low": f"{CONFIDENCE:.0%} CI from", "ci_high": "to", "p_holm": "p (Holm)"}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX_SYNTAX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the end of a row, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    title: str = ""

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(row[i], int | float) for row in self.rows) for i in range(len(self.columns))]


def heading(key: str) -> str:
    return _HEADINGS.get(key, key)


def cell_text(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) else "" if value is None else _CONTROLS.sub(" ", str(value))


def _table(rows: Sequence[Row], keys: Sequence[str], title: str) -> Table:
    present = [key for key in keys if any(key in row for row in rows)]
    return Table(list(map(heading, present)), [[row.get(key) for key in present] for row in rows], title)


def summary_tables(experiment: Experiment) -> list[Table]:
    """Return the table of means and costs, and that of the comparisons if there are any."""
    collection, design, rows = experiment.collection, experiment.design, experiment.rows()
    title = f"{collection.name}: {len(collection.index):,} documents, {len(collection.queries):,} queries"
    title += f", top {design.cutoff}" if design.cutoff else ""
    title += f", scores from {design.threshold:g}" if design.threshold is not None else ""
    keys = ["unit", "model", *design.measure_names, "no_hits", "vocabulary", "bytes", "query_ms"]
    tables = [_table(rows, keys, title)]
    if compared := [row for row in rows if "baseline" in row]:
        keys = ["unit", "model", "baseline", "difference", "ci_low", "ci_high", "wins", "ties", "losses", "p_holm"]
        for row in compared:
            # A small p must not be rounded to zero.
            row["p_holm"] = row["p_holm"] if row["p_holm"] is None or row["p_holm"] >= 1e-4 else "<0.0001"
        tables.append(_table(compared, keys, f"{heading(compared[0]['compared_on'])} against the baseline"))
    return tables


def per_query_table(experiment: Experiment, results: Sequence[Result]) -> Table:
    """Return ANPE's Table 1: each query's recall and precision under some systems, side by side."""
    columns = {f"{r.system.name} {key}": r.values[key] for r in results for key in ("recall", "precision")}
    rows = [
        [query, *(float(values[number]) for values in columns.values()), text]
        for number, (query, text) in enumerate(experiment.collection.queries.items())
    ]
    means = ["mean", *(float(values.mean()) for values in columns.values()), ""]
    return Table(["query", *columns, "text"], [*rows, means], "Recall and precision of each query's retrieved set")


def as_csv(rows: Sequence[Row]) -> str:
    """Return JSON rows as CSV, at full precision."""
    flat = [_flattened(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(max(flat, key=len) | {k: 0 for row in flat for k in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _flattened(row: Row) -> Row:
    flat = {key: _not_a_formula(value) if isinstance(value, str) else value for key, value in row.items()}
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


def as_latex(table: Table) -> str:
    def escaped(value: Any) -> str:
        return cell_text(value).translate(str.maketrans(_LATEX_SYNTAX))

    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (table.columns, *table.rows))
    alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)
    opening = [r"\begin{table}", rf"\caption{{{escaped(table.title)}}}", rf"\begin{{tabular}}{{{alignment}}}"]
    return "\n".join([*opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", r"\end{table}", ""])
