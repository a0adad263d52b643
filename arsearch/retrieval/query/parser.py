"""The query language. No text is a syntax error: what is not understood is searched as plain words.

From the tightest: `+`, `-` and NOT; AND; OR; standing side by side. So `a b OR c` is `a (b OR c)`.
"""

import re
from dataclasses import replace

from arsearch.errors import InputError
from arsearch.retrieval.query.tree import (
    EVERYTHING,
    IN_ORDER,
    AllOf,
    AnyOf,
    Group,
    Level,
    Node,
    Not,
    Plain,
    Query,
    Required,
    Words,
    check_length,
)

MAX_OPERATORS, MAX_NESTING = 256, 32
QUOTES = '"«»“”„‟'

_ITEM = re.compile(
    rf"""([+\-−])?
    (?:([^\W\d][\w.]{{0,200}}+):(?=[^\s/)]))?
    (=)?
    (?:([^\s{QUOTES}()]+) | [{QUOTES}]([^{QUOTES}]*)[{QUOTES}](?:~(\d{{1,4}})\b)? | (\())
    | \)""",
    re.VERBOSE,
)
_BIDI_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_LETTER = re.compile(r"[^\W_\u0640]")
_PREFIX = re.compile(r"(.*[^\W_][\u064b-\u0652]*)\*+[؟?]?")
_ROOT_FIELDS, _OPERATORS = ("root", "جذر", "الجذر"), ("AND", "OR", "NOT")


def parse_query(text: str) -> Query:
    """Read `"a phrase"`, `"near"~3`, `+must`, `-not`, `=exact`, `prefix*`, `field:value`, AND, OR, NOT and `( )`."""
    check_length(text)
    text = text if text.isprintable() else _BIDI_MARKS.sub("", text)
    items: list[Node] = []
    outer: list[tuple[list[Node], str | None, str | None]] = []  # What precedes each open parenthesis.
    operators, is_flat = 0, True
    for item in _ITEM.finditer(text):
        sign, field, exact, bare, quoted, slop, opening = item.groups()
        if opening:
            outer.append((items, sign, field))
            items, is_flat = [], False
            if len(outer) > MAX_NESTING:
                raise InputError(f"the query has parentheses more than {MAX_NESTING} deep")
        elif bare is None and quoted is None:
            items = _closed(items, *outer.pop()) if outer else items
        elif sign or field or exact or bare is None or "*" in bare:
            start = item.start(5 if bare is None else 4)
            items.append(_operand(sign, field, exact, bare or quoted, bare is None, slop, start))
            operators += 1
        else:
            items.append(Plain(bare, item.start()))
            if bare in _OPERATORS:
                operators, is_flat = operators + (bare != "OR"), False
    while outer:
        items = _closed(items, *outer.pop())
    if operators > MAX_OPERATORS:
        raise InputError(f"the query has more than {MAX_OPERATORS} operators")
    return Query(text, tuple(items) if is_flat else _combined(items))


def _operand(
    sign: str | None, field: str | None, exact: str | None, value: str, is_quoted: bool, slop: str | None, start: int
) -> Node:
    level: Level = "form" if exact else "term"
    if value == "*" and not is_quoted:
        return _signed(sign, Words(value, start, field=field) if field else EVERYTHING)
    if not _LETTER.search(value):
        return Plain(f"{field} {value}", start - len(field) - 1) if field else Plain(value, start)
    if not is_quoted and "*" in value and (prefix := _PREFIX.fullmatch(value)):
        value, level = prefix[1], "prefix"
    if field and field.lower() in _ROOT_FIELDS:
        field, level = None, "root"
    if level == "term" and not (sign or field or is_quoted):
        return Plain(value, start)
    return _signed(sign, Words(value, start, level, field or "", is_quoted, int(slop) if slop else IN_ORDER))


def _signed(sign: str | None, node: Node) -> Node:
    return node if not sign else Required(node) if sign == "+" else Not(node)


def _closed(inner: list[Node], items: list[Node], sign: str | None, field: str | None) -> list[Node]:
    if inner:
        group = Group(_combined(inner))
        items.append(_signed(sign, _in_field(group, field) if field else group))
    return items


def _in_field(node: Node, field: str) -> Node:
    """`author:(a b)` needs each word in the field."""
    match node:
        case Plain():
            return _operand(None, field, None, node.text, False, None, node.start)
        case Words():
            return replace(node, field=node.field or field)
        case Required() | Not():
            return replace(node, node=_in_field(node.node, field))
    return replace(node, nodes=tuple(_in_field(child, field) for child in node.nodes))


def _is_operator(node: Node, names: tuple[str, ...] = _OPERATORS) -> bool:
    return isinstance(node, Plain) and node.text in names


def _combined(items: list[Node]) -> tuple[Node, ...]:
    """Apply the operators. One that lacks an operand stays a word, and parentheses that serve none are dropped."""
    negated: list[Node] = []
    for item in reversed(items):
        if _is_operator(item, ("NOT",)) and negated and not _is_operator(negated[-1]):
            operand = negated.pop()
            item = operand.node if isinstance(operand, Not) else Not(operand)
        negated.append(item)
    nodes = _joined(_joined(negated[::-1], "AND", AllOf), "OR", AnyOf)
    return tuple(child for node in nodes for child in (node.nodes if isinstance(node, Group) else (node,)))


def _joined(items: list[Node], operator: str, kind: type[AllOf | AnyOf]) -> list[Node]:
    runs: list[list[Node]] = []
    for item in items:
        follows_operator = len(runs) > 1 and _is_operator(runs[-1][0], (operator,))
        if follows_operator and not _is_operator(item) and not _is_operator(runs[-2][0]):
            runs.pop()
            runs[-1].append(item)
        else:
            runs.append([item])
    return [kind(tuple(run)) if run[1:] else run[0] for run in runs]
