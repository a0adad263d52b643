"""A document's fields: what they are called, and which are searched with what weight."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from arsearch.documents import role_of
from arsearch.indexing.schema.folding import field_key
from arsearch.indexing.units import EVERY_FIELD

ID, TITLE, TEXT, PARENT = "id", "title", "text", "parent"
# What a passage calls the parent of the page that it was cut from.
GRANDPARENT = "source_parent"
# Where no fields are chosen: a record is most often sought by its title, and then by who made it.
TITLE_WEIGHT, MAKER_WEIGHT = 2.0, 2.0
_MAKERS = frozenset(map(field_key, ("author", "authors", "creator", "writer", "مؤلف", "مؤلفون", "كاتب", "اسم المؤلف")))
_ID_NAME = re.compile(r"(?:^|[\s_.-])(?i:id|ids|uuid|guid)$|[a-z]I[dD]s?$")

type Scalar = str | int | float


def scalars(value: Any, name: str = "") -> Iterator[tuple[str, Scalar]]:
    """Yield the values in a document's metadata. A list gives each of its own, and a dot marks nesting."""
    if type(value) is dict:
        for key, item in value.items():
            yield from scalars(item, f"{name}.{key}" if name else key)
    elif type(value) is list:
        for item in value:
            yield from scalars(item, name)
    elif value is not None:
        yield name, value


@functools.lru_cache(4096)
def holds_ids(name: str) -> bool:
    return name in (PARENT, GRANDPARENT) or bool(_ID_NAME.search(name))


@functools.lru_cache(4096)
def role_key(name: str) -> str | None:
    """Return ID, TITLE or TEXT if this is one of the names under which a record gives that."""
    role = role_of(name)
    return role if role in (ID, TITLE, TEXT) else TITLE if role == "name" else None


class Weights:
    """The weight of each field, where the lightest has 1; or 0 if it is not searched."""

    def __init__(self, chosen: tuple[tuple[str, float], ...]) -> None:
        self.are_chosen = bool(chosen)
        lightest = min((weight for _, weight in chosen), default=1.0)
        self._chosen = [(name, weight / lightest) for name, weight in chosen]
        self._by_key = {field_key(name): weight for name, weight in self._chosen}
        self._others = self._by_key.get(EVERY_FIELD, 0.0) if chosen else 1.0

    def of_field(self, name: str) -> float:
        """Choosing a field chooses those nested in it."""
        key = field_key(name)
        if not self.are_chosen:
            return MAKER_WEIGHT if key in _MAKERS else 1.0
        while key and key not in self._by_key:
            key = key.rpartition(".")[0]
        return self._by_key[key] if key else self._others

    def of_role(self, role: str, others: Mapping[str, Any]) -> float:
        """Weigh the title or the text, which a record may have given under any name that its other fields lack."""
        if not self.are_chosen:
            return TITLE_WEIGHT if role == TITLE else 1.0
        taken = set(map(field_key, others))
        named = (weight for name, weight in self._chosen if role_key(name) == role and field_key(name) not in taken)
        return max(named, default=self._others)
