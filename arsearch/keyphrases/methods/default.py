"""The default method, whose model is in `keyphrases.learned`. Python sees only the chosen phrases."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from arsearch.analysis.text import Text
from arsearch.keyphrases.candidates import Key, Keyphrase, likeness
from arsearch.keyphrases.learned.ranking import choose_keyphrases
from arsearch.keyphrases.words import Fields, Reader, read_batches

# Now and then two spellings of a phrase get different lemmas; the next best then takes the second's place.
SPARE = 2


@dataclass(frozen=True)
class Learned:
    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        return read_batches(documents, functools.partial(_rank, k))


def _rank(k: int, reader: Reader, text: Text) -> list[list[Keyphrase]]:
    chosen = choose_keyphrases(text, np.full(text.documents, k + SPARE))
    found: list[dict[Key, Keyphrase]] = [{} for _ in range(text.documents)]
    columns = chosen.documents.tolist(), chosen.positions.tolist(), chosen.words.tolist(), chosen.scores.tolist()
    for document, position, length, score in zip(*columns, strict=True):
        if len(found[document]) < k:
            words = reader.phrase(text, position, length)
            found[document].setdefault(likeness(words), Keyphrase.of(words, score))
    return [list(phrases.values()) for phrases in found]
