"""The glyph: what every step from a page to its text works on."""

from dataclasses import dataclass, field

UNKNOWN = "\ufffd"  # The text of a glyph that the file does not explain.
FILLER = "\u2060"  # That of one which takes room in a word, but is no letter.


@dataclass(slots=True, eq=False)
class Shape:
    """One of a font's glyphs, wherever it is drawn."""

    text: str
    width: float  # In ems.
    is_certain: bool = False  # The embedded font gave the text, and not just the table in the PDF.
    arabtex_code: int | None = None
    contexts: set[tuple[str, str]] = field(default_factory=set)  # The letters before and after it in some words.


@dataclass(slots=True)
class Glyph:
    """A shape in its place. It may stand for several letters. Text reads along x, and y grows down the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    shape: Shape | None
