"""Reranking, with a tiny function as the model."""

import subprocess
import sys

import numpy as np
import pytest

import arsearch
from arsearch import InputError, parse_query
from arsearch.retrieval.rescoring.reranking import PASSAGE_WORDS, POOL


class Prefers:
    """Scores the texts that have a word, and keeps what it was given."""

    def __init__(self, word):
        self.word, self.calls = word, []

    def __call__(self, query, texts):
        self.calls.append((query, texts))
        return [10.0 if self.word in text else -10.0 for text in texts]


def ids(hits):
    return [hit.id for hit in hits]


def test_the_model_lifts_the_text_that_it_prefers(build):
    index = build("مكتبة مكتبة عامة", "مكتبة المدينة القديمة في دمشق", "حديقة دمشق")
    assert ids(index.search("مكتبة")) == ["0", "1"]
    hits = index.search("مكتبة", rerank=Prefers("دمشق"))
    assert ids(hits) == ["1", "0"] and hits.total == 2
    parts = arsearch.explain(hits).parts
    assert "rerank" in parts[0] and [sum(own.values()) for own in parts] == pytest.approx([h.score for h in hits])
    assert index.search_many(["مكتبة", "بحر"], rerank=Prefers("دمشق"), strict=True) == [hits, []]


def test_how_it_orders_the_texts_that_it_rejects_does_not_count(build):
    index = build("مكتبة مكتبة عامة", "مكتبة المدينة القديمة في دمشق")
    hits = index.search("مكتبة", rerank=lambda query, texts: [-30, -12])
    expanded = index.search("مكتبة", expand=True)
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expanded], rel=1e-3)


def test_probabilities_count_as_their_logits(build):
    index, logits = build("مكتبة مكتبة عامة", "مكتبة المدينة القديمة في دمشق"), np.array([-3.0, 4.0])
    one, other = (
        [hit.score for hit in index.search("مكتبة", rerank=lambda query, texts, own=own: own)]
        for own in (logits, 1 / (1 + np.exp(-logits)))
    )
    assert one == pytest.approx(other, rel=1e-3)
    assert ids(index.search("مكتبة", rerank=lambda query, texts: [0, 1])) == ["1", "0"]


def test_it_reads_the_typed_words_and_the_searched_fields_without_vowels(build):
    record = {"id": "a", "title": "ٱلْكِتَابُ", "text": "كِتَابٌ  قَدِيـــمٌ", "author": "سيبويه", "shelf": "سري"}
    index, model = build(record, fields="title,text,author"), Prefers("")
    index.search(parse_query("كِتَاب +قديم -جديد author:سيبويه"), rerank=model)
    assert model.calls == [("كتاب قديم", ["الكتاب كتاب قديم سيبويه"])]
    assert ids(index.search(parse_query("*"), rerank=model)) == ["a"] and len(model.calls) == 1


@pytest.mark.parametrize("before, after", [(0, 900), (500, 400), (900, 0)])
def test_it_reads_a_long_document_at_its_best_passage(build, before, after):
    text = " ".join(["حشو"] * before + ["مرصد مراغة الفلكي"] + ["كلام"] * after)
    model = Prefers("")
    build({"id": "a", "title": "تاريخ", "text": text}).search("مرصد مراغة", rerank=model)
    ((_, (read,)),) = model.calls
    assert read.startswith("تاريخ ") and "مرصد مراغة الفلكي" in read and len(read.split()) == 1 + PASSAGE_WORDS


def test_pages_agree_and_scores_fall_past_the_pool(build):
    index = build(*(f"مكتبة {'كلمة ' * number}" for number in range(2 * POOL)))

    def longest(query, texts):
        assert len(texts) == POOL
        return np.array([len(text) / 10 for text in texts])

    whole = index.search("مكتبة", k=2 * POOL, rerank=longest)
    assert ids(whole)[POOL:] == ids(index.search("مكتبة", k=2 * POOL, expand=True))[POOL:]
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)
    assert [hit for at in range(0, 2 * POOL, 8) for hit in index.search("مكتبة", 8, offset=at, rerank=longest)] == whole


def test_it_follows_expand_and_serves_groups_and_any_unit(build):
    texts = "مكتبة مكتبة", "مكتبة دمشق القديمة", "مكتبة حلب"
    index = build(*({"id": str(n), "text": text, "book": "ab"[n // 2]} for n, text in enumerate(texts)))
    for options in ({"expand": True}, {"unit": "root"}, {"model": "cosine"}):
        assert index.search("مكتبة", rerank=Prefers("دمشق"), **options)[0].id == "1"
    assert ids(index.search("مكتبة", rerank=Prefers("دمشق"), group="book")) == ["1", "2"]
    with pytest.raises(InputError, match="sorted"):
        index.search("مكتبة", rerank=Prefers("دمشق"), sort="book")


@pytest.mark.parametrize("wrong", [None, [1.0], [1.0, float("nan")], ["a", "b"], [[1, 2], [3, 4]]])
def test_a_wrong_answer_is_refused(build, wrong):
    with pytest.raises(InputError, match="a number for each of its 2 texts"):
        build("مكتبة", "مكتبة عامة").search("مكتبة", rerank=lambda query, texts: wrong)


def test_without_the_extra_the_error_names_it(build, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(arsearch.MissingExtraError, match=r"\[meaning\]"):
        build("مكتبة").search("مكتبة", rerank="some/model")
    with pytest.raises(InputError, match="rerank must be"):
        build("مكتبة").search("مكتبة", rerank=20)


def test_a_search_by_words_imports_no_model(build):
    code = "import arsearch, sys; arsearch.open_index(sys.argv[1]).search('مكتبة'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, build("مكتبة").path], check=True)
