import datetime
import io
import sys
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import read_documents

EXPECTED = [Document("1", "ماء, وضوء", "الأول", {"year": 2020}), Document("2", "هواء نقي", "الثاني")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'id,title,text,year\n1,الأول,"ماء, وضوء",2020\n2,الثاني,هواء نقي,\n',
        'ID, Title, Body, year\n1.0, الأول, "ماء, وضوء", 2020\n2.0, الثاني, هواء نقي',
        "sep=;\r\nid;title;text;year\r\n1;الأول;ماء, وضوء;2020\r\n;;;\r\n2;الثاني;هواء نقي;\r\n",
        "فهرس المكتبة\n\nالرقم\tالعُنوان\tنص المقال\tyear\n1\tالأول\tماء, وضوء\t٢٠٢٠\n2\tالثاني\tهواء نقي\t\n",
        "id|title|text|year||\n1|الأول|ماء, وضوء|2020||\nid|title|text|year||\n2|الثاني|هواء نقي|||\n",
    ],
    ids=range(5),
)
def test_tables_as_people_save_them_give_the_same_documents(read, content):
    assert read("a.csv", content) == EXPECTED
    assert read("a.tsv", content.encode("utf-16")) == EXPECTED


def test_tsv_quotes_are_syntax_or_text_as_the_file_shows(read):
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"أ\n""ب"""\n2\tج')] == ['أ\n"ب"', "ج"]
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"أ\n2\tب"\n')] == ['"أ', 'ب"']
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"أ" ب\n')] == ['"أ" ب']


def test_one_column_keeps_its_commas(read):
    assert [d.text for d in read("a.csv", 'text\nأ, ب\n"ج; د"')] == ["أ, ب", "ج; د"]


def test_headerless_pairs_keep_their_first_row(read):
    assert read("a.tsv", "q1\tأ, ب\nq2\tالنص") == [Document("q1", "أ, ب"), Document("q2", "النص")]


@pytest.mark.parametrize(
    ("cell", "value"),
    [("007", "007"), ("-3", -3), ("12.50", 12.5), ("١٢٫٥", 12.5), ("1,250.75", 1250.75), ("1,250", "1,250")],
)
def test_only_unambiguous_numbers_are_converted(read, cell, value):
    assert read("a.csv", f"text;n\nأ;{cell}")[0].metadata == {"n": value}


def test_unnamed_and_repeated_columns_are_kept(read):
    assert read("a.csv", "text,,tag,tag\nأ,ب,ج,د")[0].metadata == {
        "column 2": "ب",
        "tag": "ج",
        "tag (column 4)": "د",
    }


def test_a_total_row_is_left_out_with_a_note(read, caplog):
    assert [d.id for d in read("a.csv", "id,text,n\n1,أ,2\n2,,3\nالمجموع,,5")] == ["1", "2"]
    assert "a.csv:4: the row is a total" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,text\n1,"أ\nب"\n2,ج,د', ":4: the row has 3 cells"),
        ('id,text\n1,أ\n2,"ب\n3,ج', ":3: a quote in this row"),
        ("id,text\n", ": it holds no documents"),
    ],
)
def test_a_bad_table_is_reported_with_its_line(read, content, cause):
    with pytest.raises(InputError, match=rf"a\.csv{cause}"):
        read("a.csv", content)


def test_a_workbook_gives_every_table_and_names_other_sheets(saved, caplog):
    first = [[], [None, "فهرس"], [None, "id", "النص", "day"], [None, 1.0, "أ", datetime.date(2020, 1, 2)]]
    file = saved("a.xlsx", workbook(notes=[["اقرأ أولا"]], first=first, empty=[], second=[["text"], [1948]]))
    assert list(read_documents(file)) == [
        (4, Document("1", "أ", "", {"day": "2020-01-02"})),
        (2, Document("a.xlsx#second#2", "1948")),
    ]
    assert 'the sheet "notes" is no table of records' in caplog.text


@pytest.mark.parametrize("above", ["", "ديوان الشعر\n\n", "Title:;ديوان;;\n", "أعده;قسم الفهرسة;2020\n"])
def test_a_table_needs_no_known_column(read, above):
    documents = read("a.csv", f"{above}الشاعر;البحر;المطلع;السنة\nلبيد;الكامل;عفت الديار, محلها;600\nزهير;الطويل;;\n")
    assert [document.metadata for document in documents] == [
        {"الشاعر": "لبيد", "البحر": "الكامل", "المطلع": "عفت الديار, محلها", "السنة": 600},
        {"الشاعر": "زهير", "البحر": "الطويل"},
    ]


@pytest.mark.parametrize("content", ["1,لبيد,نجد\n2,زهير,يثرب", "لبيد,نجد\nزهير,نجد", "لبيد,نجد,661\nزهير,يثرب,609"])
def test_a_first_row_that_is_a_record_is_not_taken_for_the_header(read, content, caplog):
    assert ["لبيد" in document.metadata.values() for document in read("a.csv", content)] == [True, False]
    assert "has no header" in caplog.text


def test_a_row_with_no_title_is_still_a_record(read):
    documents = read("a.csv", "المؤلف,العنوان,النسخ\nالجاحظ,البخلاء,2\nالمبرد,,3\nالإجمالي,,5")
    assert [document.metadata["المؤلف"] for document in documents] == ["الجاحظ", "المبرد"]


def test_a_far_cell_is_read_with_its_own_row_number(saved):
    book = openpyxl.Workbook()
    for place, value in {"A2": "text", "B2": "year", "A3": "أ", "B3": 1990, "A900000": "ب", "XFD900000": "ج"}.items():
        book.active[place] = value
    book.save(stream := io.BytesIO())
    assert list(read_documents(saved("a.xlsx", stream.getvalue()))) == [
        (3, Document("a.xlsx#3", "أ", "", {"year": 1990})),
        (900000, Document("a.xlsx#900000", "ب", "", {"column 3": "ج"})),
    ]


def test_a_sheet_of_scattered_cells_is_refused(read):
    book = openpyxl.Workbook()
    for number in range(1, 2500):
        book.active.cell(number, number, 1)
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="scattered over more than 5,000,000 places"):
        read("a.xlsx", stream.getvalue())


def test_sheets_without_a_text_column_are_read_after_those_with_one(read):
    book = workbook(poets=[["الشاعر", "البلد"], ["لبيد", "نجد"]], poems=[["text"], ["عفت الديار"]])
    assert [document.id for document in read("a.xlsx", book)] == ["a.xlsx#2", "a.xlsx#poets#2"]


@pytest.mark.parametrize("name", ["a.parquet", "a"])
def test_parquet_keeps_its_types_and_names_binary_columns(read, name, caplog):
    columns = {
        "id": [1, 2],
        "النص": ["أ".encode(), None],
        "price": [Decimal("1.50"), None],
        "day": [datetime.date(2020, 1, 2), None],
        "tags": [["ب"], []],
        "scan": [{"bytes": b"\x89PNG"}, None],
    }
    pq.write_table(pa.table(columns), stream := io.BytesIO())
    assert read(name, stream.getvalue()) == [
        Document("1", "أ", "", {"price": 1.5, "day": "2020-01-02", "tags": ["ب"]}),
        Document("2", "", "", {"tags": []}),
    ]
    assert 'the column "scan" has binary data' in caplog.text


def test_parquet_without_its_library_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"a\.parquet: this needs pyarrow.*\[parquet\]"):
        read("a.parquet", b"PAR1")


def test_totals_and_rules_under_unknown_columns_are_left_out(read):
    documents = read("a.csv", "الشاعر,القصائد\n---,---\nلبيد,3\nTotal,3")
    assert [document.metadata for document in documents] == [{"الشاعر": "لبيد", "القصائد": 3}]


def test_long_integers_stay_as_written(read):
    assert read("a.csv", f"id,n\n{2**70},{2**70 + 1}") == [Document(str(2**70), "", "", {"n": str(2**70 + 1)})]


@pytest.mark.parametrize("cells", [["أ, ب", "ج"], ["أ، ب", "ج، د"], ["أ، ب", "ج، د، ه", "و", "ز، ح", "ط، ي"]])
def test_one_unknown_column_keeps_its_commas(read, cells):
    assert [document.metadata["poem"] for document in read("a.csv", "\n".join(["poem", *cells]))] == cells
