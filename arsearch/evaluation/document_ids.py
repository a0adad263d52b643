"""The documents that judgments name, which may be the wholes that an index's passages or pages were cut from."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.evaluation.rows import id_text
from arsearch.evaluation.runs import trec_id

# For each piece, the ids of what it was cut from, nearest first: a passage's page, and then its book.
type Ancestors = Mapping[str, Sequence[str]]


def ancestors_of(document: Document) -> list[str]:
    parents = map(document.metadata.get, ("parent", "source_parent"))
    return [trec_id(id_text(parent)) for parent in parents if isinstance(parent, str | int)]


def judged_wholes(names: Iterable[str], ancestors: Ancestors, judged: Container[str]) -> dict[str, str]:
    """Return the whole that each piece stands for, at the lowest level where the most ids are judged."""
    lines = {name: [name, *ancestors.get(name, ())] for name in names}
    levels = [
        {name: line[min(level, len(line) - 1)] for name, line in lines.items()}
        for level in range(max(map(len, lines.values()), default=1))
    ]
    best = max(levels, key=lambda wholes: sum(whole in judged for whole in set(wholes.values())))
    return {name: whole for name, whole in best.items() if name != whole}


class DocumentIds:
    """Numbers for ids, as a TREC run spells them. A piece has its whole's number, and unindexed ids come last."""

    def __init__(self, indexed: Sequence[str], wholes: Mapping[str, str]) -> None:
        if len(set(indexed)) < len(indexed):
            raise InputError("two ids differ only in having %20 for a space, and a TREC run cannot tell them apart")
        self.names, self._numbers = list[str](), dict[str, int]()
        numbers = [self.number(wholes.get(name, name)) for name in indexed]
        self._numbers = dict(zip(indexed, numbers, strict=True)) | self._numbers
        self.indexed, self.documents = dict(self._numbers), len(self.names)
        self.has_pieces, self.most_pieces = bool(wholes), max(Counter(numbers).values(), default=1)

    def number(self, name: str) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self.names)
            self.names.append(name)
        return self._numbers[name]

    def places(self) -> Array:
        """Return each document's place in the order of ids."""
        return np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))
