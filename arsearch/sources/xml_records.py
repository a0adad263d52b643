"""Find the records of an XML file that is a list of them, and keep what stands around them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from arsearch.documents.names import Chosen, Roles, find_roles
from arsearch.sources.archives import local_name
from arsearch.sources.fields import Record, add_field, numbered, one_or_all
from arsearch.sources.passages import is_long
from arsearch.sources.xml import attribute_values, is_mixed, loose_text, text_of

# A list of records may have this much around it: a number of characters, or else a share of the whole.
_MAX_PREAMBLE = 500
_MAX_PREAMBLE_SHARE = 0.2
# Elements with these children are the parts of a book.
_PROSE_TAGS = frozenset({"p", "para", "div", "section", "sec", "l", "lg", "s", "w"})


def take_records(root: Any, chosen: Chosen) -> list[tuple[int, Record]]:
    """Remove the records from the tree and give them. A file that is prose has none, and stays as it is."""
    tag = _record_tag(root, chosen)
    first = list(root.iterdescendants(tag)) if tag else []
    if not first or any(next(one.iterancestors(tag), None) is not None for one in first):
        return []
    containers = {ancestor for one in first for ancestor in one.iterancestors()}
    elements = list(_record_elements(root, tag, _roles(first[0], chosen), containers, chosen))
    is_single = len(elements) == 1 and not _roles(elements[0], chosen).id
    if is_single or 2 * sum(map(is_mixed, elements)) > len(elements):
        return []
    whole = _length(root)
    if whole - sum(map(_length, elements)) > max(_MAX_PREAMBLE, _MAX_PREAMBLE_SHARE * whole):
        return []
    inherited = {one: _take_attributes(one) for one in containers - {root}}
    records = []
    for element in elements:
        values = _field_values(element, chosen)
        for name, value in (pair for one in element.iterancestors() for pair in inherited.get(one, ())):
            values.setdefault(name, []).append(value)
        record = {name: one_or_all(texts) for name, texts in values.items()}
        if (field := find_roles(tuple(record), chosen).id) and len(values[field]) > 1:
            # Dublin Core gives a record several identifiers.
            record[field] = values[field][0]
            add_field(record, f"other {field}", one_or_all(values[field][1:]))
        records.append((element.sourceline, record))
        element.clear(keep_tail=True)
    return numbered(records)


def _record_tag(root: Any, chosen: Chosen) -> str | None:
    tags = Counter(element.tag for element in root.iterdescendants() if _roles(element, chosen).texts)
    tag, count = tags.most_common(1)[0] if tags else (None, 0)
    parents = {one.getparent() for one in root.iterdescendants(tag)} if count > 1 else set()
    # As in a wiki's dump, the text may stand one level down, in the only revision of a page that has the title.
    if (
        len(parents) == count > 1
        and len({one.tag for one in parents}) == 1
        and all(_roles(one, chosen).title for one in parents)
    ):
        return parents.pop().tag
    # One element with a text may only describe a list of records that have none.
    return tag if count > 1 else _tag_of_rows(root) or tag


def _tag_of_rows(root: Any) -> str | None:
    """The commonest of the outermost elements that repeat, have several fields and hold most of the text."""
    level, whole = [root], _length(root)
    while level := [child for element in level for child in element]:
        rows = (one for one in level if len(names := _field_names(one)) > 1 and _PROSE_TAGS.isdisjoint(names))
        for tag, count in Counter(one.tag for one in rows if not is_mixed(one)).most_common(1):
            found = [one for one in level if one.tag == tag]
            if count > 1 and not any(map(_holds_rows, found)) and 2 * sum(map(_length, found)) >= whole:
                return tag
    return None


def _holds_rows(element: Any) -> bool:
    """Whether it only groups records, as a shelf does books: it has no plain field of its own."""
    return len(element) > 0 and all(len(child) for child in element)


def _record_elements(
    element: Any, tag: str | None, usual: Roles, containers: set[Any], chosen: Chosen
) -> Iterator[Any]:
    """The elements with the usual tag, and others that have what those have, such as an article among books."""
    for child in element:
        roles = _roles(child, chosen)
        is_alike = roles.texts or (not usual.texts and len(child) and roles.filled)
        if child.tag == tag or (is_alike and child not in containers):
            yield child
        else:
            yield from _record_elements(child, tag, usual, containers, chosen)


def _field_values(element: Any, chosen: Chosen) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in element.attrib.items():
        values.setdefault(local_name(name), []).append(value)
    lacks_text = not _roles(element, chosen).texts
    for child in element:
        if lacks_text and len(child) and (inner := _roles(child, chosen).texts):
            for name, texts in _field_values(child, chosen).items():
                values.setdefault(name if name in inner else f"{local_name(child.tag)}.{name}", []).extend(texts)
            continue
        text = text_of(child)
        attributes = list(attribute_values(child, only_words=bool(text)))
        for name, value in [(local_name(child.tag), text), *attributes] if text or not attributes else attributes:
            values.setdefault(name, []).append(value)
    if is_mixed(element):
        values.setdefault("text", []).append(loose_text(element))
    return values


def _take_attributes(container: Any) -> list[tuple[str, str]]:
    """What a group says of its records, such as the name of a sura, goes with each of them."""
    short = [name for name, value in container.attrib.items() if not is_long(value)]
    return [(f"{local_name(container.tag)}.{local_name(name)}", container.attrib.pop(name)) for name in short]


def _roles(element: Any, chosen: Chosen) -> Roles:
    return find_roles(_field_names(element), chosen)


def _field_names(element: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(local_name, (*element.attrib, *(child.tag for child in element)))))


def _length(element: Any) -> int:
    return sum(len(text.strip()) for text in element.itertext())
