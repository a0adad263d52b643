"""Words as people type them: joined, parted, stretched, or spelt in another tradition."""

import random

import pytest

import arsearch
from arsearch.compute.kernels import pinned


def lemmas(text):
    return [part for token in arsearch.analyze(text) for part in token.lemma.split(" ")]


def found(index, query):
    return {int(hit.id) for hit in index.search(arsearch.parse_query(query))}


@pytest.mark.parametrize(
    "spellings",
    [
        *("أبو زيد|أبي زيد|أبا زيد|أبوزيد", "ابن سينا|بن سينا", "ذو النون|ذي النون|ذا النون", "امرؤ القيس|امرأ القيس"),
        *("إسحاق|إسحق", "إبراهيم|إبرهيم", "هارون|هرون", "داود|داوود", "أمريكا|أميركا", "أوروبا|أوربا"),
        *("إنجلترا|إنكلترا|إنغلترا", "البرتغال|البرتجال", "جورجيا|غورغيا", "الموسيقى|الموسيقا", "خمسمئة|خمسمائة"),
        *("ملحق|الملحقات", "إمداد|إمدادات", "كفاءة|كفاءات"),
        *("البيع والشراء|البيع و الشراء", "وَقَالَ|وَ قَالَ"),
        *("يا أخي|ياأخي", "يا رب|يارب", "ويا قوم|وَيَٰقَوْمِ", "يا هامان|يَٰهَٰمَٰنُ", "يا أيها|يَٰٓأَيُّهَا"),
        *("لا يجوز|لايجوز", "ولا بد|ولابد", "ما زال|مازال", "لا علاقة|لاعلاقة", "أم إبراهيم|امإبراهيم"),
        *("كثير|كثيييير|ككككثير", "الله|اللللله", "مبروك|مبرووووك", "شكرا|شكرااا", "ممتاز|ممممتاااازززز"),
        *("الإسلام|اإلسالم", "الأولاد|األوالد", "والاستثمار|واالستثمار", "للأطفال|لألطفال", "خلال|خالل", "الله|هللا"),
        *("الوقت|االوقت", "رحمة|رَحْمَتَ|رَحْمَتِ", "شجرة|شَجَرَتَ", "لعنة|لَعْنَتُ", "أأنتم|ءَأَنتُمْ"),
        *("فقيه|ڢڧيه", "مراكش|مراڭش", "كهرميان|گەرمیان", "سال|ساڵ", "روز|ڕۆژ"),
        *("7|007|٠٧", "2.5|٢٫٥|02.5", "1/9/2020|01-09-2020|٠١/٠٩/٢٠٢٠", "2020/1/9|2020-01-09", "9:5|09:05"),
        *("F16|F-16|f‑16", "256GB|256 GB", "COVID-19|covid19|Covid 19", "B12|B-12"),
        *("Sadi|Saʿdī|Sa'di|Sa’di", "Ala|ʿAlāʾ|'Ala'", "library|Libraries", "translated|translating"),
    ],
)
def test_these_are_the_same_words(spellings):
    usual, *others = spellings.split("|")
    assert [lemmas(other) for other in others] == [lemmas(usual)] * len(others)


@pytest.mark.parametrize(
    "pair",
    [
        *("سلمان|سليمان", "جمال|غمال", "نبات|نبة", "بن|البن", "ألبوم|بوما", "لئن|لين"),
        *("سالم|سلام", "مالي|ملاي", "تالله|تلاله", "سَكَتَ|سكة", "قَالَتِ|قالة", "وزير|و زير"),
        *("3.5|5.3", "3.05|3.5", "3.5|35", "4:12|12:4", "1/9/2020|9/1/2020", "100|10", "S23|S32"),
    ],
)
def test_these_are_not(pair):
    one, other = pair.split("|")
    assert lemmas(one) != lemmas(other)


@pytest.mark.parametrize(
    "word", ["ياسمين", "يابس", "لاعب", "لاحظ", "لاهاي", "مالك", "ماليزيا", "ياهو", "أمريكا", "H1N1"]
)
def test_a_word_that_only_starts_like_two_is_whole(word):
    assert len(lemmas(word)) == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,2 3,4567 10:30 1,000.25", "1|2|3|4567|10:30|1,000.25"),
        ("1990-1995 10-15 3/125 2020/2021", "1990|1995|10|15|3|125|2020|2021"),
        ("5.3.2021 2021-03-05 12/10/1999. 4", "5.3|2021|2021|03-05|12/10|1999|4"),
        ("1920x1080 v2.5 e-mail", "1920|x|1080|v2.5|e|mail"),
        ("l'histoire Ahmad's O'Neil 'so'", "l|histoire|Ahmad|s|O'Neil|so"),
        ("هو و أخوه و Ali و، لايوجد", "هو|و أخوه|و|Ali|و|لا|يوجد"),
    ],
)
def test_where_words_end(text, words, both_ways):
    assert [token.text for token in arsearch.analyze(text)] == words.split("|")


def test_a_chain_of_joined_runs_is_cut_like_any_long_word(both_ways):
    for text in ("1." * 400 + "1", "a'" * 400 + "a", "a1" * 400):
        assert max(len(token.text) for token in arsearch.analyze(text)) <= 64


def test_a_decimal_point_ends_no_sentence():
    assert {token.sentence for token in arsearch.analyze("بلغ النمو 3.5 بالمئة")} == {0}


def test_a_year_is_found_inside_a_date(build):
    index = build("صدر في 17/4/1998", "صدر في 1998-04-17", "صدر في 17/4/1989")
    assert found(index, "+1998") == {0, 1}


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("الباب 7", "الباب السابع", "الباب التاسع"),
        ("خمسون", "حضر 50 ضيفا", "حضر 15 ضيفا"),
        ("إنستغرام", "تطبيق إنستجرام", "تطبيق آخر"),
        ("مايكروسوفت", "شركة ميكروسوفت", "شركة أخرى"),
    ],
)
def test_looser_spellings_meet_in_the_default_ranking(query, text, other, build):
    hits = build(other, text).search(query)
    assert hits[0].id == "1" and all(hit.score < hits[0].score for hit in hits[1:])


def test_a_phrase_survives_a_separate_waw(build):
    index = build("بين الحرب و السلام", "بين الحرب والسلام", "السلام بعد الحرب")
    assert found(index, '"الحرب والسلام"') == found(index, '"الحرب و السلام"') == {0, 1}
    assert index.get("0").text == "بين الحرب و السلام"


def test_a_word_with_the_article_is_never_tagged_as_a_verb():
    assert "VERB" not in {token.pos for token in arsearch.analyze("الذي الذهب ثم التمر أن الكتب")}


def test_any_run_of_troublesome_letters_is_analysed_alike_both_ways():
    rng = random.Random(4)
    parts = [*"اااللووييتأإبفه", "يا", "لا", "ما", "عبد", "َتَ", "َتِ", "ٰ", "ات", "غ", "و ", "ﻻ", "ﷲ", "\u200b"]
    text = " ".join("".join(rng.choices(parts, k=rng.choice([1, 2, 3, 4, 6, 9, 70]))) for _ in range(400))
    results = []
    for compiled in (False, True):
        with pinned(compiled):
            results.append(arsearch.analyze(text))
    assert results[0] == results[1]
    assert all(text[token.start : token.end] == token.text for token in results[0])
