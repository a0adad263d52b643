"""Read the synonyms that an index keeps: groups of words or phrases that mean the same."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from arsearch.errors import InputError
from arsearch.sources import read_text

Synonyms = tuple[tuple[str, ...], ...]
SynonymSource = str | os.PathLike[str] | Iterable[Iterable[str]]
_SEPARATOR = re.compile(r"[,،;؛\t]")


def read_synonyms(source: SynonymSource) -> Synonyms:
    """Take a file with a group a line, or the groups themselves."""
    if isinstance(source, str | os.PathLike):
        source = [line for line in read_text(Path(source)).splitlines() if not line.lstrip().startswith("#")]
    groups = []
    for group in source:
        members = _SEPARATOR.split(group) if isinstance(group, str) else list(group)
        if not all(isinstance(member, str) for member in members):
            raise InputError(f"a group of synonyms must be strings, not {group!r:.200}")
        groups.append(tuple(dict.fromkeys(filter(None, (" ".join(member.split()) for member in members)))))
    return tuple(filter(None, groups))
