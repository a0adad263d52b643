"""EPUB, OpenDocument and OpenITI."""

import io
import shutil
import subprocess
import zipfile

import docx
import pytest

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import find_files


def archive(members):
    with zipfile.ZipFile(output := io.BytesIO(), "w") as made:
        for name, content in members.items():
            made.writestr(name, content)
    return output.getvalue()


EPUB = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>',
    "b/book.opf": """<package xmlns="urn:opf" xmlns:dc="urn:dc">
        <metadata><dc:title>الرحلة</dc:title><dc:creator id="c">Ibn Jubayr</dc:creator>
        <meta refines="#c" property="alternate-script">ابن جبير</meta></metadata>
        <manifest><item id="z" href="two.xhtml"/><item id="a" href="../t/one%201.xhtml"/><item id="c" href="c.html"/>
        </manifest><spine><itemref idref="c"/><itemref idref="a"/><itemref idref="z"/></spine></package>""",
    "b/c.html": '<html><body><img src="cover.png"/></body></html>',
    "t/one 1.xhtml": "<html><head><title/></head><body><h1>مكة</h1><p>أ</p></body></html>",
    "b/two.xhtml": "<html><head><title>بغداد</title></head><body>ب</body></html>",
}


def test_epub_chapters_come_in_reading_order_with_the_books_fields(read):
    book = {"book": "الرحلة", "author": ["ابن جبير", "Ibn Jubayr"], "parent": "a.epub"}
    assert read("a.epub", archive(EPUB)) == [
        Document("a.epub#chapter=2", "مكة\nأ", "مكة", book | {"chapter": 2}),
        Document("a.epub#chapter=3", "ب", "بغداد", book | {"chapter": 3}),
    ]


@pytest.mark.parametrize(
    ("name", "members", "cause"),
    [
        ("a.epub", EPUB | {"META-INF/encryption.xml": '<a><CipherReference URI="b/two.xhtml"/></a>'}, "DRM"),
        ("a.epub", {name: EPUB[name] for name in list(EPUB)[:-1]}, r"its part b/two\.xhtml is missing"),
        ("a.odt", {"META-INF/manifest.xml": "<a><encryption-data/></a>"}, "encrypted"),
        ("a.docx", EPUB, "not the kind of file that its suffix names"),
    ],
)
def test_an_unreadable_book_is_refused_with_the_cause(read, name, members, cause):
    with pytest.raises(InputError, match=cause):
        read(name, archive(members))


def test_odt_keeps_notes_out_of_their_sentence(read):
    content = """<a><body><text><tracked-changes><p>محذوف</p></tracked-changes><h outline-level="1">الماء</h>
    <p>ال<span>نهر</span><note><note-citation>1</note-citation><note-body><p>حاشية</p></note-body></note><s/>يجري
    هنا<tab/>الآن</p></text></body></a>"""
    odt = archive({"META-INF/manifest.xml": "<a/>", "content.xml": content})
    assert read("a.odt", odt) == [Document("a.odt", "النهر يجري هنا الآن\nحاشية", "الماء")]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["odt", "epub", "docx"])
def test_what_libreoffice_writes_has_the_same_words(read, tmp_path, suffix):
    document = docx.Document()
    document.add_heading("الماء", 1)
    document.add_paragraph("يجري  ال").add_run("نهر").bold = True
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["خلية", "أخرى"], strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    command = ["soffice", f"-env:UserInstallation={tmp_path.parent.as_uri()}/profile", "--convert-to", suffix]
    subprocess.run([*command, "--outdir", "out", "a.docx"], cwd=tmp_path, check=True, capture_output=True)
    [found] = read(f"b.{suffix}", (tmp_path / f"out/a.{suffix}").read_bytes())
    words = found.text.split() if suffix == "epub" else [found.title, *found.text.split()]
    assert words == ["الماء", "يجري", "النهر", "خلية", "أخرى"]


OPENITI = """######OpenITI#

#META# 010.AuthorNAME\t:: ابن جبير
#META# 011.AuthorDIED\t:: 614
#META# 020.BookTITLE\t:: الرحلة
#META# 040.EdEDITOR\t:: NODATA
#META# نسخة مقابلة
#META#Header#End#

### | ذكر مكة
# دخلنا @T01 مكة ms001 في
~~الليل PageV01P009 ثم طفنا
### $BIO_MAN$ أحمد @YD614
# صدر %~% عجز
PageV02P001
# تكملة PageV02P001 خاتمة
"""


@pytest.mark.parametrize("name", ["0614IbnJubayr.Rihla-ara1", "a.mARkdown", "a.txt"])
def test_openiti_gives_its_printed_pages_without_markers(read, name, tmp_path):
    book = {"author": "ابن جبير", "author_died": "614", "notes": "نسخة مقابلة", "parent": name}
    assert read(name, "\ufeff" + OPENITI.replace("\n", "\r\n")) == [
        Document(f"{name}#volume=1&page=9", "ذكر مكة\nدخلنا مكة في الليل", "الرحلة", book | {"volume": 1, "page": 9}),
        Document(f"{name}#volume=2&page=1", "ثم طفنا\nأحمد\nصدر عجز", "الرحلة", book | {"volume": 2, "page": 1}),
        Document(f"{name}#volume=2&page=1-2", "تكملة", "الرحلة", book | {"volume": 2, "page": 1}),
        Document(f"{name}#end", "خاتمة", "الرحلة", book),
    ]
    assert [file.path.name for file in find_files([tmp_path]).files] == [name]
