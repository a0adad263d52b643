"""Measure what reranking and vectors add to the default ranking, on a fixed sample of each BEIR folder's queries.

    python benchmarks/meaning.py COLLECTION... [--queries 100] [--seed 0] [--embed MODEL] [--reranker MODEL]

It needs the meaning extra, downloads the two models, and prints the table of docs/meaning.md.
"""

import argparse
import random
from pathlib import Path

import numpy as np

import arsearch
from arsearch.evaluation.collection import open_collection
from arsearch.evaluation.layout import Table
from arsearch.evaluation.tables import as_markdown
from arsearch.meaning.embedder import EmbedChoice
from arsearch.meaning.reranker import RerankChoice

DEFAULT, OTHERS = "all:bm25", ("all:expand", "all:rerank", "all+vector", "vector")


def measure(folder: Path, queries: int, seed: int, embed: EmbedChoice, reranker: RerankChoice) -> list[float]:
    """Return the default's nDCG@10, and then each other system's gain on it."""
    with open_collection(folder, embed=embed) as collection:
        sample = random.Random(seed).sample(sorted(collection.queries), min(queries, len(collection.queries)))
        default, *others = arsearch.benchmark(
            index=collection.index,
            queries={query: collection.queries[query] for query in sample},
            qrels={query: collection.judgments[query] for query in sample},
            systems=[DEFAULT, *OTHERS],
            baseline=DEFAULT,
            cutoff=10,
            reranker=reranker,
        )
    return [default["ndcg@10"], *(row["difference"] for row in others)]


def table(results: dict[str, list[float]]) -> Table:
    results = results | {"Mean": np.mean(list(results.values()), axis=0).tolist()}
    rows = [[name, f"{own[0]:.3f}", *(f"{gain:+.3f}" for gain in own[1:])] for name, own in results.items()]
    return Table(["Collection", "all", *OTHERS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collections", nargs="+", type=Path, metavar="COLLECTION")
    parser.add_argument("--queries", type=int, default=100, help="from each collection")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--embed", default=True, metavar="MODEL")
    parser.add_argument("--reranker", default=True, metavar="MODEL")
    options = vars(parser.parse_args())
    folders = options.pop("collections")
    print(as_markdown(table({folder.name: measure(folder, **options) for folder in folders})))


if __name__ == "__main__":
    main()
