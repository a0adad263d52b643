import re
import shutil
import socket

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import arsearch
from arsearch.cli import main
from arsearch.web import api
from arsearch.web.app import STATIC, create_app
from arsearch.web.server import warm_up


def client_of(index, **options):
    return TestClient(create_app(index, **options), base_url="http://localhost:8000")


@pytest.fixture(scope="module")
def client(small_index):
    return client_of(small_index)


def get(client, endpoint, **parameters):
    response = client.get(f"/api/{endpoint}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize("options", [{}, {"k": 3, "offset": 2}, {"unit": "term+phrase", "model": "cosine"}])
def test_search_gives_the_librarys_hits(client, small_index, options):
    query = "السفن الطاقة -الميت"
    hits, answer = small_index.search(arsearch.parse_query(query), **options), get(client, "search", q=query, **options)
    fields = ("rank", "id", "score", "title", "snippet")
    assert hits and answer["total"] == hits.total
    assert [[hit[f] for f in fields] for hit in answer["hits"]] == [[getattr(h, f) for f in fields] for h in hits]


def test_the_other_endpoints(client, small_index):
    assert get(client, "search", q="الشمسبة")["suggestion"] == "الشمسية"
    assert get(client, "search") == {"hits": [], "total": 0, "facets": {}, "notes": [], "suggestion": None}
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
    assert get(client, "search", q="=زرافة") == {
        "hits": [],
        "total": 0,
        "facets": {},
        "notes": [],
        "suggestion": "=زرافق",
    }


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


def test_a_port_in_use_is_one_line(small_index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--index", str(small_index.path), "--port", port])
    assert result.exit_code == 1
    assert f"port {port}" in result.stderr and result.stderr.count("\n") == 1


def test_the_search_command_suggests_only_without_hits(small_index):
    def notes(query):
        return CliRunner().invoke(main, ["search", "--index", str(small_index.path), query]).stderr

    assert "Did you mean: الطاقة" in notes("hg'hrm")
    assert notes("مصر hg'hrm") == ""
