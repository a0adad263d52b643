"""Time first commands, with an empty cache, against the same commands with a prepared one.

    python benchmarks/cold_start.py CORPUS [--rounds 3]

It prints the median wall-clock and CPU seconds. CPU time leaves out a worker that the command ends as it exits.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from arsearch import export_documents, sample


def seconds(cache: Path, *arguments: object) -> tuple[float, float]:
    """Run a command; return its wall-clock and CPU time."""
    command = [sys.executable, "-m", "arsearch", *map(str, arguments)]
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, env=os.environ | {"ARSEARCH_CACHE": str(cache)}, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        warm, index, small = (Path(temporary, name) for name in ("warm", "index", "small"))
        print("prepare: {:.1f} s, {:.1f} s of CPU".format(*seconds(warm, "prepare")))
        seconds(warm, "index", options.corpus, "--index", index)
        seconds(warm, "index", sample.CORPUS, "--index", small)
        judged = ("--queries", sample.TOPICS, "--qrels", sample.JUDGMENTS)
        many = Path(temporary, "queries.tsv")
        texts = (document.text.split()[:4] for document in islice(export_documents(index), 2000))
        many.write_text(
            "".join(f"{number}\t{' '.join(words)}\n" for number, words in enumerate(texts) if words), "utf-8"
        )
        commands = {
            "index": lambda scratch: ("index", options.corpus, "--index", scratch / "index"),
            "search": lambda _: ("search", "الطاقة الشمسية", "--index", index),
            "2,000 searches": lambda _: ("search", "--queries", many, "--index", index),
            "bench the sample": lambda _: ("bench", "--index", small, *judged),
            "demo": lambda _: ("demo",),
        }
        print(f"{'':18}{'cold':>8}{'warm':>8}{'extra':>8}{'cold CPU':>10}{'warm CPU':>10}")
        for name, arguments in commands.items():
            rounds = []
            for _ in range(options.rounds):
                with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as later:
                    cold = seconds(Path(first, "cache"), *arguments(Path(first)))
                    rounds.append((*cold, *seconds(warm, *arguments(Path(later)))))
            cold_wall, cold_cpu, warm_wall, warm_cpu = map(statistics.median, zip(*rounds, strict=True))
            extra = cold_wall - warm_wall
            print(f"{name:18}{cold_wall:8.1f}{warm_wall:8.1f}{extra:8.1f}{cold_cpu:10.1f}{warm_cpu:10.1f}", flush=True)


if __name__ == "__main__":
    main()
