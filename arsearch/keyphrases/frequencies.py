"""Document frequencies: from the caller, from the given documents, or estimated for a lone one."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from arsearch.keyphrases.candidates import Key
from arsearch.keyphrases.words import Words

# The lexicon stores 100 × ln(count + SMOOTHING), for counts in a corpus of this many words.
LEXICON_WORDS, SMOOTHING = 750e6, 30
# A lone document is taken to be one of a collection of the size that the papers use.
REFERENCE_DOCUMENTS, REFERENCE_LENGTH = 100, 800


class Frequencies(NamedTuple):
    """A collection's size, and a function from distinct tuples of one or two lemmas to their dfs."""

    documents: int
    of: Callable[[Sequence[Key]], Sequence[float]]

    def inverse(self, keys: Sequence[Key]) -> dict[Key, float]:
        """Return N / df. What the collection lacks counts as being in one document."""
        return {key: max(self.documents, 1) / max(df, 1) for key, df in zip(keys, self.of(keys), strict=True)}


def reference_frequencies(document: Words) -> Frequencies:
    """Expect the dfs of a document's phrases, if words fell at random at the lexicon's rates."""
    counts = {word.lemma: max(math.exp(word.frequency / 100) - SMOOTHING, 0) for word in document.words}

    def expected(key: Key) -> float:
        rate = math.prod(counts[lemma] / LEXICON_WORDS for lemma in key)
        return 1 + (REFERENCE_DOCUMENTS - 1) * -math.expm1(-REFERENCE_LENGTH * rate)

    return Frequencies(REFERENCE_DOCUMENTS, lambda keys: list(map(expected, keys)))


def with_frequencies(
    collection: Iterable[Words], given: Frequencies | None, keys_of: Callable[[Words], Iterable[Key]]
) -> Iterator[tuple[Words, Frequencies]]:
    """Pair each document with the frequencies to use. Unless they are given, all documents are read first."""
    if given is None:
        collection = list(collection)
        if len(collection) == 1:
            given = reference_frequencies(collection[0])
        else:
            counts = Counter(key for document in collection for key in set(keys_of(document)))
            given = Frequencies(len(collection), lambda keys: [counts[key] for key in keys])
    return ((document, given) for document in collection)
