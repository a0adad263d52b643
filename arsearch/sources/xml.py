"""XML: a list of records where it is one, and otherwise a single document."""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import name2codepoint
from typing import Any

from arsearch.documents import MAX_NESTING
from arsearch.documents.names import find_roles
from arsearch.sources.fields import ReadOptions, Record, numbered
from arsearch.sources.html import INLINE_TAGS, tidy_lines
from arsearch.sources.streams import Source

_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+);", re.DOTALL)
# A list of records may have this many characters around it, as a table may have a title above it.
_MAX_PREAMBLE = 500


def parse_xml(source: Source) -> Any:
    """The root element. No file or address that the XML names is ever opened."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    text = _CDATA_OR_ENTITY.sub(_numeric_reference, source.text().lstrip())
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise source.fault(f"malformed XML: {error.msg}", error.lineno) from None
    for element in root.xpath("/*" * (MAX_NESTING + 1)):
        raise source.fault(f"it is nested more than {MAX_NESTING} levels deep", element.sourceline)
    return root


def _numeric_reference(match: re.Match[str]) -> str:
    """HTML's entities, such as &nbsp;, are declared in a DTD, which is not loaded."""
    return f"&#{name2codepoint[match[1]]};" if match[1] in name2codepoint else match[0]


def whole_text(root: Any) -> tuple[str, str]:
    """The first title element, and all the text."""
    title = next(root.iter("{*}title", "{*}Title", "{*}TITLE", "{*}العنوان"), None)
    return "" if title is None else " ".join(_text(title).split()), _text(root)


def find_records(root: Any, options: ReadOptions) -> list[tuple[int, Record]]:
    """The repeated elements that have a text field, if they hold all the text. Otherwise, none."""
    tags = Counter(
        element.tag for element in root.iterdescendants() if find_roles(_field_names(element), options.chosen).texts
    )
    if not tags:
        return []
    tag, count = tags.most_common(1)[0]
    elements = list(root.iterdescendants(tag))
    roles = find_roles(_field_names(elements[0]), options.chosen)
    if (count == 1 and not roles.id) or any(next(e.iterancestors(tag), None) is not None for e in elements):
        return []
    if _length(root) - sum(map(_length, elements)) > _MAX_PREAMBLE:
        return []
    records = [(element.sourceline, _record(element, options)) for element in elements]
    # Text directly inside a record belongs to no field, and would be lost.
    return [] if any(map(_is_mixed, elements)) else numbered(records)


def _record(element: Any, options: ReadOptions) -> Record:
    values: dict[str, list[str]] = {_local(name): [value] for name, value in element.attrib.items()}
    for child in element:
        values.setdefault(_local(child.tag), []).append(_text(child))
    record: Record = {name: texts[0] if len(texts) == 1 else texts for name, texts in values.items()}
    return record


def _field_names(element: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_local, (*element.attrib, *(child.tag for child in element)))))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _length(element: Any) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _is_mixed(element: Any) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _text(element: Any) -> str:
    return tidy_lines("".join(_pieces(element)))


def _pieces(element: Any) -> Iterator[str]:
    """Elements amid running text stay in their sentence; the others each take a line."""
    yield element.text or ""
    is_mixed = _is_mixed(element)
    for child in element:
        gap = "\n" if not is_mixed else "" if _local(child.tag) in INLINE_TAGS else " "
        yield gap
        yield from _pieces(child)
        yield gap + (child.tail or "")
