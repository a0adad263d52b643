import json
import random

import pytest
from click.testing import CliRunner

import arsearch
from arsearch import sample
from arsearch.cli import main
from arsearch.compute.kernels import pinned

WORDS = ["الطاقة", "الشمسية", "المياه", "الجوفية", "حقوق", "الإنسان", "المدرسة", "الكتاب", "التعليم", "العالي"]


@pytest.fixture(autouse=True)
def interpreted():
    with pinned(compiled=False):
        yield


@pytest.fixture(scope="session")
def sample_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "index"
    with pinned(compiled=False):
        arsearch.index_files(sample.CORPUS, folder)
    return {"index": folder, "queries": sample.TOPICS, "qrels": sample.JUDGMENTS}


@pytest.fixture
def make_beir(tmp_path):
    def make(documents, queries, judgments, split="test"):
        folder = tmp_path / "beir"
        (folder / "qrels").mkdir(parents=True)
        for name, texts in (("corpus", documents), ("queries", queries)):
            lines = (json.dumps({"_id": key, "text": text}) + "\n" for key, text in texts.items())
            (folder / f"{name}.jsonl").write_text("".join(lines))
        rows = [("query-id", "corpus-id", "score"), *judgments]
        (folder / "qrels" / f"{split}.tsv").write_text("".join(f"{q}\t{d}\t{g}\n" for q, d, g in rows), "utf-8")
        return folder

    return make


@pytest.fixture
def tied_beir(make_beir):
    """Short documents over ten words, so that ties abound; some ids sort differently once percent-encoded."""
    chance = random.Random(6)
    ids = [f"d{chance.choice(' !#-')}{number}" for number in range(60)]
    documents = {name: " ".join(chance.choices(WORDS, k=chance.randint(1, 3))) for name in ids}
    queries = {f"q {number}": " ".join(chance.choices(WORDS, k=chance.randint(1, 3))) for number in range(25)}
    queries |= {"stop words": "في من", "unknown": "زرافة"}
    judgments = [
        (query, document, chance.choice([-1, 0, 1, 1, 2, 3]))
        for query in queries
        for document in chance.sample([*ids, "absent"], chance.randint(1, 30))
    ]
    return make_beir(documents, queries | {"hopeless": "الكتاب"}, [*judgments, ("hopeless", ids[0], 0)])


@pytest.fixture
def small_beir(make_beir):
    documents = {"a": "الطاقة الشمسية", "b": "الطاقة النووية", "c": "المجموعة الشمسية", "d": "الطاقة", "e": "الكتاب"}
    return make_beir(documents, {"q1": "الطاقة الشمسية", "q2": "في"}, [("q1", "a", 1), ("q1", "b", 1), ("q2", "e", 1)])


@pytest.fixture
def scores(tmp_path_factory):
    """Run one system, and return its exported scores by query and document."""

    def scores(*collection, **options):
        folder = tmp_path_factory.mktemp("runs")
        arsearch.benchmark(*collection, runs=folder, **options)
        (path,) = folder.glob("*.run")
        return {(cells[0], cells[2]): float(cells[4]) for cells in map(str.split, path.read_text("utf-8").splitlines())}

    return scores


@pytest.fixture
def run_cli():
    return lambda *arguments, **options: CliRunner().invoke(main, list(map(str, arguments)), **options)
