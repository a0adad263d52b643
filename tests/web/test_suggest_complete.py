import itertools
import random
from collections import Counter

import pytest

import arsearch
from arsearch.indexing.units import UNITS
from arsearch.retrieval.assist import usage


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("الطا", ["الطاقة", "الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقة", ["الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقه ", ["الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقة الن", ["الطاقة النووية", "الطاقة النووية في فرنسا"]),
        ("احم", ["أحمد", "أحمد عن جامعة"]),
        ('مصر +"جامعة ال', ['مصر +"جامعة القاهرة"']),
        ("«البحر ال", ["«البحر الأحمر»", "«البحر الميت»"]),
        ("السفينة، البحر ال", ["السفينة، البحر الأحمر", "السفينة، البحر الميت"]),
        ("أبحرت السفينة في البحر ال", ["أبحرت السفينة في البحر الأحمر", "أبحرت السفينة في البحر الميت"]),
        ("uni", ["University", "University Press"]),
    ],
)
def test_completions(small_index, typed, first):
    assert small_index.complete(typed)[: len(first)] == first


@pytest.mark.parametrize("typed", ["", " ", "ظظ", '"الطاقة"', "الكهرباء ", "المفاعلات "])
def test_no_completion_crosses_punctuation_or_the_end_of_a_title(small_index, typed):
    assert small_index.complete(typed) == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("-الطاقة الشم", []),
        ("-كرة القد", []),
        ("-الشمسية الن", ["-الشمسية النووية", "-الشمسية النووية في فرنسا"]),
        ("السفينة -المي", ["السفينة -الميت"]),
        ("-الطا", ["-الطاقة"]),
        ("السفينة NOT المي", ["السفينة NOT الميت"]),
        ("مصر OR الطا", ["مصر OR الطاقة"]),
        ("title:الشم", ["title:الشمسية"]),
        ("title:النوو", []),
        ("فرنسا البحر ال", []),
        ('"زار السفينة في البحر ال', []),
        ('"زار أبحرت السفينة في البحر ال', []),
    ],
)
def test_completion_keeps_to_operators_and_to_phrases_that_a_document_has(small_index, typed, offered):
    assert small_index.complete(typed) == offered


def test_k_is_kept_and_checked(small_index):
    assert [len(small_index.complete("ال", k)) for k in (0, 1, 5)] == [0, 1, 5]
    with pytest.raises(arsearch.InputError):
        small_index.complete("ال", -1)


@pytest.mark.parametrize("unit", UNITS)
def test_any_unit_will_do(new_index, unit):
    index = new_index(unit)
    assert index.complete("الطاقة ال", 1) == ["الطاقة الشمسية"]


def test_deleted_text_is_never_offered_and_a_commit_keeps_the_work_done(new_index):
    index = new_index()
    assert index.complete("النوو", 1) == ["النووية"]
    segment = index.snapshot.parts[0].segment
    counted = segment.derived(usage._all_counts)
    index.delete("atom")
    index.add([{"id": "egypt", "text": "احمد والطاقة الحرارية، ثم الطاقة الحرارية"}])
    assert index.complete("الطاقة ") == ["الطاقة الشمسية", "الطاقة الحرارية"]
    assert index.complete("فرن") == index.complete("جامعة ") == []
    assert segment.derived(usage._all_counts) is counted


def test_completions_agree_with_a_scan_of_the_live_text(tmp_path):
    rng = random.Random(7)
    words = sorted({"".join(rng.choices("bcdfg", k=rng.randint(3, 8))) for _ in range(40)})
    texts = {str(n): rng.choices(words, k=8) for n in range(40)}
    documents = [{"id": key, "text": " ".join(text)} for key, text in texts.items()]
    index = arsearch.build_index(documents[:30], tmp_path / "index", units="form")
    index.add(documents[30:])
    for key in rng.sample(sorted(texts), 12):
        index.delete(key)
        del texts[key]
    for word in words:
        pairs = Counter(f"{a} {b}" for text in texts.values() for a, b in itertools.pairwise(text) if a == word)
        assert index.complete(word + " ", 50) == sorted(pairs, key=lambda pair: (-pairs[pair], pair))


def test_random_text_breaks_nothing(small_index):
    rng = random.Random(1)
    parts = [*'"«»+-=*: \n\u200f\u064eـ😀\ud800ﷺﻻ_', "الطاقة", "الشمسبة", "عبدالله", "title:", "hg", "في", "12"]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randint(1, 6)))
        assert text not in small_index.complete(text)


def test_an_index_without_words_offers_nothing(tmp_path):
    index = arsearch.build_index([{"id": "1", "text": "..."}], tmp_path / "index")
    assert index.complete("كتاب") == []
