"""PDFs that real programs wrote, and scans of them."""

import difflib
import json

import pytest
from pdfs import PROSE, by_chromium, by_fpdf, by_tesseract, joined, needs_ocr, pdf, scanned, web_page, words

from arsearch import sample
from arsearch.errors import InputError
from arsearch.sources.pdf import ocr
from arsearch.sources.pdf.wording import spelling

ARTICLES = [json.loads(line)["text"] for line in sample.CORPUS.read_text(encoding="utf-8").splitlines()]
NUMBERS = "صدر القرار رقم ١٤٧ لسنة ٢٠٢٤ في 2024/3/15 فبلغت الزيادة 37.5% على نظام Debian Linux 12 (وهو الأحدث) وحده."
VOWELS = "فَأَلْقَى الصَّيَّادُ شَبَكَتَهُ فِي الْمَاءِ وَلَاحَتْ سَفِينَةٌ كَبِيرَةٌ عَلَى ظَهْرِهَا ٤٨ تَاجِرًا."
FRENCH = "L'été dernier, les élèves ont créé une bibliothèque où l'on reçoit des œuvres déjà numérisées en Algérie."
ENGLISH = "The national library keeps a large collection of old manuscripts and opens its doors to students every day."


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def columns(texts, count=2):
    return f'<div style="columns: {count}; text-align: justify">{paragraphs(texts)}</div>'


def likeness(text, original):
    return difflib.SequenceMatcher(None, words(text), words(original), autojunk=False).ratio()


@pytest.mark.parametrize("font", ["Noto Naskh Arabic", "Noto Sans Arabic", "DejaVu Sans"])
def test_chromium_pages_read_as_they_were_written(read, font):
    rows = [["الصنف", "مكان الزراعة في البلاد", "الكمية"], ["القمح الصلب", "السهول الشمالية قرب النهر", "٨٧٤ طنا"]]
    table = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    pages = {
        paragraphs([NUMBERS, VOWELS]): [NUMBERS, VOWELS],
        f"<h3 align=center>{PROSE}</h3>{columns(ARTICLES[:2])}<p>{NUMBERS}</p>": [PROSE, *ARTICLES[:2], NUMBERS],
        columns(ARTICLES[2:4], 3): ARTICLES[2:4],
        f"<table cellpadding=12 width=400>{table}</table>": [*rows[0], *rows[1]],
        f"<div dir=ltr>{columns([FRENCH, ENGLISH] * 2)}</div>": [FRENCH, ENGLISH] * 2,
        f'<p style="writing-mode: vertical-rl; height: 400px">{PROSE}</p>': [PROSE],
    }
    file = by_chromium(web_page("".join(f"<section>{page}</section>" for page in pages), font))
    documents = read("a.pdf", file, ocr=False)
    assert [words(document.text) for document in documents] == [words(" ".join(texts)) for texts in pages.values()]
    assert NUMBERS in documents[0].text


def test_columns_start_from_the_right_though_the_left_is_drawn_first(read):
    file = joined(by_fpdf([(15, ARTICLES[1]), (110, ARTICLES[0])]), by_fpdf([(110, f"{NUMBERS}\n{VOWELS}")]))
    first, second = read("a.pdf", file, ocr=False)
    assert words(first.text) == words(f"{ARTICLES[0]} {ARTICLES[1]}")
    assert words(spelling(second.text)) == words(spelling(f"{NUMBERS} {VOWELS}"))


@needs_ocr
def test_scans_are_recognised_in_order_and_marked(read):
    two_columns, plain = by_chromium(web_page(columns(ARTICLES[:2]))), by_chromium(web_page(ARTICLES[2]))
    documents = read("a.pdf", joined(scanned(two_columns), plain, scanned(plain, turn=90)))
    assert [document.metadata.get("ocr") for document in documents] == [True, None, True]
    for document, original in zip(documents, [" ".join(ARTICLES[:2]), ARTICLES[2], ARTICLES[2]], strict=True):
        assert likeness(document.text, original) > 0.7


@needs_ocr
def test_an_english_scan_is_recognised(read):
    (document,) = read("a.pdf", scanned(by_chromium(web_page(paragraphs([ENGLISH] * 3), "Noto Sans", "ltr"))))
    assert likeness(document.text, " ".join([ENGLISH] * 3)) > 0.9


@needs_ocr
def test_a_scan_with_a_hidden_layer_needs_no_ocr(read):
    (document,) = read("a.pdf", by_tesseract(by_chromium(web_page(ARTICLES[2]))))
    assert "ocr" not in document.metadata and likeness(document.text, ARTICLES[2]) > 0.8


@needs_ocr
def test_a_garbled_page_is_recognised_and_keeps_its_numbers(read, monkeypatch):
    def without_letters(text):
        return "\ufffd" if text.isalpha() else text

    monkeypatch.setattr("arsearch.sources.pdf.fonts.plain", without_letters)
    monkeypatch.setattr("arsearch.sources.pdf.glyphs.plain", without_letters)
    text = f"{PROSE} منذ سنة ١٩٣٧ وفيها ٣٥٠ مخطوطا"
    (document,) = read("a.pdf", by_chromium(web_page(text)))
    assert document.metadata["ocr"] and {"١٩٣٧", "٣٥٠"} < set(words(document.text))
    assert likeness(document.text, text) > 0.8


@needs_ocr
def test_a_picture_of_no_text_gives_none(read):
    with pytest.raises(InputError, match=r"no text that can be read; scanned pages left out: 1$"):
        read("a.pdf", scanned(pdf("100 100 300 200 re 50 500 m 400 700 l 300 400 l f")))


def test_a_failure_of_ocr_names_the_page(read, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"a\.pdf:1: OCR failed"):
        read("a.pdf", scanned(pdf([])))
