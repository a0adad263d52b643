"""Parse XML, and give an element's text."""

import re
from collections.abc import Iterator
from html.entities import name2codepoint
from typing import Any

from arsearch.documents import MAX_NESTING
from arsearch.sources.archives import local_name
from arsearch.sources.fields import Record, is_content, one_or_all
from arsearch.sources.html import INLINE_TAGS, tidy_lines
from arsearch.sources.streams import Source

_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+);", re.DOTALL)
_BLOCK_CHARACTERS = 1 << 16
# No file or address that the XML names is ever opened.
_SETTINGS: dict[str, Any] = {
    "encoding": "utf-8",
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,
    "remove_comments": True,
    "remove_pis": True,
}


def stream_elements(source: Source, tag: str) -> Iterator[Any]:
    """The elements with this tag, in a file of any length. Each is emptied when the next is asked for."""
    from lxml import etree

    parser = etree.XMLPullParser(["end"], tag=tag, **_SETTINGS)
    try:
        with source.open_text() as text:
            block = text.read(_BLOCK_CHARACTERS).lstrip()
            while block:
                parser.feed(block.encode())
                for _, element in parser.read_events():
                    yield element
                    element.clear()
                block = text.read(_BLOCK_CHARACTERS)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.fault(f"malformed XML: {error.msg}", error.lineno) from None


def parse_xml(source: Source) -> Any:
    """The root element."""
    from lxml import etree

    text = _CDATA_OR_ENTITY.sub(_numeric_reference, source.text().lstrip())
    try:
        root = etree.fromstring(text.encode(), etree.XMLParser(**_SETTINGS))
    except etree.XMLSyntaxError as error:
        raise source.fault(f"malformed XML: {error.msg}", error.lineno) from None
    for element in root.xpath("/*" * (MAX_NESTING + 1)):
        raise source.fault(f"it is nested more than {MAX_NESTING} levels deep", element.sourceline)
    return root


def _numeric_reference(match: re.Match[str]) -> str:
    """HTML's entities, such as &nbsp;, are declared in a DTD, which is not loaded."""
    return f"&#{name2codepoint[match[1]]};" if match[1] in name2codepoint else match[0]


def whole_record(root: Any) -> Record:
    """The first title element, all the text, and the attributes that hold words."""
    title = next(root.iter("{*}title", "{*}Title", "{*}TITLE", "{*}العنوان"), None)
    values: dict[str, list[str]] = {}
    for name, value in attribute_values(root, only_words=True):
        values.setdefault(name, []).append(value)
    record = {"title": "" if title is None else " ".join(text_of(title).split()), "text": text_of(root)}
    return record | {name: one_or_all(texts) for name, texts in values.items()}


def attribute_values(element: Any, only_words: bool) -> Iterator[tuple[str, str]]:
    """The attributes at and below an element, each named as in `author.born`."""
    for one in element.iter("*"):
        for name, value in one.attrib.items():
            if not only_words or is_content(value):
                yield f"{local_name(one.tag)}.{local_name(name)}", value


def is_mixed(element: Any) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def loose_text(element: Any) -> str:
    """The text that stands directly in an element, between its children."""
    return tidy_lines("\n".join(filter(None, (element.text, *(child.tail for child in element)))))


def text_of(element: Any) -> str:
    return tidy_lines("".join(_pieces(element)))


def _pieces(element: Any) -> Iterator[str]:
    """Elements amid running text stay in their sentence; the others each take a line."""
    yield element.text or ""
    is_running = is_mixed(element)
    for child in element:
        gap = "\n" if not is_running else "" if local_name(child.tag) in INLINE_TAGS else " "
        yield gap
        yield from _pieces(child)
        yield gap + (child.tail or "")
