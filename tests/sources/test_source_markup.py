import pytest

from arsearch.documents import Document
from arsearch.errors import InputError

PAGE = """<html><head><title> الماء </title><style>p {}</style></head><body><script>var a</script>
<p>و<b>الطاقة</b>
الشمسية&nbsp;نظيفة<!-- تعليق --><table><tr><td>خلية<td>أخرى</table>سطر<br>جديد</body></html>ذيل"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1256"])
def test_html_gives_what_a_browser_shows(read, encoding):
    text = "والطاقة الشمسية نظيفة\nخلية\nأخرى\nسطر\nجديد\nذيل"
    assert read("a.html", PAGE.encode(encoding)) == [Document("a.html", text, "الماء")]


def test_html_that_never_closes_its_tags_is_read_to_the_end(read):
    assert len(read("a.html", "<font>كلمة " * 5000)[0].text.split()) == 5000


def test_xml_prose_is_one_document_whatever_encoding_it_declares(read):
    xml = """<?xml version="1.0" encoding="windows-1256"?><book xmlns="urn:x"><title>الماء</title>
    <text><p>و<hi>النهر</hi>&nbsp;يجري<note>حاشية</note></p><p>إلى البحر</p></text></book>"""
    expected = [Document("a.xml", "الماء\nوالنهر يجري حاشية\nإلى البحر", "الماء")]
    assert read("a.xml", xml.encode("cp1256")) == read("a.xml", xml) == expected


def test_xml_records_are_documents(read):
    xml = '<all><item id="1"><title>أ</title><body>ب</body><year>1990</year></item><item text="ج"/></all>'
    assert read("a.xml", xml) == [Document("1", "ب", "أ", {"year": 1990}), Document("a.xml#2", "ج")]


def test_xml_with_text_beside_its_records_is_kept_whole(read):
    xml = f"<book><p>{'مقدمة ' * 200}</p><part><text>أ</text></part><part><text>ب</text></part></book>"
    [document] = read("a.xml", xml)
    assert document.text.split() == ["مقدمة"] * 200 + ["أ", "ب"]


def test_xml_never_reads_another_file(read, saved):
    other = saved("other.txt", "private").path
    with pytest.raises(InputError, match="malformed XML") as refusal:
        read("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>')
    assert "private" not in str(refusal.value)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<a>\n<b></a>", ":2: malformed XML"),
        ("<a>" * 200 + "</a>" * 200, "nested more than 100"),
        (f'<!DOCTYPE a [<!ENTITY e0 "text">{ENTITIES}]><a>&e9;</a>', "malformed XML"),
    ],
    ids=["unclosed", "deep", "expanding"],
)
def test_bad_xml_is_refused(read, xml, cause):
    with pytest.raises(InputError, match=cause):
        read("a.xml", xml)


@pytest.mark.parametrize("name", ["a.sgml", "a.xml", "a.txt", "19940513"])
def test_trec_documents(read, name):
    sgml = """<DOC>\n<DOCNO> N1 </DOCNO><DATE>1994</DATE><BODY><HEADLINE>أ</HEADLINE>
    <TEXT><P>ب &amp; ج</P><P>د</P></TEXT></BODY></DOC><doc id="N2">ه & و</doc>"""
    assert read(name, sgml) == [Document("N1", "ب & ج\nد", "أ", {"date": "1994"}), Document("N2", "ه & و")]


def test_trec_topics(read):
    sgml = "<top>\n<num> Number: T1\n<title> أ\n<desc> Description:\nب\n<narr> Narrative: ج\n</top>"
    assert read("a.sgml", sgml) == [Document("T1", "ب\nج", "أ", {"desc": "ب", "narr": "ج"})]


def test_an_unclosed_trec_document_is_reported(read):
    with pytest.raises(InputError, match=":2: <DOC> is never closed"):
        read("a.sgml", "<DOC>أ</DOC>\n<DOC>ب\n<DOC>ج</DOC>")


def test_xhtml_keeps_cdata_and_what_follows_an_empty_element(read):
    page = """<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/>
    <script>//<![CDATA[\nvar a = 1 < 2\n//]]></script></head><body><p>أ <![CDATA[ب > <ج>]]> د</p></body></html>"""
    assert read("a.xhtml", page) == [Document("a.xhtml", "أ ب > <ج> د")]
