"""Word vectors through gensim, trained on a collection or loaded, and a phrase's similarity to its title."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from arsearch.analysis.alphabet import fold
from arsearch.compute.kernels import Array
from arsearch.errors import InputError, import_extra
from arsearch.keyphrases.candidates import Candidates, Key
from arsearch.keyphrases.words import Word, Words

type Vectors = Callable[[Word], Array | None]
MAX_SENTENCE_WORDS = 10_000  # gensim ignores the rest of a longer one.


def train_vectors(collection: Sequence[Words], seed: int) -> Vectors:
    """Train skip-gram vectors of lemmas. One thread, since several would make the result vary."""
    models = import_extra("gensim.models", "word2vec")
    lemmas = ([word.lemma for word in own if not word.is_stop] for words in collection for own in words.sentences())
    sentences = [own[at : at + MAX_SENTENCE_WORDS] for own in lemmas for at in range(0, len(own), MAX_SENTENCE_WORDS)]
    if not sentences:
        return lambda word: None
    table = models.Word2Vec(sentences, sg=1, min_count=1, seed=seed, workers=1).wv
    return lambda word: table[word.lemma] if table.has_index_for(word.lemma) else None


def load_vectors(path: str | os.PathLike[str]) -> Vectors:
    """Load a file in word2vec format: binary if `.bin` is among its suffixes, else text."""
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        raise InputError(f"{path!s:.200}: there is no such file of word vectors")
    return _load(Path(path).resolve(), Path(path).stat().st_mtime_ns)


@functools.lru_cache(maxsize=1)
def _load(path: Path, modified: int) -> Vectors:
    models = import_extra("gensim.models", "word2vec")
    try:
        table = models.KeyedVectors.load_word2vec_format(path, binary=".bin" in map(str.lower, path.suffixes))
    except (ValueError, EOFError, OSError, MemoryError) as error:
        raise InputError(f"{path}: not readable as word2vec text, or as binary if named .bin: {error!s:.80}") from None

    def vector(word: Word) -> Array | None:
        # Published vectors are of written words, folded or not.
        spellings = (word.opening, fold(word.opening), word.lemma, fold(word.lemma))
        return next((table[spelling] for spelling in spellings if spelling in table), None)

    return vector


def title_similarities(document: Words, candidates: Candidates, vectors: Vectors) -> dict[Key, float]:
    """Return the cosine of each candidate that has a vector with the title, or else the first sentence that has one."""
    known = functools.cache(lambda word: None if word.is_stop else vectors(word))

    def direction(words: Iterable[Word]) -> Array | None:
        total = sum((vector for word in words if (vector := known(word)) is not None), np.zeros(1))
        length = np.sqrt(total @ total)
        return total / length if 0 < length < np.inf else None

    openings = map(direction, [document.words[: document.title_length], *document.sentences()])
    title = next((vector for vector in openings if vector is not None), None)
    if title is None:
        return {}
    directions = ((key, direction(document.words[at[0] : at[0] + len(key)])) for key, at in candidates.items())
    return {key: float(vector @ title) for key, vector in directions if vector is not None}
