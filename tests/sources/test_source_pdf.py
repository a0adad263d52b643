"""PDFs drawn glyph by glyph, for the faults of programs that are not at hand."""

import random

import pytest
from pdfs import PROSE, arabic, garbled, joined, pdf, scanned, stamped

from arsearch import sample
from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import read_text
from arsearch.sources.pdf import contents, glyphs
from arsearch.sources.pdf.wording import Judge, Quality


def lines(texts, right=500, top=700):
    return [arabic(right, top - 18 * row, text) for row, text in enumerate(texts)]


def test_each_page_is_a_document_and_blank_pages_are_named(read, caplog):
    assert read("a.pdf", pdf(lines(["ماء"]), [], lines(["هواء"]), password="")) == [
        Document("a.pdf#page=1", "ماء", "", {"page": 1, "parent": "a.pdf"}),
        Document("a.pdf#page=3", "هواء", "", {"page": 3, "parent": "a.pdf"}),
    ]
    assert caplog.messages[0].endswith("a.pdf: blank pages: 2")


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        pytest.param([arabic(300, 700, "ضوء"), arabic(279, 700, "الشمس")], "ضوء الشمس", id="a gap is a space"),
        pytest.param([arabic(276, 700, "س"), arabic(300, 700, "الشم")], "الشمس", id="a word in two runs"),
        pytest.param([arabic(300, 700, "\ufeb3\ufefc\ufee1")], "سلام", id="shaped glyphs"),
        pytest.param([(300, 700, ["م", "لا", "س"])], "سلام", id="a ligature"),
        pytest.param([arabic(300, 700, "كتـــاب")], "كتاب", id="kashidas"),
        pytest.param([arabic(300, 700, "ممر"), arabic(300.4, 700, "ممر")], "ممر", id="bold by drawing twice"),
        pytest.param([arabic(300, 700, "كتاب"), arabic(900, 700, "خارج")], "كتاب", id="off the page"),
        pytest.param([(300, 700, "1990-1995 نم")], "من 1990-1995", id="a range set from the left"),
        pytest.param([(300, 700, "1995-1990 نم")], "من 1990-1995", id="a range set from the right"),
        pytest.param([(300, 700, "اذه (ربح) نم")], "من (حبر) هذا", id="brackets as they look"),
        pytest.param([(300, 700, "اذه )ربح( نم")], "من (حبر) هذا", id="brackets as typed"),
        pytest.param([(300, 700, "انه f(x) و C++ ةغل")], "لغة C++ و f(x) هنا", id="signs in Latin runs"),
        pytest.param([(100, 700, "They call it ريبك باتك in Cairo")], "They call it كتاب كبير in Cairo", id="a quote"),
        pytest.param(lines(["تنتشر اليوم الطاقة", "الشمسية", "فصل"]), "تنتشر اليوم الطاقة الشمسية\nفصل", id="wrapped"),
    ],
)
def test_the_words_are_those_that_a_reader_sees(read, runs, text):
    assert read("a.pdf", pdf(runs))[0].text == text


def test_texts_printed_one_over_the_other_are_not_shuffled(read):
    runs = [*lines(["الماء والهواء", "والتراب"]), *lines(["نسخة للمراجعة"])]
    text = read("a.pdf", pdf(runs))[0].text
    assert "الماء والهواء" in text and "نسخة للمراجعة" in text


RIGHT = ["تقع المدينة على ضفة النهر", "وتحيط بها حقول واسعة جدا", "يزرعها أهل القرى بالقمح", "ثم يبيعون المحصول هناك"]
LEFT = ["وفي وسطها سوق كبير قديم", "يقصده التجار من كل مكان", "ويبقى مفتوحا حتى المساء", "فلا تهدأ فيه حركة الناس"]


@pytest.mark.parametrize("seed", range(20))
def test_columns_are_read_from_the_right_in_whatever_order_they_are_drawn(read, seed):
    title = "مدينة قديمة على النهر الكبير في الجنوب"
    parts = [lines(RIGHT), lines(LEFT, right=330), lines([title], 460, 740)]
    random.Random(seed).shuffle(parts)
    across = [*lines([title], 460, 740), *sum(zip(lines(RIGHT), lines(LEFT, right=330), strict=True), ())]
    runs = [run for part in parts for run in part] if seed else across
    assert read("a.pdf", pdf(runs))[0].text.split() == " ".join([title, *RIGHT, *LEFT]).split()


def test_a_poem_is_read_across(read):
    rhymes = ["القمر", "المطر", "السفر", "الشجر"]
    rhymed = [f"{half[:17].strip()} {rhyme}" for half, rhyme in zip(LEFT, rhymes, strict=True)]
    runs = list(sum(zip(lines(RIGHT), lines(rhymed, right=310), strict=True), ()))
    assert read("a.pdf", pdf(runs))[0].text.splitlines() == list(map(" ".join, zip(RIGHT, rhymed, strict=True)))


def test_the_numbers_of_a_list_stay_with_their_items_though_drawn_apart(read):
    numbers = [(520, 700 - 18 * row, f".{row + 1}") for row in range(4)]
    text = read("a.pdf", pdf([*lines(RIGHT), *numbers]))[0].text
    assert text.split() == " ".join(f"{row}. {item}" for row, item in enumerate(RIGHT, 1)).split()


@pytest.mark.parametrize(
    ("listed", "meant"),
    [("آ", "ك"), (None, "ك"), ("ا", "لا"), ("ال", "لا"), ("ل\u4427", "لا")],
    ids=["Distiller", "unlisted", "InDesign", "backwards", "Ghostscript"],
)
def test_a_glyph_listed_under_the_wrong_letter_is_corrected(read, listed, meant):
    with_kaf = "الشركة وكذلك كانت مركز تركيب ذكريات شركات"
    with_lam_alef = "اختلاف الميلادية إصلاحات الطلاب استقلال ملاحظات الخلافة"
    texts = [*RIGHT, *(line for line in LEFT if meant not in line), with_kaf if meant == "ك" else with_lam_alef]
    file = pdf(lines(text.replace(meant, "#") for text in texts), listed={"#": listed})
    assert read("a.pdf", file)[0].text.split() == " ".join(texts).split()


def test_names_with_one_ending_are_not_corrected(read):
    names = "جنو# غر# السالما# الخالصا# الزايدا# الشاوشا# والصالحا# الحاكما#"
    text = read("a.pdf", pdf(lines([*RIGHT, *LEFT, names]), listed={"#": "ب"}), ocr=False)[0].text
    assert text.endswith(names.replace("#", "ب"))


def test_an_unlisted_kashida_is_dropped(read):
    stretched = "تق##ع المدين#ة عل#ى ض#فة النه##ر"
    assert read("a.pdf", pdf(lines([stretched, *LEFT]), listed={"#": None}))[0].text.startswith(RIGHT[0])


def test_arabtex_shapes_and_dots_make_letters(read):
    # بيت from the left: the dots of ت, its shape, a tooth, dots under it, a gap for a kashida, a tooth and its dot.
    drawn = [(0, 6, 0x10), (0, 0, 0x49), (6, 0, 0x4A), (6, -3, 0x0A), (20, 0, 0x4B), (21, -3, 0x2E)]
    page = "".join(f"BT /F 12 Tf {100 + x} {700 + y} Td <{code:02x}> Tj ET\n" for x, y, code in drawn)
    assert read("a.pdf", pdf(page, font_name="xnsh14"))[0].text == "بيت"


@pytest.mark.parametrize(
    "text",
    [
        "L'été dernier, les élèves ont créé à Besançon une bibliothèque où l'on reçoit des œuvres déjà numérisées.",
        "The PDF's rhythms (see McGraw-Hill, pp. 3-4) use HTTP/2, JavaScript and user@example.org for lengths ≥ 5.",
        "Çalışmanın büyük bölümü küçük şehirlerdeki öğrencilerin görüşlerine dayanmaktadır ve güncellenmiştir.",
        "پژوهشگران دانشگاه چند گزارش تازه درباره چگونگی پیدایش زبانهای ایرانی نوشته‌اند که خواندنی است",
    ],
    ids=["French", "English", "Turkish", "Persian"],
)
def test_other_languages_are_not_garbage(text):
    assert Judge().quality(text) is Quality.SOUND


def test_real_text_is_sound_and_its_usual_corruptions_are_garbled():
    import orjson

    for line in read_text(sample.CORPUS).splitlines():
        text = orjson.loads(line)["text"]
        as_latin = text.encode("cp1256", "ignore").decode("cp1252", "ignore")
        unlisted = "".join(letter if letter in " اودر" else "\ufffd" for letter in text)
        assert Judge().quality(text) is Quality.SOUND
        assert {Judge().quality(bad) for bad in (as_latin, unlisted, text[::-1])} == {Quality.GARBLED}


@pytest.mark.parametrize("is_installed", [True, False])
def test_without_ocr_pages_are_left_out_and_named_with_the_remedy(read, caplog, monkeypatch, is_installed):
    monkeypatch.setattr("arsearch.sources.pdf.ocr.is_installed", lambda: is_installed)
    sound = pdf(lines([PROSE[:60]]))
    file = joined(sound, garbled(), scanned(sound), scanned(sound))
    assert [document.id for document in read("a.pdf", file, ocr=not is_installed)] == ["a.pdf#page=1"]
    assert "scanned pages left out: 3-4; garbled pages left out: 2" in caplog.text
    assert ("without --no-ocr" if is_installed else "tesseract") in caplog.text


@pytest.mark.parametrize("sees_the_same", [True, False])
def test_unknown_words_stay_if_ocr_sees_them_too(read, monkeypatch, sees_the_same):
    names = "جورجيبوس سجنرل جروريني أفوكاتو ستراسبورغر تشايكوفسكا غوتنبرغر برزيزنسكا كريستوفرسن"
    monkeypatch.setattr("arsearch.sources.pdf.ocr.is_installed", lambda: True)
    monkeypatch.setattr("arsearch.sources.pdf.ocr.recognise", lambda *_: names if sees_the_same else PROSE)
    (document,) = read("a.pdf", pdf(lines([names], right=590)))
    assert (document.text, "ocr" in document.metadata) == ((names, False) if sees_the_same else (PROSE, True))


def test_a_scan_with_a_stamp_is_still_a_scan(read, monkeypatch, caplog):
    monkeypatch.setattr("arsearch.sources.pdf.ocr.is_installed", lambda: True)
    monkeypatch.setattr("arsearch.sources.pdf.ocr.recognise", lambda *_: PROSE)
    file = stamped(scanned(pdf([])), pdf([(20, 20, "Scanned copy")]))
    assert read("a.pdf", file)[0].text == f"Scanned copy\n{PROSE}"
    assert read("a.pdf", file, ocr=False)[0].text == "Scanned copy" and "picture was not read: 1" in caplog.text


def test_a_damaged_page_does_not_cost_the_others(read, caplog):
    file = pdf(lines(["ماء"]), lines(["هواء"]))
    start = file.rindex(b"stream\nx") + 9
    documents = read("a.pdf", file[:start] + b"\xff" * 8 + file[start + 8 :], ocr=False)
    assert [document.text for document in documents] == ["ماء"] and "garbled pages left out: 2" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(pdf([]), "no text that can be read; blank pages: 1", id="blank"),
        pytest.param(garbled(), "no text that can be read; garbled pages left out: 1", id="garbled"),
        pytest.param(pdf(lines(["ماء"]), password="secret"), "encrypted", id="encrypted"),
        pytest.param(b"%PDF-1.7 cut short", "not a readable PDF", id="a header"),
        pytest.param(b"", "not a readable PDF", id="empty"),
        pytest.param(pdf(lines(["ماء"]), lines(["هواء"]))[:-400], "not a readable PDF.*cut short", id="cut short"),
    ],
)
def test_an_unreadable_pdf_is_named_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"a.pdf: .*{cause}"):
        read("a.pdf", content, ocr=False)


@pytest.mark.parametrize(("module", "limit"), [(contents, "MAX_PAGE_BYTES"), (glyphs, "MAX_PAGE_GLYPHS")])
def test_a_huge_page_is_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(InputError, match=r"a\.pdf:2: the page is over the limit of 1,000"):
        read("a.pdf", pdf(lines(["ماء"]), lines([PROSE] * 20)))


def test_damage_anywhere_gives_documents_or_a_named_fault(read):
    file, rng = pdf(lines(RIGHT), lines(LEFT)), random.Random(0)
    for _ in range(150):
        at = rng.randrange(len(file))
        try:
            assert read("a.pdf", file[:at] + rng.randbytes(4) + file[at + 4 :], ocr=False)
        except InputError as error:
            assert "a.pdf: " in str(error)
