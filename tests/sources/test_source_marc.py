import pymarc
import pytest

from arsearch.documents import Document
from arsearch.errors import InputError


def record(*lines):
    """A record from lines such as "245 aTitle|cAuthor"."""
    made = pymarc.Record(leader="00000nam a2200000   4500", force_utf8=True)
    for tag, content in (line.split(" ", 1) for line in lines):
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in content.split("|")]
        made.add_field(pymarc.Field(tag, data=content) if tag < "010" else pymarc.Field(tag, subfields=subfields))
    return made


BOOK = record(
    "001 b1",
    "008 170308s1948    ua            000 0 ara d",
    "100 6880-01|aJāḥiẓ.",
    "245 6880-02|aal-Bukhalāʼ /",
    "260 aالقاهرة :|bدار الكاتب،|c1367 هـ.",
    "520 aنوادر أهل البخل",
    "650 aArabic wit",
    "880 6100-01/(3/r|aالجاحظ،|eمؤلف.",
    "880 6245-02/(3/r|aالبخلاء :|bنوادر /|cتحقيق الحاجري.",
    "880 6650-00/(3/r|aالبخل.|xتاريخ.",
    "952 aالرف الثالث",
)
FIELDS = {
    "author": "الجاحظ",
    "author_latin": "Jāḥiẓ",
    "title_latin": "al-Bukhalāʼ",
    "responsibility": "تحقيق الحاجري",
    "place": "القاهرة",
    "publisher": "دار الكاتب",
    "published": "1367 هـ",
    "subject": ["Arabic wit", "البخل -- تاريخ"],
    "year": 1948,
    "language": "ara",
    "marc": {"100": "مؤلف", "952": "الرف الثالث"},
}
XML = pymarc.record_to_xml(BOOK, namespace=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mrc", BOOK.as_marc() * 2),
        ("a.dat", (BOOK.as_marc() + b"\r\n") * 2),
        ("a.mrc", BOOK.as_marc().replace(b" a22", b"  22", 1) * 2),
        ("a.xml", b"<collection>" + XML * 2 + b"</collection>"),
        ("a.marcxml", b"<harvest>" + (b"<record><metadata>" + XML + b"</metadata></record>") * 2 + b"</harvest>"),
    ],
    ids=["binary", "lines", "unmarked-utf-8", "xml", "harvested"],
)
def test_each_record_is_a_document_with_readable_fields(read, name, content):
    assert read(name, content) == [Document("b1", "نوادر أهل البخل", "البخلاء : نوادر", FIELDS)] * 2


@pytest.mark.parametrize(
    "title", ["كتاب الحيوان".encode("cp1256"), b"\x1b(3" + bytes(b & 0x7F for b in "كتاب الحيوان".encode("iso8859-6"))]
)
def test_windows_1256_and_marc_8_are_read(read, title):
    made = pymarc.Record(to_unicode=False)
    made.add_field(pymarc.RawField("245", subfields=[pymarc.Subfield("a", title)]))
    assert read("a.mrc", made.as_marc()) == [Document("a.mrc#1", "", "كتاب الحيوان")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(BOOK.as_marc() + BOOK.as_marc()[:-9], "cut short"), (BOOK.as_marc() + BOOK.as_marc()[9:], "record 2 cannot")],
    ids=range(2),
)
def test_a_damaged_catalogue_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read("a.mrc", content)
