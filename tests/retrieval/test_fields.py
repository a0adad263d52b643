import datetime
import decimal
import random
import uuid

import pandas as pd
import pytest
from corpora import ranking

import arsearch
from arsearch import parse_query
from arsearch.indexing.schema.values import Kind, read_value, split_cell


def found(index, text, **options):
    return "".join(sorted(hit.id for hit in index.search(parse_query(text), 100, strict=True, **options)))


def records(field, *values):
    return [{"id": str(number), "text": "نص", field: value} for number, value in enumerate(values)]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (Kind.NUMBER, [1250, 1250.0, "1250", "1,250", "١٬٢٥٠", "۱۲۵۰", "1 250", "1.250,00", "1250هـ", " +1250.0 "]),
        (
            Kind.DATE,
            ["2020-03-14", "14/03/2020", "١٤/٣/٢٠٢٠", "2020/3/14م", "14 آذار 2020", "March 14, 2020", "14.3.2020"],
        ),
        (Kind.FLAG, [True, "true", "TRUE"]),
        (Kind.TEXT, ["علي كريم", "علی کریم", "عَلِيّ  كريم", "على كريم"]),
    ],
)
def test_spellings_of_one_value_are_equal(kind, values):
    assert {read_value(value).kind for value in values} == {kind}
    assert len({read_value(value).order(is_month_first=False) for value in values}) == 1


@pytest.mark.parametrize("text", ["007", "978-0-00-000000-2", "https://example.org/a;b", str(uuid.UUID(int=77)), "-"])
def test_codes_are_not_text(text):
    assert [read_value(part).kind for part in split_cell(text)] == [Kind.CODE]


def test_a_semicolon_parts_a_list_but_not_prose():
    assert split_cell("أدب؛ تاريخ ;نقد؛") == ["أدب", "تاريخ", "نقد"]
    assert len(split_cell("جاء الربيع؛ فأزهرت الأشجار. ثم جاء الصيف")) == 1


def test_every_text_field_is_searched_and_a_hit_names_its_own(build):
    index = build(
        {
            "id": "a",
            "name": "حذاء",
            "brand": "Nike",
            "tags": ["جري", "رياضة"],
            "shop": {"city": "حلب"},
            "user_id": "قلم",
        },
        {"id": "b", "text": "", "body": "قلم أزرق", "url": "https://example.org/nike", "price": 2020},
    )
    hits = [index.search(word, strict=True) for word in ("nike", "الرياضة", "حلب", "حذاء", "قلم")]
    assert [[(hit.id, hit.field) for hit in own] for own in hits] == [
        *([("a", field)] for field in ("brand", "tags", "shop.city", "name")),
        [("b", "text")],
    ]
    assert (hits[0][0].snippet, hits[0][0].highlights) == ("Nike", [(0, 4)])
    assert found(index, "2020") == found(index, '"جري رياضة"') == ""
    assert found(index, "Shop.City:حلب") == found(index, "user_id:قلم") == found(index, "id:a") == "a"
    assert {field["name"]: (*field["kinds"], field["searched"]) for field in index.info()["fields"]} == {
        **dict.fromkeys(["title", "text", "brand", "name", "shop.city", "tags"], ("text", True)),
        **dict.fromkeys(["id", "url", "user_id"], ("code", False)),
        "price": ("number", False),
    }


def test_chosen_fields_alone_are_searched_and_their_weights_decide(build):
    products = [
        {"id": "a", "name": "ساعة حائط", "description": "من خشب", "note": "هدية"},
        {"id": "b", "name": "سوار جلد", "description": "يصلح لأي ساعة، ساعة كبيرة أو ساعة صغيرة"},
    ]
    for fields, order in (({"name": 3, "description": 1}, "ab"), ("name,description^5", "ba"), (["description"], "b")):
        index = build(*products, fields=fields)
        assert "".join(hit.id for hit in index.search("ساعة")) == order
        assert found(index, "هدية") == found(index, '"هدية"') == found(index, "هد*") == ""
        assert found(index, "note:هدية") == found(index, "name:ساعة") == "a"
    assert arsearch.rebuild_index(index.path, fields="*") == 2
    assert found(arsearch.open_index(index.path), "هدية") == "a"


@pytest.mark.parametrize("fields", ["", "name^x", {"name": 0}, {"name": "3"}, "nmae"])
def test_a_bad_choice_of_fields_is_refused(fields, build):
    with pytest.raises(arsearch.InputError):
        build({"id": "a", "name": "ساعة", "text": "نص"}, fields=fields)


@pytest.mark.parametrize("seed", range(6))
def test_all_the_words_in_any_fields_beat_one_word_repeated(seed, build):
    rng, fields = random.Random(seed), ["title", "text", "author", "subject"]
    one, other, *filler = rng.sample(["نهر", "جبل", "بحر", "قمر", "زيتون", "سفينة", "مصباح", "تفاح"], 8)
    whole = dict(zip(rng.sample(fields, 2), (f"{one} {filler[0]}", f"{filler[1]} {other}"), strict=True))
    repeats = {field: " ".join([one] * rng.randint(1, 4)) for field in fields}
    index = build({"id": "whole", **whole}, {"id": "repeats", **repeats}, f"{other} {filler[2]}", *filler)
    assert index.search(f"{one} {other}")[0].id == "whole"


def test_a_book_comes_before_a_text_that_cites_it_and_a_longer_title(build):
    index = build(
        {"id": "cites", "title": "مقالات", "text": "نقل عن طوق الحمامة ثم عاد إلى طوق الحمامة"},
        {"id": "about", "title": "قراءة في طوق الحمامة"},
        {"id": "book", "title": "طوق الحمامة : في الألفة والألاف وأخبار المحبين", "text": "باب علامات الحب"},
    )
    assert [hit.id for hit in index.search("طوق الحمامة")] == ["book", "about", "cites"]


def test_a_name_is_found_as_a_catalogue_inverts_it(build):
    index = build(*records("المؤلف", "حسين، طه", "طه حسين", "حسين طه", "أحمد طه؛ حسين مؤنس"))
    assert found(index, 'مؤلف:"طه حسين"') == "01"
    assert found(index, "المؤلف:(مؤنس OR أمين)") == found(index, "", where={"المؤلف": "حسين مؤنس"}) == "3"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2020", "0124"),
        ("2020-03-31", "12"),
        ("01/01/2020..31/12/2020", "012"),
        ("2020-03", "012"),
        (">2020-03-31", "3"),
        ("<=٢٠٢٠", "0124"),
        ("2020-04-01T00:00Z..2020-04-02T00:00Z", "2"),
    ],
)
def test_dates_as_people_write_them(typed, expected, build):
    dates = "١٤/٠٣/٢٠٢٠", "2020-03-31T10:15:00", "2020-03-31T23:30:00-05:00", "02/11/2021", 2020
    assert found(build(*records("Published_On", *dates)), f"published_on:{typed}") == expected


def test_the_live_dates_show_a_column_that_has_the_month_first(build):
    index = build(*records("date", "03/04/2020", "12/25/2020", "05/01/2020", *["2021-01-01"] * 3))
    assert found(index, "date:2020-03") == "0"
    assert [hit.id for hit in index.search("نص", 3, sort="date")] == ["0", "2", "1"]
    index.delete("1")
    assert found(index, "date:2020-04") == "0"


def test_timestamps_sort_as_instants_and_names_in_arabic_order(build):
    index = build(*records("at", "2024-01-01T01:00:00+03:00", "2023-12-31T23:00:00Z", "2023-12-31T18:30:00-05:00"))
    assert [hit.id for hit in index.search("نص", sort="-at")] == ["2", "1", "0"]
    index = build(*records("author", "الجاحظ", "بشار", "أحمد", None, "إبراهيم", "ثابت"))
    assert [hit.id for hit in index.search("نص", sort="author")] == ["4", "2", "1", "5", "0", "3"]
    assert [hit.id for hit in index.search("نص", 2, sort="-id")] == ["5", "4"]
    index = build(*({"id": str(n), "title": f"الجزء {n}"} for n in (10, 2, 1)))
    assert [hit.id for hit in index.search("جزء", sort="العنوان")] == ["1", "2", "10"]


def test_numbers_are_exact_and_flags_are_not_numbers(build):
    big = 2**70
    index = build(*records("n", big + 1, big, "1,250", 1, True, "١٢٥٠"))
    assert [found(index, f"n:{typed}") for typed in (big, f">{big}", "1250", "1", "true")] == ["1", "0", "25", "3", "4"]
    assert index.get("0").metadata["n"] == big + 1
    assert index.search("نص").facets("n") == {1250: 2, 1: 1, big: 1, big + 1: 1, "true": 1}
    assert [hit.id for hit in index.search("نص", 3, sort="-n", where={"n": (2, None)})][:2] == ["0", "1"]


def test_a_field_is_one_under_any_spelling_and_only_while_a_live_document_has_it(build):
    index = build(*records("Year", 2020), {"id": "1", "text": "الرف الأول", "year": "2020"}, "نص", "نص")
    index.add([{"id": "2", "text": "نص", "الرف": "الثاني"}, *({"id": name, "text": "نص"} for name in "abc")])
    assert found(index, "YEAR:2020") == "01" and found(index, "الرف:الأول") == ""
    index.delete("2")
    assert found(index, "الرف:الأول") == "1"
    for hits in (index.search(parse_query("نص الرف:1..5")), index.search("نص", where={"الرف": 1})):
        assert hits == [] and [(note.kind, note.details["field"]) for note in hits.notes] == [("unknown_field", "الرف")]
        assert hits.notes[0].endswith("id, text, Year.")
    hits = index.search("نص", sort="الرف")
    assert ranking(hits) == ranking(index.search("نص")) and hits.facets("الرف") == {} and len(hits.notes) == 1


def test_a_data_frame_goes_in_and_comes_out(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [uuid.UUID(int=1), uuid.UUID(int=2)],
            "العنوان": ["رحلة الصيف", "رحلة الشتاء"],
            "price": [decimal.Decimal("12.50"), None],
            "seen": [pd.Timestamp("2024-03-31 22:00", tz="Asia/Riyadh"), pd.NaT],
        }
    )
    index = arsearch.build_index(frame, tmp_path / "index")
    hits = index.search("رحلة", where={"price": decimal.Decimal("12.5"), "seen": datetime.date(2024, 3, 31)})
    assert [dict(hit) for hit in hits] == hits.to_dicts() == pd.DataFrame(hits).to_dict("records")
    assert (hits[0]["title"], hits[0]["price"], hits.total) == ("رحلة الصيف", 12.5, 1)
    assert [hit.title for hit in index.search("", where={"price": None})] == ["رحلة الشتاء"]


def test_an_index_may_start_empty_and_take_a_document_without_words(build):
    index = build(fields="name,text")
    for text in (None, "***", "كتاب"):
        if text:
            index.add([{"id": text, "text": text}])
        expected = ["كتاب"] * (text == "كتاب")
        for options in ({}, {"model": "cosine"}, {"expand": True}, {"sort": "id"}, {"group": "parent"}):
            assert [hit.id for hit in index.search("كتاب", **options)] == expected
        assert [row.document for row in index.postings("كتاب")] == expected and index.phrases() == []
        assert [line.id for line in index.concordance(parse_query("كت*"))] == expected
