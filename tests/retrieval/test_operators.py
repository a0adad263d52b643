import datetime
import pickle
import random

import pytest
import trees
from corpora import GAPS, WORDS

from arsearch import Document, parse_query
from arsearch.retrieval.query.words import words_of

CONTENT = [word for word in WORDS if not words_of(word)[0].is_stop and word != "عبدالله"]


def found(index, text, **options):
    return {hit.id for hit in index.search(parse_query(text), 1000, **options)}


def test_random_strings_never_break_the_parser_or_the_search(build):
    rng, index = random.Random(1), build({"id": "a", "text": "كتاب 10:30 a", "year": 1990}, {"id": "b", "text": "في"})
    parts = [
        *'"«»“+-=*:.<>؟  \\()\u200f\u064e',
        "كتاب",
        "في",
        "a",
        "10",
        "title",
        "root",
        "year",
        "..",
        " OR ",
        " AND ",
        " NOT ",
        "~2",
    ]
    for _ in range(1500):
        hits = index.search(parse_query("".join(rng.choices(parts, k=rng.randint(0, 10)))))
        assert hits.total == len(hits) and all(hit.snippet in hit.text for hit in hits)


@pytest.mark.parametrize("text", ["10:30", "الموعد؟", '"الموعد', "ملاحظة:الموعد", "الموعد -", "https://a.org/10:30"])
def test_what_only_looks_like_syntax_is_searched(text, build):
    assert found(build("الموعد 10:30", "شيء آخر"), text) == {"0"}


def test_a_string_is_never_syntax(build):
    assert {hit.id for hit in build("قطار", "سفينة").search("قطار -سفينة")} == {"0", "1"}


def test_a_prefix_looks_past_clitics(build):
    index = build("الأندلس", "وللأندلسيين", "بأندلس", "أندية")
    assert found(index, "أندلس*") == {"0", "1", "2"}
    assert found(index, "الأندل*") == {"0", "1"}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"author": "الجاحظ"}, "a"),
        ({"author": ["الجاحظ", "ابن خلدون"]}, "ab"),
        ({"year": 1990}, "ab"),
        ({"year": (1991, None)}, "c"),
        ({"year": {"lt": 2005}, "tags": "أدب"}, "a"),
        ({"date": (datetime.date(2020, 1, 1), datetime.date(2020, 12, 31))}, "c"),
        ({"shelf": 7}, ""),
        ({"unknown": 1}, ""),
    ],
)
def test_where(where, expected, build):
    index = build(
        {"id": "a", "text": "كتاب", "author": "الجاحظ", "year": 1990, "tags": ["أدب", "تراث"]},
        {"id": "b", "text": "كتاب", "author": "ابن خلدون", "year": "1990", "shelf": "007"},
        {"id": "c", "text": "كتاب", "year": 2005, "date": "2020-12-31T10:00:00"},
    )
    for text in ("كتاب", ""):
        hits = index.search(text, where=where)
        assert "".join(sorted(hit.id for hit in hits)) == expected and hits.total == len(expected)
    assert found(index, 'AUTHOR:"إبن خلدون"') == {"b"}
    assert found(index, "كتاب year:<=١٩٩٠") == {"a", "b"}


def test_a_snippet_is_the_best_passage_with_whole_words_highlighted(build):
    filler = "هذا كلام طويل لا صلة له بالسؤال أبدا. " * 12
    text = f"ذُكرت الطاقة أولا. {filler}ثم 😀 عملت المحطة وَبِالطَّاقَةِ ﺍﻟﺸﻤﺴﻴﺔ\u200f وحدها. {filler}"
    (hit,) = build(text).search("الطاقة الشمسية")
    assert hit.snippet in text and len(hit.snippet) < 300
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["وَبِالطَّاقَةِ", "ﺍﻟﺸﻤﺴﻴﺔ\u200f"]
    assert hit.highlighted_text.text == text and len(hit.highlighted_text.highlights) == 3


@pytest.mark.parametrize(("unit", "levels"), [("form", [0]), ("term", [0, 1]), ("root", [0, 1, 2])])
def test_highlights_are_the_words_that_share_a_key_with_the_query(unit, levels, build, both_ways):
    rng = random.Random(unit)
    words = [word for word in WORDS if word != "عبدالله"]
    index = build(*(" ".join(rng.choices(words, k=60)) for _ in range(8)))
    for _ in range(8):
        query = rng.sample(CONTENT, 3)
        keys = {(level, words_of(word)[0][level]) for word in query for level in levels}
        sharing = {word for word in CONTENT if keys.intersection(enumerate(words_of(word)[0][:3]))}
        for hit in index.search(" ".join(query), 3, unit):
            for shown in (hit.highlighted_text, hit.passage):
                marked = [shown.text[start:end] for start, end in shown.highlights]
                assert marked == [word for word in shown.text.split() if word in sharing] != []


def test_a_snippet_stays_short_beside_a_huge_gap(build):
    (hit,) = build("مقدمة" + "-" * 100_000 + "الهدف هنا" + " " * 100_000 + "خاتمة").search("الهدف")
    assert hit.snippet == "الهدف هنا"


def test_operators_see_through_the_clitics_of_a_name_outside_the_lexicon(build):
    index = build("قال ترامب وبايدن", "قال بايدن لترامب", "قال ترامب")
    assert found(index, "+بايدن") == found(index, "+وبايدن +ترامب") == {"0", "1"}
    assert found(index, '"ترامب بايدن"') == {"0"}
    assert found(index, "ترامب -بايدن") == {"2"}


def test_hits_can_be_pickled(build):
    (hit,) = pickle.loads(pickle.dumps(build("نص قصير").search("قصير")))
    assert (hit.id, hit.snippet, hit.highlights) == ("0", "نص قصير", [(3, 7)])


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("قطار OR سفينة AND طائرة", "013"),
        ("(قطار OR سفينة) AND طائرة", "3"),
        ("سريع قطار OR سفينة", "02"),
        ("NOT قطار", "234"),
        ("-(قطار سفينة)", "4"),
        ("قطار NOT سريع", "1"),
        ("قطار (سفينة)", "0123"),
        ("قطار or سفينة AND", "0123"),
        ("((قطار OR", "01"),
        ("* -سريع", "134"),
    ],
)
def test_boolean_operators_bind_as_in_other_engines(typed, expected, build):
    index = build("قطار سريع", "قطار بطيء", "سفينة سريعة", "سفينة وطائرة", "دراجة")
    assert found(index, typed, strict=True) == set(expected)


def test_a_phrase_of_stop_words_is_found_through_their_pairs(build):
    rng, words = random.Random(8), ["في", "من", "ما", "وما", "لا", "كان", "يكون", "أن", "على", "عليه", "فلم", "كتاب"]
    texts = ["".join(rng.choice(words) + rng.choice(GAPS) for _ in range(12)) for _ in range(60)]
    documents = [Document(str(i), text, rng.choice(words)) for i, text in enumerate(texts)]
    index, found = build(*documents), 0
    for _ in range(150):
        phrase = " ".join(rng.choices(words, k=rng.randint(2, 3)))
        expected = {document.id for document in documents if trees.in_order(phrase)(document.text)}
        assert {hit.id for hit in index.search(parse_query(f'"{phrase}"'), 100)} == expected, phrase
        found += len(expected)
    assert found > 200


def test_stop_words_alone_are_sought_and_a_title_of_them_comes_first(build):
    index = build("سألني من أنا فقلت له من أنا", {"id": "title", "title": "من أنا", "text": "قصيدة"}, "أنا من حلب")
    assert [hit.id for hit in index.search("من أنا")] == ["title", "0"]
    assert index.search("من أنا", unit="term") == [] and found(index, 'ما هي "قصيدة"') == {"title"}
    assert found(build("عرف ما له وما عليه", "ما عليه شيء"), '"ما له وما عليه"') == {"0"}


def test_a_prefix_of_several_words_needs_them_all(build):
    index = build("جاء عبدالرحمن", "بسم الله الرحمن", "لقاح COVID-19", "عام 1990")
    assert found(index, "عبدالرح*") == {"0"} and found(index, "COVID-19*") == {"2"}


def test_a_root_does_not_depend_on_the_segments(build):
    texts = ["قال الرئيس", "الرئيستان", "رأس المال", "مجلس"]
    index = build(texts[0])
    for number, text in enumerate(texts[1:], 1):
        index.add([{"id": str(number), "text": text}])
    assert found(index, "root:رئيس") == found(build(*texts), "root:رئيس") == {"0", "1", "2"}


def test_on_the_phrase_unit_every_hit_has_a_phrase(build):
    index = build("مكتبة عامة", "ذهب إلى المكتبة.")
    assert found(index, "+مكتبة", unit="phrase") == found(index, "مكت*", unit="phrase") == {"0"}


def test_highlights_follow_the_operators(build):
    index = build("في كتاب الله آيات، وقال الله إن الكتب في المكتبات، فاقرأ كتاب الله")

    def marked(typed):
        text, highlights, *_ = index.search(parse_query(typed))[0].highlighted_text
        return [text[start:end] for start, end in highlights]

    assert marked('"كتاب الله"') == ["كتاب الله"] * 2 and marked("=الكتب -قطار") == ["الكتب"]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("+صيدا", "ولد بصيدا"),
        ("+وفورد", "مصانع فورد"),
        ('"علي بن عيسى"', "قال على ابن عيسى"),
        ('"النبي صلى الله عليه وسلم قال"', "أن النبي ﷺ قال"),
        ('"النبي ﷺ"', "عن النبي صلى الله عليه وسلم"),
        ('"النبي قال"', "أن النبي ﷺ قال"),
    ],
)
def test_operators_and_highlights_take_a_word_s_alternatives(typed, text, build):
    (hit,) = build(text, "نص آخر").search(parse_query(typed))
    assert hit.id == "0" and len(hit.highlights) == 1


def test_an_exclusion_holds_for_matches_of_a_word_s_later_alternatives(build):
    index = build("سافر بجدة صيفا", "سافر بجدة شتاء", "جدة صيفا", "جدة شتاء", "وجدة شتاء")
    hits = index.search(parse_query("+جدة -شتاء"))
    assert {hit.id for hit in hits} == {hit.id for hit in index.search(parse_query("+جدة +صيفا"))} == {"0", "2"}
