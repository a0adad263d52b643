import pytest
from pdfs import arabic, pdf

from arsearch.documents import Document
from arsearch.errors import InputError


def test_each_pdf_page_is_a_document_and_textless_pages_are_named(read, caplog):
    assert read("a.pdf", pdf([arabic(100, 700, "ماء")], [], [arabic(100, 700, "هواء")], password="")) == [
        Document("a.pdf#page=1", "ماء", "", {"page": 1, "parent": "a.pdf"}),
        Document("a.pdf#page=3", "هواء", "", {"page": 3, "parent": "a.pdf"}),
    ]
    assert "blank pages: 2" in caplog.text


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([arabic(300, 700, "ضوء "), arabic(276, 700, "الشمس")], "ضوء الشمس"),
        ([arabic(300, 700, "الشم"), arabic(276, 700, "س")], "الشمس"),
        ([arabic(300, 700, "\ufeb3\ufefc\ufee1")], "سلام"),
        (
            [arabic(300, 700, "تنتشر اليوم الطاقة"), arabic(300, 680, "الشمسية"), arabic(300, 660, "فصل")],
            "تنتشر اليوم الطاقة الشمسية\nفصل",
        ),
    ],
    ids=["space-at-left-edge", "word-in-two-runs", "shaped-glyphs", "wrapped-line"],
)
def test_pdf_words_are_those_that_a_reader_sees(read, runs, text):
    assert read("a.pdf", pdf(runs))[0].text == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([]), "text"),
        (pdf([(1, 1, "ماء")], password="secret"), "encrypted"),
        (b"%PDF-1.7 cut short", "not a readable PDF"),
    ],
    ids=range(3),
)
def test_an_unreadable_pdf_is_named_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"a.pdf: .*{cause}"):
        read("a.pdf", content)
