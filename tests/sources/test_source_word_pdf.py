import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pdfs import pdf

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import streams


def test_each_pdf_page_is_a_document_and_textless_pages_are_named(read, caplog):
    assert read("a.pdf", pdf([(100, 700, "ماء")], [], [(100, 700, "هواء")], password="")) == [
        Document("a.pdf#page=1", "ماء", "", {"page": 1, "parent": "a.pdf"}),
        Document("a.pdf#page=3", "هواء", "", {"page": 3, "parent": "a.pdf"}),
    ]
    assert "blank or scanned: 2" in caplog.text


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([(300, 700, "ضوء "), (200, 700, "الشمس")], "ضوء الشمس"),
        ([(300, 700, "الشم"), (290, 700, "س")], "الشمس"),
        ([(300, 700, "\ufeb3\ufefc\ufee1")], "سلام"),
        (
            [(300, 700, "تنتشر اليوم الطاقة"), (300, 680, "الشمسية"), (300, 660, "فصل")],
            "تنتشر اليوم الطاقة الشمسية\nفصل",
        ),
    ],
    ids=["space-at-left-edge", "word-in-two-runs", "shaped-glyphs", "wrapped-line"],
)
def test_pdf_words_are_those_that_a_reader_sees(read, runs, text):
    assert read("a.pdf", pdf(runs))[0].text == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf([]), "no text layer"),
        ("a.pdf", pdf([(1, 1, "ماء")], password="secret"), "encrypted"),
        ("a.pdf", b"%PDF-1.7 cut short", "not a readable PDF"),
        ("a.docx", b"\xd0\xcf\x11\xe0 and so on", "encrypted"),
        ("a.xlsx", b"words", "not a readable Office file"),
    ],
    ids=range(5),
)
def test_an_unreadable_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, content)


def test_word_gives_body_tables_tracked_insertions_and_footers(read):
    document = docx.Document()
    document.add_heading("الماء", 0)
    paragraph = document.add_paragraph("ال")
    paragraph.add_run("نهر").bold = True
    for change in (
        "<w:ins {}><w:r><w:t>ان</w:t></w:r></w:ins>",
        "<w:del {}><w:r><w:t>لا</w:t></w:r></w:del>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["خلية", "أخرى"], strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "ذيل"
    document.save(output := io.BytesIO())
    assert read("a.docx", output.getvalue()) == [Document("a.docx", "النهران\nخلية\nأخرى\nذيل", "الماء")]


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_archive_that_expands_too_far_is_refused_unopened(read, monkeypatch, name):
    monkeypatch.setattr(streams, "MIN_EXPANSION_LIMIT", 100_000)
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 1_000_000)
    with pytest.raises(InputError, match="expands to over 200 times"):
        read(name, output.getvalue())
