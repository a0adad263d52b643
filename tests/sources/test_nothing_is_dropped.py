"""Every Arabic word of a JSON or XML file is in some document, or else the file is refused."""

import itertools
import json
import random
import re
from xml.sax.saxutils import quoteattr

import pytest

from arsearch.documents import Document, as_record
from arsearch.errors import InputError

NAMES = ["id", "title", "name", "text", "body", "description", "data", "book", "article", "author", "metadata", "p"]
WORD = re.compile("كلمة[ء-ي]+")


def words():
    return ("كلمة" + "".join(letters) for letters in itertools.product("بتجدرسعفقلمن", repeat=5))


def json_value(generator, fresh, depth):
    kind = generator.choice(["word", "word", "other", "words", "object", "records", "keyed"][: 7 if depth else 4])
    size = range(generator.randint(1, 3))
    match kind:
        case "word":
            return next(fresh)
        case "other":
            return generator.choice([None, "", " ", 7, True, [], {}])
        case "words":
            return [next(fresh) for _ in size]
        case "records":
            return [json_object(generator, fresh, depth - 1) for _ in size]
        case "keyed":
            return {next(fresh): json_object(generator, fresh, depth - 1) for _ in size}
    return json_object(generator, fresh, depth - 1)


def json_object(generator, fresh, depth):
    names = generator.sample([*NAMES, next(fresh)], generator.randint(1, 4))
    return {name: next(fresh) if name == "id" else json_value(generator, fresh, depth) for name in names}


def xml_element(generator, fresh, depth, tag):
    named = generator.sample(NAMES, generator.choice([0, 0, 0, 1, 2]))
    attributes = "".join(f" {name}={quoteattr(next(fresh))}" for name in named)
    parts = [generator.choice(["{}", "<![CDATA[{}]]>"]).format(f" {next(fresh)} ")]
    if depth and tag != "id":
        parts = parts if generator.random() < 0.1 else []
        for child in generator.sample(NAMES, generator.randint(1, 3)):
            below = generator.choice([0, depth - 1, depth - 1])
            parts += [xml_element(generator, fresh, below, child) for _ in range(generator.choice([1, 1, 3]))]
    generator.shuffle(parts)
    return f"<{tag}{attributes}>{''.join(parts)}</{tag}>"


def generated(name, generator):
    fresh, depth = words(), generator.randint(1, 3)
    if name == "a.xml":
        return xml_element(generator, fresh, depth, "all")
    values = [json_object(generator, fresh, depth) for _ in range(generator.choice([1, 1, 1, 3]))]
    if name == "a.jsonl":
        return "\n".join(json.dumps(value, ensure_ascii=False) for value in values)
    return json.dumps(values if len(values) > 1 else values[0], ensure_ascii=False, indent=generator.choice([None, 1]))


@pytest.mark.parametrize("options", [{}, {"passages": 2}])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.xml"])
def test_every_word_is_kept_or_the_file_is_refused(read, name, options):
    refused = divided = 0
    for seed in range(300):
        content = generated(name, random.Random(seed))
        try:
            documents = read(name, content, **options)
        except InputError:
            refused += 1
            continue
        stored = str([{**as_record(document), "text": document.text.split()} for document in documents])
        assert set(WORD.findall(content)) - set(WORD.findall(stored)) == set(), content
        divided += len(documents) > 1
    assert refused < 30 < divided


BOOKS = [{"id": 1, "title": "البخلاء"}, {"id": 2, "title": "الحيوان"}]
EXPECTED = [Document("1", "", "البخلاء"), Document("2", "", "الحيوان")]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize(
    ("value", "rest"),
    [
        ({"status": "ok", "response": {"found": 2, "docs": BOOKS}, "links": [{"rel": "next"}]}, None),
        ({"description": "فهرس", "data": BOOKS}, ("فهرس", "", {})),
        (
            {"meta": {"by": "المكتبة"}, "books": {str(book["id"]): book for book in BOOKS}},
            ("", "", {"meta": {"by": "المكتبة"}}),
        ),
    ],
    ids=range(3),
)
def test_records_come_out_of_their_envelope_and_its_words_are_kept(read, name, value, rest):
    assert read(name, json.dumps(value)) == EXPECTED + ([Document(name, *rest)] if rest else [])


@pytest.mark.parametrize(
    "record",
    [
        {"title": "مقال", "text": ["أ", "ب"], "comments": [{"text": "تعليق"}]},
        {"title": "مقال", "authors": [{"name": "أ"}, {"name": "ب"}]},
        {"id": "a.json#1", "title": "مقال", "authors": [{"id": 1, "name": "أ"}]},
    ],
    ids=range(3),
)
def test_a_record_with_a_list_in_it_is_one_document(read, record):
    assert [(document.id, document.title) for document in read("a.json", json.dumps(record))] == [("a.json#1", "مقال")]


def test_several_lists_are_all_read_and_named(read):
    documents = read("a.json", json.dumps({"train": BOOKS[:1], "test": BOOKS[1:]}))
    assert [(document.id, document.metadata) for document in documents] == [
        ("1", {"section": "train"}),
        ("2", {"section": "test"}),
    ]


def test_a_repeated_key_keeps_both_values(read):
    assert read("a.json", '{"id": 1, "text": "أ", "text": "ب"}') == [Document("1", "أ", "", {"text (3)": "ب"})]


def test_xml_records_may_have_several_tags(read):
    books = "<book><text>أ</text></book><book><text>ب</text></book>"
    xml = f"<all><name>فهرس</name>{books}<article><body>ج</body></article></all>"
    assert [document.text for document in read("a.xml", xml)] == ["أ", "ب", "ج", "فهرس"]


def test_xml_records_need_no_text_and_take_their_groups_attributes(read):
    books = "".join(f'<book><id>{b["id"]}</id><title>{b["title"]}</title><by name="الجاحظ"/></book>' for b in BOOKS)
    documents = read("a.xml", f'<all><shelf topic="أدب">{books}</shelf></all>')
    fields = {"by.name": "الجاحظ", "shelf.topic": "أدب"}
    assert documents == [Document(book.id, "", book.title, fields) for book in EXPECTED]


def test_chapters_of_paragraphs_are_prose(read):
    chapter = "<chapter><title>باب</title><para>أ</para><para>ب</para></chapter>"
    assert [document.id for document in read("a.xml", f"<book>{chapter * 2}</book>")] == ["a.xml"]


def test_the_first_of_several_identifiers_is_the_id(read):
    xml = "<all><dc><identifier>a1</identifier><identifier>b2</identifier><description>أ</description></dc></all>"
    assert read("a.xml", xml) == [Document("a1", "أ", "", {"other identifier": "b2"})]


@pytest.mark.parametrize("value", [{"1": "أ", "2": "ب"}, {"id": {"0": 1, "1": 2}, "text": {"0": "أ", "1": "ب"}}])
def test_texts_by_id_and_tables_by_column_are_records(read, value):
    assert read("a.json", json.dumps(value)) == [Document("1", "أ"), Document("2", "ب")]


def test_a_text_one_level_down_stays_with_its_title(read):
    page = "<page><title>ماء</title><id>{0}</id><revision><id>9{0}</id><text>سائل</text></revision></page>"
    documents = read("a.xml", f"<wiki>{page.format(1)}{page.format(2)}</wiki>")
    assert documents == [Document(str(n), "سائل", "ماء", {"revision.id": 90 + n}) for n in (1, 2)]


def test_the_credits_of_a_short_text_are_not_its_records(read):
    credit = "<credit><role>تحقيق</role><name>أ</name></credit>"
    xml = f"<TEI><head>{credit * 2}</head><text><body><p>قفا نبك من ذكرى حبيب ومنزل</p></body></text></TEI>"
    assert [document.id for document in read("a.xml", xml)] == ["a.xml"]


def test_a_groups_id_is_not_the_id_of_its_records(read):
    documents = read("a.xml", '<all><article id="7"><part text="أ"/><part text="ب"/></article></all>')
    assert [(one.id, one.metadata) for one in documents] == [(f"a.xml#{n}", {"article.id": 7}) for n in (1, 2)]
