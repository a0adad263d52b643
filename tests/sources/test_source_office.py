import io
import re
import zipfile
from email.message import EmailMessage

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
        ("a.xlsx", b"words", "not a readable workbook"),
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


def word_file(body, change=lambda xml: xml, **embedded):
    """A file that python-docx wrote, with this body, a link to a missing picture, and any embedded files."""
    docx.Document().save(plain := io.BytesIO())
    links = '<Relationship Id="i" Type="x/image" Target="../NULL"/>'
    links += "".join(f'<Relationship Id="{suffix}" Type="x/aFChunk" Target="/a.{suffix}"/>' for suffix in embedded)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(output := io.BytesIO(), "w") as new:
        for name in filter(lambda name: name.endswith((".xml", ".rels")), old.namelist()):
            xml = old.read(name).decode().replace("<w:body>", f"<w:body>{body}")
            new.writestr(name, change(xml.replace("</Relationships>", f"{links}</Relationships>")))
        for suffix, content in embedded.items():
            new.writestr(f"a.{suffix}", content)
    return output.getvalue()


def strict(xml):
    return re.sub(r"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006", r"purl.oclc.org/ooxml/\1", xml)


@pytest.mark.parametrize("change", [str, strict])
def test_tabs_and_symbols_part_words(read, change):
    runs = '<w:t>أ</w:t><w:ptab/><w:t>ب</w:t><w:sym w:char="F072"/><w:t>ج</w:t><w:sym w:char="FDFA"/>'
    assert read("a.docx", word_file(f"<w:p><w:r>{runs}</w:r></w:p>", change)) == [Document("a.docx", "أ ب ج ﷺ")]


def test_embedded_files_are_read_in_their_place(read):
    page = EmailMessage()
    page.set_content("<p>ج</p>", subtype="html", cte="quoted-printable")
    inner = word_file("<w:p><w:r><w:t>د</w:t></w:r></w:p>")
    embedded = {"html": "<p>أ</p>", "txt": "ب", "mht": page.as_bytes(), "docx": inner}
    body = "".join(f'<w:altChunk r:id="{suffix}"/>' for suffix in embedded)
    assert read("a.docx", word_file(body, **embedded)) == [Document("a.docx", "أ\nب\nج\nد")]
    with pytest.raises(InputError, match=r"a\.rtf: this embedded file cannot be read"):
        read("a.docx", word_file('<w:altChunk r:id="rtf"/>', rtf=r"{\rtf1 x}"))
