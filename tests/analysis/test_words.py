import unicodedata

import pytest

import arsearch


def token(word):
    (only,) = arsearch.analyze(word)
    return only


@pytest.mark.parametrize(
    "spellings",
    [
        "المهندس الْمُهَنْدِسُ المهنـــدس ﺍﻟﻤﻬﻨﺪﺱ المهن\u200dدس المه\u00adندس",
        "أسبوع اسبوع إسبوع " + unicodedata.normalize("NFD", "أسبوع"),
        "شؤون شئون",
        "يقرؤون يقرأون يقرءون",
        "شيء شئ",
        "هيئة هيأة هيئه",
        "مستشفى مستشفي",
        "المحامي المحامى المحامی",
        "الجامعة الجامعه الجامعۃ",
        "كرسي کرسی",
        "الصلاة ٱلصَّلَوٰةَ",
        "العالمين ٱلْعَٰلَمِينَ",
        "آمنوا ءَامَنُوا۟",
        "القرآن ٱلْقُرْءَانَ",
        "السماء ٱلسَّمَآءِ",
        "موسى مُوسَىٰ",
        "الرحمن ٱلرَّحْمَٰنِ",
        "إبراهيم إِبْرَٰهِـۧمَ",
        "الله ﷲ",
        "1998 ١٩٩٨ ۱۹۹۸ 1,998 ١٬٩٩٨",
        "الربا ٱلرِّبَوٰا۟",
        "امرأة المرأة النساء",
        "المكتبة المك\u200bتبة",
        "cafe Café CAFE ｃａｆｅ",
    ],
)
def test_spellings_of_a_word_share_a_lemma(spellings):
    assert len({token(word).lemma for word in spellings.split(" ")}) == 1


@pytest.mark.parametrize(
    ("lemma", "root", "forms"),
    [
        ("قلم", "قلم", "القلم وبالقلم قلمان قلمها أقلام للأقلام أقلامهم قلما"),
        ("سيارة", "سير", "سيارتي سيارتان سيارتين السيارات ولسياراتهم"),
        ("مهندس", "هندس", "مهندسون المهندسين مهندسو"),
        ("وزير", "وزر", "وزير الوزراء وزرائه وزراؤها"),
        ("لغة", "لغو", "للغة باللغة اللغات"),
        ("مستشفى", "شفي", "مستشفاه المستشفيات"),
        ("باع", "بيع", "يبيع باعوا سيبيعون يبيعها"),
        ("دعا", "دعو", "يدعو يدعون دعوا"),
        ("نام", "نوم", "نام ينام ناموا"),
        ("عاد", "عود", "عاد يعود"),
        ("طار", "طير", "طار يطير"),
        ("وصل", "وصل", "يصل سنصل وصلوا"),
        ("استطاع", "طوع", "يستطيع استطعنا يستطع"),
        ("التزام", "لزم", "التزام الالتزام بالتزاماته"),
    ],
)
def test_inflections_share_a_lemma_and_a_root(lemma, root, forms):
    assert {(token(word).lemma, word) for word in forms.split()} == {(lemma, word) for word in forms.split()}
    assert token(forms.split()[0]).root == root


@pytest.mark.parametrize(
    ("word", "proclitics", "enclitic"),
    [
        ("وللمكتبات", ("و", "ل", "ال"), ""),
        ("فوالله", ("ف", "و"), ""),
        ("للجنة", ("ل", "ال"), ""),
        ("فبمدارسهم", ("ف", "ب"), "هم"),
        ("وسيكتبها", ("و", "س"), "ها"),
        *[(word, (), "") for word in ("وزير", "فريق", "التزام", "كتاب", "بسام", "لندن", "سليمان", "فلك")],
    ],
)
def test_clitics(word, proclitics, enclitic):
    assert (token(word).proclitics, token(word).enclitic) == (proclitics, enclitic)


@pytest.mark.parametrize(
    ("stop", "word"), [("على", "علي"), ("إلى", "آلي"), ("هم", "فهم"), ("مني", "منى"), ("أو", "أم")]
)
def test_folding_does_not_turn_a_word_into_a_stop_word(stop, word):
    assert token(stop).is_stop and not token(word).is_stop


def test_names_have_no_root():
    names = [t for t in arsearch.analyze("سافر محمد مع سليمان إلى لندن") if t.pos == "PROPN"]
    assert [(t.lemma, t.root, t.tag) for t in names] == [(name, "", "NNP") for name in ("محمد", "سليمان", "لندن")]


@pytest.mark.parametrize("word", ["بلوكتشين", "زيلينسكي", "فيسبوكر", "كريبتو", "واتسابي", "كورونا"])
def test_a_word_outside_the_lexicon_meets_its_clitic_forms(word, build):
    forms = [clitics + word for clitics in ("", "ال", "و", "ب", "لل", "وبال")]
    index = build(*forms, "نص آخر")
    for form in forms:
        assert {hit.id for hit in index.search(form)} == set("012345")


@pytest.mark.parametrize("name", ["عبد الرحمن", "أبو بكر", "نور الدين", "لعبد الله", "بور سعيد"])
def test_a_compound_name_is_found_with_or_without_its_space(name, build):
    index = build(f"تحدث {name} طويلا", f"تحدث {name.replace(' ', '')} طويلا", "تحدث غيره")
    for query in (name, name.replace(" ", "")):
        assert {hit.id for hit in index.search(arsearch.parse_query(f'"{query}"'))} == {"0", "1"}
    assert token(name.replace(" ", "")).pos == "PROPN"


@pytest.mark.parametrize("word", ["أبواب", "أبوها", "والدين", "وبالله"])
def test_a_common_word_is_not_cut_like_a_compound(word):
    assert " " not in token(word).lemma


def test_a_zero_width_space_can_part_two_words(build):
    assert len(build("مصادر\u200bالطاقة").search("طاقة", unit="term")) == 1
