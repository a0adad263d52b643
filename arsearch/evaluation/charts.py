"""The report's charts, as inline SVG."""

from collections.abc import Callable, Mapping
from html import escape

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.evaluation.measures import RECALL_LEVELS

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes mark a colour's later uses.
COLOURS = ("#56b4e9", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#222222", "#e69f00")
DASHES = ("none", "7 4", "2 3")
WIDTH, LEFT, RIGHT, TOP, BELOW = 460, 56, 446, 10, 42


def precision_recall(curves: Mapping[str, Array], order: list[str], highest: float) -> str:
    """Draw named curves with their legend. A name's place in `order` decides its colour."""
    bottom, top = 290, max(np.ceil(highest * 5), 1) / 5
    y = _scale(0, top, bottom, TOP)
    x = _scale(0, 1, LEFT, RIGHT)
    marks = [f'<text x="{x(t):.1f}" y="{bottom + 17}" class="x">{t:.1f}</text>' for t in RECALL_LEVELS[::2]]
    legend = []
    for name, curve in curves.items():
        turn, colour = divmod(order.index(name), len(COLOURS))
        stroke = f'stroke="{COLOURS[colour]}" stroke-dasharray="{DASHES[turn % len(DASHES)]}"'
        points = " ".join(f"{x(level):.1f},{y(value):.1f}" for level, value in zip(RECALL_LEVELS, curve, strict=True))
        marks.append(f'<polyline points="{points}" {stroke}><title>{escape(name)}</title></polyline>')
        swatch = f'<svg viewBox="0 0 24 8" class="swatch"><polyline points="0,4 24,4" {stroke}/></svg>'
        legend.append(f"<li>{swatch}<bdi>{escape(name)}</bdi></li>")
    chart = _frame(marks, np.arange(0, top + 0.01, 0.2), y, bottom, "Recall", "Interpolated precision")
    return f'{chart}<ul class="legend">{"".join(legend)}</ul>'


def sorted_differences(differences: Array, measure: str) -> str:
    """Draw a bar for each query, from the greatest gain to the greatest loss."""
    bottom, reach = 260, max(float(np.abs(differences).max()), 1.0)
    y = _scale(-reach, reach, bottom, TOP)
    x = _scale(0, len(differences), LEFT, RIGHT)
    # Bars of one height are drawn as one, which keeps the page small for thousands of queries.
    heights, counts = np.unique(np.round(differences / reach, 3) * reach, return_counts=True)
    stops, paths = counts[::-1].cumsum(), {"gain": "", "loss": ""}
    for height, start, stop in zip(heights[::-1], (stops - counts[::-1]).tolist(), stops.tolist(), strict=True):
        if height:
            paths["gain" if height > 0 else "loss"] += (
                f"M{x(start):.1f} {y(0):.1f}V{y(height):.1f}H{x(stop):.1f}V{y(0):.1f}"
            )
    marks = [f'<path class="{kind}" d="{path}"/>' for kind, path in paths.items()]
    label = f"The {len(differences):,} queries, from greatest gain to greatest loss"
    return _frame(marks, np.linspace(-reach, reach, 5), y, bottom, label, f"Difference in {measure}")


def _scale(low: float, high: float, start: float, stop: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / (high - low) * (stop - start)


def _frame(marks: list[str], ticks: Array, y: Callable[[float], float], bottom: int, across: str, up: str) -> str:
    grid = "".join(
        f'<path class="grid" d="M{LEFT} {y(tick):.1f}H{RIGHT}"/>'
        f'<text x="{LEFT - 6}" y="{y(tick) + 4:.1f}" class="y">{tick:.4g}</text>'
        for tick in ticks
    )
    return (
        f'<svg viewBox="0 0 {WIDTH} {bottom + BELOW}" role="img" aria-label="{escape(f"{up} by {across.lower()}")}">'
        f'{grid}{"".join(marks)}<text x="{(LEFT + RIGHT) / 2}" y="{bottom + 35}" class="x">{escape(across)}</text>'
        f'<text transform="translate(14 {(TOP + bottom) / 2}) rotate(-90)" class="x">{escape(up)}</text></svg>'
    )
