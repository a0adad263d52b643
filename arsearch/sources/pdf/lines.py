"""Glyphs into runs, and those that share a baseline into a line of text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from arsearch.documents import SENTENCE_ENDS
from arsearch.sources.pdf.direction import logical_order
from arsearch.sources.pdf.shapes import FILLER, UNKNOWN, Glyph

# All distances are in ems.
WORD_GAP = 0.15
RUN_GAP = 0.7
_NARROWEST_SPACE = 0.02
_CELL_GAP = 2.5
# A line that is this share of its neighbours' width was wrapped, not ended.
_FULL_LINE = 0.7
_PARAGRAPH_GAP = 3

_STRETCHING = (FILLER, UNKNOWN)
_KASHIDA = re.compile("(?<=[ء-ؿف-\u065f])ـ+(?=[ء-ؿف-\u065f])")


@dataclass(slots=True)
class Run:
    """Glyphs that were drawn one after another, side by side."""

    glyphs: list[Glyph]
    left: float
    right: float
    baseline: float
    size: float
    turn: int  # Its place in the order of drawing.


class Line(NamedTuple):
    text: str
    width: float
    baseline: float
    size: float
    words: Sequence[list[Glyph]] = ()  # Their glyphs run from left to right.
    is_row: bool = False  # Of a table, or a verse.


def find_runs(glyphs: list[Glyph]) -> list[Run]:
    runs: list[Run] = []
    spaces: list[Glyph] = []
    run = None
    for glyph in glyphs:
        if glyph.text == " ":
            (run.glyphs if run and _adjoins(run, glyph) else spaces).append(glyph)
            continue
        if run is None or not _adjoins(run, glyph):
            run = Run([], glyph.left, glyph.right, glyph.baseline, glyph.size, len(runs))
            runs.append(run)
        elif glyph.size > run.size:
            run.baseline, run.size = glyph.baseline, glyph.size
        if spaces:
            run.glyphs += [space for space in spaces if _adjoins(run, space)]
            spaces = []
        run.glyphs.append(glyph)
        if glyph.left < run.left:
            run.left = glyph.left
        if glyph.right > run.right:
            run.right = glyph.right
    return runs


def _adjoins(run: Run, glyph: Glyph) -> bool:
    reach = RUN_GAP * run.size
    is_level = abs(glyph.baseline - run.baseline) < 0.5 * run.size
    return is_level and run.left - reach < glyph.right and glyph.left < run.right + reach and glyph.size < 2 * run.size


def read_line(runs: list[Run], among_arabic: bool) -> Line:
    words = _words(sorted((glyph for run in runs for glyph in run.glyphs), key=lambda glyph: glyph.left + glyph.right))
    seen = [text for word in words for text in (" ", *(glyph.text for glyph in word))][1:]
    text = " ".join(_KASHIDA.sub("", logical_order(seen, among_arabic).replace(FILLER, "")).split())
    main = max(runs, key=lambda run: len(run.glyphs))
    is_row = any(after[0].left - before[-1].right > _CELL_GAP * main.size for before, after in pairwise(words))
    return Line(text, words[-1][-1].right - words[0][0].left, main.baseline, main.size, words, is_row)


def _words(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Part glyphs, from left to right, at each gap. A space that is drawn under a letter is none."""
    words: list[list[Glyph]] = []
    last, edge, has_space = None, -math.inf, False
    for glyph in glyphs:
        if glyph.text == " ":
            has_space = True
            continue
        # Bold type and shadows are often the same text again, a little aside.
        if not (last and glyph.text == last.text and glyph.left - last.left < 0.4 * (last.right - last.left)):
            gap = (glyph.left - edge) / glyph.size
            if gap > (_NARROWEST_SPACE if has_space else WORD_GAP) and (has_space or not _is_stretch(last, glyph, gap)):
                words.append([])
            words[-1].append(glyph)
            last, has_space = glyph, False
        if glyph.right > edge:
            edge = glyph.right
    return words


def _is_stretch(last: Glyph | None, glyph: Glyph, gap: float) -> bool:
    """Kashidas may fall a little short of the letter that they lead to."""
    return last is not None and gap < RUN_GAP and any(text in _STRETCHING for text in (last.text, glyph.text))


def join_lines(lines: list[Line]) -> str:
    """A line break ends a sentence, so one inside a paragraph would cut its phrases."""
    lines = [line for line in lines if line.text]
    parts = []
    for at, line in enumerate(lines):
        parts += [line.text, " " if _is_wrapped(line, lines[max(0, at - 1) : at + 2]) else "\n"]
    return "".join(parts).strip()


def _is_wrapped(line: Line, around: list[Line]) -> bool:
    following = around[-1]
    return (
        line.text[-1] not in SENTENCE_ENDS
        and " " in line.text
        and not line.is_row
        and line.width >= _FULL_LINE * following.width
        and (line.width > 15 * line.size or line.width >= _FULL_LINE * around[0].width)
        and following.baseline - line.baseline < _PARAGRAPH_GAP * line.size
        and 0.8 < following.size / line.size < 1.25
    )
