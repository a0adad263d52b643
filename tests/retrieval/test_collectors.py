import csv
import io
import json

import pytest
from click.testing import CliRunner

import arsearch
from arsearch import parse_query, sample
from arsearch.cli import main


@pytest.fixture
def books(tmp_path):
    """Two books of pages, cut into passages."""
    pages = [
        ("a", 1, "دخل ابن خلدون مصر. ثم رحل ابن خلدون إلى دمشق"),
        ("a", 2, "=لقي ابن خلدون الملك"),
        ("b", 1, "كتب ابن خلدون"),
    ]
    rows = ({"id": f"{b}#page={n}", "text": text, "parent": b, "page": n, "year": 1380 + n} for b, n, text in pages)
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arsearch.index_files(tmp_path / "pages.jsonl", tmp_path / "index", options=arsearch.ReadOptions(passages=6))
    return arsearch.open_index(tmp_path / "index")


def run(index, *arguments):
    result = CliRunner().invoke(main, [*arguments, "--index", str(index.path)])
    assert result.exit_code == 0, result.output
    return result


def test_passages_of_pages_group_under_their_book(books):
    for hits in (books.search("خلدون", group="parent"), *books.search_many(["خلدون"], group="parent")):
        assert ({hit.id[0]: hit.group_size for hit in hits}, hits.total) == ({"a": 3, "b": 1}, 2)
    assert books.search("خلدون", group="parent", sort="-page")[0].id == "a#page=2#1"


def test_the_concordance_has_every_mention_in_order(books):
    lines = list(books.concordance(parse_query('"ابن خلدون"'), context=9))
    assert [(line.page, line.before, line.match, line.after) for line in lines] == [
        (1, "دخل ", "ابن خلدون", " مصر. "),
        (1, "ثم رحل ", "ابن خلدون", " إلى دمشق"),
        (2, "=لقي ", "ابن خلدون", " الملك"),
        (1, "كتب ", "ابن خلدون", ""),
    ]
    assert all(books.get(line.id).text[line.start : line.end] == line.match for line in lines)
    assert [(line.before, line.after) for line in books.concordance("رحل", context=5)] == [("ثم ", " ابن")]


def test_the_commands(books):
    rows = list(
        csv.DictReader(io.StringIO(run(books, "concordance", "+لقي", "--csv").stdout_bytes.decode("utf-8-sig")))
    )
    assert [(row["before"], row["match"], row["page"]) for row in rows] == [("'=", "لقي", "2")]
    assert [json.loads(line)["start"] for line in run(books, "concordance", "خلدون", "--json").stdout.splitlines()] == [
        8,
        11,
        9,
        8,
    ]
    assert "4 occurrences" in run(books, "concordance", "خلدون").stderr
    printed = run(books, "search", "خلدون", "--sort", "-year", "--group", "parent", "--facet", "year", "--json").stdout
    first, second, *facets = map(json.loads, printed.splitlines())
    assert (first["id"], first["group_size"], second["id"]) == ("a#page=2#1", 3, "b#page=1#1")
    assert facets == [{"facet": "year", "value": 1381, "count": 3}, {"facet": "year", "value": 1382, "count": 1}]
    assert "The fields are: id, text, page" in run(books, "search", "shelf:1..3").stderr
    assert ["year", "number", "4", "no"] in map(str.split, run(books, "info").stdout.splitlines())


@pytest.mark.parametrize("options", [{"sort": "year"}, {"match": "all"}, {"where": {"page": 1}}, {"group": "parent"}])
def test_a_cluster_refuses_what_it_cannot_collect(options, books):
    with pytest.raises(arsearch.InputError, match="plain words only"):
        books.search_many(["خلدون"], scheduler="tcp://127.0.0.1:9", **options)


def test_on_real_text_a_phrase_has_as_many_lines_as_a_search_of_the_string_finds(build):
    documents = [json.loads(line) for line in sample.CORPUS.read_text(encoding="utf-8").splitlines()]
    lines = [line for line in build(*documents).concordance(parse_query('="الطاقة الشمسية"')) if line.field == "text"]
    spelt = sum(f" {document['text']}".count(" الطاقة الشمسية") for document in documents)
    assert len(lines) == spelt > 3
