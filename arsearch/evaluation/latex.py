"""Tables as LaTeX that needs no package, and fits a page of the standard classes at 10 to 12 points."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from arsearch.evaluation.layout import (
    GAP,
    QUERY_COLUMN,
    WIDEST_NAME,
    Table,
    cell_text,
    is_best,
    mark_of,
    shortened,
    text_width,
)
from arsearch.evaluation.significance import MARK

# Sizes of type, each with the narrowest text block in its ems. The smaller is used if it saves dividing a table.
_SIZES = {r"\footnotesize": 38.5, r"\scriptsize": 42.0}
_LINES_PER_PAGE, _CAPTION_CHARACTERS = 36, 400
# TeX keeps only so many floats waiting for a page.
_FLOATS_PER_CLEARING = 8
_WIDEST_WORD, _UNBROKEN = WIDEST_NAME, re.compile("[^:,/]{1,9}[:,/]?|.")

_ARABIC = "\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc"
# With the digits and punctuation inside it, so that its words keep their order.
_ARABIC_RUN = re.compile(f"([{_ARABIC}](?:[^A-Za-z]*[{_ARABIC}])?)")
_ARABIC_MACRO = r"\providecommand{\arabicor}[2]{\ifdefined\textarabic\textarabic{#1}\else#2\fi}"
# Buckwalter's scheme writes some letters as punctuation.
_LETTERS_ONLY = str.maketrans("'|>&<}*${", "CMOWIQVcA", "`~_")
_PUNCTUATION = str.maketrans("،؛؟«»“”‘’–—", ',;?""""\'\'--')
_ESCAPES = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    MARK: r"$\dagger$",
    # After the end of a row, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}
_SYNTAX = str.maketrans(_ESCAPES)


def as_latex(table: Table) -> str:
    """A table too wide or too long for a page continues in further ones."""
    table = table._replace(rows=[[shortened(v) if type(v) is str else v for v in row] for row in table.rows])
    size = min(_SIZES, key=lambda size: len(table.divided(_SIZES[size])))
    pages = [page for part in table.divided(_SIZES[size]) for page in _pages(part, _SIZES[size])]
    title = table.title if len(table.title) <= _CAPTION_CHARACTERS else f"{table.title[:_CAPTION_CHARACTERS]}…"
    floats = []
    for number, (page, widths) in enumerate(pages):
        caption = f"{title} (continued)" if number else ". ".join(filter(None, (title, table.note)))
        clearing = "\\clearpage\n" * (number % _FLOATS_PER_CLEARING == _FLOATS_PER_CLEARING - 1)
        floats.append("\n".join(_float(page, widths, size, caption)) + f"\n{clearing}")
    return "".join(floats)


def _pages(table: Table, page_width: float) -> Iterator[tuple[Table, list[float]]]:
    """Yield as many rows at a time as a page holds, with the columns' widths. Queries get the room that is left."""
    widths = table.widths()
    if QUERY_COLUMN in table.columns:
        widths[table.columns.index(QUERY_COLUMN)] += max(page_width - sum(widths) - GAP * len(widths), 0)
    start, lines = 0, _lines(table.columns, widths)
    for position, row in enumerate(table.rows):
        if position > start and lines + _lines(row, widths) > _LINES_PER_PAGE:
            yield table._replace(rows=table.rows[start:position]), widths
            start, lines = position, _lines(table.columns, widths)
        lines += _lines(row, widths)
    yield table._replace(rows=table.rows[start:]), widths


def _lines(row: list[Any], widths: list[float]) -> int:
    return max(1, *(math.ceil(text_width(cell_text(v)) / (w or 1)) for v, w in zip(row, widths, strict=True)))


def _float(table: Table, widths: list[float], size: str, caption: str) -> Iterator[str]:
    def line(row: list[Any], cell: Callable[[Any, float, bool], str]) -> str:
        return " & ".join(map(cell, row, widths, numeric, strict=True)) + r" \\"

    numeric = table.numeric
    header, body = line(table.columns, _heading), [line(row, _cell) for row in table.rows]
    caption = _escaped(caption)
    # The starred form spans both columns of a conference paper.
    yield r"\begin{table*}[tp]"
    if any(r"\arabicor" in text for text in (caption, header, *body)):
        yield _ARABIC_MACRO
    yield rf"\caption{{{caption}}}"
    yield rf"\smallskip\centering{size}\setlength{{\tabcolsep}}{{{GAP / 2:g}em}}"
    yield rf"\begin{{tabular}}{{{''.join('r' if is_numeric else 'l' for is_numeric in numeric)}}}"
    yield from (r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", r"\end{table*}")


def _heading(text: str, width: float, is_numeric: bool) -> str:
    """Its words are stacked, unless one is too long to stay whole."""
    if not text.isascii() or any(text_width(word) > width for word in text.split()):
        return _cell(text, width, is_numeric, "b")
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            word = f"{lines.pop()} {word}"
        lines.append(word)
    stack = r"\\".join(rf"\strut {_escaped(line)}" for line in lines)
    return rf"\shortstack[{'r' if is_numeric else 'l'}]{{{stack}}}" if lines[1:] else _escaped(text)


def _cell(value: Any, width: float, is_numeric: bool, position: str = "t") -> str:
    text = cell_text(value)
    if isinstance(value, int | float):
        number = text.replace("-", "$-$")
        return (rf"\textbf{{{number}}}" if is_best(value) else number) + r"\rlap{$^\dagger$}" * bool(mark_of(value))
    if text_width(text) <= width and text.isascii():
        return _escaped(text)
    alignment = r"\raggedleft" if is_numeric else r"\raggedright"
    return rf"\parbox[{position}]{{{width:.1f}em}}{{{alignment}\strut {_escaped(text)}\strut}}"


def _escaped(text: str) -> str:
    """Arabic is set as such where the document defines \\textarabic, and is otherwise in Buckwalter's Latin letters."""
    text = cell_text(text)
    # A long word, such as a path, must be free to break.
    joint = r"\linebreak[0]{}" if any(text_width(word) > _WIDEST_WORD for word in text.split()) else ""
    return joint.join(
        rf"\arabicor{{{piece.translate(_SYNTAX)}}}{{{_latin(_transliterated(piece), joint)}}}"
        if position % 2
        else _latin(piece, joint)
        for position, piece in enumerate(_ARABIC_RUN.split(text))
        if piece
    )


def _transliterated(arabic: str) -> str:
    from pyarabic.trans import utf82tim

    letters = unicodedata.normalize("NFKC", arabic)
    return "".join(c if c.isascii() else utf82tim(c).translate(_LETTERS_ONLY) for c in letters)


def _latin(text: str, joint: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for, so only ASCII is left."""
    plain = "".join(
        c if c.isascii() or c == MARK else str(unicodedata.digit(c, "?"))
        for c in unicodedata.normalize("NFKD", text).translate(_PUNCTUATION)
        if unicodedata.category(c) not in ("Mn", "Cf")
    )
    return " ".join(
        joint.join(part.translate(_SYNTAX) for part in _UNBROKEN.findall(word)) for word in plain.split(" ")
    )
