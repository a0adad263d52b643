"""Read the synonyms that an index keeps: groups of words or phrases that mean the same."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arsearch.errors import InputError
from arsearch.sources.streams import open_source

type Synonyms = tuple[tuple[str, ...], ...]
type SynonymSource = str | os.PathLike[str] | Iterable[Iterable[str]]
# The manifest holds them, so each commit writes them all.
MAX_CHARACTERS, MAX_MEMBERS, MAX_MEMBER_CHARACTERS = 2_000_000, 200, 200
_SEPARATOR = re.compile(r"[,،;؛|\t]")


def read_synonyms(source: SynonymSource) -> Synonyms:
    """Take a file with a group a line, or the groups themselves."""
    if isinstance(source, str | os.PathLike):
        with open_source(Path(source)) as file:
            lines = enumerate(file.text(MAX_CHARACTERS).splitlines(), 1)
        groups = [_group(line, f"{source}:{n}") for n, line in lines if not line.lstrip(' "').startswith("#")]
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        groups = [_group(group, f"group {number} of the synonyms") for number, group in enumerate(source, 1)]
    else:
        raise InputError(f"synonyms must be a file's path or a list of groups, not {type(source).__name__}")
    if sum(len(member) for group in groups for member in group) > MAX_CHARACTERS:
        raise InputError(f"the synonyms have more than {MAX_CHARACTERS:,} characters")
    kept = tuple(group for group in groups if len(group) > 1)  # A title is no group.
    if any(groups) and not kept:
        raise InputError("no group has two synonyms: write each group on one line, with commas between its members")
    return kept


def _group(given: Any, place: str) -> tuple[str, ...]:
    members = (
        _SEPARATOR.split(given) if isinstance(given, str) else list(given) if isinstance(given, Iterable) else [given]
    )
    if not all(isinstance(member, str) for member in members):
        raise InputError(f"{place}: synonyms must be strings, not {given!r:.200}")
    if any("=>" in member for member in members):
        raise InputError(f"{place}: synonyms work both ways, so write a comma in place of =>")
    group = tuple(dict.fromkeys(filter(None, (" ".join(member.split()).strip('"«»“” ') for member in members))))
    if len(group) > MAX_MEMBERS or any(len(member) > MAX_MEMBER_CHARACTERS for member in group):
        raise InputError(f"{place}: a group has at most {MAX_MEMBERS} members, of {MAX_MEMBER_CHARACTERS} characters")
    return group
