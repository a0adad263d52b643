"""Resolve a tree against a snapshot's fields: into leaves for the planner, and the conditions on a match.

A query's operators all restrict. Its plain words rank, and a match needs one of them, unless a `+`
beside them makes them optional. So to add a phrase, a filter or an exclusion never adds hits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, NamedTuple

from arsearch.analysis.signs import has_sign, phrase_spellings
from arsearch.analysis.text import BODY_SPAN
from arsearch.errors import InputError
from arsearch.indexing.channels import FIELD, FORM, NO_CHANNEL, ROOT, TERM
from arsearch.indexing.schema.fields import holds_ids
from arsearch.indexing.schema.values import Kind, read_value
from arsearch.retrieval.fields import Field, LiveFields
from arsearch.retrieval.query.filters import OneOf, given_filter, typed_limits
from arsearch.retrieval.query.notes import Note
from arsearch.retrieval.query.plan import (
    ENDS_QUERY,
    IS_ALTERNATIVE,
    IS_COMPUTED,
    IS_KEY,
    IS_LOOSE,
    IS_MARKED,
    IS_PREFIX,
    KEEPS_PAUSE,
    MAIN_CONJUNCTION,
    NO_CONJUNCTION,
    RANKS,
    SEARCHED_FIELDS,
    Leaf,
    pack_leaf,
)
from arsearch.retrieval.query.tree import (
    IN_ORDER,
    NOTHING,
    AllOf,
    AnyOf,
    Either,
    Group,
    Node,
    Not,
    Plain,
    Required,
    Words,
)
from arsearch.retrieval.query.words import roots_of, words_of

POSITIVE = RANKS | IS_MARKED
MAX_NAME_WORDS = 6
LEVELS = {"term": TERM, "form": FORM, "prefix": TERM, "root": ROOT}


@dataclass(frozen=True, slots=True, eq=False)
class Conjunction:
    """The documents that have all the leaves with this number."""

    number: int


@dataclass(frozen=True, slots=True, eq=False)
class Scored:
    """The documents in some list that ranks: of any word, or of a plain one."""

    by_plain_word: bool


MAIN, SOME_PLAIN_WORD, SOME_CLAUSE = Conjunction(MAIN_CONJUNCTION), Scored(True), Scored(False)


class Context(NamedTuple):
    """What resolving needs to know of an index and a ranking."""

    fields: LiveFields
    indexed: frozenset[int]  # Channels.
    ranked: frozenset[int]
    plain_level: int  # At which a plain word is required and highlighted.


class Resolved:
    """`texts` and `leaves` are for the planner. A match meets all the `conditions`."""

    def __init__(
        self, context: Context, nodes: Sequence[Node], where: Mapping[str, Any] | None, needs_all: bool
    ) -> None:
        self.context, self.needs_all = context, needs_all
        self.texts: list[str] = []
        self.leaves: list[Leaf] = []
        self.scopes: list[Field] = []  # Numbered from 1.
        self.conditions: list[Node] = []
        self.notes: list[Note] = []
        self.has_plain_words = self.has_other_words = self._has_main = False
        self._add_sequence(nodes)
        if where is not None:
            self._add_where(where)
        if not self.leaves:
            self.texts, self.leaves = [""], [Leaf(IS_LOOSE, TERM)]

    def packed_leaves(self) -> bytes:
        """The leaves for the planner. The last ends the query."""
        last = self.leaves[-1]
        return b"".join(starmap(pack_leaf, self.leaves[:-1])) + pack_leaf(last[0] | ENDS_QUERY, *last[1:])

    def _add_sequence(self, nodes: Sequence[Node]) -> None:
        is_optional = False
        for node in nodes:
            if type(node) is Required:
                node, is_optional = node.node, True
            self._require(node) if type(node) is not Plain and type(node) is not Either else self._add_plain(node)
        if self.has_plain_words and self.needs_all and self.context.plain_level in self.context.indexed:
            self._has_main = True
        elif self.has_plain_words and (self.needs_all or not is_optional):
            self.conditions.append(SOME_PLAIN_WORD)
        if self._has_main:
            self.conditions.append(MAIN)

    def _add_plain(self, node: Plain | Either) -> None:
        level, conjunction = self.context.plain_level, MAIN_CONJUNCTION if self.needs_all else NO_CONJUNCTION
        lists = level if level in self.context.indexed else NO_CHANNEL
        self.has_plain_words = True
        for place, (text, weight) in enumerate(node.choices if isinstance(node, Either) else ((node.text, 1.0),)):
            leaf = Leaf(
                POSITIVE | IS_LOOSE | (IS_ALTERNATIVE if place else 0), level, lists, conjunction, weight=weight
            )
            if place and len(words_of(text)) > 1:
                leaf = leaf._replace(role=IS_MARKED | IS_ALTERNATIVE | IS_COMPUTED, level=TERM)
            self.texts.append(text)
            self.leaves.append(leaf)

    def _require(self, node: Node) -> None:
        """Add a condition on every match. Its words join the main conjunction, which one kernel runs."""
        if (
            type(node) is Words
            and not node.field
            and node.level != "root"
            and not (node.is_quoted and has_sign(node.text))
        ):
            self._add_words(node, POSITIVE, MAIN_CONJUNCTION)
            self._has_main = True
        elif type(node) is AllOf and node.nodes:
            for child in node.nodes:
                self._require(child)
        elif type(node) is Words and node.field and self._is_text(node):
            self._add_plain(Plain(f"{node.field}:{node.text}"))
        elif type(node) is Plain and not _is_filler(node):
            self._require(Words(node.text))
        elif type(node) is not Plain:
            self.conditions.append(self._condition(node, POSITIVE))

    def _is_text(self, node: Words) -> bool:
        """Whether `field:words` names no field, so that it is searched as it was typed, as `ملاحظة:كذا` is."""
        if self.context.fields.named(node.field) or (not node.is_quoted and typed_limits(node.text) is not None):
            return False
        self._note("field_as_words", node.field)
        return True

    def _condition(self, node: Node, role: int) -> Node:
        match node:
            case Plain():
                return self._conjunction(Words(node.text), role)
            case Either():
                return AnyOf(tuple([self._conjunction(Words(text), role) for text, _ in node.choices]))
            case Words(field=""):
                return self._conjunction(node, role)
            case Words() if self._is_text(node):
                return self._conjunction(Words(f"{node.field}:{node.text}"), role)
            case Words():
                return self._in_field(node, role)
            case Required():
                return self._condition(node.node, role)
            case Not():
                return Not(self._condition(node.node, 0 if role else POSITIVE))
            case Group():
                return self._group(node.nodes, role)
        return type(node)(tuple([self._condition(child, role) for child in node.nodes]))

    def _group(self, nodes: Sequence[Node], role: int) -> Node:
        """Parentheses follow the rules of a whole query, except that a plain word must be there by its lemma."""
        plain = [node for node in nodes if isinstance(node, Plain)]
        content = [node for node in nodes if type(node) is Either or (type(node) is Plain and not _is_filler(node))]
        if not content and len(plain) == len(nodes):
            return self._conjunction(Words(" ".join(node.text for node in plain)), role)
        others = [self._condition(node, role) for node in nodes if not isinstance(node, Plain | Either)]
        words = tuple(self._condition(node, role) for node in content)
        if not words or (not self.needs_all and any(isinstance(node, Required) for node in nodes)):
            return AllOf(tuple(others))
        return AllOf((*others, AllOf(words) if self.needs_all else AnyOf(words)))

    def _conjunction(self, node: Words, role: int, field: Field | None = None) -> Node:
        choices = []
        for text in roots_of(node.text) if node.level == "root" else phrase_spellings(node.text):
            choices.append(Conjunction(len(self.leaves) + 1))
            self._add_words(replace(node, text=text), role & ~RANKS if choices[1:] else role, choices[-1].number, field)
        return AnyOf(tuple(choices)) if choices[1:] else choices[0]

    def _add_words(self, node: Words, role: int, conjunction: int, field: Field | None = None) -> None:
        text, level, scope = node.text, LEVELS[node.level], SEARCHED_FIELDS
        self.has_other_words |= bool(role & RANKS)
        lists = level if level in self.context.indexed else NO_CHANNEL
        if field:
            self.scopes += [field] * (field not in self.scopes)
            scope, lists = self.scopes.index(field) + 1, self._lists_for(field, lists)
        if node.level == "prefix":
            role |= IS_PREFIX | IS_COMPUTED
        elif node.level == "root":
            role |= IS_KEY | (0 if ROOT in self.context.ranked else IS_COMPUTED)
        self.texts.append(text)
        self.leaves.append(
            Leaf(role | IS_COMPUTED * (lists == NO_CHANNEL), level, lists, conjunction, scope, node.slop)
        )

    def _lists_for(self, field: Field, usual: int) -> int:
        """Return the channel with the shortest lists that hold all of a field's words."""
        has_body = False
        for part in self.context.fields.parts:
            scope, stored = field.scope(part.segment), part.segment.contents.fields
            if not stored.weights[scope].all():
                return NO_CHANNEL
            has_body |= BODY_SPAN in stored.places[scope]
        return FIELD if usual == TERM and not has_body else usual

    def _in_field(self, node: Words, role: int) -> Node:
        """A value matches by its words where it is text, and whole where it is anything else."""
        field = self._field(node.field)
        if field is None:
            return NOTHING
        if not node.is_quoted and (limits := typed_limits(node.text)) is not None:
            return given_filter(field, limits)
        whole = OneOf(field.identity, (read_value(node.text, holds_ids(field.name)),))
        if Kind.TEXT not in field.kinds:
            return (
                whole
                if node.level != "prefix"
                else given_filter(field, {"gte": node.text, "lt": node.text + "\U0001f000"})
            )
        if whole.values[0].kind != Kind.TEXT and not field.is_role:
            role &= ~RANKS
        choices: list[Node] = [self._conjunction(node, role, field)]
        # A catalogue gives the family name first: طوسون، عمر.
        names = node.text.split() if node.slop == IN_ORDER and not field.is_role else []
        for cut in range(1, len(names) if len(names) <= MAX_NAME_WORDS else 0):
            inverted = Words(f"{' '.join(names[cut:])}، {' '.join(names[:cut])}", level=node.level)
            choices.append(self._conjunction(inverted, (role & IS_MARKED) | KEEPS_PAUSE, field))
        choices += [whole] * (len(field.kinds) > 1)
        return AnyOf(tuple(choices)) if choices[1:] else choices[0]

    def _add_where(self, where: Mapping[str, Any]) -> None:
        if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
            raise InputError(f"where must map fields to values, and is {where!r}")
        for name, wanted in where.items():
            field = self._field(name)
            self.conditions.append(given_filter(field, wanted) if field else AllOf(()) if wanted is None else NOTHING)

    def _field(self, name: str) -> Field | None:
        field = self.context.fields.named(name)
        if field is None:
            self._note("unknown_field", name)
        return field

    def _note(self, kind: str, name: str) -> None:
        self.notes.append(missing_field(self.context.fields, name, kind))


def missing_field(fields: LiveFields, name: str, kind: str = "unknown_field") -> Note:
    return Note(kind, field=name, fields=[field.name for field in fields.all])


def _is_filler(node: Plain) -> bool:
    return all(word.is_stop for word in words_of(node.text))
