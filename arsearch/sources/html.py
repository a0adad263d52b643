"""The text that a browser shows of an HTML page."""

import re
from html import escape
from typing import NamedTuple

from arsearch.sources.streams import Source

# These may fall inside a word. Every other element sets its text apart.
INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "hi", "i", "ins",
    "kbd", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time",
    "tt", "u", "var", "wbr",
})  # fmt: skip
_UNSEEN_TAGS = frozenset({"script", "style", "template", "svg", "iframe", "noembed", "noframes"})
_WHITE_SPACE = re.compile(r"\s+")
_HEADING_TAGS = ("h1", "h2", "h3")
# Browsers read on past these, and libxml2 before 2.14 does not.
_CLOSING_TAGS = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_XHTML_OPENING = re.compile(r"<\?xml|www\.w3\.org/1999/xhtml|DTD XHTML")
# What XML means and an HTML parser does not: CDATA is text, and <title/> is closed.
_XML_SYNTAX = re.compile(
    r"<!\[CDATA\[(.*?)(\]\]>|\Z)|<(title|script|style|textarea|iframe|noembed|noframes)\b[^<>]*/>", re.DOTALL
)


class Page(NamedTuple):
    title: str
    heading: str
    text: str


def read_html(source: Source) -> tuple[str, str]:
    """The title and the text."""
    page = parse_page(source)
    return page.title, page.text


def parse_page(source: Source) -> Page:
    from lxml import etree

    markup = source.text()
    if _XHTML_OPENING.search(markup, 0, 2000) or ".xhtml" in source.label.lower():
        markup = _XML_SYNTAX.sub(_as_html, markup)
    # Events need no tree, so old pages that never close their tags meet no limit on depth.
    page = _Events()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
    with source.parsing("HTML page"):
        parser.feed(_CLOSING_TAGS.sub("<br>", markup).encode() + b" ")
        parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        raise source.fault(f"damaged HTML: {error.message}", error.line)
    title, heading = (" ".join("".join(pieces).split()) for pieces in (page.title, page.heading))
    return Page(title, heading, tidy_lines("".join(page.text)))


def _as_html(match: re.Match[str]) -> str:
    if match[3]:
        return f"<{match[3]}></{match[3]}>"
    return escape(match[1]) if match[2] else match[0]


def tidy_lines(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


class _Events:
    """Takes lxml's parser events."""

    def __init__(self) -> None:
        self.title: list[str] = []
        self.heading: list[str] = []
        self.text: list[str] = []
        self._heading_start = 0
        self._unseen_depth = 0
        self._preformatted_depth = 0
        self._in_title = False

    def start(self, tag: str, _attributes: object) -> None:
        self._step(tag, 1)

    def end(self, tag: str) -> None:
        self._step(tag, -1)

    def data(self, text: str) -> None:
        if self._unseen_depth:
            return
        if self._in_title:
            self.title.append(text)
        else:
            self.text.append(text if self._preformatted_depth else _WHITE_SPACE.sub(" ", text))

    def close(self) -> None:
        """lxml requires it."""

    def _step(self, tag: str, step: int) -> None:
        if tag in _UNSEEN_TAGS:
            self._unseen_depth += step
        elif tag == "pre":
            self._preformatted_depth += step
        elif tag == "title":
            self._in_title = step > 0 and not self.title
        elif tag in _HEADING_TAGS and step > 0:
            self._heading_start = len(self.text)
        elif tag in _HEADING_TAGS and not self.heading and "".join(self.text[self._heading_start :]).strip():
            self.heading = self.text[self._heading_start :]
        if tag not in INLINE_TAGS:
            self.text.append("\n")
