"""The unit `vector`, with a tiny function as the model."""

import json
import random
import sys
import zlib
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from corpora import random_document, random_query, ranking

import arsearch
from arsearch import InputError, parse_query
from arsearch.cli import main
from arsearch.meaning import embedder, loading
from arsearch.meaning.text import for_model
from arsearch.meaning.vectors import Vectors, quantised
from arsearch.retrieval.rescoring import nearness

TOPICS = ("سيارة مركبة", "طبيب حكيم", "بحر محيط")
SHELF = [
    {"id": "car", "text": "مركبة سريعة", "year": 1990, "kind": "a"},
    {"id": "both", "text": "سيارة الطبيب", "year": 2000, "kind": "a"},
    {"id": "doctor", "text": "حكيم القرية", "year": 2010, "kind": "b"},
    {"id": "sea", "text": "محيط هادئ", "year": 2020, "kind": "c"},
]


class Topics:
    """A dimension for each of TOPICS. It keeps the texts that it has read."""

    def __init__(self):
        self.read = []

    def __call__(self, texts):
        self.read += texts
        return [[sum(word in text for word in topic.split()) for topic in TOPICS] for text in texts]


def hashed(texts):
    """Unrelated to the words, so that the two rankings disagree as much as they can."""
    return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=6) for text in texts]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture
def shelf(build):
    return build(*SHELF, embed=Topics())


def test_alone_it_ranks_every_document_by_its_cosine(shelf):
    hits = shelf.search("سيارة", unit="vector")
    assert ranking(hits) == [("car", 1), ("both", pytest.approx(0.5**0.5)), ("sea", 0), ("doctor", 0)]
    assert hits.total == 4 and hits.facets("kind") == {"a": 2, "b": 1, "c": 1}
    assert arsearch.explain(hits).parts[:2] == [{"vector": hit.score} for hit in hits[:2]]
    assert hits[0].snippet == "مركبة سريعة" and hits[1].highlights == [(0, 5)]
    assert shelf.search("؟", unit="vector") == []


def test_fused_it_also_finds_a_document_without_the_word(shelf):
    hits, words = shelf.search("سيارة"), shelf.search("سيارة", weights={"vector": 0})
    assert ids(words) == ["both"] and ids(hits) == ["both", "car"]
    assert hits.total == shelf.search("سيارة", k=0).total == 2 and hits.facets("kind") == {"a": 2}
    assert [sum(own.values()) for own in arsearch.explain(hits).parts] == pytest.approx([hit.score for hit in hits])
    assert ids(shelf.search("سيارة", weights={"vector": 50})) == ["car", "both"]
    assert ids(shelf.search("سيارة", unit="root+vector")) == ["both", "car"]
    assert ids(shelf.search("سيارة", unit="root")) == ["both"]
    assert shelf.search_many(["سيارة", "سيارة"]) == [hits, hits]


@pytest.mark.parametrize("unit", ["vector", "all"])
def test_operators_and_filters_restrict_it(shelf, unit):
    def found(query, **options):
        hits = shelf.search(parse_query(query), unit=unit, **options)
        assert hits.total == len(hits)
        return set(ids(hits))

    assert found("سيارة", where={"year": 1990}) == found("سيارة year:..1995") == found("سيارة +سريعة") == {"car"}
    assert "car" not in found("سيارة -سريعة")
    assert found("سيارة", match="all") == found('"سيارة الطبيب"') == {"both"}
    assert found("*") == {"car", "both", "doctor", "sea"}
    assert len(found("سيارة", group="kind") & {"car", "both"}) == 1


def test_a_sorted_search_goes_by_words(shelf):
    assert ids(shelf.search("سيارة", sort="year")) == ["both"]
    for options in ({"sort": "year"}, {"expand": True}, {"weights": {"term": 2}}):
        with pytest.raises(InputError):
            shelf.search("سيارة", unit="vector", **options)
    with pytest.raises(InputError, match="cluster ranks plain words only"):
        shelf.search_many(["سيارة"], scheduler="unused")


def test_rescoring_follows_it(shelf):
    hits = shelf.search("سيارة", expand=True, rerank=lambda query, texts: [99 * ("مركبة" in text) for text in texts])
    assert ids(hits) == ["car", "both"] and {"vector", "rerank"} <= arsearch.explain(hits).parts[0].keys()


@pytest.mark.parametrize("seed", range(3))
def test_the_fused_ranking_is_that_of_scoring_every_document(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(nearness, "FIRST_DEPTH", nearness.NEIGHBOURS)
    monkeypatch.setattr(nearness, "GROWTH", 2)
    rng = random.Random(seed)
    documents = [random_document(rng, str(number)) for number in range(150)]
    index = arsearch.build_index(documents[:100], tmp_path / "grown", embed=hashed)
    index.add(documents[90:])
    index.delete(["3", "120"])
    fresh = arsearch.build_index(list(index), tmp_path / "fresh", embed=hashed)
    for _ in range(10):
        query, k = random_query(rng), rng.choice([1, 5, 30])
        options = {"where": rng.choice([None, {"year": {"gte": 1992}}]), "strict": True}
        words = dict(ranking(index.search(query, 999, weights={"vector": 0}, **options)))
        cosines = dict(ranking(index.search(query, 999, "vector", **options)))
        scale = nearness.WEIGHT * (max(words.values(), default=0) or 1)
        matches = {*words, *[name for name in cosines if cosines[name] > 0][: nearness.NEIGHBOURS]}
        expected = sorted(((np.float32(words.get(n, 0) + scale * cosines[n]), n) for n in matches), reverse=True)
        hits = index.search(query, k, **options)
        assert [(hit.score, hit.id) for hit in hits] == expected[:k] and hits.total == len(matches)
        assert ranking(hits) == ranking(fresh.search(query, k, **options))


@pytest.mark.parametrize("dimensions", [384, 3072])
def test_bytes_keep_a_cosine_to_two_places(dimensions):
    rows = np.random.default_rng(0).normal(size=(500, dimensions)) + 0.5
    exact, codes = rows @ rows[0] / np.linalg.norm(rows, axis=1) / np.linalg.norm(rows[0]), quantised(rows)
    assert np.abs(Vectors.of(codes).cosines(codes[0], np.arange(500)) - exact).max() < 0.003


def test_the_model_reads_the_searched_fields_without_vowels(build):
    model, record = Topics(), {"id": "a", "title": "ٱلْبَحْرُ", "text": "مُحِيـــطٌ", "author": "سيبويه", "shelf": "سري"}
    build(record, fields="title,text,author", embed=model).search("بَحْرٌ")
    assert model.read == ["البحر محيط سيبويه", "بحر"] and for_model("ﻻَ\u200f  شك") == "لا شك"


def test_no_text_is_embedded_twice(build):
    model = Topics()
    index = build(*SHELF, embed=model)
    for number in range(9):
        index.add([{"id": str(number), "text": f"بحر {number}"}])
    index.add([SHELF[0] | {"year": 1991}])
    index.delete([str(number) for number in range(8)])
    assert index.info()["segments"] < 5
    arsearch.rebuild_index(index.path, units="term")
    assert len(model.read) == 13 and max(Counter(model.read).values()) == 1
    index = arsearch.open_index(index.path, embed=model)
    assert ids(index.search("محيط", 2, "vector")) == ["sea", "8"] and index.units == ("term", "vector")


def test_a_changed_file_costs_only_its_changed_records(tmp_path):
    model, file = Topics(), tmp_path / "shelf.jsonl"
    for records in (SHELF, [*SHELF[:3], {"id": "sea", "text": "بحر"}]):
        file.write_text("\n".join(map(json.dumps, records)))
        arsearch.index_files(file, tmp_path / "index", embed=model)
    assert model.read[4:] == ["بحر"]


def test_rebuild_adds_changes_and_removes_vectors(build):
    path = build(*SHELF).path
    with pytest.raises(InputError, match="no vectors"):
        arsearch.open_index(path).search("بحر", unit="vector")
    arsearch.rebuild_index(path, embed=lambda texts: [[1, 0, 0]] * len(texts))
    arsearch.rebuild_index(path, embed=(model := lambda texts: Topics()(texts)))
    assert arsearch.open_index(path, embed=model).search("بحر", unit="vector")[0].id == "sea"
    with pytest.raises(InputError, match="pass it as embed="):
        arsearch.rebuild_index(path, fields="kind")
    arsearch.rebuild_index(path, embed=False)
    assert arsearch.open_index(path).info()["embed"] is None
    assert not any(part.segment.has_vectors for part in arsearch.open_index(path).snapshot.parts)


def test_without_its_model_an_index_says_that_it_searches_words(shelf):
    index = arsearch.open_index(shelf.path)
    hits = index.search("سيارة")
    assert ids(hits) == ["both"] and [note.kind for note in hits.notes] == ["without_vectors"]
    assert index.info()["embed"] == "function:Topics" and index.delete("sea") == 1
    for refused in (lambda: index.search("سيارة", unit="vector"), lambda: index.add([{"id": "new", "text": "بحر"}])):
        with pytest.raises(InputError, match="function Topics: pass it as embed="):
            refused()
    with pytest.raises(InputError, match="vectors of function:Topics"):
        arsearch.open_index(shelf.path, embed=hashed)


def test_a_function_that_changes_its_size_is_refused(build):
    size = [2]
    index = build("بحر", embed=lambda texts: np.ones((len(texts), size[0])))
    size[0] = 3
    for refused in (lambda: index.search("بحر"), lambda: index.add([{"id": "new", "text": "محيط"}])):
        with pytest.raises(InputError, match="vectors of 2 and of 3"):
            refused()
    assert len(arsearch.open_index(index.path)) == 1


@pytest.mark.parametrize("wrong", [None, [1, 2], [[1, 2]], [[1], [1, 2]], [[], []], [[1], [float("inf")]]])
def test_wrong_vectors_leave_no_index(tmp_path, wrong):
    with pytest.raises(InputError, match="a row of up to"):
        arsearch.build_index(SHELF[:2], tmp_path / "index", embed=lambda texts: wrong)
    assert not (tmp_path / "index").exists()


def test_an_empty_index_takes_documents_later(build):
    index = build(embed=Topics())
    assert index.search("بحر") == index.search("بحر", unit="vector") == []
    index.add(SHELF)
    assert ids(index.search("بحر")) == ["sea"]


class Hub:
    """Stands in for the loader of models: one is on this machine only after it has been downloaded."""

    encode_query = encode_document = staticmethod(lambda texts, **_: Topics()(texts))

    def __init__(self):
        self.downloads = []

    def __call__(self, kind, name, local_files_only):
        if not local_files_only:
            self.downloads.append(name)
        elif name not in self.downloads:
            raise InputError("it is not on this machine")
        return self


def test_a_model_is_downloaded_only_when_it_is_named(tmp_path, monkeypatch):
    hub = Hub()
    monkeypatch.setattr(loading, "_loaded", hub)
    monkeypatch.setattr(loading, "_kept", loading._kept.__wrapped__)
    (tmp_path / "shelf.jsonl").write_text("\n".join(map(json.dumps, SHELF)))

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--index", str(tmp_path / "index")])

    assert run("index", str(tmp_path / "shelf.jsonl"), "--embed", "default").exit_code == 0
    assert hub.downloads == [embedder.DEFAULT_EMBEDDER] and embedder.DEFAULT_EMBEDDER in run("info").stdout
    assert json.loads(run("search", "بحر", "--unit", "vector", "-k", "1", "--json").stdout)["id"] == "sea"
    assert "rebuild" in run("index", str(tmp_path / "shelf.jsonl"), "--embed", "other/model").stderr
    hub.downloads.clear()
    assert "Only words were searched" in run("search", "سيارة").stderr
    assert run("search", "بحر", "--unit", "vector").exit_code == 1 and run("rebuild").exit_code == 0
    assert hub.downloads == []


def test_without_the_extra_nothing_is_made(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(arsearch.MissingExtraError, match=r"\[meaning\]"):
        arsearch.build_index(SHELF, tmp_path / "index", embed="some/model")
    assert not (tmp_path / "index").exists()


def test_the_benchmark_has_systems_of_meaning(tmp_path):
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, SHELF)))
    rows = arsearch.benchmark(
        tmp_path,
        queries={"q": "سيارة سريعة"},
        qrels={"q": {"car": 1}},
        systems=["all:bm25", "vector", "all+vector:vector=50", "all:rerank"],
        measures="RR",
        embed=Topics(),
        reranker=lambda query, texts: [99 * ("الطبيب" in text) for text in texts],
        report=tmp_path / "report.html",
    )
    found = {row["unit"]: (row["retrieved"], row["RR"]) for row in rows}
    assert found["all"][0] == 2 and found["vector"] == (4, 1)
    assert found["all+vector:vector=50"] == (2, 1) and found["all:rerank"] == (2, 0.5)
    assert "function:Topics" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_baselines_read_the_fields_that_the_index_searches(build):
    index = build({"id": "a", "text": "كتاب", "author": "الجاحظ", "shelf": "دمشق"}, fields="text,author")
    judged = {"queries": {"author": "الجاحظ", "shelf": "دمشق"}, "qrels": {"author": ["a"], "shelf": ["a"]}}
    rows = arsearch.benchmark(index=index, systems=["term", "light10", "whoosh", "term:stop=none"], **judged)
    assert {row["recall"] for row in rows} == {0.5}
