"""Read a filter, as it is typed in a query or given in `where`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from arsearch.documents.values import as_plain
from arsearch.errors import InputError
from arsearch.indexing.schema.fields import holds_ids
from arsearch.indexing.schema.values import Value, read_value, split_cell
from arsearch.retrieval.fields import Field
from arsearch.retrieval.query.tree import AllOf, AnyOf, Node, Not

COMPARISONS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_COMPARISON = re.compile(r"([<>]=?)(.+)")
_RANGE = re.compile(r"(?!\.\.\.)(.*?)\.\.(?!\.)(.*)")


class Limit(NamedTuple):
    comparison: str  # gt, gte, lt or lte
    value: Value


@dataclass(frozen=True, slots=True)
class OneOf:
    """The documents that have one of these values in a field."""

    field: Field
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Within:
    """The documents that have a value within all these limits. With none, any value will do."""

    field: Field
    limits: tuple[Limit, ...] = ()


def typed_limits(text: str) -> dict[str, str] | None:
    """Read `1990..1999`, `1990..`, `>=1990` or `*`; return None for anything else."""
    if match := _COMPARISON.fullmatch(text):
        return {COMPARISONS[match[1]]: match[2]}
    if match := _RANGE.fullmatch(text):
        return {name: limit for name, limit in (("gte", match[1]), ("lte", match[2])) if limit not in ("", "*")}
    return {} if text == "*" else None


def given_filter(field: Field, wanted: Any) -> Node:
    """Read one value, None for no value, a list or set of them, `(low, high)`, or comparisons by name."""
    if isinstance(wanted, range):
        wanted = {"gte": wanted.start, "lt": wanted.stop} if wanted.step == 1 else list(wanted)
    if isinstance(wanted, tuple) and len(wanted) == 2:
        wanted = {"gte": wanted[0], "lte": wanted[1]}
    if isinstance(wanted, Mapping):
        if unknown := [name for name in wanted if name not in COMPARISONS.values()]:
            raise InputError(f"unknown comparison {unknown[0]!r} in where: use {', '.join(COMPARISONS.values())}")
        limits = ((name, as_plain(limit)) for name, limit in wanted.items())
        return Within(
            field.identity, tuple(Limit(name, _value(field, limit)) for name, limit in limits if limit is not None)
        )
    plain = as_plain(wanted)
    single, others = [], list[Node]()
    for raw in plain if isinstance(plain, list) else [plain]:
        if raw is None or raw == "":
            others.append(Not(Within(field.identity)))
        elif isinstance(raw, str) and not holds_ids(field.name) and len(parts := split_cell(raw)) > 1:
            others.append(AllOf(tuple(OneOf(field.identity, (_value(field, part),)) for part in parts)))
        else:
            single.append(_value(field, raw))
    one_of = OneOf(field.identity, tuple(single))
    return AnyOf((one_of, *others)) if others else one_of


def _value(field: Field, raw: Any) -> Value:
    if not isinstance(raw, str | int | float):
        raise InputError(f"cannot filter {field.name} on a value of type {type(raw).__name__}")
    return read_value(raw, holds_ids(field.name))
