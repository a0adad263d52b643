"""Time each kind of search and update on a corpus, and print a Markdown table: features.py CORPUS.jsonl"""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from compare import print_row, sample_queries
from peers import read

import arsearch
from arsearch import parse_query
from arsearch.compute.kernels import pinned
from arsearch.retrieval.hits import hit_record

QUERIES, RUNS = 100, 5


def mean_ms(job: Callable[[str], object], texts: Sequence[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        job(text)
    return (time.perf_counter() - started) / len(texts) * 1e3


def process_ms(*arguments: str | Path) -> float:
    return mean_ms(lambda _: subprocess.run([sys.executable, *arguments], capture_output=True, check=True), [""] * RUNS)


def time_searches(index: arsearch.Index, texts: list[str]) -> None:
    searches: dict[str, Callable[[str], object]] = {
        "Default ranking, top 10": index.search,
        "With every field of each hit, and the total": lambda q: ((h := index.search(q)).total, [*map(hit_record, h)]),
        "Cosine on terms": lambda q: index.search(q, unit="term", model="cosine"),
        "k = 1,000": lambda q: index.search(q, 1000),
        "Quoted phrase": lambda q: index.search(parse_query(f'"{q}"')),
        "Prefix": lambda q: index.search(parse_query(f"{q[:4]}*")),
        "Filter": lambda q: index.search(q, where={"shelf": (3, 5)}),
        "`expand`": lambda q: index.search(q, expand=True),
        "Similar documents": lambda q: [index.similar(hit.id) for hit in index.search(q, 1)],
        "Did you mean": lambda q: index.suggest(q[:-1] + "ظ"),
        "Completion": lambda q: index.complete(q[:-1]),
    }
    for name, job in searches.items():
        mean_ms(job, texts[:QUERIES])
        print_row([name, f"{mean_ms(job, texts[QUERIES : 2 * QUERIES]):.2f}"])
    ratios = [
        mean_ms(index.search, part) * len(part) / mean_ms(lambda _, part=part: index.search_many(part), [""])
        for part in [texts] * RUNS
    ]
    print_row(["`search_many`, times as fast as one query at a time", f"{fmean(ratios):.1f}"])


def main(corpus: Path, folder: Path) -> None:
    texts = sample_queries(corpus, 2000)
    documents = ({"id": name, "text": text, "shelf": number % 10} for number, (name, text) in enumerate(read(corpus)))
    print_row(["Work", "ms"])
    print_row(["---", "--:"])
    with pinned(compiled=True):
        index = arsearch.build_index(documents, folder)
        time_searches(index, texts)
        new = [{"id": f"new {name}", "text": text} for name, text in itertools.islice(read(corpus), 100)]
        print_row(["Add or replace 100 documents", f"{mean_ms(lambda _: index.add(new), [''] * RUNS):.0f}"])
    baseline = process_ms("-c", "import numpy, click")
    print_row(['`python -c "import numpy, click"`', f"{baseline:.0f}"])
    one_shot = fmean(process_ms("-m", "arsearch", "search", "--index", folder, "--", text) for text in texts[:RUNS])
    print_row(["`arsearch search`, the whole process", f"{one_shot:.0f}"])
    print_row(
        ["`arsearch analyze`, the whole process", f"{process_ms('-m', 'arsearch', 'analyze', '--', texts[0]):.0f}"]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary, "index"))
