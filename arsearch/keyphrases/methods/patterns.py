"""Tag patterns, scored by TF-IDF, by Word2Vec similarity to the title, or by both."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arsearch.keyphrases.candidates import Candidates, Key, Keyphrase, best, gather, parts
from arsearch.keyphrases.checks import MAX_SEED, require_number
from arsearch.keyphrases.frequencies import Frequencies, with_frequencies
from arsearch.keyphrases.vectors import Vectors, load_vectors, title_similarities, train_vectors
from arsearch.keyphrases.words import NOMINAL_TAGS, NOUN_TAGS, Fields, Words, read_words

MIN_DISTANCE = 0.01  # A candidate that is the whole title is at distance 0 from it.


def tag_patterns(document: Words) -> Candidates:
    """Return each noun or adjective, and each noun followed by a noun or an adjective."""
    runs = document.runs(lambda word: word.tag in NOMINAL_TAGS and not word.is_stop)
    spans = (part for run in runs for part in parts(run, 2))
    return gather(document, (span for span in spans if len(span) == 1 or document.words[span.start].tag in NOUN_TAGS))


def tf_idf(candidates: Candidates, frequencies: Frequencies) -> dict[Key, float]:
    """Return tf × N / df: the paper takes no logarithm."""
    return {key: len(candidates[key]) * inverse for key, inverse in frequencies.inverse(list(candidates)).items()}


@dataclass(frozen=True)
class PatternTfIdf:
    frequencies: Frequencies | None = None

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        for document, frequencies in with_frequencies(read_words(documents), self.frequencies, tag_patterns):
            candidates = tag_patterns(document)
            yield best(document, candidates, tf_idf(candidates, frequencies), k)


@dataclass(frozen=True)
class Word2Vec:
    vectors: str | os.PathLike[str] | None = None  # A file in word2vec format, to use instead of training.
    seed: int = 0

    def __post_init__(self) -> None:
        require_number("seed", self.seed, 0, MAX_SEED)

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        collection, vectors = self._with_vectors(documents)
        for document in collection:
            candidates = tag_patterns(document)
            yield best(document, candidates, title_similarities(document, candidates, vectors), k)

    def _with_vectors(self, documents: Iterable[Fields]) -> tuple[Iterable[Words], Vectors]:
        if self.vectors is not None:
            return read_words(documents), load_vectors(self.vectors)
        collection = list(read_words(documents))
        return collection, train_vectors(collection, self.seed)


@dataclass(frozen=True)
class Hybrid(Word2Vec):
    """TF-IDF over the cosine distance to the title. The paper's "similarity" would reward the least related phrase."""

    frequencies: Frequencies | None = None

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        collection, vectors = self._with_vectors(documents)
        for document, frequencies in with_frequencies(collection, self.frequencies, tag_patterns):
            candidates = tag_patterns(document)
            cosines, weights = title_similarities(document, candidates, vectors), tf_idf(candidates, frequencies)
            scores = {key: weights[key] / max(1 - cosines.get(key, 0.0), MIN_DISTANCE) for key in candidates}
            yield best(document, candidates, scores, k)
