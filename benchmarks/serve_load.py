"""Load `arsearch serve` with loopback clients while a writer commits; print errors, throughput and latency.

    python benchmarks/serve_load.py INDEX QUERIES [--seconds 30] [--clients 8] [--facet FIELD ...]

It serves and changes a temporary copy of the index. QUERIES is any file that `arsearch search --queries` reads.
Each search counts its matches by the facets that the page would show, or by those that --facet names.
"""

import argparse
import http.client
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

import arsearch
from arsearch.evaluation.topics import read_topics

DOCUMENTS_PER_COMMIT, SECONDS_BETWEEN_COMMITS = 20, 1.0


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    """Run the command on a free port, and yield that port once it is warm."""
    command = [sys.executable, "-m", "arsearch", "serve", "--index", str(folder), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            for line in server.stderr or ():
                if address := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                    threading.Thread(target=shutil.copyfileobj, args=(server.stderr, sys.stderr), daemon=True).start()
                    yield int(address[1])
                    return
                sys.stderr.write(line)
            raise SystemExit("the server did not start")
        finally:
            server.terminate()


def facets_of(port: int) -> list[str]:
    """Return the fields that the server's page counts by. A server that has no facets names none."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/api/info")
        facets: list[str] = json.load(connection.getresponse()).get("facets", [])
    return facets


def search_until(deadline: float, port: int, queries: list[str], facets: list[str]) -> tuple[list[float], Counter[str]]:
    """Send one search after another; return the latencies of those that succeed, and the errors."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    latencies, errors = list[float](), Counter[str]()
    for query in itertools.cycle(queries):
        if (start := time.perf_counter()) > deadline:
            break
        try:
            connection.request("GET", "/api/search?" + urlencode({"q": query, "k": 10, "facet": facets}, doseq=True))
            response = connection.getresponse()
            body = response.read()
            if response.status != 200:
                errors[f"HTTP {response.status}"] += 1
            elif "hits" not in (answer := json.loads(body)) or list(answer.get("facets", ())) != facets:
                errors["incomplete answer"] += 1
            else:
                latencies.append(time.perf_counter() - start)
        except (OSError, ValueError, http.client.HTTPException) as error:
            errors[type(error).__name__] += 1
            connection.close()
    return latencies, errors


def commit_until(deadline: float, index: arsearch.Index, documents: list[arsearch.Document]) -> int:
    """Replace the documents again and again; return the number of commits."""
    commits = 0
    while time.perf_counter() < deadline:
        index.add(documents)
        commits += 1
        time.sleep(SECONDS_BETWEEN_COMMITS)
    return commits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--facet", action="append", metavar="FIELD")
    options = parser.parse_args()
    queries = list(read_topics(options.queries).values())
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(options.index, Path(temporary, "index"))
        index = arsearch.open_index(folder)
        documents = list(itertools.islice(index, DOCUMENTS_PER_COMMIT))
        index.add(documents)  # The writer loads its kernels before the clock starts.
        with serving(folder) as port, ThreadPoolExecutor(options.clients + 1) as pool:
            facets = list(dict.fromkeys(options.facet or facets_of(port)))
            start = time.perf_counter()
            writer = pool.submit(commit_until, start + options.seconds, index, documents)
            shares = [queries[client :: options.clients] or queries for client in range(options.clients)]
            results = list(pool.map(lambda share: search_until(start + options.seconds, port, share, facets), shares))
            elapsed, commits = time.perf_counter() - start, writer.result()
    latencies = [latency for own, _ in results for latency in own]
    errors = sum((own for _, own in results), Counter[str]())
    print(f"{len(index):,} documents, {options.clients} clients, {elapsed:.1f} s, {commits} commits")
    print(f"facets: {', '.join(facets) or 'none'}")
    print(f"errors: {errors.total()}", *(f"{cause}: {count}" for cause, count in errors.items()), sep="; ")
    if latencies:
        median, p99 = 1000 * np.percentile(latencies, [50, 99])
        print(f"{len(latencies) / elapsed:,.0f} searches a second; median {median:.1f} ms, p99 {p99:.1f} ms")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())
