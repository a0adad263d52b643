"""Time each Python call, HTTP route and command on ten documents of a corpus, a tenth of it, and all of it.

features.py CORPUS.jsonl [python] [http] [commands]
"""

import http.client
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

from compare import sample_queries
from growth import Timings, mean_ms, print_table
from peers import read
from serve_load import serving

import arsearch
from arsearch import parse_query
from arsearch.compute.kernels import pinned
from arsearch.retrieval.results.hits import hit_record

QUERIES, RUNS = 100, 3


class Sample(NamedTuple):
    """The start of the corpus, indexed, with queries from its text."""

    size: int
    corpus: Path
    index: Path
    queries: list[str]
    ids: dict[str, str]  # A document that each query finds.

    @classmethod
    def of(cls, corpus: Path, size: int, folder: Path) -> Sample:
        own, path = folder / f"{size}.jsonl", folder / f"index-{size}"
        with own.open("w", encoding="utf-8") as file:
            for number, (name, text) in enumerate(itertools.islice(read(corpus), size)):
                print(json.dumps({"_id": name, "text": text, "shelf": number % 10}, ensure_ascii=False), file=file)
        arsearch.index_files(own, path)
        texts = sample_queries(own, 2000)
        ids = {
            q: hits[0].id for q, hits in zip(texts, arsearch.open_index(path).search_many(texts), strict=True) if hits
        }
        return cls(size, own, path, [text for text in texts if text in ids], ids)

    def warm_ms(self, job: Callable[[str], object]) -> float:
        mean_ms(job, self.queries[:QUERIES])
        return mean_ms(job, self.queries[QUERIES : 2 * QUERIES])

    def copied(self) -> Path:
        return Path(shutil.copytree(self.index, tempfile.mkdtemp(dir=self.index.parent), dirs_exist_ok=True))


def time_python(sample: Sample) -> Timings:
    index = arsearch.open_index(sample.copied())
    calls: dict[str, Callable[[str], object]] = {
        "Default ranking, top 10": index.search,
        "With every field of each hit, and the total": lambda q: ((h := index.search(q)).total, [*map(hit_record, h)]),
        "Cosine on terms": lambda q: index.search(q, unit="term", model="cosine"),
        "k = 1,000": lambda q: index.search(q, 1000),
        "Quoted phrase": lambda q: index.search(parse_query(f'"{q}"')),
        "Prefix": lambda q: index.search(parse_query(f"{q[:4]}*")),
        "Filter": lambda q: index.search(q, where={"shelf": (3, 5)}),
        "`expand`": lambda q: index.search(q, expand=True),
        "`explain`": lambda q: arsearch.explain(index.search(q)),
        "`similar`": lambda q: index.similar(sample.ids[q]),
        "`suggest`, with a typo": lambda q: index.suggest(q[:-1] + "ظ"),
        "`complete`": lambda q: index.complete(q[:-1]),
        "`get`": lambda q: index.get(sample.ids[q]),
    }
    yield from ((name, sample.warm_ms(job)) for name, job in calls.items())
    yield "2,000 searches, one at a time", median(mean_ms(index.search, sample.queries) * 2000 for _ in range(RUNS))
    many = median(mean_ms(index.search_many, [sample.queries]) for _ in range(RUNS))
    yield "The same by `search_many`", many * 2000 / len(sample.queries)
    texts = [text for _, text in itertools.islice(read(sample.corpus), 10)]
    batches = [[{"id": f"new {run} {i}", "text": text} for i, text in enumerate(texts)] for run in range(10)]
    yield "`add` 10 documents, then search", mean_ms(lambda new: (index.add(new), index.search(texts[0][:30])), batches)
    yield "`delete` a document", mean_ms(index.delete, [new[0]["id"] for new in batches])


def time_http(sample: Sample) -> Timings:
    with serving(sample.index) as port:
        connection = http.client.HTTPConnection("127.0.0.1", port)

        def get(route: str, **parameters: object) -> None:
            connection.request("GET", f"/api/{route}?{urlencode(parameters)}")
            response = connection.getresponse()
            if (body := response.read()) and response.status != 200:
                sys.exit(body.decode())

        routes: dict[str, Callable[[str], object]] = {
            "`/api/search`": lambda q: get("search", q=q),
            "`/api/search`, k = 100": lambda q: get("search", q=q, k=100),
            "`/api/complete`": lambda q: get("complete", q=q[:-1]),
            "`/api/document`": lambda q: get("document", id=sample.ids[q], q=q),
            "`/api/similar`": lambda q: get("similar", id=sample.ids[q]),
            "`/api/info`": lambda _: get("info"),
        }
        yield from ((name, sample.warm_ms(job)) for name, job in routes.items())


def time_commands(sample: Sample) -> Timings:
    def run(arguments: list[str | Path]) -> None:
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)

    def command(*arguments: str | Path, index: Path | None = sample.index) -> list[str | Path]:
        return ["-m", "arsearch", arguments[0], *(["--index", index] if index else []), *arguments[1:]]

    copy, texts = sample.copied(), list(dict.fromkeys(sample.queries))[:QUERIES]
    topics, judgments, new = (copy.with_suffix(suffix) for suffix in (".tsv", ".qrels", ".txt"))
    topics.write_text("".join(f"q{i}\t{text}\n" for i, text in enumerate(texts)), encoding="utf-8")
    judgments.write_text("".join(f"q{i} 0 {sample.ids[text]} 1\n" for i, text in enumerate(texts)), encoding="utf-8")
    new.write_text(" ".join(texts), encoding="utf-8")
    commands = {
        '`python -c "import numpy, click"`': [["-c", "import numpy, click"]] * 10,
        "`search`": [command("search", "--", text) for text in texts[:10]],
        "`search`, a quoted phrase": [command("search", f'"{text}"') for text in texts[:10]],
        "`search`, with a filter": [command("search", f"shelf:3 {text}") for text in texts[:RUNS]],
        "`search`, with a typo and no hits": [command("search", "مستشفظ")],
        "`search --queries`, 100": [command("search", "--queries", topics)],
        "`analyze` a sentence": [command("analyze", "--", text, index=None) for text in texts[:RUNS]],
        "`keyphrases` of a page": [command("keyphrases", new, index=None)],
        "`info`": [command("info")],
        "`check`": [command("check")],
        "`postings`": [command("postings", "كتاب")],
        "`phrases`": [command("phrases")],
        "`export`": [command("export")],
        "`bench`, 100 queries, 12 systems": [command("bench", "--queries", topics, "--qrels", judgments)],
        "`index`": [command("index", sample.corpus, index=copy.with_suffix(".new"))],
        "`index`, unchanged": [command("index", sample.corpus, index=copy)],
        "`index`, one more file": [command("index", new, index=copy)],
        "`delete`": [command("delete", "--", sample.ids[texts[0]], index=copy)],
        "`rebuild`": [command("rebuild", index=copy)],
    }
    yield from ((name, mean_ms(run, runs)) for name, runs in commands.items())


GROUPS = {"python": time_python, "http": time_http, "commands": time_commands}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(GROUPS):
        sys.exit(__doc__)
    whole = Path(sys.argv[1])
    count = sum(1 for _ in read(whole))
    with tempfile.TemporaryDirectory() as temporary, pinned(compiled=True):
        samples = [Sample.of(whole, size, Path(temporary)) for size in sorted({10, max(count // 10, 10), count})]
        for group in sys.argv[2:] or GROUPS:
            print_table(f"{group}, ms", ((sample.size, GROUPS[group](sample)) for sample in samples))
