"""Which of a record's fields is its id, which its title and which its text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_LETTER_VARIANTS = str.maketrans({"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ـ": None})
_LONGEST_KNOWN_NAME = 50
# These exact spellings come before any other.
_STANDARD_NAMES = ("_id", "id", "title", "text")


class Chosen(NamedTuple):
    """The fields that the user named, which take the place of the known names."""

    id: str | None = None
    title: str | None = None
    texts: tuple[str, ...] = ()


class Roles(NamedTuple):
    """A record's own spelling of the fields with a role. `name` stands in for a title; `texts` has the best first."""

    id: str | None
    title: str | None
    name: str | None
    texts: tuple[str, ...]

    @property
    def filled(self) -> int:
        """How many of id, title and text have a field."""
        return bool(self.id) + bool(self.title or self.name) + bool(self.texts)


NONE_CHOSEN = Chosen()


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    """A field's name without case, marks, hamza, the article or separators."""
    words = re.sub(r"(?<!\w)ال", "", unicodedata.normalize("NFKD", name).replace("_", " "))
    return "".join(filter(str.isalnum, words.casefold().translate(_LETTER_VARIANTS)))


def role_of(name: str) -> str | None:
    """What a field of this name may be to a record: its id, title, name or text."""
    listed = list_of(name)
    return {"summary": "text", "total": None}.get(listed or "", listed)


def list_of(name: str) -> str | None:
    """The list of `names.toml` that has this name. A nested one, such as `article.id`, belongs to a part."""
    if len(name) > _LONGEST_KNOWN_NAME or "." in name.strip("."):
        return None
    known = _known_names().get(fold_name(name))
    return known[0] if known else None


@lru_cache(maxsize=256)
def find_roles(names: tuple[str, ...], chosen: Chosen = NONE_CHOSEN) -> Roles:
    identifier, title = spelling_of(chosen.id, names), spelling_of(chosen.title, names)
    texts = tuple(dict.fromkeys(filter(None, (spelling_of(wanted, names) for wanted in chosen.texts))))
    free = [name for name in names if isinstance(name, str) and name not in (identifier, title, *texts)]
    if not chosen.id:
        identifier = next(iter(_ranked(free, "id")), None)
    if not chosen.title:
        title = next(iter(_ranked(free, "title")), None)
    name = None if title or chosen.title else next(iter(_ranked(free, "name")), None)
    return Roles(identifier, title, name, texts if chosen.texts else _ranked(free, "text") + _ranked(free, "summary"))


def spelling_of(wanted: str | None, names: Sequence[str]) -> str | None:
    """The one of `names` that a user means by `wanted`."""
    if not wanted or wanted in names:
        return wanted or None
    return next((name for name in names if fold_name(name) == fold_name(wanted)), None)


def _ranked(names: list[str], role: str) -> tuple[str, ...]:
    def rank(name: str) -> int:
        if name in _STANDARD_NAMES:
            return _STANDARD_NAMES.index(name) - len(_STANDARD_NAMES)
        return _known_names()[fold_name(name)][1]

    return tuple(sorted((name for name in names if list_of(name) == role), key=rank))


@cache
def _known_names() -> dict[str, tuple[str, int]]:
    """Each folded name's list, and its place there."""
    import tomllib

    lists = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    return {fold_name(name): (role, rank) for role, names in lists.items() for rank, name in enumerate(names.split())}
