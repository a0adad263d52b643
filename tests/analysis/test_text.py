import hashlib
import importlib.metadata
import itertools
import random
from pathlib import Path

import numpy as np
import orjson
import pytest

import arsearch
from arsearch.analysis.lexicon import lemmas
from arsearch.analysis.text import analyse, encode_fields, finish_text
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.kernels import pinned
from arsearch.indexing.manifest import ANALYSER_VERSION
from arsearch.training.analyser import fit
from arsearch.training.treebank import read_treebank

SAMPLE = [orjson.loads(line) for line in (Path(arsearch.__file__).parent / "sample/corpus.jsonl").open("rb")]
CHARACTERS = "ابتلمنهويىةءأآ" * 4 + "     \n.،؟-aZs9990,,:/'ʿووت٬٣\u200bـَُِّْٰٕٓٔۦۧ\u200d\u200f\ufeff\x00\x1bﻻﷲﷺﹰ😀漢𠀀é\u0301ß"


def noise(rng):
    return "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 5, 60, 400])))


def test_offsets_point_into_the_original_text(both_ways):
    rng = random.Random(1)
    for text in [noise(rng) for _ in range(40)] + ["ك" * 500, "ب" + "ـَ" * 3000 + "اب", "الـWiFi"]:
        tokens = arsearch.analyze(text)
        assert all(text[token.start : token.end] == token.text for token in tokens)
        assert all(one.end <= other.start for one, other in itertools.pairwise(tokens))


def test_sentences():
    assert [token.sentence for token in arsearch.analyze("... جاء، ثم ذهب!! لماذا؟\nلا")] == [0, 0, 0, 1, 2]


def test_compiled_analysis_equals_interpreted():
    rng = random.Random(2)
    documents = [(d["title"], d["text"]) for d in SAMPLE[:8]] + [(noise(rng), noise(rng)) for _ in range(40)]
    results = []
    for compiled in (False, True):
        with pinned(compiled):
            vocabulary, text = analyse(documents)
        results.append((vocabulary.keys.texts(), [array.tolist() for array in text]))
    assert results[0] == results[1]


def test_stored_text_comes_back_exactly(build, both_ways):
    rng = random.Random(3)
    documents = [arsearch.Document(f"د {i}", noise(rng), noise(rng), {"n": [i, None]}) for i in range(60)]
    index = build(*documents)
    assert list(index) == documents == [index.get(document.id) for document in documents]


@pytest.mark.parametrize("tagger", ["svm", "rules"])
def test_tags_and_noun_phrases(tagger):
    text = "تعتمد القرى على الطاقة المتجددة، ويشرب السكان مياه الآبار"
    assert [token.tag for token in arsearch.analyze(text, tagger)][:4] == ["VBP", "NNS", "IN", "NN"]
    assert [f"{a.text} {b.text}" for a, b in arsearch.noun_phrases(text, tagger)] == [
        *("القرى الطاقة", "الطاقة المتجددة", "السكان مياه", "مياه الآبار")
    ]


def test_context_decides_the_tag_but_never_the_lemma():
    verb, noun = arsearch.analyze("وقد درس الطالب الطب")[1], arsearch.analyze("استفدنا من درس مفيد")[2]
    assert (verb.pos, noun.pos, verb.lemma) == ("VERB", "NOUN", noun.lemma)


def test_the_rule_tagger_takes_a_word_after_a_preposition_for_a_noun():
    assert [arsearch.analyze(text, "rules")[-1].pos for text in ("في زغبرط", "قد زغبرط")] == ["NOUN", "VERB"]


def test_no_phrase_crosses_the_title(build):
    index = build({"id": "split", "title": "الطاقة", "text": "الشمسية"}, {"id": "whole", "text": "الطاقة الشمسية"})
    assert [hit.id for hit in index.search("بالطاقة الشمسية", unit="phrase")] == ["whole"]


def test_the_analyser_version_rises_when_its_output_changes(build):
    """If this fails, raise ANALYSER_VERSION, so that old indexes ask to be rebuilt, and record the new pair."""
    index = build(*SAMPLE, fields="title,text")
    units = [(m.vocabulary, m.matrix.getnnz(axis=0).tolist()) for m in map(index.matrix, index.units)]
    assert (ANALYSER_VERSION, hashlib.sha256(orjson.dumps(units)).hexdigest()[:12]) == (3, "00625dd6e44e")


def test_the_lexicon_cache_knows_the_pinned_versions():
    for package in ("arramooz-pysqlite", "simplemma", "pyarabic"):
        assert f"{package} {importlib.metadata.version(package)}" in lemmas.__doc__


def test_training_learns_from_a_treebank(tmp_path):
    words = [
        ("و", "و", "CCONJ", "SpaceAfter=No"), ("كتب", "كتب", "VERB", "_"), ("سليمان", "سليمان", "PROPN", "_"),
        ("درس", "درس", "NOUN", "SpaceAfter=No"), ("ه", "هو", "PRON", "_"), ("الجديد", "جديد", "ADJ", "_"),
    ]  # fmt: skip
    rows = [f"{i}\t{w}\t{lemma}\t{pos}\t_\t_\t0\t_\t_\t{misc}\n" for i, (w, lemma, pos, misc) in enumerate(words, 1)]
    (tmp_path / "tiny.conllu").write_text(("".join(rows) + "\n") * 20, encoding="utf-8")
    sentences = read_treebank(tmp_path / "tiny.conllu")
    assert [(w.text, w.proclitics, w.enclitic) for w in sentences[0]][::2] == [("وكتب", "و", ""), ("درسه", "", "ه")]
    vocabulary = Vocabulary(fit(sentences))
    text = finish_text(vocabulary, vocabulary.scan(encode_fields(["", "وكتب سليمان درسه الجديد"])), "svm")
    assert np.array_equal(text.tags[1:5], [word.word_class for word in sentences[0]])
