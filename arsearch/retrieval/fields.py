"""The fields that a snapshot's live documents have, found by name as people type it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arsearch.analysis.text import BODY_SPAN, TITLE_SPAN
from arsearch.compute.kernels import Array
from arsearch.compute.memo import Memo
from arsearch.indexing.schema.columns import Column, ColumnsBuilder, find_column
from arsearch.indexing.schema.fields import ID, TEXT, TITLE, role_key
from arsearch.indexing.schema.folding import field_key
from arsearch.indexing.schema.values import MAX_LABEL, Kind
from arsearch.indexing.segment import Segment
from arsearch.indexing.snapshot import Part, Snapshot

OWN_ID = "_id"  # Always the id, even if the metadata has a field `id`.
SPAN_OF_ROLE = {TITLE: TITLE_SPAN, TEXT: BODY_SPAN}
# Beside the kinds, a census counts the dates that can be read only day first, and only month first.
DAY_FIRST, MONTH_FIRST, DOCUMENTS = "day first", "month first", "documents"


@dataclass(frozen=True)
class Field:
    name: str
    key: str
    is_role: bool  # The id, title or text, rather than a field of the metadata.
    kinds: tuple[Kind, ...]  # The most frequent first.
    documents: int
    is_month_first: bool = False

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def identity(self) -> Field:
        """The field without what a commit changes, by which a segment can keep what it derives for it."""
        return Field(self.key, self.key, self.is_role, (), 0, self.is_month_first)

    def column(self, segment: Segment) -> Column | None:
        return segment.derived(_role_column if self.is_role else _stored_column, self.key)

    def scope(self, segment: Segment) -> Array:
        """Flag the segment's fields whose spans are this one's."""
        return segment.derived(_scope, self.key, self.is_role)


class LiveFields(Memo):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.parts = snapshot.parts

    def named(self, name: str) -> Field | None:
        """Every index has an id, a title and a text, under any name that a record may give them."""
        return self.derived(_named, name)

    @cached_property
    def all(self) -> list[Field]:
        """The id, title and text, where some document has them, and then the others by name."""
        keys = {key for part in self.parts for key in part.segment.contents.columns.keys.texts()}
        stored = filter(None, (_stored_field(self, key) for key in sorted(keys)))
        return [field for role in (ID, TITLE, TEXT) if (field := _role_field(self, role)).documents] + list(stored)

    def is_searched(self, field: Field) -> bool:
        """Whether plain words are sought in some of the field's values."""
        segments = (part.segment for part in self.parts)
        return Kind.TEXT in field.kinds and any(own.is_searched[field.scope(own)].any() for own in segments)


def _named(fields: LiveFields, name: str) -> Field | None:
    if name == OWN_ID:
        return _role_field(fields, ID)
    field, role = _stored_field(fields, field_key(name)), role_key(name)
    return field or (_role_field(fields, role) if role else None)


def _stored_field(fields: LiveFields, key: str) -> Field | None:
    census: Counter[Kind | str] = Counter()
    names = []
    for part in fields.parts:
        column = part.segment.derived(_stored_column, key)
        if column and (own := part.derived(_census, key)):
            census += own
            names.append(column.name)
    if not names:
        return None
    kinds = sorted((kind for kind in Kind if census[kind]), key=lambda kind: -census[kind])
    return Field(min(names), key, False, tuple(kinds), census[DOCUMENTS], census[MONTH_FIRST] > census[DAY_FIRST])


def _role_field(fields: LiveFields, role: str) -> Field:
    documents = sum(part.documents if role == ID else part.derived(_filled, role) for part in fields.parts)
    return Field(role, role, True, (Kind.CODE if role == ID else Kind.TEXT,), documents)


def _census(part: Part, key: str) -> Counter[Kind | str]:
    column = part.segment.derived(_stored_column, key)
    if column is None:
        return Counter()
    is_live = part.live[column.documents]
    uses = np.bincount(column.codes[is_live], minlength=len(column.kinds))
    census: Counter[Kind | str] = Counter({kind: int(uses[column.kinds == kind].sum()) for kind in Kind})
    census[MONTH_FIRST], census[DAY_FIRST] = (int(uses[np.isnan(order)].sum()) for order in column.readings.T[:2])
    census[DOCUMENTS] = int(np.count_nonzero(np.diff(column.documents[is_live], prepend=-1)))
    return +census


def _filled(part: Part, role: str) -> int:
    text = part.segment.unchecked_text
    spans = text.first_spans[:-1][part.live] + SPAN_OF_ROLE[role]
    return int(np.count_nonzero(text.bounds[spans + 1] - text.bounds[spans] > 1))


def _stored_column(segment: Segment, key: str) -> Column | None:
    return find_column(segment.contents.columns, key)


def _role_column(segment: Segment, role: str) -> Column | None:
    """Few queries sort or filter by these, so a build does not spend time on their columns."""
    builder = ColumnsBuilder()
    if role == ID:
        texts = segment.ids.texts()
    else:
        spans = (segment.text.first_spans[:-1] + SPAN_OF_ROLE[role]).tolist()
        texts = [segment.render(segment.tokens(span, span + 1)[: MAX_LABEL + 1])[0] for span in spans]
    for document, text in enumerate(texts):
        builder.enter(document, builder.cells(role, text))
    return find_column(builder.finish(), role)


def _scope(segment: Segment, key: str, is_role: bool) -> Array:
    if is_role:
        return segment.contents.fields.places == SPAN_OF_ROLE.get(key, -1)
    return np.array([field_key(name) == key for name in segment.field_names])
