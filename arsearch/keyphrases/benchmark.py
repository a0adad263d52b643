"""Score keyphrase methods against gold keys, and rerun the papers' experiments."""

import importlib.util
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from arsearch.compute.kernels import pinned
from arsearch.errors import installer_of
from arsearch.keyphrases.gold import GoldDocument, comparable
from arsearch.keyphrases.methods import METHODS, configured
from arsearch.keyphrases.methods.som import FEATURE_SETS
from arsearch.keyphrases.methods.textrank import DIRECTIONS, VERTICES
from arsearch.keyphrases.words import Fields

CUTOFFS = (5, 10, 20)
LEVELS = ("phrase", "word")
BASELINE = "yake"
YAKE_WORDS = 2  # Its longest phrase. On Arabic this scores far better than its default of 3.
SYSTEMS = (*METHODS, BASELINE)
# Times are those of compiled kernels, as in a long-lived process, unless the gold file is a toy.
MAX_INTERPRETED_CHARACTERS = 5000
PACKAGES = {"word2vec": "gensim", "hybrid": "gensim", BASELINE: "yake"}
INSTALLERS = {"gensim": installer_of("word2vec"), "yake": "pip install yake"}


class System(NamedTuple):
    method: str
    options: dict[str, Any]


class Result(NamedTuple):
    system: System
    seconds: float
    measures: dict[str, dict[str, float]]  # For each level, P, R and F1 at each cutoff.


# TextRank's experiments each change one thing in the paper's best setting.
EXPERIMENTS = {
    "direction": [System("textrank", {"direction": direction}) for direction in DIRECTIONS],
    "window": [System("textrank", {"window": window}) for window in (2, 3, 5, 10)],
    "filters": [System("textrank", {"vertices": vertices}) for vertices in reversed(VERTICES)],
    "weights": [
        System("textrank", {"frequency_weight": by_frequency, "title_weight": title_weight})
        for by_frequency in (False, True)
        for title_weight in (1, 3, 10)
    ],
    "feature-sets": [System("som", {"feature_set": number}) for number in FEATURE_SETS],
}


def missing_package(method: str) -> str | None:
    package = PACKAGES.get(method)
    return package if package and importlib.util.find_spec(package) is None else None


def run(gold: Sequence[GoldDocument], system: System) -> Result:
    """Ask a system for as many keyphrases as the largest cutoff, and score the start of each list."""
    documents, extract = [(document.title, document.text) for document in gold], _extractor(system)
    # Libraries and kernels load on one document, before the clock starts.
    with pinned(sum(len(text) for _, text in documents) > MAX_INTERPRETED_CHARACTERS):
        list(extract(documents[:1], max(CUTOFFS)))
        started = time.perf_counter()
        found = list(extract(documents, max(CUTOFFS)))
        seconds = time.perf_counter() - started
    keys = [document.keys for document in gold]
    return Result(system, seconds, {level: score(keys, found, level) for level in LEVELS})


def score(keys: Iterable[Iterable[str]], found: Iterable[Iterable[str]], level: str = "phrase") -> dict[str, float]:
    """Return P, R and F1 at each cutoff, as means over the documents that have keys.

    Repeats are dropped before the cut, and precision divides by the cutoff. At the level `word`,
    keys and keyphrases are first split into their words.
    """
    pairs = [(set(_distinct(own, level)), _distinct(phrases, level)) for own, phrases in zip(keys, found, strict=True)]
    measures = {}
    for k in CUTOFFS:
        counts = [(len(wanted.intersection(ranked[:k])), len(wanted)) for wanted, ranked in pairs if wanted]
        measures[f"P@{k}"] = fmean(right / k for right, _ in counts)
        measures[f"R@{k}"] = fmean(right / wanted for right, wanted in counts)
        measures[f"F1@{k}"] = fmean(2 * right / (k + wanted) for right, wanted in counts)
    return measures


def _distinct(phrases: Iterable[str], level: str) -> list[str]:
    forms = [form for form in map(comparable, phrases) if form]
    return list(dict.fromkeys(forms if level == "phrase" else " ".join(forms).split()))


def _extractor(system: System) -> Callable[[list[Fields], int], Iterable[Sequence[str]]]:
    return _yake if system.method == BASELINE else configured(*system).extract


def _yake(documents: list[Fields], k: int) -> Iterator[list[str]]:
    extractor = importlib.import_module("yake").KeywordExtractor(lan="ar", n=YAKE_WORDS, top=k)
    for fields in documents:
        yield [phrase for phrase, _ in extractor.extract_keywords("\n".join(filter(None, fields)))]
