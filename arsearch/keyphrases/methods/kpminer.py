"""KP-Miner (El-Beltagy and Rafea, 2009): frequent, early runs of words, by TF-IDF with a boost for phrases."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arsearch.documents import MAX_DOCUMENT_CHARACTERS
from arsearch.keyphrases.candidates import Key, Keyphrase, best, gather, parts
from arsearch.keyphrases.checks import require_number
from arsearch.keyphrases.frequencies import Frequencies, with_frequencies
from arsearch.keyphrases.words import Fields, Words, read_words

MAX_WORDS = 5
ALPHA, MAX_BOOST = 2.3, 3.0


@dataclass(frozen=True)
class KPMiner:
    min_count: int = 3
    cutoff: int = 400  # A candidate must first occur within this many words.
    frequencies: Frequencies | None = None

    def __post_init__(self) -> None:
        require_number("min_count", self.min_count, 1, MAX_DOCUMENT_CHARACTERS)
        require_number("cutoff", self.cutoff, 1, MAX_DOCUMENT_CHARACTERS)

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        for document, frequencies in with_frequencies(read_words(documents), self.frequencies, _single_words):
            yield self._rank(document, frequencies, k)

    def _rank(self, document: Words, frequencies: Frequencies, k: int) -> list[Keyphrase]:
        early = {word.lemma for word in document.words[: self.cutoff + MAX_WORDS]}
        runs = document.runs(lambda word: not word.is_stop and word.lemma in early)
        found = gather(document, (part for run in runs for part in parts(run, MAX_WORDS)))
        counts = {key: len(at) for key, at in found.items() if len(at) >= self.min_count and at[0] < self.cutoff}
        in_phrases = sum(count for key, count in counts.items() if len(key) > 1)
        boost = min(sum(counts.values()) / (max(in_phrases, 1) * ALPHA), MAX_BOOST)
        idf = {key: math.log2(ratio) for key, ratio in frequencies.inverse([w for w in counts if len(w) == 1]).items()}
        phrase_weight = boost * math.log2(max(frequencies.documents, 1))  # A phrase takes df = 1.
        return best(document, found, {key: count * idf.get(key, phrase_weight) for key, count in counts.items()}, k)


def _single_words(document: Words) -> Iterator[Key]:
    return ((word.lemma,) for word in document.words)
