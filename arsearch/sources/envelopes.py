"""Find the records inside a JSON object, as in {"count": 2, "data": [...]}, and keep what stands around them."""

from collections.abc import Iterator
from typing import Any

from arsearch.documents import MAX_NESTING
from arsearch.documents.names import Chosen, Roles, find_roles, list_of
from arsearch.sources.fields import Record, add_field

# The keys that lead to a list of records, or to an object that maps ids to records.
_Path = tuple[str, ...]


def unwrap(envelope: Record, chosen: Chosen, is_listed: bool) -> tuple[list[Record], Record]:
    """The records in an object, and the rest of it. There are none if the object is itself a record.

    An object that `is_listed`, in an array or in JSON Lines, is a record if it has so much as an id or a title.
    """
    own = find_roles(tuple(envelope), chosen)
    texts = [name for name in own.texts if _is_text(envelope[name])]
    has_body = any(chosen.texts or list_of(name) == "text" for name in texts)
    if has_body or (own.id and texts) or (is_listed and (own.id or own.title or own.name)):
        return [], envelope
    if not is_listed and (rows := _rows(envelope, own)):
        return rows, {}
    groups = _chosen_groups(envelope, own, chosen)
    records = []
    for path, group in groups.items():
        # Where it tells records apart, a list's name says something of them.
        section = "/".join(path) if len(groups) > 1 or not "".join(path).isascii() else None
        for record in group if isinstance(group, list) else _keyed(group, chosen):
            records.append(add_field(record, "section", section) if section else record)
    return records, _without(envelope, list(groups))


def _rows(envelope: Record, own: Roles) -> list[Record]:
    """The records of an object that maps ids to texts, or of one that has a table by columns, as pandas writes."""
    values = list(envelope.values())
    if len(values) > 1 and all(isinstance(text, str) and any(map(str.isdigit, key)) for key, text in envelope.items()):
        return [{"_id": key, "text": text} for key, text in envelope.items()]
    is_by_columns = own.filled and _are_objects(values) and all(one.keys() == values[0].keys() for one in values)
    if is_by_columns and all(map(str.isdecimal, values[0])) and not _are_objects(list(values[0].values())):
        return [{name: column[row] for name, column in envelope.items()} for row in values[0]]
    return []


def _chosen_groups(envelope: Record, own: Roles, chosen: Chosen) -> dict[_Path, Any]:
    groups = dict(_groups(envelope, (), chosen))
    roles = {path: _roles_of_members(group, chosen) for path, group in groups.items()}
    if own.id:
        # A record may well list its authors, with ids and names of their own.
        return {path: group for path, group in groups.items() if roles[path].texts}
    known = {path: group for path, group in groups.items() if roles[path]._replace(name=None).filled}
    if known or own.title:
        return known
    if _is_keyed(envelope) and (len(envelope) > 1 or not groups) and len({path[0] for path in groups}) != 1:
        return {(): envelope}
    return dict([max(groups.items(), key=lambda item: len(item[1]))]) if groups else {}


def _groups(value: Any, path: _Path, chosen: Chosen) -> Iterator[tuple[_Path, Any]]:
    if isinstance(value, list) and _are_objects(value):
        yield path, value
    elif isinstance(value, dict) and len(path) < MAX_NESTING:
        if _is_keyed(value) and all(_is_record(member, chosen) for member in value.values()):
            yield path, value
        else:
            for key, member in value.items():
                yield from _groups(member, (*path, key), chosen)


def _is_keyed(value: Record) -> bool:
    return _are_objects(list(value.values())) and not find_roles(tuple(value)).filled


def _is_record(value: Record, chosen: Chosen) -> bool:
    """Whether it has a field with a role, and is not just a further envelope with a title."""
    roles = find_roles(tuple(value), chosen)
    if roles.id or any(list_of(name) == "text" or chosen.texts for name in roles.texts):
        return True
    lists = (member for member in value.values() if isinstance(member, list) and _are_objects(member))
    return bool(roles.filled) and not any(_roles_of_members(one, chosen).texts for one in lists)


def _keyed(group: dict[str, Record], chosen: Chosen) -> Iterator[Record]:
    for key, record in group.items():
        own = find_roles(tuple(record), chosen).id
        if own is None:
            yield {"_id": key, **record}
        else:
            yield record if key.isdecimal() or key == str(record[own]) else add_field(record, "key", key)


def _roles_of_members(group: Any, chosen: Chosen) -> Roles:
    members = group if isinstance(group, list) else group.values()
    return find_roles(tuple(dict.fromkeys(name for member in members for name in member)), chosen)


def _without(value: Record, paths: list[_Path]) -> Record:
    if () in paths:
        return {}
    below: dict[str, list[_Path]] = {}
    for path in paths:
        below.setdefault(path[0], []).append(path[1:])
    rest = {key: _without(member, below[key]) if key in below else member for key, member in value.items()}
    return {key: member for key, member in rest.items() if key not in below or member}


def _are_objects(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)


def _is_text(value: object) -> bool:
    return bool(value) and all(isinstance(one, str) for one in (value if isinstance(value, list) else [value]))
