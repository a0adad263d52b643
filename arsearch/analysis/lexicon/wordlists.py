"""Read the word lists in `analysis/data`."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent.parent / "data"


class FunctionWord(NamedTuple):
    """A closed-class lemma, as `function_words.txt` describes it."""

    forms: tuple[str, ...]  # The lemma comes first.
    pos: str
    tag: str
    properties: frozenset[str]


def rows(name: str) -> Iterator[list[str]]:
    """Yield the words on each line of a list, without comments."""
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split()


@functools.cache
def function_words() -> tuple[FunctionWord, ...]:
    """Return the closed-class lemmas. They are the lexicon's first lemmas, in this order."""
    words: list[FunctionWord] = []
    for row in rows("function_words.txt"):
        if row[0].startswith("["):
            pos, tag, *properties = (word.strip("[]") for word in row)
        else:
            words += (FunctionWord(tuple(word.split("/")), pos, tag, frozenset(properties)) for word in row)
    return tuple(words)
