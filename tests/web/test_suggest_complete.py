import itertools
import random
from collections import Counter

import pytest
from rapidfuzz.distance import OSA

import arsearch
from arsearch.indexing.units import UNITS
from arsearch.retrieval.assist import usage


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("الطاقة الشمسبة", "الطاقة الشمسية"),
        ("الكهبراء", "الكهرباء"),  # A swap.
        ("الكحرباغ", "الكهرباء"),  # Two edits in a long word.
        ("احمذ", "أحمد"),  # As the text spells it, less the vowels.
        ("القدث", "القدس"),  # The more frequent...
        ("كرة القدث", "كرة القدم"),  # ...unless the other makes a phrase.
        ("unversity", "University"),
        ("hg'hrm hgalsdm", "الطاقة الشمسية"),
        ("HG'HRM", "الطاقة"),
        ("hgxhr] hgalsd]", "الطاقة الشمسية"),  # A Mac's layout.
        ("hgkw,,dm", None),
        ("hgk,,dm td tvksh", "النووية في فرنسا"),
        ("hpl] University", "أحمد University"),
        ('+"جامعة القاهزة" -الشمسبة title:تاريح year:1999', '+"جامعة القاهرة" -الشمسبة title:تاريخ year:1999'),
        ("«hg'hrm hgalsdm»", "«الطاقة الشمسية»"),
        ("الشمسبة؟ الشمسب* root:الشمسبة", "الشمسية؟ الشمسب* root:الشمسبة"),
        ("=سفينة والطاقة", None),
        ("الطاقه الشمسيه", None),
        ("بالسفن", None),  # Its lemma is found.
        ("من 1998", None),
        ("ظغظغظغ", None),
        ("", None),
    ],
)
def test_suggestions(small_index, typed, meant):
    assert small_index.suggest(typed) == meant


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("الطا", ["الطاقة", "الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقة", ["الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقه ", ["الطاقة الشمسية", "الطاقة النووية"]),
        ("الطاقة الن", ["الطاقة النووية", "الطاقة النووية في فرنسا"]),
        ("احم", ["أحمد", "أحمد عن جامعة"]),
        ('مصر +"جامعة ال', ['مصر +"جامعة القاهرة']),
        ("فرنسا البحر ال", ["فرنسا البحر الأحمر", "فرنسا البحر الميت"]),
        ("uni", ["University", "University Press"]),
    ],
)
def test_completions(small_index, typed, first):
    assert small_index.complete(typed)[: len(first)] == first


@pytest.mark.parametrize("typed", ["", " ", "ظظ", '"الطاقة"', "الكهرباء ", "المفاعلات "])
def test_no_completion_crosses_punctuation_or_the_end_of_a_title(small_index, typed):
    assert small_index.complete(typed) == []


def test_k_is_kept_and_checked(small_index):
    assert [len(small_index.complete("ال", k)) for k in (0, 1, 5)] == [0, 1, 5]
    with pytest.raises(arsearch.InputError):
        small_index.complete("ال", -1)


@pytest.mark.parametrize("unit", UNITS)
def test_any_unit_will_do(new_index, unit):
    index = new_index(unit)
    assert index.suggest("الطاقة الشمسبة") == "الطاقة الشمسية"
    assert index.complete("الطاقة ال", 1) == ["الطاقة الشمسية"]


def test_deleted_text_is_never_offered_and_a_commit_keeps_the_work_done(new_index):
    index = new_index()
    assert index.suggest("النووبة") == "النووية"
    segment = index.snapshot.parts[0].segment
    counted = segment.derived(usage._all_counts)
    index.delete("atom")
    index.add([{"id": "egypt", "text": "احمد والطاقة الحرارية، ثم الطاقة الحرارية"}])
    assert [index.suggest(typed) for typed in ("النووبة", "tvksh", "احمذ")] == [None, None, "احمد"]
    assert index.complete("الطاقة ") == ["الطاقة الشمسية", "الطاقة الحرارية"]
    assert index.complete("فرن") == index.complete("جامعة ") == []
    assert segment.derived(usage._all_counts) is counted


def test_both_agree_with_a_scan_of_the_live_text(tmp_path):
    rng = random.Random(7)
    words = sorted({"".join(rng.choices("bcdfg", k=rng.randint(3, 8))) for _ in range(40)})
    texts = {str(n): rng.choices(words, k=8) for n in range(40)}
    documents = [{"id": key, "text": " ".join(text)} for key, text in texts.items()]
    index = arsearch.build_index(documents[:30], tmp_path / "index", units="form")
    index.add(documents[30:])
    for key in rng.sample(sorted(texts), 12):
        index.delete(key)
        del texts[key]
    counts = Counter(word for text in texts.values() for word in text)
    for word in words:
        pairs = Counter(f"{a} {b}" for text in texts.values() for a, b in itertools.pairwise(text) if a == word)
        assert index.complete(word + " ", 50) == sorted(pairs, key=lambda pair: (-pairs[pair], pair))
        typo = word[:2] + rng.choice(["", "z", word[2] + "z"]) + word[3:]
        edits, _, best = min((OSA.distance(typo, other), -count, other) for other, count in counts.items())
        assert index.suggest(typo) == (best if 0 < edits <= (len(typo) >= 3) + (len(typo) >= 7) else None)


def test_random_text_breaks_neither(small_index):
    rng = random.Random(1)
    parts = [*'"«»+-=*: \n\u200f\u064eـ😀\ud800ﷺﻻ_', "الطاقة", "الشمسبة", "عبدالله", "title:", "hg", "في", "12"]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randint(1, 6)))
        assert small_index.suggest(text) != text
        assert text not in small_index.complete(text)


def test_an_index_without_words_offers_nothing(tmp_path):
    index = arsearch.build_index([{"id": "1", "text": "..."}], tmp_path / "index")
    assert (index.suggest("كتاب"), index.complete("كتاب")) == (None, [])
