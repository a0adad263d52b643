"""Check that the default ranking's weights are not overfitted: weights.py COLLECTION...

For each BEIR folder in turn, the weights are tuned on the other collections alone, by coordinate
ascent from equal weights, and scored on the one left out. Prints nDCG@10 beside the shipped weights'.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import arsearch
from arsearch.indexing.channels import CHANNELS, TERM
from arsearch.retrieval.request import Request
from arsearch.sources import find_files, read_documents

CANDIDATES = 100
RANKED = [number for number, channel in enumerate(CHANNELS) if channel.weight]
GRID = (0.0, 0.1, 0.25, 0.5, 0.8, 1.1, 1.5, 2.5, 3.5)
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Collection(NamedTuple):
    scores: np.ndarray  # [query, candidate, channel], at weight 1
    grades: np.ndarray  # [query, candidate]
    shares: np.ndarray  # [query, candidate]: what it keeps of its score, which is less if it has just one word
    ideal: np.ndarray  # [query]

    def ndcg(self, weights: np.ndarray) -> float:
        best = np.argsort(-(self.scores @ weights) * self.shares, axis=1, kind="stable")[:, :10]
        return float(np.mean(np.take_along_axis(self.grades, best, 1) @ DISCOUNTS / self.ideal.clip(1e-9)))


def load(folder: Path, scratch: Path) -> tuple[Collection, np.ndarray]:
    """Return each channel's scores for each query's first documents, and the shipped weights."""
    arsearch.index_files(folder / "corpus.jsonl", scratch)
    searcher = arsearch.open_index(scratch).searcher
    engine, default = searcher.engine, searcher.prepared("all", "bm25")
    shipped = np.array(default.ranking.weights)[RANKED]
    channels = [engine.prepare(default.ranking.only(channel)) for channel in RANKED]
    judged: dict[str, dict[str, int]] = {}
    for row in (folder / "qrels/test.tsv").read_text().splitlines()[1:]:
        query, document, grade = row.split("\t")
        judged.setdefault(query, {})[document] = int(grade)
    texts = {query.id: query.text for _, query in read_documents(find_files([folder / "queries.jsonl"]).files[0])}
    scores, grades = np.zeros((len(judged), CANDIDATES, len(channels))), np.zeros((len(judged), CANDIDATES))
    shares = np.ones_like(grades)
    for number, (query, relevant) in enumerate(judged.items()):
        request = Request(engine, default, texts[query])
        totals, documents = request.best(CANDIDATES)
        if documents:
            parts = [engine.scores_of(channel.scoring, request.located, documents) for channel in channels]
            shares[number, : len(documents)] = totals / np.sum(parts, axis=0).clip(1e-9)
            scores[number, : len(documents)] = np.transpose(parts) / shipped
            grades[number, : len(documents)] = [relevant.get(engine.ids.text(document), 0) for document in documents]
    ideal = [np.pad(sorted(relevant.values(), reverse=True), (0, 10))[:10] @ DISCOUNTS for relevant in judged.values()]
    return Collection(scores, grades, shares, np.array(ideal)), shipped


def tune(collections: list[Collection]) -> np.ndarray:
    weights = np.ones(len(RANKED))
    for place in [place for place, channel in enumerate(RANKED) if channel != TERM] * 3:
        trials = [np.where(np.arange(len(weights)) == place, value, weights) for value in GRID]
        weights = max(trials, key=lambda trial: sum(collection.ndcg(trial) for collection in collections))
    return weights


def main(folders: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        collections, weights = zip(*(load(f, Path(scratch, str(n))) for n, f in enumerate(folders)), strict=True)
    rows = []
    print(f"{'left out':<20} shipped  tuned on the others ({', '.join(CHANNELS[channel].name for channel in RANKED)})")
    for folder, held_out in zip(folders, collections, strict=True):
        tuned = tune([collection for collection in collections if collection is not held_out])
        rows.append((held_out.ndcg(weights[0]), held_out.ndcg(tuned)))
        print(f"{folder.name:<20} {rows[-1][0]:.3f}    {rows[-1][1]:.3f}  {tuned.tolist()}")
    print(f"{'mean':<20} {np.mean(rows, axis=0)[0]:.4f}   {np.mean(rows, axis=0)[1]:.4f}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main([Path(argument) for argument in sys.argv[1:]])
