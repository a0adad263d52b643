import random

import pytest
import trees
from corpora import assert_same_rankings, random_document, random_query, ranking

import arsearch
from arsearch.indexing import builder


@pytest.mark.parametrize("seed", range(4))
def test_any_history_ranks_as_a_fresh_build(seed, build, monkeypatch):
    rng = random.Random(seed)
    live = {name: random_document(rng, name) for name in map(str, range(12))}
    with monkeypatch.context() as patch:
        patch.setattr(builder, "BATCH_DOCUMENTS", 5)
        patch.setattr(builder, "SEGMENT_DOCUMENTS", 10 if seed % 2 else 1000)
        index = build(*live.values())
        for _ in range(14):
            names = rng.sample([str(number) for number in range(60)], rng.randint(1, 8))
            if rng.random() < 0.35:
                assert index.delete(names) == sum(live.pop(name, None) is not None for name in names)
            else:
                live |= {name: random_document(rng, name) for name in names}
                index.add(live[name] for name in names)
    reopened, fresh = arsearch.open_index(index.path), build(*live.values())
    assert {document.id: document for document in reopened} == live
    queries = [random_query(rng) for _ in range(8)]
    assert_same_rankings(reopened, fresh, queries)
    typed = [arsearch.parse_query(trees.random_query(rng).text + rng.choice(["", " كتاب"])) for _ in range(12)]
    assert_same_rankings(reopened, fresh, typed)
    assert reopened.info()["fields"] == fresh.info()["fields"]
    for query in typed:
        hits, expected = (index.search(query, sort="author", group="year") for index in (reopened, fresh))
        assert (hits, hits.total, hits.facets("author")) == (expected, expected.total, expected.facets("author"))
    assert reopened.phrases() == fresh.phrases()
    for query in queries:
        assert ranking(reopened.search(query, expand=True)) == ranking(fresh.search(query, expand=True))


def test_segments_merge_by_themselves(build):
    index = build("أول")
    for number in range(30):
        index.add([{"id": f"n{number}", "text": "نص قصير"}])
    assert len(index) == 31 and len(list(index.path.glob("*.segment"))) == index.info()["segments"] < 5


def test_hits_and_readers_keep_their_snapshot(build):
    index = build({"id": "a", "title": "قديم", "text": "النص القديم", "n": 1})
    reader, hits = arsearch.open_index(index.path), index.search("النص")
    index.delete("a")
    index.close()
    assert (hits[0].id, hits[0].snippet, hits[0].metadata, hits.total) == ("a", "النص القديم", {"n": 1}, 1)
    assert len(reader.search("النص")) == 1
    assert reader.refresh() and len(reader) == 0 and not reader.refresh()
    assert reader.search("النص", model="cosine") == [] and reader.phrases() == [] and reader.get("a") is None


def test_two_handles_do_not_lose_each_other_s_commits(build):
    one = build("أول")
    other = arsearch.open_index(one.path)
    one.add([{"id": "a", "text": "نص"}])
    other.add([{"id": "b", "text": "نص"}])
    assert {document.id for document in other} == {"0", "a", "b"}


def test_rebuild_clears_deleted_text_and_changes_units(build):
    index = build("سرية ZZSECRET", *["نص عادي"] * 9, units="term")
    index.delete(["0"])
    assert any(b"ZZSECRET" in path.read_bytes() for path in index.path.iterdir())
    assert arsearch.rebuild_index(index.path, units="term,root") == 9
    assert not any(b"zzsecret" in path.read_bytes().lower() for path in index.path.iterdir())
    assert arsearch.open_index(index.path).units == ("term", "root")


@pytest.mark.parametrize(
    "documents",
    [[{"id": "a", "text": "نص"}] * 2, [{"id": "a", "text": "نص"}, {"text": "نص"}], "corpus.jsonl", [None]],
)
def test_a_failed_build_changes_nothing(documents, build, tmp_path):
    index = build("قديم")
    before = {path.name: path.read_bytes() for path in index.path.iterdir()}
    for path in (index.path, tmp_path / "new"):
        with pytest.raises(arsearch.InputError):
            arsearch.build_index(documents, path, overwrite=True)
    assert {path.name: path.read_bytes() for path in index.path.iterdir()} == before
    assert not (tmp_path / "new").exists()


def test_an_index_is_replaced_only_when_asked(build):
    path = build("قديم").path
    with pytest.raises(arsearch.InputError, match="overwrite"):
        arsearch.build_index([{"id": "a", "text": "جديد"}], path)
    assert [d.text for d in arsearch.build_index([{"id": "a", "text": "جديد"}], path, overwrite=True)] == ["جديد"]


def test_a_folder_of_other_files_is_never_written(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(arsearch.InputError, match="not an arsearch index"):
        arsearch.build_index([{"id": "a", "text": "نص"}], tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]
