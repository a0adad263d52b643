"""Tables, and how one that is too wide for a page is divided."""

import re
from typing import Any, NamedTuple

from arsearch.evaluation.significance import MARK

QUERY_COLUMN = "text"
QUERY_CHARACTERS = 160
# Widths are in ems of Computer Modern, and err on the wide side.
GAP, WIDEST_NAME, NARROWEST_QUERY = 0.6, 9.0, 13.0
_WIDTHS = {0.29: " .,:;'!il", 0.41: "-()[]fjrstI", 0.5: "0123456789acegoz", 0.56: "bdhknpquvxy", 0.85: "mw%@+=<>"}
_WIDTH_OF, _OTHER_WIDTH = {c: width for width, characters in _WIDTHS.items() for c in characters} | {"W": 1.05}, 0.92
_BOLD = 1.15
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Figure(float):
    """A number that a printed table may set in bold, or mark as significant."""

    is_best = is_significant = False

    @classmethod
    def of(cls, value: float, *, is_best: bool = False, is_significant: bool = False) -> Figure:
        figure = cls(value)
        figure.is_best, figure.is_significant = is_best, is_significant
        return figure


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    title: str = ""
    note: str = ""  # What the bold and the marks mean.
    keys: int = 1  # The first columns, which name a row.

    @property
    def numeric(self) -> list[bool]:
        return [any(_is_number(row[i]) for row in self.rows) for i in range(len(self.columns))]

    def widths(self) -> list[float]:
        """Return what each column needs. A heading breaks at its spaces, and long text wraps."""
        widths = []
        for i, (column, is_numeric) in enumerate(zip(self.columns, self.numeric, strict=True)):
            heading = min(max(map(text_width, column.split()), default=0), WIDEST_NAME)
            cells = max((_cell_width(row[i]) for row in self.rows), default=0)
            limit = cells if is_numeric else NARROWEST_QUERY if column == QUERY_COLUMN else WIDEST_NAME
            widths.append(max(heading, min(cells, limit)))
        return widths

    def divided(self, page: float) -> list[Table]:
        """Return tables that each fit the page's width, and repeat the columns that name a row."""
        widths = [width + GAP for width in self.widths()]
        keys, groups = list(range(self.keys)), list[list[int]]()
        for column in range(self.keys, len(widths)):
            if not groups or sum(widths[i] for i in (*groups[-1], column)) > page:
                groups.append([*keys])
            groups[-1].append(column)
        return [
            self._replace(columns=[self.columns[i] for i in group], rows=[[row[i] for i in group] for row in self.rows])
            for group in groups or [keys]
        ]


class Bound(str):
    """A number too small to print, as <0.0001."""


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Bound)


def cell_text(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) else "" if value is None else _CONTROLS.sub(" ", str(value))


def is_best(value: Any) -> bool:
    return isinstance(value, Figure) and value.is_best


def mark_of(value: Any) -> str:
    return MARK if isinstance(value, Figure) and value.is_significant else ""


def shortened(text: str) -> str:
    return text if len(text) <= QUERY_CHARACTERS else f"{text[:QUERY_CHARACTERS].rsplit(' ', 1)[0]}…"


def text_width(text: str) -> float:
    return sum(_WIDTH_OF.get(character, _OTHER_WIDTH) for character in text)


def _cell_width(value: Any) -> float:
    sign = 0.4 * (isinstance(value, float) and value < 0)  # A minus is wider than a hyphen.
    return text_width(cell_text(value)) * (_BOLD if is_best(value) else 1) + sign
