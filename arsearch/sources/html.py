"""The text that a browser shows of an HTML page."""

import re

from arsearch.sources.streams import Source

# These may fall inside a word. Every other element sets its text apart.
INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "hi", "i", "ins",
    "kbd", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time",
    "tt", "u", "var", "wbr",
})  # fmt: skip
_UNSEEN_TAGS = frozenset({"script", "style", "template", "svg", "iframe", "noembed", "noframes"})
_WHITE_SPACE = re.compile(r"\s+")


def read_html(source: Source) -> tuple[str, str]:
    """The title and the text."""
    from lxml import etree

    # Events need no tree, so old pages that never close their tags meet no limit on depth.
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
    markup = source.text().encode()
    with source.parsing("HTML page"):
        parser.feed(markup + b" ")
        parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        raise source.fault(f"damaged HTML: {error.message}", error.line)
    return " ".join("".join(page.title).split()), tidy_lines("".join(page.text))


def tidy_lines(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


class _Page:
    """Takes lxml's parser events."""

    def __init__(self) -> None:
        self.title: list[str] = []
        self.text: list[str] = []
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
        if tag not in INLINE_TAGS:
            self.text.append("\n")
