"""Time the default keyphrase method beside YAKE, in a warm process: keyphrase_speed.py DOCUMENTS.jsonl

Each run is on a new thread, which has met none of the documents' words. Needs `pip install yake`.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yake
from peers import read

import arsearch
from arsearch.compute.kernels import pinned

RUNS = 3


def seconds(job: Callable[[], object]) -> float:
    with ThreadPoolExecutor(1) as thread:
        started = time.perf_counter()
        thread.submit(job).result()
        return time.perf_counter() - started


def main(texts: list[str]) -> None:
    extractor = yake.KeywordExtractor(lan="ar", top=10)
    jobs: dict[str, Callable[[], object]] = {
        "YAKE": lambda: [extractor.extract_keywords(text) for text in texts],
        "a call for each document": lambda: [arsearch.extract_keyphrases(text) for text in texts],
        "one call for all": lambda: list(arsearch.extract_keyphrases_many(texts)),
    }
    with pinned(compiled=True):
        best = {name: min(seconds(job) for _ in range(RUNS)) for name, job in jobs.items()}
    for name, taken in best.items():
        print(f"{name}: {taken / len(texts) * 1e3:.2f} ms a document, {best['YAKE'] / taken:.0f} times YAKE's speed")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main([text for _, text in read(Path(sys.argv[1]))])
