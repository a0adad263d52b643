"""The default method, whose model is in `keyphrases.learned`. Python sees only the chosen phrases."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from arsearch.analysis.pieces import CLITICS, FLAGS, KIND, STOP_WORD
from arsearch.analysis.text import Text
from arsearch.analysis.tokens import penn_tag
from arsearch.compute.strings import Strings
from arsearch.keyphrases.candidates import Keyphrase
from arsearch.keyphrases.gold import comparable
from arsearch.keyphrases.learned.ranking import Chosen, choose_keyphrases
from arsearch.keyphrases.surface import as_opening, without_marks
from arsearch.keyphrases.words import Fields, Reader, foreign_stop_words, read_batches

# These stand in for a phrase that repeats another under different lemmas, or has a foreign stop word at an end.
SPARE = 2
# Each step on strings is done once for a whole batch, with its phrases joined by a sign that no word holds.
SEPARATOR = " | "


@dataclass(frozen=True)
class Learned:
    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        return read_batches(documents, functools.partial(_rank, k))


def _rank(k: int, reader: Reader, text: Text) -> list[list[Keyphrase]]:
    chosen = choose_keyphrases(text, np.array([k + SPARE] * text.documents))
    phrases = _written(reader.vocabulary.pieces, text, chosen)
    forms = comparable(SEPARATOR.join(phrases)).split(SEPARATOR.strip())
    found: list[dict[str, Keyphrase]] = [{} for _ in range(text.documents)]
    stop_words = foreign_stop_words()
    for document, phrase, form in zip(chosen.documents.tolist(), phrases, forms, strict=False):
        words = form.split()
        if words and words[0] not in stop_words and words[-1] not in stop_words:
            found[document].setdefault(form.strip(), phrase)
    return [list(distinct.values())[:k] for distinct in found]


def _written(pieces: Strings, text: Text, chosen: Chosen) -> list[Keyphrase]:
    # Memoryviews give single elements several times as fast as arrays do.
    tokens, classes, table = text.tokens.data, text.tags.data, text.table.data
    data, offsets, separator = pieces.data.data, pieces.offsets.data, SEPARATOR.strip().encode()
    words: list[bytes | memoryview] = []
    details = []
    for position, length in zip(chosen.positions.tolist(), chosen.words.tolist(), strict=True):
        clitics = table[tokens[position], CLITICS]
        tags: list[str] = []
        while len(tags) < length:
            piece = tokens[position]
            if table[piece, KIND] >= STOP_WORD:
                words.append(data[offsets[piece] : offsets[piece + 1]])
                tags.append(penn_tag(table[piece, FLAGS], classes[position]))
            position += 1
        words.append(separator)
        details.append((clitics, tuple(tags)))
    spellings = without_marks(b" ".join(words).decode() + " ").split(SEPARATOR)
    return [
        Keyphrase(as_opening(spelling, clitics), score, tags)
        for spelling, score, (clitics, tags) in zip(spellings, chosen.scores.tolist(), details, strict=False)
    ]
