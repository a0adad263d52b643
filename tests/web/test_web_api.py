import asyncio
import csv
import functools
import io
import json
import multiprocessing
import os
import re
import shutil
import socket
import threading

import httpx2
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import arsearch
from arsearch.cli import main
from arsearch.indexing.units import UNITS
from arsearch.retrieval.assist.causes import written
from arsearch.retrieval.results.hits import hit_record
from arsearch.sources.fields import ReadOptions
from arsearch.web import api
from arsearch.web.app import STATIC, create_app
from arsearch.web.running import Turns
from arsearch.web.server import Server, warm_up


def client_of(index, **options):
    return TestClient(create_app(index, **options), base_url="http://localhost:8000")


@pytest.fixture(scope="module")
def client(small_index):
    return client_of(small_index)


def get(client, endpoint, **parameters):
    response = client.get(f"/api/{endpoint}", params=parameters)
    assert response.status_code == 200, response.text
    # The server sends its answers unchecked, so each one that a test gets is held to its schema here.
    schema = next(route.response_model for route in api.router.routes if route.path == f"/api/{endpoint}")
    assert schema.model_validate_json(response.text).model_dump(mode="json", exclude_unset=True) == response.json()
    return response.json()


@pytest.mark.parametrize("options", [{}, {"k": 3, "offset": 2}, {"unit": "term+phrase", "model": "cosine"}])
def test_search_gives_the_librarys_hits(client, small_index, options):
    query = "السفن الطاقة -الميت"
    hits, answer = small_index.search(arsearch.parse_query(query), **options), get(client, "search", q=query, **options)
    assert hits and answer["total"] == hits.total
    for served, own in zip(answer["hits"], hits, strict=True):
        assert json.loads(json.dumps(hit_record(own))).items() <= served.items()


def test_the_other_endpoints(client, small_index):
    assert get(client, "search", q="الشمسبة")["suggestion"] == "الشمسية"
    assert get(client, "search")["hits"] == []
    assert get(client, "complete", q="الطا", k=1) == {"completions": ["الطاقة"]}
    assert get(client, "similar", id="sun")["hits"][0]["id"] == "atom"
    assert get(client, "info")["documents"] == len(small_index)
    assert str(small_index.path) not in client.get("/api/info").text


def test_an_odd_id_and_markup_come_back_as_they_were(client, small_index, hostile):
    (hit,) = get(client, "search", q="=وبالزيتون")["hits"]
    document = get(client, "document", id=hit["id"], q="=وبالزيتون")
    assert (document["id"], document["title"]) == hostile
    assert document["text"] == small_index.get(hit["id"]).text
    assert [document["text"][start:end] for start, end in document["highlights"]] == ["وبالزَّيتونِ"]


@pytest.fixture(scope="module")
def desk(library):
    return client_of(library, name="مكتبة المدينة")


def ids(answer):
    return [hit["id"] for hit in answer["hits"]]


@pytest.mark.parametrize(
    ("parameters", "found"),
    [
        ({"filter": "author:الجاحظ", "sort": "year"}, ["r0", "r1"]),
        ({"filter": ["author:الجاحظ", "author:المعري"], "sort": "-year"}, ["r2", "r1", "r0"]),
        ({"filter": ["year:1901..1910", "author:الجاحظ"]}, ["r1"]),
        ({"filter": ["year:>1900", "year:<1902"]}, ["r1"]),
        ({"filter": "dc:type:=1..2"}, ["r2"]),
        ({"filter": f"serial:{2**70 + 1}"}, ["r0"]),
        ({"filter": f"serial:{2**70}"}, []),
        ({"q": "البخلاء الحيوان", "match": "all"}, []),
        ({"q": "البخلاء الحيوان", "match": "any", "sort": "year"}, ["r0", "r1"]),
    ],
)
def test_filters_sorting_and_match(desk, parameters, found):
    assert ids(get(desk, "search", **parameters)) == found


def test_facets_groups_and_big_integers(desk):
    answer = get(desk, "search", q="*", facet=["author", "serial", "nothing"], facet_size=2, sort="year")
    assert answer["facets"] == {
        "author": [{"value": "ابن بطوطة", "count": 12}, {"value": "الجاحظ", "count": 2}],
        "serial": [{"value": 2**70 + 1, "count": 1}],
        "nothing": [],
    }
    assert answer["hits"][0]["metadata"]["serial"] == 2**70 + 1
    assert [note["kind"] for note in answer["note_details"]] == ["unknown_field"]
    answer = get(desk, "search", q="القانون", group="parent")
    assert (answer["total"], answer["matches"]) == (1, 11)
    assert [(hit["book"], hit["group_size"]) for hit in answer["hits"]] == [("وثائق/قديمة/نظام.pdf", 11)]


@pytest.mark.parametrize("group", ["", "parent"])
@pytest.mark.parametrize("query", ["رحلة الهند", "القانون الأخير", "الكاتب", "الحيوان القانون"])
def test_related_hits_follow_the_full_ones_and_complete_them(desk, query, group):
    search = functools.partial(get, desk, "search", q=query, group=group)
    pages = [search(match="all", related=True, k=5, offset=offset) for offset in range(0, 25, 5)]
    full, loose = search(match="all", k=100), search(match="any", k=100)
    related = [hit for page in pages for hit in page.get("related", {"hits": []})["hits"]]
    name = (lambda hit: hit["book"] or hit["id"]) if group else (lambda hit: hit["id"])
    taken = set(map(name, full["hits"]))
    assert list(map(name, related)) == [name(hit) for hit in loose["hits"] if name(hit) not in taken]
    assert [hit["rank"] for hit in full["hits"] + related] == list(range(1, loose["total"] + 1))
    assert {page["total"] for page in pages} == {full["total"]}


@pytest.mark.parametrize(
    ("query", "filters", "causes"),
    [
        ("البخلاء في ظغظغظغ", [], [("absent", "ظغظغظغ", "البخلاء", 1)]),
        ('الحيوان author:"أبو تمام"', [], [("absent", 'author:"أبو تمام"', "الحيوان", 1)]),
        ("البخلاء", ["year:1950..", "author:الجاحظ"], [("filter", "year", "البخلاء", 1)]),
        ("البخلاء -الجاحظ", [], [("part", "البخلاء", "-الجاحظ", 25), ("part", "-الجاحظ", "البخلاء", 1)]),
        ("البخلاء", [], []),
    ],
)
def test_an_empty_result_says_why(desk, query, filters, causes):
    answer = get(desk, "search", q=query, filter=filters, match="all", explain=True)
    assert [tuple(cause.values()) for cause in answer["causes"]] == causes


@pytest.mark.parametrize(
    "text", ['-title:="a b"~2', "+ab*", "root:كتب", "(a OR (b AND -c))", "-(a b)", "year:1..2", "*"]
)
def test_a_part_of_a_query_is_written_as_it_was_typed(text):
    assert list(map(written, arsearch.parse_query(text).nodes)) == [text]


def test_a_page_knows_its_neighbours_and_its_book_opens(desk):
    book = "وثائق/قديمة/نظام.pdf"
    place = get(desk, "document", id=f"{book}#page=10")["place"]
    assert list(place.values()) == [book, 10, 11, f"{book}#page=9", f"{book}#page=11"]
    whole = get(desk, "document", id=book, q="القانون")
    assert [piece["page"] for piece in whole["pieces"]] == list(range(1, 12))
    assert [whole["text"][start:end] for start, end in whole["highlights"]] == ["القانون"] * 11
    assert get(desk, "document", id="r0")["place"] is None


def test_passages_join_up_to_their_book(tmp_path):
    text = " ".join(f"هذه الجملة رقم {n} من الكتاب.\n" for n in range(12))
    (tmp_path / "book.jsonl").write_text(json.dumps({"id": "b", "title": "سيرة", "text": text, "year": 1900}))
    arsearch.index_files(tmp_path / "book.jsonl", tmp_path / "index", options=ReadOptions(passages=6))
    whole = get(client_of(arsearch.open_index(tmp_path / "index")), "document", id="b")
    assert (whole["title"], whole["text"], whole["metadata"], len(whole["pieces"])) == (
        "سيرة",
        text,
        {"year": 1900},
        12,
    )


def test_the_concordance_and_its_csv(desk):
    answer = get(desk, "concordance", q="القانون", k=4, offset=8)
    assert ([line["match"] for line in answer["lines"]], answer["has_more"]) == (["القانون"] * 3, False)
    assert get(desk, "concordance", q="القانون", k=10)["has_more"]
    response = desk.get("/api/concordance.csv", params={"q": "الغفران", "filter": "author:المعري"})
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [(row["field"], row["before"]) for row in rows] == [("title", "رسالة "), ("text", "'=SUM(A1) ")]


def test_only_the_servers_owner_chooses_a_reranker(client, small_index):
    def prefer_nuclear(query, texts):
        return [100.0 * ("النووية" in text) for text in texts]

    reranking = client_of(small_index, rerank=prefer_nuclear)
    assert [ids(get(reranking, "search", q="الطاقة", rerank=own))[0] for own in (False, True)] == ["sun", "atom"]
    assert reranking.get("/api/search?q=x&rerank=some/model").status_code == 422
    assert "--rerank" in client.get("/api/search?q=x&rerank=true").json()["detail"]


def test_the_collection_describes_itself(desk):
    info = get(desk, "info")
    assert (info["name"], info["facets"], info["ranges"], info["group"]) == (
        "مكتبة المدينة",
        ["author"],
        ["year", "serial"],
        "parent",
    )
    assert info["examples"] and all(get(desk, "search", q=own, match="all")["total"] for own in info["examples"])


@pytest.mark.parametrize("unit", UNITS)
def test_the_pages_requests_work_with_any_unit_and_with_no_documents(new_index, unit):
    index = new_index(unit)
    client, options = client_of(index), {"match": "all", "related": True, "explain": True}
    assert get(client, "info")["examples"]
    assert ids(get(client, "search", q="الطاقة الشمسية", **options))[0] == "sun"
    index.delete([document.id for document in index])
    assert get(client, "info")["examples"] == get(client, "search", q="الطاقة", **options)["hits"] == []


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("search?q=x&k=1000000000", 422, "k: "),
        ("search?q=x&k=ten", 422, "k: "),
        ("search?q=x&offset=-1", 422, "offset: "),
        ("search?q=" + "x" * 2001, 422, "2000"),
        ("search?q=" + "%2Bx+" * 257, 400, "operators"),
        ("search?q=x&unit=stem", 400, "stem"),
        ("search?q=x&model=lsi", 400, "lsi"),
        ("search?q=x&filters=year:1", 422, "unknown parameter 'filters'"),
        ("info?q=x", 422, "unknown parameter 'q'"),
        ("search?q=x&filter=year", 400, "field:value"),
        ("search?q=x&filter=year:1&filter=year:1..2", 400, "not by both"),
        ("search?q=x&match=most", 422, "match: "),
        ("search?q=x&sort=year&expand=true", 400, "sorted"),
        ("search?q=x&offset=" + "9" * 30, 422, "offset: "),
        ("concordance", 422, "q: "),
        ("concordance.csv?q=x&context=501", 422, "context: "),
        ("complete?q=x&k=21", 422, "k: "),
        ("document", 422, "id: "),
        ("document?id=none", 404, "id"),
        ("similar?id=none", 404, "id"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_why(client, path, status, cause):
    response = client.get(f"/api/{path}")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_it_only_reads_and_serves_only_its_own_files(client):
    assert {client.request(method, "/api/search").status_code for method in ("POST", "PUT", "DELETE")} == {405}
    assert {client.get(path).status_code for path in ("/manifest.json", "/static/%2e%2e/app.py", "/static/")} == {404}


@pytest.mark.parametrize(
    ("host", "status"),
    [("127.0.0.1:81", 200), ("[::1]:81", 200), ("LOCALHOST", 200), ("localhost.example", 400), ("", 400)],
)
def test_the_host_header_is_checked(client, small_index, host, status):
    assert client.get("/api/info", headers={"Host": host}).status_code == status
    assert client_of(small_index, hosts=None).get("/", headers={"Host": host}).status_code == 200


def test_the_pages_name_no_other_origin(client):
    for path in ("/", "/docs"):
        assert "default-src 'self'" in client.get(path).headers["Content-Security-Policy"]
    addresses = {url for file in STATIC.iterdir() for url in re.findall(r"https?://[^\s\"']+", file.read_text("utf-8"))}
    assert addresses == {"http://www.w3.org/2000/svg"}  # A namespace, which nothing fetches.


def test_commits_show_at_once_but_never_within_a_request(new_index, monkeypatch):
    writer = new_index()
    client, parse = client_of(arsearch.open_index(writer.path)), api.parse_query
    writer.add([{"id": "new", "text": "زرافة"}])

    def parse_during_a_commit(text):
        writer.add([{"id": "new", "text": "زرافق"}])
        client.app.state.follower.latest()
        return parse(text)

    with monkeypatch.context() as patch:
        patch.setattr(api, "parse_query", parse_during_a_commit)
        answer = get(client, "search", q="=زرافة")
    assert ([hit["snippet"] for hit in answer["hits"]], answer["suggestion"]) == (["زرافة"], None)
    answer = get(client, "search", q="=زرافة")
    assert (answer["total"], answer["suggestion"]) == (0, "=زرافق")


def test_a_lost_index_is_reported_without_its_path_and_a_new_one_is_served(new_index, caplog):
    index = new_index()
    client = client_of(index)
    shutil.rmtree(index.path)
    response = client.get("/api/search?q=x")
    assert response.status_code == 503
    assert str(index.path) in caplog.text and str(index.path) not in response.text
    arsearch.build_index([{"id": "1", "text": "زرافة"}], index.path)
    assert get(client, "search", q="زرافة")["total"] == 1


@pytest.mark.parametrize("text", ["", "- 1 -", "الطاقة الشمسية نظيفة"])
def test_warming_up_counts_the_words_of_any_index(tmp_path, text, monkeypatch):
    index = arsearch.build_index([{"id": "1", "title": "باب", "text": text}], tmp_path / "index", units="root")
    warm_up(index)
    monkeypatch.delattr("arsearch.retrieval.assist.usage._count")
    assert index.complete("با") == ["باب"]


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses to cut a mapped file")
def test_a_segment_cut_short_between_requests_is_503(new_index):
    index = new_index()
    client = client_of(index)
    assert get(client, "search", q="مصر")["total"] == 1
    os.truncate(index.snapshot.parts[0].segment.file.path, 100)
    paths = ("search?q=مصر", "document?id=sun", "complete?q=ال", "concordance.csv?q=مصر", "info")
    assert {client.get(f"/api/{path}").status_code for path in paths} == {503}


def test_a_slow_request_does_not_hold_up_the_others():
    turns, is_released = Turns(), threading.Event()

    async def both():
        return await asyncio.gather(turns.run(lambda: is_released.wait(60)), turns.run(is_released.set))

    assert asyncio.run(both()) == [True, None]


def test_a_worker_answers_on_the_same_port_and_ends_with_its_server(small_index):
    server = Server(small_index, "127.0.0.1", 0, name="مكتبة", workers=2)
    server.wait_for_workers()
    (worker,) = [own for own in multiprocessing.active_children() if own.name == "arsearch worker"]
    assert httpx2.get(server.url + "api/info", timeout=60, trust_env=False).json()["name"] == "مكتبة"
    server.stop()
    server.run()
    worker.join(60)
    assert worker.exitcode == 0


def test_a_port_in_use_is_one_line(small_index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--index", str(small_index.path), "--port", port])
    assert result.exit_code == 1
    assert f"port {port}" in result.stderr and result.stderr.count("\n") == 1


def test_the_search_command_suggests_only_without_hits(small_index):
    def notes(query):
        return CliRunner().invoke(main, ["search", "--index", str(small_index.path), "--strict", query]).stderr

    assert "Did you mean: الطاقة" in notes("hg'hrm")
    assert notes("مصر hg'hrm") == ""


def topics(texts):
    return [[sum(word in text for word in topic.split()) for topic in ("سيارة مركبة", "طبيب حكيم")] for text in texts]


@pytest.fixture
def embedded(tmp_path):
    documents = [{"id": "car", "text": "مركبة سريعة"}, {"id": "doctor", "text": "طبيب القرية"}]
    return arsearch.build_index(documents, tmp_path / "index", embed=topics)


def test_vectors_are_searched_with_the_function_of_the_index_across_commits(embedded):
    client = client_of(embedded)

    def found(**parameters):
        answer = get(client, "search", q="سيارة", **parameters)
        assert not answer["notes"]
        return [(hit["id"], hit["score"]) for hit in answer["hits"]]

    assert found(unit="vector") == [("car", 1), ("doctor", 0)]
    embedded.add([{"id": "both", "text": "سيارة الحكيم"}])
    assert found(unit="vector") == [("car", 1), ("both", pytest.approx(0.5**0.5)), ("doctor", 0)]
    assert found() == [(hit.id, hit.score) for hit in embedded.search("سيارة")]
    assert found(offset=1) == found()[1:] and [name for name, _ in found()] == ["both", "car"]


def test_without_its_function_an_index_of_vectors_is_searched_by_words_and_says_so(embedded):
    client = client_of(arsearch.open_index(embedded.path))
    answer = get(client, "search", q="مركبة")
    assert [hit["id"] for hit in answer["hits"]] == ["car"]
    assert [note["kind"] for note in answer["note_details"]] == ["without_vectors"]
    assert client.get("/api/search", params={"q": "مركبة", "unit": "vector"}).status_code == 400
