import random
import re
import string
from pydoc_data.topics import topics

import numpy as np
import pytest

import arsearch
from arsearch.analysis.english import english_stem
from arsearch.compute.kernels import interpret

IRREGULAR = "skies news dying evening proceed universal university pasted added hopping hoping ties"
ENDINGS = "s es ies ied sses ed eed ing ingly ly y e ll ational izer fulness iciti ative ement sion ogist ogy bly"


def stem(word):
    letters = np.array([*map(ord, word), 0], np.int32)
    return "".join(map(chr, letters[: interpret(english_stem, letters, len(word))]))


def test_stems_are_snowballs():
    snowball = pytest.importorskip("Stemmer").Stemmer("english")
    rng = random.Random(1)
    words = set(re.findall("[a-z]+", " ".join(topics.values()).lower()))
    openings = [
        *sorted(words)[::5],
        *("".join(rng.choices(string.ascii_lowercase + "aeiouy", k=i % 5)) for i in range(3000)),
    ]
    words |= {opening + rng.choice(ENDINGS.split()) for opening in openings}
    words |= set(IRREGULAR.split())
    assert {word: stem(word) for word in words if stem(word) != snowball.stemWord(word)} == {}


def test_only_words_of_english_letters_are_stemmed(both_ways):
    lemmas = [token.lemma for token in arsearch.analyze("Libraries running A52s книги")]
    assert lemmas == ["librari", "run", "a52s", "книги"]
