import itertools
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import arsearch
from arsearch import Document, InputError, extract_keyphrases
from arsearch.keyphrases import words
from arsearch.keyphrases.benchmark import missing_package
from arsearch.keyphrases.extraction import extract_keyphrases_many
from arsearch.keyphrases.gold import comparable
from arsearch.keyphrases.methods import METHODS

CORPUS = Path(arsearch.__file__).with_name("sample") / "corpus.jsonl"
SAMPLE = [json.loads(line) for line in CORPUS.read_text("utf-8").splitlines()[:6]]
every_method = pytest.mark.parametrize(
    "method",
    [pytest.param(name, marks=pytest.mark.skipif(bool(missing_package(name)), reason="no gensim")) for name in METHODS],
)


def in_full(phrases):
    return [(str(phrase), phrase.score, phrase.tags) for phrase in phrases]


def alone(document):
    return in_full(extract_keyphrases(document["text"], document["title"]))


def test_the_result_is_a_ranked_list_of_strings():
    found = extract_keyphrases(SAMPLE[0]["text"], SAMPLE[0]["title"], k=5)
    assert (len(found), found[0], found[0].tags) == (5, "الطاقة الشمسية", ("NN", "JJ"))
    assert json.loads(json.dumps(found)) == found
    assert in_full(pickle.loads(pickle.dumps(found))) == in_full(found)


@every_method
def test_lists_are_ordered_distinct_and_repeatable(method):
    text = " ".join(document["text"] for document in SAMPLE)
    found = extract_keyphrases(text, "الطاقة", method=method)
    assert 0 < len(found) <= 10
    assert [phrase.score for phrase in found] == sorted((phrase.score for phrase in found), reverse=True)
    assert len(set(map(comparable, found))) == len(found)
    assert all(len(phrase.tags) == len(phrase.split()) for phrase in found)
    assert in_full(extract_keyphrases(text, "الطاقة", method=method)) == in_full(found)


@every_method
@pytest.mark.parametrize("text", ["", " \n", "؟! ...", "في من على", "ـــ \ud800 \x00"])
def test_a_text_without_content_has_no_keyphrases(method, text):
    assert extract_keyphrases(text, method=method) == []


@every_method
def test_one_word(method):
    assert extract_keyphrases("الماء", method=method) == ([] if method == "kpminer" else ["الماء"])


@every_method
def test_foreign_keyphrases_do_not_start_or_end_with_stop_words(method):
    found = extract_keyphrases("Solar energy is a source of heat. The solar energy is cheap. " * 3, method=method)
    assert bool(found) == (method != "som")
    assert not {"is", "a", "of", "The"} & {phrase.split()[end] for phrase in found for end in (0, -1)}


@every_method
@pytest.mark.parametrize(
    "text", ["وبالمكتبة. للمكتبة. فالمكتبة", "وَالْمَكْتَبَةُ. " * 3, "ﻟﻠﻤﻜﺘﺒﺔ. " * 3, "و\u08f0المـكتبة. " * 3]
)
def test_phrases_lose_their_clitics_and_marks(method, text):
    assert extract_keyphrases(text, method=method) == ["المكتبة"]


@pytest.mark.parametrize("method", ["learned", "textrank", "pattern-tfidf", "kpminer"])
def test_variants_merge_under_the_usual_spelling(method):
    assert extract_keyphrases("مكتبة. مكتبتها. المكتبات. والمكتبات. المكتبات", method=method) == ["المكتبات"]


def test_results_do_not_depend_on_earlier_calls_batches_or_threads(monkeypatch):
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(alone, SAMPLE))
    assert [alone(document) for document in reversed(SAMPLE)] == threaded[::-1]
    assert list(map(in_full, extract_keyphrases_many(SAMPLE))) == threaded
    monkeypatch.setattr(words, "MAX_KEPT_PIECES", 0)
    monkeypatch.setattr(words, "BATCH_DOCUMENTS", 2)
    assert list(map(in_full, extract_keyphrases_many(SAMPLE))) == threaded
    assert not hasattr(words._thread, "reader")


@pytest.mark.parametrize("method", ["learned", "textrank", "som"])
def test_an_endless_source_is_streamed(method, monkeypatch):
    monkeypatch.setattr(words, "BATCH_DOCUMENTS", 4)
    source = itertools.cycle(["الماء", "", Document("1", "", "الشمس"), {"text": "القمر"}, "؟"])
    found = itertools.islice(extract_keyphrases_many(source, method=method), 6)
    assert list(found) == [["الماء"], [], ["الشمس"], ["القمر"], [], ["الماء"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": b"bytes"}, "text must be a string"),
        ({"title": 3}, "title must be a string"),
        ({"k": -1}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"method": "rake"}, "unknown keyphrase method"),
        ({"window": 3}, "no option 'window'"),
        ({"method": "textrank", "window": 1}, "window must be"),
        ({"method": "textrank", "direction": "up"}, "direction must be"),
        ({"method": "textrank", "title_weight": float("nan")}, "title_weight must be"),
        ({"method": "som", "feature_set": 13}, "feature_set must be"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        extract_keyphrases(**{"text": "الماء", **arguments})


def test_one_text_is_not_many():
    with pytest.raises(InputError, match="list of documents"):
        extract_keyphrases_many("الماء")


def test_the_commands_load_no_heavy_library():
    code = "import sys, arsearch.cli.keyphrases; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"gensim", "matplotlib", "networkx", "numba", "scipy"} & set(loaded)


def test_a_mapping_may_name_its_title_and_text_as_a_file_does():
    title, text = "الطاقة الشمسية", "تعتمد محطات الطاقة الشمسية على ضوء الشمس في توليد الكهرباء."
    named, usual = extract_keyphrases_many(
        [{"العنوان": title, "contents": text, "year": 1}, {"title": title, "text": text}]
    )
    assert named == usual != []
