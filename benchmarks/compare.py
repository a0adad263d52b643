"""Compare arsearch with Tantivy, Lucene and bm25s, and print a Markdown table.

    compare.py speed CORPUS.jsonl [ENGINE...]     records with _id, title and text
    compare.py quality COLLECTION...              BEIR folders

Needs the `peers` extra. Lucene takes part where Debian's liblucene8-java and libgoogle-gson-java are installed.
"""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, median, quantiles

from peers import read

HERE, JAVA_LIBRARIES = Path(__file__).parent, Path("/usr/share/java")
JARS = [
    jar
    for name in ("lucene-core-8*", "lucene-analyzers-common-8*", "gson")
    for jar in JAVA_LIBRARIES.glob(f"{name}.jar")
]
PEERS = ["tantivy", "bm25s", *(["lucene"] if len(JARS) >= 3 else [])]
ROUNDS, WARM_UP, TIMED, QUERY_LENGTHS = 3, 1000, 1000, (1, 2, 2, 3, 3, 4, 6, 8)


def command(engine: str, job: str, file: Path, folder: Path) -> list[str | Path]:
    if engine == "lucene":
        classes = folder.parent / "classes"
        path = os.pathsep.join(map(str, [*JARS, classes]))
        if not classes.exists():
            subprocess.run(["javac", "-cp", path, "-d", classes, HERE / "LucenePeer.java"], check=True)
        return ["java", "-Dfile.encoding=UTF-8", "-cp", path, "LucenePeer", job, file, folder]
    if engine.startswith("arsearch") and job == "build":
        units = "term" if engine == "arsearch-term" else "all"
        return [sys.executable, "-m", "arsearch", "index", file, "--index", folder, "--units", units]
    return [sys.executable, HERE / "peers.py", engine, job, file, folder]


def build(engine: str, corpus: Path, folder: Path) -> tuple[float, int]:
    """Return the whole process's seconds, and its peak memory in MB."""
    folder.mkdir()
    arguments, started = command(engine, "build", corpus, folder), time.perf_counter()
    with subprocess.Popen(arguments) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{engine} could not build its index")
    return time.perf_counter() - started, usage.ru_maxrss >> 10


def search(engine: str, queries: Path, folder: Path) -> list[tuple[float, list[str]]]:
    return list(map(json.loads, subprocess.check_output(command(engine, "search", queries, folder)).splitlines()))


def sample_queries(corpus: Path, count: int) -> list[str]:
    """Return runs of one to eight words from the text."""
    rng = random.Random(0)
    numbers, queries = rng.choices(range(sum(1 for _ in read(corpus))), k=count), []
    wanted = {number: numbers.count(number) for number in numbers}
    for number, (_, text) in enumerate(read(corpus)):
        for _ in range(wanted.get(number, 0)):
            words, length = text.split(), rng.choice(QUERY_LENGTHS)
            start = rng.randrange(max(len(words) - length, 1))
            queries.append(" ".join(words[start : start + length]))
    return rng.sample(queries, count)


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def speed(corpus: Path, engines: Sequence[str], scratch: Path) -> None:
    queries, start = scratch / "queries.jsonl", scratch / "start.jsonl"
    texts = sample_queries(corpus, WARM_UP + TIMED)
    queries.write_text("".join(json.dumps({"_id": "", "text": text}) + "\n" for text in texts))
    with corpus.open("rb") as lines:
        start.write_bytes(b"".join(itertools.islice(lines, 2000)))
    for engine in engines:
        build(engine, start, scratch / f"{engine}-start")  # So that compiled code is cached.
    # The engines take turns, so that a slow spell of the machine is unlikely to hit one of them every time.
    rounds = [[measure(engine, corpus, queries, scratch / engine) for engine in engines] for _ in range(ROUNDS)]
    print_row(["Engine", "Build, s", "Peak memory, MB", "Index, MB", "Mean query, µs", "Median, µs", "p99, µs"])
    print_row(["---", *["--:"] * 6])
    for engine, *own in zip(engines, *rounds, strict=True):
        seconds, memory, *others = zip(*own, strict=True)
        print_row([engine, f"{min(seconds):.1f}", max(memory), *(round(min(figure)) for figure in others)])


def measure(engine: str, corpus: Path, queries: Path, folder: Path) -> tuple[float, ...]:
    seconds, memory = build(engine, corpus, folder)
    size = sum(file.stat().st_size for file in folder.iterdir()) >> 20
    micros = [taken * 1e6 for taken, _ in search(engine, queries, folder)[WARM_UP:]]
    shutil.rmtree(folder)
    return seconds, memory, size, fmean(micros), median(micros), quantiles(micros, n=100)[-1]


def quality(collections: Sequence[Path], scratch: Path) -> None:
    from ir_measures import calc_aggregate, nDCG

    from arsearch.evaluation.judgments import read_judgments

    engines, rows = ["arsearch", "arsearch-expand", *PEERS], []
    print_row(["Collection", *engines])
    print_row(["---", *["--:"] * len(engines)])
    for number, collection in enumerate(collections):
        queries, judgments = collection / "queries.jsonl", read_judgments(collection / "qrels/test.tsv")
        rows.append([])
        for engine in engines:
            build(engine, collection / "corpus.jsonl", scratch / f"{engine}-{number}")
            answers = zip(read(queries), search(engine, queries, scratch / f"{engine}-{number}"), strict=True)
            run = {name: {found: -float(rank) for rank, found in enumerate(ids)} for (name, _), (_, ids) in answers}
            rows[-1].append(calc_aggregate([nDCG @ 10], judgments, run)[nDCG @ 10])
        print_row([collection.name, *(f"{score:.3f}" for score in rows[-1])])
    print_row(["Mean", *(f"{fmean(column):.3f}" for column in zip(*rows, strict=True))])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        match sys.argv[1:]:
            case ["speed", corpus, *engines]:
                speed(Path(corpus), engines or ["arsearch", "arsearch-term", *PEERS], Path(temporary))
            case ["quality", *folders] if folders:
                quality([Path(folder) for folder in folders], Path(temporary))
            case _:
                sys.exit(__doc__)
