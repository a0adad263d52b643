"""The order in which a page's lines are read: from the top, and in Arabic the columns from the right.

The page is cut into strips wherever white runs across it. Strips that share a gutter are columns of
prose, or else the rows of a table, a list or a poem.
"""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from statistics import median

from arsearch.sources.pdf.direction import is_right_to_left, kinds_of
from arsearch.sources.pdf.lines import Line, Run, read_line

type Block = list[Run]
type Extent = tuple[float, float]

# In ems.
_GUTTER = 0.6
_NARROWEST_PROSE = 8
_OVERLAP = 2
_FEWEST_PROSE_LINES = 3
_MOST_COLUMNS = 50
_MAX_DEPTH = 8


def read_lines(runs: Block) -> list[Line]:
    return list(_lines(runs, 0)) if runs else []


def _lines(block: Block, depth: int) -> Iterator[Line]:
    among_arabic = _is_arabic(block)
    for strips in _sharing_gutters(_strips(block)):
        for band in _bands(strips):
            rows = _rows(band)
            columns = _columns(band) if len(rows) > 1 and depth < _MAX_DEPTH else []
            if len(columns) > 1:
                for column in reversed(columns) if among_arabic else columns:
                    yield from _lines(column, depth + 1)
            else:
                yield from (read_line(line, among_arabic) for row in rows for line in _overprinted(row))


def _is_arabic(block: Block) -> bool:
    return is_right_to_left(kinds_of(glyph.text for run in block for glyph in run.glyphs))


def _strips(block: Block) -> list[Block]:
    strips: list[Block] = []
    bottom = float("-inf")
    for run in sorted(block, key=lambda run: run.baseline - 0.7 * run.size):
        if run.baseline - 0.7 * run.size > bottom:
            strips.append([])
        strips[-1].append(run)
        bottom = max(bottom, run.baseline + 0.1 * run.size)
    return strips


def _rows(block: Block) -> list[Block]:
    """Group runs by baseline. Raised and lowered type, being smaller, joins the row beside it."""
    rows: list[Block] = []
    main = block[0]
    for run in sorted(block, key=attrgetter("baseline")):
        if not rows or run.baseline - main.baseline > 0.5 * min(max(run.size, main.size), 2 * min(run.size, main.size)):
            rows.append([])
            main = run
        rows[-1].append(run)
        if run.right - run.left > main.right - main.left:
            main = run
    return rows


def _overprinted(row: Block) -> list[Block]:
    """Part texts that lie one over the other, as a watermark does, lest their letters be shuffled together."""
    lines: list[Block] = [[], []]
    under = None
    for run in sorted(row, key=attrgetter("left")):
        if under and min(under.right, run.right) - run.left > _OVERLAP * run.size:
            if [glyph.text for glyph in run.glyphs] != [glyph.text for glyph in under.glyphs]:
                lines[1].append(run)
        else:
            lines[0].append(run)
            under = max(under or run, run, key=attrgetter("right"))
    return [line for line in lines if line]


def _inked(extents: list[Extent], block: Block) -> list[Extent]:
    """Add a block to the stretches, from left to right, that gutters part."""
    gutter = _GUTTER * median(run.size for run in block)
    merged: list[Extent] = []
    for left, right in sorted([*extents, *((run.left, run.right) for run in block)]):
        if merged and left - merged[-1][1] < gutter:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _sharing_gutters(strips: list[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    extents: list[Extent] = []
    for strip in strips:
        wider = _inked(extents, strip)
        if group and not 1 < len(wider) <= _MOST_COLUMNS:
            yield group
            group, wider = [], _inked([], strip)
        group.append(strip)
        extents = wider
    yield group


def _columns(block: Block) -> list[Block]:
    """From left to right. A column of figures or of a list's numbers is read with the nearest column of words."""
    extents = _inked([], block)
    columns: list[Block] = [[] for _ in extents]
    for run in block:
        columns[bisect.bisect_right(extents, run.left, key=itemgetter(0)) - 1].append(run)
    worded = [at for at, column in enumerate(columns) if len(columns) > 1 and _has_words(column)]
    figures = [at for at in range(len(columns)) if at not in worded]
    # In one row of a table, a figure is a cell like the others.
    if len(columns) == 1 or all(len(_rows(columns[at])) < _FEWEST_PROSE_LINES for at in figures):
        return columns
    if not worded:
        return [block]
    for at in figures:
        left, right = extents[at]
        beside = worded[max(0, (place := bisect.bisect(worded, at)) - 1) : place + 1]
        columns[min(beside, key=lambda other: max(extents[other][0] - right, left - extents[other][1]))] += columns[at]
    return [columns[at] for at in worded]


def _bands(strips: list[Block]) -> list[Block]:
    """Keep columns of prose whole. Cut a table between rows: where all above was drawn before all below."""
    if len(strips) == 1:
        return strips
    earliest_below = [*itertools.accumulate((min(run.turn for run in strip) for strip in reversed(strips)), min)]
    bands: list[Block] = []
    latest = -1
    for strip, earliest in zip(strips, reversed(earliest_below), strict=True):
        if latest < earliest:
            bands.append([])
        bands[-1] += strip
        latest = max(latest, *(run.turn for run in strip))
    whole = [run for strip in strips for run in strip]
    # Prose is mostly drawn a column at a time, and seldom straight across.
    is_across = len(bands) == len(strips)
    if len(bands) > 1 and (is_across or 2 * max(map(len, bands)) > len(whole)):
        columns = [_rows(column) for column in _columns(whole)]
        if len(columns) > 1 and all(map(_is_prose, columns)) and not (is_across and _rhymes(columns)):
            return [whole]
    return bands


def _has_words(column: Block) -> bool:
    rows = _rows(column)
    worded = sum(sum(glyph.text[0].isalpha() for run in row for glyph in run.glyphs) > 1 for row in rows)
    return 2 * worded >= len(rows)


def _is_prose(rows: list[Block]) -> bool:
    widths = [max(run.right for run in row) - min(run.left for run in row) for row in rows]
    least = max(0.75 * max(widths), _NARROWEST_PROSE * rows[0][0].size)
    return len(rows) >= _FEWEST_PROSE_LINES and median(widths) >= least


def _rhymes(columns: list[list[Block]]) -> bool:
    """A poem stands in two columns, but is read across. Its verses rhyme, or else the two halves of each do."""
    second, first = ([_rhyme(row) for row in rows] for rows in (columns[0], columns[-1]))
    rhyming = max(Counter(second).most_common(1)[0][1], sum(map(str.__eq__, first, second, strict=False)))
    return rhyming > 0.7 * len(second)


def _rhyme(row: Block) -> str:
    return "".join(filter(str.isalpha, read_line(row, True).text)).rstrip("اويى")[-1:]
