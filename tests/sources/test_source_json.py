import gzip
import json
import pickle
import random

import pytest

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import ReadOptions, read_documents, split_file
from arsearch.sources.json_records import read_json_file
from arsearch.sources.streams import open_source

RECORDS = [{"id": 1, "text": "مياه الأمطار والأنهار"}, {"id": 2.0, "text": "ضوء الشمس في النهار"}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n\ufeff".join(LINES),
        "\r".join(LINES),
        "\n".join(LINES).encode("utf-16"),
        "\n".join(LINES).encode("cp1256"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 2, "data": RECORDS}, indent=2),
        json.dumps({str(int(record["id"])): {"text": record["text"]} for record in RECORDS}, indent=2),
    ],
    ids=range(9),
)
def test_every_layout_gives_the_same_documents(read, name, content):
    assert read(name, content) == [Document("1", RECORDS[0]["text"]), Document("2", RECORDS[1]["text"])]


def test_records_without_ids_take_their_line_or_position(read):
    assert [d.id for d in read("a.jsonl", '{"text": "أ"}\n\n{"id": "", "text": "ب"}')] == [
        "a.jsonl#1",
        "a.jsonl#3",
    ]
    assert [d.id for d in read("a.json", '[{"text": "أ"}, {"text": "ب"}]')] == ["a.json#1", "a.json#2"]
    assert [d.id for d in read("a.jsonl", '{"text": "أ"}\r{"text": "ب"}')] == ["a.jsonl#1", "a.jsonl#2"]


def test_what_exporters_write_beyond_the_standard_is_read(read):
    assert read("a.jsonl", r'{"id": 1, "title": NaN, "text": ["أ", "ب\ud83d"]}') == [Document("1", "أ\nب?")]


def test_fields_can_be_named_and_ids_prefixed(read):
    options = {"id_field": "code", "title_field": "name", "text_field": "poem", "prefix_ids": True}
    documents = read("a.jsonl", '{"Code": 5, "name": "أ", "poem": "ب", "text": "ج"}', **options)
    assert documents == [Document("a.jsonl#5", "ب", "أ", {"text": "ج"})]


@pytest.mark.parametrize("role", ["id", "title", "text"])
def test_a_mistyped_field_name_is_refused(read, role):
    with pytest.raises(InputError, match=f'no field "typo" among id, text; name one with --{role}-field'):
        read("a.jsonl", LINES[0], **{f"{role}_field": "typo"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "أ', "malformed JSON"),
        ("5", "a record must be a JSON object"),
        *(('{"x":0.5,"a":' * depth + "1" + "}" * depth, ".*nested more than") for depth in (200, 1020, 5000, 500_000)),
    ],
    ids=range(6),
)
def test_a_bad_record_is_reported_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=rf"a\.jsonl:2: {cause}"):
        read("a.jsonl", f"{LINES[0]}\n{line}\n{LINES[1]}")


@pytest.mark.parametrize("size", [1, 16, 17, 100, 333])
def test_spans_together_read_as_the_whole_file(saved, size):
    file = saved("a.jsonl", "\ufeff" + "".join(f'{{"text": "{"ن" * n}"}}\n' + "\n" * (n % 3) for n in range(30)))
    whole = list(read_documents(file))
    given = pickle.loads(pickle.dumps(split_file(file, size)))
    arbitrary = [(start, start + size) for start in range(0, file.path.stat().st_size, size)]
    for spans in (given, arbitrary):
        assert len(spans) > 1
        assert [pair for span in spans for pair in read_documents(file, span=span)] == whole


def test_only_large_plain_json_lines_are_split(saved):
    text = "\n".join(LINES)
    assert split_file(saved("a.jsonl", text), 10_000) == [None]
    for content in (gzip.compress(text.encode()), text.encode("utf-16"), json.dumps(RECORDS, indent=1)):
        assert split_file(saved("a.jsonl", content), 10) == [None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_line_that_repeats_a_key_keeps_both_values(read, encoding):
    lines = [LINES[0], '{"id": 7, "text": "أ", "text": "ب", "by": {"name": 1, "name": 2}}', "", LINES[1]]
    _, repeating, _ = read("a.jsonl", "\n".join(lines).encode(encoding))
    assert repeating == Document("7", "أ", "", {"text (3)": "ب", "by": {"name": 1, "name (2)": 2}})


def test_lines_read_as_the_same_objects_in_an_array_do(saved):
    generator = random.Random(0)
    strings = ["", "a", "ب", '"', "\\", '\\"', '":', "\\\\"]
    scalars = [*map(json.dumps, strings), "1", "2.5", "null", "1e30", "1e400", str(2**70 + 1)]

    def value(depth):
        kind, members = generator.random(), range(generator.randrange(4))
        if depth and (kind < 0.7 or depth > 2):
            return generator.choice(scalars)
        if depth and kind < 0.85:
            return f"[{','.join(value(depth + 1) for _ in members)}]"
        return "{" + ",".join(f"{json.dumps(generator.choice(strings))} :{value(depth + 1)}" for _ in members) + "}"

    for _ in range(300):
        objects = [value(0), value(0)]
        texts = {"a.jsonl": "\n".join(objects), "a.json": "[" + ",\n".join(objects) + "]"}
        lines, array = (records_of(saved(name, text)) for name, text in texts.items())
        assert lines == array


def records_of(file):
    with open_source(file.path) as source:
        return list(read_json_file(source, ReadOptions(), file.name.endswith(".jsonl"))[0])
