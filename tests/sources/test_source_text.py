import gzip
import io
import json
import lzma
import random
import sys
from compression import zstd

import pytest

from arsearch.documents import Document
from arsearch.errors import InputError
from arsearch.sources import SourceFile, plain, read_documents, read_text, streams

TEXT = "تحفظ المكتبات المخطوطات القديمة في خزائن مغلقة.\nويقرأ الباحثون صورها، فتسلم الأصول من التلف."


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, zstd.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1256", "iso8859-6"])
def test_every_encoding_and_compression_gives_the_same_text(read, encoding, pack):
    assert read("a.txt", pack(TEXT.replace("\n", "\r\n").encode(encoding))) == [Document("a.txt", TEXT)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1256", "iso8859-6"])
def test_a_long_ascii_opening_does_not_decide_the_encoding(saved, encoding):
    text = "plain words\n" * 100_000 + TEXT
    assert read_text(saved("a.txt", text.encode(encoding)).path) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1256"])
def test_null_padding_is_not_taken_for_utf_16(saved, encoding):
    text = (TEXT + "\0" * 9) * 1000
    assert read_text(saved("a.txt", text.encode(encoding)).path) == text


@pytest.mark.parametrize(
    "text",
    [
        "قرأت كتاب الرحلة (بالفرنسية: Récit détaillé d'un été à Orléans) في المكتبة العامة",
        "افتتحت\u200f \u200fالمكتبة\u200f \u200fالعامة\u200f \u200fفي\u200f \u200fوسط\u200f \u200fالمدينة",
    ],
)
def test_accents_and_direction_marks_do_not_hide_windows_1256(saved, text):
    assert read_text(saved("a.txt", text.encode("cp1256")).path) == text


def test_damaged_utf_8_is_reported_and_not_read_as_another_encoding(read):
    with pytest.raises(InputError, match=r"a\.txt:2: these bytes are not utf-8"):
        read("a.txt", TEXT.encode() + b"\xff and more")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n", "holds no documents"),
        ("a.txt", random.Random(1).randbytes(5000), "not text"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-12], "damaged compressed data"),
        ("a.txt.zst", zstd.compress(TEXT.encode())[:-12] + bytes(12), "damaged compressed data"),
        ("a.rtf", r"{\rtf1 x}", "not one that arsearch reads"),
        ("a\x1b[2J\n.txt", "", r"a\\x1b\[2J\\n\.txt"),
    ],
    ids=["blank", "binary", "truncated", "overwritten", "rtf", "control-characters"],
)
def test_a_faulty_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_limits_on_size_and_expansion(read, monkeypatch):
    monkeypatch.setattr(streams, "MIN_EXPANSION_LIMIT", 100_000)
    with pytest.raises(InputError, match="expands to over 200 times"):
        read("a.txt.gz", gzip.compress(b"a" * 1_000_000))
    monkeypatch.setattr(plain, "MAX_DOCUMENT_CHARACTERS", 10)
    with pytest.raises(InputError, match="over the limit of 10 characters"):
        read("a.txt", TEXT)


def test_read_text_decodes_and_names_a_missing_file(saved, tmp_path):
    assert read_text(saved("a.txt", TEXT.encode("utf-16")).path) == TEXT
    with pytest.raises(InputError, match="absent: no such file"):
        read_text(tmp_path / "absent")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("# الماء\n\nنص", "نص"),
        ("الماء\n===\nنص", "نص"),
        ('---\ntitle: "الماء"\n---\nنص', '---\ntitle: "الماء"\n---\nنص'),
    ],
)
def test_markdown_gives_its_title(read, markdown, text):
    assert read("a.md", markdown) == [Document("a.md", text, "الماء")]


@pytest.mark.parametrize(
    ("content", "identifier"),
    [
        ("نص", "stdin"),
        ('{"id": 4, "text": "نص"}', "4"),
        ("id,text\n4,نص", "4"),
        ("<html><p>نص", "stdin"),
        ("<DOC><DOCNO>4</DOCNO>نص</DOC>", "4"),
    ],
)
def test_standard_input_is_recognised_by_its_opening(monkeypatch, content, identifier):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(content.encode()))))
    assert [document for _, document in read_documents(SourceFile(None, "stdin"))] == [Document(identifier, "نص")]


def test_passages_end_at_sentences_and_know_their_parent(read):
    record = '{"id": "b", "title": "كتاب", "text": "أ ب. «ج د؟» ه 3.5 و ز ح ط. ي", "year": 1, "parent": "x"}'
    passages = read("a.jsonl", record, passages=5)
    assert [passage.text for passage in passages] == ["أ ب. «ج د؟» ", "ه 3.5 و ز ح ", "ط. ي"]
    metadata = {"year": 1, "source_parent": "x", "parent": "b", "passage": 3}
    assert passages[2] == Document("b#3", "ط. ي", "كتاب", metadata)


def test_passages_lose_no_text_and_keep_to_their_size(read):
    generator = random.Random(2)
    for words in range(1, 30):
        text = "".join(generator.choices(["كلمة", " ", " ", ".", "\n", "؟"], k=200)).strip()
        passages = [passage.text for passage in read("a.txt", text, passages=words)]
        assert "".join(passages) == text
        assert all(0 < len(passage.split()) <= words for passage in passages)


def test_long_fields_are_cut_and_short_ones_inherited(read):
    long, comments = "كلمة أخرى. " * 100, [{"by": n, "text": "تعليق قصير"} for n in range(50)]
    record = {"id": "b", "text": long, "by": "أ", "notes": long, "more": {"year": 1, "comments": comments}}
    passages = read("a.jsonl", json.dumps(record | {"vector": [0.5] * 300}), passages=20)
    fields = [passage.metadata for passage in passages]
    assert "".join(passage.text for passage in passages) == "".join(one.get("notes", "") for one in fields) == long
    assert [comment for one in fields for comment in one["more"].get("comments", [])] == comments
    assert [one["vector"] for one in fields if "vector" in one] == [[0.5] * 300]
    assert [(one["by"], one["more"]["year"], one["passage"]) for one in fields] == [("أ", 1, n) for n in range(1, 26)]


@pytest.mark.parametrize("encoding", ["cp720", "mac-arabic", "UTF-8"])
def test_a_named_encoding_is_used(read, encoding):
    text = "تحفظ المكتبات المخطوطات"
    assert read("a.txt", text.encode(encoding), encoding=encoding) == [Document("a.txt", text)]


def test_a_wrong_encoding_is_refused_with_the_option_that_names_one(read):
    with pytest.raises(InputError, match=r"a\.txt:1: these bytes are not utf-8.*--encoding"):
        read("a.txt", TEXT.encode("cp1256"), encoding="utf-8")
    for name in ("arabic-ish", "hex"):
        with pytest.raises(InputError, match="is not an encoding"):
            read("a.txt", TEXT, encoding=name)


@pytest.mark.parametrize("names", ["François Périer", "Citébeur, Besançon, Orléans", "Thérèse à Genève " * 5])
def test_french_names_in_windows_1256_are_no_noise(names, saved):
    text = f"وُلد الكاتب (بالفرنسية {names}) في مدينة صغيرة، وعمل مع شركة {names} قبل انتقاله."
    assert read_text(saved("a.txt", text.encode("cp1256")).path) == text
