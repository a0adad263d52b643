import dataclasses
import datetime
import uuid
from decimal import Decimal

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
import pytest

from arsearch import documents
from arsearch.documents import Document, as_document, as_documents, as_record, decode_json, encode_json
from arsearch.errors import InputError
from arsearch.sources import ReadOptions


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def test_a_mapping_becomes_a_document_and_is_left_unchanged():
    mapping = {"id": 7.0, "text": "نص", "title": None, "day": datetime.date(2020, 1, 2), "metadata": {"a": 1}}
    assert as_document(mapping) == Document("7", "نص", "", {"day": "2020-01-02", "a": 1})
    assert len(mapping) == 5


def test_nested_metadata_never_overwrites_a_field():
    document = as_document({"_id": "a", "text": "", "year": 1, "metadata": {"year": 2}})
    assert document.metadata == {"year": 1, "metadata": {"year": 2}}


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("نص", "Document or a mapping"),
        ({"text": "نص"}, 'needs an "id"'),
        ({"id": " ", "text": "نص"}, "id is empty"),
        ({"id": True, "text": "نص"}, "not bool"),
        ({"id": 1e20, "text": "نص"}, "not an exact number"),
        ({"id": 1, "text": b"x"}, "cannot be stored.*bytes"),
        (Document("a", "\ud83d"), "not valid Unicode"),
        (Document("a", "", metadata={"tags": object()}), "cannot be stored"),
        (Document("a", "", metadata=nested(150)), "nested more than 100"),
        (Document("a", "", metadata=nested(500)), "nested more than 100"),
    ],
)
def test_an_unusable_document_is_refused_with_its_cause(item, cause):
    with pytest.raises(InputError, match=cause):
        as_document(item)


def test_the_size_limit_counts_title_and_text(monkeypatch):
    monkeypatch.setattr(documents.model, "MAX_DOCUMENT_CHARACTERS", 10)
    with pytest.raises(InputError, match="over the limit of 10"):
        as_document(Document("a", "x" * 6, "x" * 5))


@pytest.mark.parametrize(
    "metadata",
    [
        {},
        {"id": 1, "_id": "x", "text": "t", "title": "u", "النص": "v"},
        {"metadata": {"a": None}, "": "", "n": "5"},
    ],
)
def test_an_exported_record_reads_back_identically(read, metadata):
    document = Document(" 1.0", " نص\r\n", "", metadata)
    assert read("export.jsonl", orjson.dumps(as_record(document))) == [document]
    assert as_document(as_record(document)) == document


@pytest.mark.parametrize(
    ("record", "document"),
    [
        ({"الرقم": 1, "العنوان": "أ", "المؤلف": "ب"}, Document("1", "", "أ", {"المؤلف": "ب"})),
        ({"ID": 1, "text": "", "body": "ب", "summary": "ج"}, Document("1", "ب", "", {"summary": "ج"})),
        ({"id": 1, "Product Name": "أ", "description": "ب"}, Document("1", "ب", "أ", {"Product Name": "أ"})),
        ({"id": 1, "title": "", "text": "ب", "name": "أ"}, Document("1", "ب", "", {"name": "أ"})),
        ({"ID": 2, "id": 1, "Text": "أ", "text": "ب"}, Document("1", "ب", "", {"ID": 2, "Text": "أ"})),
        ({"id": 1, "title": {"ar": "أ"}, "text": ["ب", "ج"]}, Document("1", "ب\nج", "", {"title": {"ar": "أ"}})),
        ({"_id": {"$oid": "5f1d"}, "text": "أ"}, Document("5f1d", "أ")),
        ({"id": 2**70, "n": [-(2**63) - 1, 10**400]}, Document(str(2**70), "", "", {"n": [-(2**63) - 1, 10**400]})),
    ],
)
def test_python_and_files_take_the_same_records(read, record, document):
    assert as_document(record) == document
    assert read("a.jsonl", encode_json(record)) == read("a.json", encode_json([record])) == [document]


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        *[(missing, None) for missing in (np.nan, pd.NaT, pd.NA, np.datetime64("NaT", "s"), Decimal("NaN"))],
        (pd.Timestamp("2020-03-14 10:00", tz="UTC"), "2020-03-14T10:00:00+00:00"),
        (Decimal("19.90"), 19.9),
        (Decimal(2**70), 2**70),
        (Decimal("0.12345678901234567890123"), "0.12345678901234567890123"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ((np.int64(3), np.bool_(True), np.float32(0.5), np.str_("أ")), [3, True, 0.5, "أ"]),
        (np.array(["أ", "ب"]), ["أ", "ب"]),
        ({"ب", "أ"}, ["أ", "ب"]),
        ({1: 2**64, "x": 1e300}, {"1": 2**64, "x": 1e300}),
    ],
)
def test_the_values_that_programs_hold_are_stored_exactly(value, stored):
    assert repr(as_document({"id": 1, "value": value}).metadata) == repr({"value": stored})
    assert repr(decode_json(memoryview(encode_json(value)))) == repr(stored)


def test_a_table_gives_its_rows_without_their_missing_cells():
    frame = pd.DataFrame({"id": [1, 2], "النص": ["أ", None], "day": pd.to_datetime([None, "2020-01-02"])})
    expected = [Document("1", "أ"), Document("2", "", "", {"day": "2020-01-02T00:00:00"})]
    for table in (frame, frame.set_index("id"), pa.Table.from_pandas(frame)):
        assert list(as_documents(table, row_numbers=False)) == expected


def test_a_dataframe_without_ids_takes_its_index_where_that_is_safe():
    frame = pd.DataFrame({"sku": ["x", "y"], "text": ["أ", "ب"]})
    assert [document.id for document in as_documents(frame)] == ["0", "1"]
    assert next(as_documents(frame.set_index("sku"), row_numbers=False)) == Document("x", "أ", "", {"sku": "x"})
    with pytest.raises(InputError, match="could replace other documents"):
        as_documents(frame, row_numbers=False)
    with pytest.raises(InputError, match="repeats a value"):
        as_documents(pd.concat([frame, frame]))


@pytest.mark.parametrize("text_field", [None, (), "a", ["a"], ["a", "b"]])
def test_options_come_back_from_json_equal(text_field):
    options = ReadOptions(text_field=text_field, encoding="UTF8")
    assert {ReadOptions(**orjson.loads(orjson.dumps(dataclasses.asdict(options))))} == {options}
    assert (options == ReadOptions(encoding="utf-8")) == (not text_field)


def test_several_text_fields_are_joined(read):
    documents = read("a.jsonl", '{"q": "أ", "a": "ب", "text": "ج"}\n{"a": "د"}', text_field=["q", "a"])
    assert documents == [Document("a.jsonl#1", "أ\nب", "", {"text": "ج"}), Document("a.jsonl#2", "د")]
