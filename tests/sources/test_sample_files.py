from pathlib import Path

from arsearch.sources import find_files, read_documents, read_text

ROOT = Path(__file__).parents[2]


def test_every_topic_is_judged_on_articles_of_the_sample():
    articles, topics = (
        [document.id for _, document in read_documents(find_files([ROOT / path]).files[0])]
        for path in ("arsearch/sample/corpus.jsonl", "queries/topics.tsv")
    )
    judgments = [line.split() for line in read_text(ROOT / "queries/qrels.txt").splitlines()]
    assert len(set(articles)) == len(articles) >= 60
    assert {topic for topic, _, _, grade in judgments if grade == "2"} == set(topics)
    assert {article for _, _, article, _ in judgments} <= set(articles)
