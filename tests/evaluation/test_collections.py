import json
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import arsearch
from arsearch import sample
from arsearch.evaluation.judgments import as_judgments, read_judgments
from arsearch.evaluation.topics import as_topics, read_topics

SUN, BOOK = "الطاقة الشمسية", "الكتاب"
Topic = namedtuple("Topic", "query_id title description")
Qrel = namedtuple("Qrel", "query_id doc_id relevance iteration")


@pytest.mark.parametrize(
    "topics",
    [
        {1: SUN, "2": BOOK},
        {1: {"title": SUN}, 2: {"title": BOOK}},
        [SUN, BOOK],
        [(1, SUN), [2.0, BOOK]],
        [{"_id": "1", "text": SUN}, Topic("2", BOOK, "وصف")],
        pd.DataFrame({"query": [BOOK, SUN], "qid": [2, 1]}),
        pd.DataFrame({"query": [BOOK, SUN], "qid": [2, 1]}).set_index("qid"),
        pd.Series([BOOK, SUN], [2, 1]),
    ],
)
def test_topics_from_memory(topics):
    assert as_topics(topics) == {"1": SUN, "2": BOOK}


@pytest.mark.parametrize(
    "judgments",
    [
        {1: {"a": 1, 7: np.int64(1)}},
        {"1": ["a", 7]},
        [(1, "a", True), (1, 0, 7, 1.0)],
        [Qrel("1", "a", 1, "0"), {"query-id": 1, "corpus-id": 7, "score": 1}],
        pd.DataFrame({"label": [1.0, 1.0], "docno": ["a", "7"], "qid": [1, 1]}),
        pd.DataFrame({"label": [True, True], "docno": ["a", 7], "qid": [1, 1]}).set_index(["qid", "docno"]),
    ],
)
def test_judgments_from_memory(judgments):
    assert as_judgments(judgments) == {"1": {"a": 1, "7": 1}}


@pytest.mark.parametrize(
    ("take", "given", "message"),
    [
        (as_topics, pd.DataFrame({"qid": [1, 2], "query": [SUN, None]}), "queries, item 2: no query or text field"),
        (as_topics, pd.DataFrame({"qid": [1, None], "query": [SUN, BOOK]}), "queries, item 2: the topic has no id"),
        (as_topics, {}, "queries: it holds no topics"),
        (as_topics, 7, "queries: expected a path"),
        (as_judgments, [("q", "d")], "qrels, item 1: expected"),
        (as_judgments, {"q": {"d": 0.5}}, "qrels, item 1: expected .* a whole grade"),
        (as_judgments, pd.DataFrame({"qid": [1], "docno": [pd.NA], "label": [1]}), "qrels, item 1: expected"),
    ],
)
def test_a_fault_in_memory_names_its_item(take, given, message):
    with pytest.raises(arsearch.InputError, match=message):
        take(given)


def test_memory_measures_as_files_do(sample_files, tmp_path):
    topics = pd.DataFrame(read_topics(sample.TOPICS).items(), columns=["qid", "desc"])
    given = {"queries": topics, "topic_fields": "description", "qrels": read_judgments(sample.JUDGMENTS)}
    (row,) = arsearch.benchmark(**sample_files | given, systems="term:bm25", runs=tmp_path, report=tmp_path / "r.html")
    del row["query_ms"]
    assert [row] == arsearch.benchmark(**sample_files, systems="term:bm25")
    assert "SHA-256 of topics" in (tmp_path / "r.html").read_text("utf-8")


def test_a_beir_corpus_is_its_titles_and_texts_alone(make_beir, scores):
    folder = make_beir({}, {"q": SUN}, [("q", "a", 1)])
    records = [{"_id": "a", "text": BOOK, "question": SUN}, {"_id": "b", "title": SUN, "text": BOOK}]
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert list(scores(folder, systems="all:bm25")) == [("q", "b")]
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, records * 2)))
    with pytest.raises(arsearch.InputError, match=r"corpus\.jsonl:3: the id 'a' is also on line 1"):
        arsearch.benchmark(folder)


@pytest.mark.parametrize("system", ["all:bm25", "light10:bm25"])
def test_a_whole_document_scores_as_its_best_passage(sample_files, tmp_path, scores, system):
    arsearch.index_files(sample.CORPUS, tmp_path / "cut", options=arsearch.ReadOptions(passages=15))
    options = sample_files | {"index": tmp_path / "cut", "systems": system}
    of_passages = {q: [f"{d}#1" for d in grades] for q, grades in read_judgments(sample.JUDGMENTS).items()}
    passages, best = scores(**options | {"qrels": of_passages}), {}
    for (query, passage), score in passages.items():
        best.setdefault((query, passage.partition("#")[0]), score)
    assert len(passages) > len(best) and scores(**options) == best
    top = scores(**options, cutoff=3)
    assert [s for (q, _), s in top.items() if q == "q01"] == [s for (q, _), s in best.items() if q == "q01"][:3]


def test_a_beir_corpus_can_be_cut_into_passages(small_beir, run_cli):
    result = run_cli("bench", small_beir, "--passages", 1, "-s", "term:bm25", "-s", "phrase:bm25", "--json")
    assert [json.loads(line)["recall"] for line in result.stdout.splitlines()] == [0.5, 0]
    assert "whole documents" in result.stderr


@pytest.mark.parametrize(("judged", "hits"), [("b", ["b"]), ("b#p2", ["b#p1", "b#p2"])])
def test_passages_of_pages_stand_for_whichever_is_judged(build, scores, judged, hits):
    pieces = [
        {"id": f"b#p{page}#{n}", "text": BOOK, "parent": f"b#p{page}", "source_parent": "b"}
        for page in (1, 2)
        for n in (1, 2)
    ]
    found = scores(index=build(*pieces, SUN), queries=[BOOK], qrels={1: [judged, "4"]}, systems="term:bm25")
    assert sorted(document for _, document in found) == hits
