import datetime

import orjson
import pytest

from arsearch import documents
from arsearch.documents import Document, as_document, as_record
from arsearch.errors import InputError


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
        ({"id": 1, "body": "نص"}, 'needs a "text"'),
        ({"id": 1, "text": b"x"}, "not bytes"),
        (Document("a", "\ud83d"), "not valid Unicode"),
        (Document("a", "", metadata={"tags": {1}}), "cannot be stored"),
        (Document("a", "", metadata=nested(150)), "nested more than 100"),
        (Document("a", "", metadata=nested(500)), "nested more than 100"),
    ],
)
def test_an_unusable_document_is_refused_with_its_cause(item, cause):
    with pytest.raises(InputError, match=cause):
        as_document(item)


def test_the_size_limit_counts_title_and_text(monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_CHARACTERS", 10)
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
