import datetime
import pickle
import random

import pytest
from corpora import WORDS, random_document

from arsearch import analyze, parse_query
from arsearch.retrieval.words import words_of

CONTENT = [word for word in WORDS if not words_of(word)[0].is_stop and word != "عبدالله"]


def found(index, text, **options):
    return {hit.id for hit in index.search(parse_query(text), 1000, **options)}


def has(fields, text, level):
    def key(word):
        # Outside the lexicon a lemma keeps its proclitic, and operators see through that.
        return word.keys[level].removeprefix("ب") if level == 1 and word.is_unknown else word.keys[level]

    wanted, keys = [key(word) for word in words_of(text)], [[key(word) for word in field] for field in fields]
    return any(own[i : i + len(wanted)] == wanted for own in keys for i in range(len(own)))


def random_operator(rng):
    """Return an operator as typed, and a naive test of a document's fields and metadata."""
    word, other, year = rng.choice(CONTENT), rng.choice(WORDS), rng.randint(1990, 1995)
    return rng.choice(
        [
            (f"«{word} {other}»", lambda fields, _: has(fields, f"{word} {other}", 1)),
            (f'"{word}"', lambda fields, _: has(fields, word, 1)),
            (f"={word}", lambda fields, _: has(fields, word, 0)),
            (f"title:{word}", lambda fields, _: has(fields[:1], word, 1)),
            ("root:كتب", lambda fields, _: has(fields, "كتاب", 2)),
            ("مكت*", lambda fields, _: has(fields, "مكتبة", 1)),
            (f"year:{year}..", lambda _, metadata: metadata.get("year", 0) >= year),
        ]
    )


@pytest.mark.parametrize("units", ["all", "term", "form", "phrase"])
def test_operators_agree_with_a_naive_scan(units, build, both_ways):
    rng = random.Random(units)
    documents = [random_document(rng, f"d{i}") for i in range(50)]
    index = build(*documents[:30], units=units)
    index.add(documents[25:])
    fields = {d.id: [words_of(d.title), words_of(d.text)] for d in documents}
    for _ in range(40):
        anchor, chosen = (
            rng.choice(CONTENT),
            [(rng.choice("+-"), *random_operator(rng)) for _ in range(rng.randint(1, 2))],
        )
        text = " ".join([f"+{anchor}", *(sign + typed for sign, typed, _ in chosen)])
        expected = {
            d.id
            for d in documents
            if has(fields[d.id], anchor, 1)
            and all(test(fields[d.id], d.metadata) == (sign == "+") for sign, _, test in chosen)
        }
        assert found(index, text) == expected, text
        assert index.search(parse_query(text), 1).total == len(expected)


def test_random_strings_never_break_the_parser_or_the_search(build):
    rng, index = random.Random(1), build({"id": "a", "text": "كتاب 10:30 a", "year": 1990}, {"id": "b", "text": "في"})
    parts = [*'"«»“+-=*:.<>؟  \\()\u200f\u064e', "كتاب", "في", "a", "10", "title", "root", "year", ".."]
    for _ in range(600):
        hits = index.search(parse_query("".join(rng.choices(parts, k=rng.randint(0, 8)))))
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


@pytest.mark.parametrize("units", ["all", "term", "root"])
def test_any_prefix_finds_what_a_scan_of_the_analysed_words_does(units, build):
    rng = random.Random(units)
    documents = [random_document(rng, f"d{i}") for i in range(40)]
    index = build(*documents, units=units)
    openings = {}
    for word in WORDS:
        (token, *_), form = analyze(word), words_of(word)[0].keys[0]
        host = form.removeprefix("".join(token.proclitics).replace("لال", "لل"))
        openings[form] = (form, host, "ال" + host) if "ال" in token.proclitics else (form, host)
    forms = {d.id: [word.keys[0] for word in words_of(f"{d.title} {d.text}")] for d in documents}
    for prefix in {form[:size] for form in openings for size in (2, 3, 5, 7)}:
        matching = {form for form, own in openings.items() if any(one.startswith(prefix) for one in own)}
        unlisted = {name for name, own in forms.items() if "الله" in own}  # The second half of عبدالله.
        expected = {name for name, own in forms.items() if matching.intersection(own)}
        assert found(index, prefix + "*") - unlisted == expected - unlisted, prefix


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
        keys = {(level, words_of(word)[0].keys[level]) for word in query for level in levels}
        sharing = {word for word in CONTENT if keys.intersection(enumerate(words_of(word)[0].keys))}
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
