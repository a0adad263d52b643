"""Run each default model once. This needs the meaning extra and downloads, so pytest collects it only by its name."""

import json

import pytest
from click.testing import CliRunner

import arsearch
from arsearch.cli import main

DOCUMENTS = [
    {"id": "doctor", "text": "يُعَالِجُ الطَّبِيبُ المَرْضَى فِي المُسْتَشْفَى"},
    {"id": "football", "text": "فاز الفريق في مباراة كرة القدم"},
    {"id": "list", "text": "عاصمة مصر القديمة وعاصمة العراق وعاصمة سوريا"},
    {"id": "answer", "text": "القاهرة هي عاصمة جمهورية مصر العربية وأكبر مدنها وأكثرها سكانا"},
]


def search(index, *arguments):
    result = CliRunner().invoke(main, ["search", *arguments, "--json", "--index", str(index.path)])
    assert result.exit_code == 0 and not result.stderr, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_embedder_finds_a_text_that_shares_no_word(build):
    index = build(*DOCUMENTS, embed=True)
    assert index.search("الرعاية الصحية", weights={"vector": 0}, strict=True) == []
    for unit in ("vector", "all"):
        assert search(index, "الرعاية الصحية", "--unit", unit, "--strict")[0]["id"] == "doctor"


def test_the_reranker_finds_the_answer(build):
    index = build(*DOCUMENTS)
    assert search(index, "ما هي عاصمة مصر؟")[0]["id"] == "list"
    assert search(index, "ما هي عاصمة مصر؟", "--rerank")[0]["id"] == "answer"


def test_a_folder_without_a_model_is_refused(build, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(arsearch.InputError, match="cannot load the model"):
        build(*DOCUMENTS, embed=tmp_path / "empty")
