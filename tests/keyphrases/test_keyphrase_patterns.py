import math
import sys

import numpy as np
import pytest

from arsearch import InputError, extract_keyphrases
from arsearch.errors import MissingExtraError
from arsearch.keyphrases.extraction import extract_keyphrases_many
from arsearch.keyphrases.frequencies import Frequencies
from arsearch.keyphrases.methods.patterns import tag_patterns
from arsearch.keyphrases.words import read_words

VECTORS = {"الشمس": (1, 0), "القمر": (3, 4), "البحر": (0, 1), "ضوء": (1, 0)}
# Every word is in two of eight documents.
QUARTER = Frequencies(8, lambda keys: [2] * len(keys))


def scores(phrases):
    return {str(phrase): phrase.score for phrase in phrases}


@pytest.fixture(params=["vectors.txt", "vectors.bin"])
def vectors(request, tmp_path):
    pytest.importorskip("gensim")

    def row(values):
        is_text = request.param.endswith(".txt")
        return " ".join(map(str, values)).encode() if is_text else np.array(values, "<f4").tobytes()

    rows = [word.encode() + b" " + row(values) + b"\n" for word, values in VECTORS.items()]
    (tmp_path / request.param).write_bytes(b"4 2\n" + b"".join(rows))
    return tmp_path / request.param


def test_candidates_are_a_nominal_or_a_noun_and_a_nominal():
    [document] = read_words([("", "في الصباح يفتح الولد: باب البيت الكبير الجميل، والسوق")])
    found = {" ".join(key) for key in tag_patterns(document)}
    assert found == {"ولد", "صباح", "باب", "بيت", "كبير", "جميل", "سوق", "باب بيت", "بيت كبير"}


def test_tf_idf_has_no_logarithm_and_counts_the_given_documents():
    texts = ["الشمس. الشمس. الشمس. القمر. البيت الكبير", "والشمس", "البحر", "للشمس. القمر"]
    first = next(extract_keyphrases_many(texts, method="pattern-tfidf"))
    assert scores(first) == {"الشمس": 3 * 4 / 3, "البيت الكبير": 4, "القمر": 2}
    assert first[0].tags == ("NN", "JJ")


def test_a_lone_document_prefers_words_that_are_rare_in_the_language():
    assert extract_keyphrases("الدولة. الزرافة", method="pattern-tfidf") == ["الزرافة", "الدولة"]


def test_word2vec_is_the_cosine_with_the_title(vectors):
    found = extract_keyphrases("القمر. البحر. الجبل. ضوء البحر. ضوء", "الشمس", method="word2vec", vectors=vectors)
    assert scores(found) == pytest.approx({"الشمس": 1, "ضوء": 1, "ضوء البحر": 0.5**0.5, "القمر": 0.6, "البحر": 0})


def test_the_first_sentence_stands_in_for_a_title(vectors):
    found = extract_keyphrases("البحر. القمر. الشمس", method="word2vec", vectors=vectors)
    assert scores(found) == pytest.approx({"البحر": 1, "القمر": 0.8, "الشمس": 0})


def test_hybrid_divides_by_the_distance(vectors):
    found = extract_keyphrases("القمر. البحر. البحر. الجبل", "الشمس", 9, "hybrid", vectors=vectors, frequencies=QUARTER)
    assert scores(found) == pytest.approx({"الشمس": 4 / 0.01, "القمر": 4 / 0.4, "البحر": 8, "الجبل": 4})


def test_training_follows_the_seed():
    pytest.importorskip("gensim")

    def run(seed):
        return scores(extract_keyphrases("ضوء الشمس. ماء البحر. وجه القمر", method="word2vec", seed=seed))

    assert run(1) == run(1) != run(2)


@pytest.mark.parametrize("content", [None, b"", b"not vectors", b"3 2\nword 1 2\n", b"\xff\xfe\x00"])
def test_bad_vectors_are_named(tmp_path, content):
    pytest.importorskip("gensim")
    if content is not None:
        (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.txt"):
        extract_keyphrases("الشمس", method="word2vec", vectors=tmp_path / "bad.txt")


def test_without_gensim_the_way_to_install_it_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(MissingExtraError, match="scripts/install-gensim"):
        extract_keyphrases("ضوء الشمس", method="word2vec")


def test_kpminer_weights():
    text = "ضوء الشمس. " * 3 + "الشمس. " * 2 + "القمر. " * 4 + "البحر. " * 2
    boost = (3 + 3 + 5 + 4) / (3 * 2.3)  # The occurrences of ضوء, ضوء الشمس, الشمس and القمر.
    found = extract_keyphrases(text, method="kpminer", frequencies=QUARTER)
    assert scores(found) == pytest.approx({"ضوء الشمس": 3 * math.log2(8) * boost, "الشمس": 5 * 2, "القمر": 4 * 2})


def test_kpminer_caps_its_boost():
    found = extract_keyphrases("ضوء الشمس. " * 3 + "القمر. " * 30, method="kpminer", frequencies=QUARTER)
    assert scores(found)["ضوء الشمس"] == 3 * 3 * 3


def test_kpminer_needs_an_early_start_and_at_most_five_words():
    assert extract_keyphrases("في " * 399 + "ضوء الشمس. " * 3, method="kpminer") == ["ضوء الشمس"]
    assert extract_keyphrases("في " * 400 + "ضوء الشمس. " * 3, method="kpminer") == []
    everywhere = Frequencies(8, lambda keys: [8] * len(keys))
    found = extract_keyphrases("لون مفتاح باب بيت مدير المدرسة. " * 3, method="kpminer", frequencies=everywhere)
    assert found == ["لون مفتاح باب بيت مدير", "مفتاح باب بيت مدير المدرسة"]
