import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import streams


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0 and so on", "encrypted"),
        ("a.xlsx", b"words", "not a readable Office file"),
    ],
    ids=range(2),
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
