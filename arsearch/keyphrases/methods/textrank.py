"""TextRank for Arabic (Al Hadidi, Alzghool and Muaidi, 2019). The defaults are the paper's best setting."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arsearch.keyphrases.candidates import Candidates, Keyphrase, best, gather
from arsearch.keyphrases.checks import require_choice, require_number
from arsearch.keyphrases.words import NOMINAL_TAGS, NOUN_TAGS, Fields, Word, Words, read_words

DAMPING, TOLERANCE = 0.85, 1e-4
KEPT_PERCENT = 30
QUOTAS = {1: 3, 2: 7, 3: 2}  # Phrases of each length, in a list of twelve.
MAX_WINDOW, MAX_TITLE_WEIGHT = 20, 1000
DIRECTIONS = ("forward", "backward", "both")
VERTICES: dict[str, Callable[[Word], bool]] = {
    "nouns": lambda word: word.tag in NOUN_TAGS and not word.is_stop and not word.has_pronoun,
    "nominals": lambda word: word.tag in NOMINAL_TAGS and not word.is_stop and not word.has_pronoun,
    "content": lambda word: not word.is_stop,
    "all": lambda word: True,
}


class Graph(NamedTuple):
    vertices: list[str]  # Lemmas, in order of first occurrence.
    edges: list[tuple[str, str]]


@dataclass(frozen=True)
class TextRank:
    direction: str = "forward"
    window: int = 2  # In words of the text: 2 joins only neighbours.
    vertices: str = "nouns"
    frequency_weight: bool = True
    title_weight: float = 3.0

    def __post_init__(self) -> None:
        require_choice("direction", self.direction, DIRECTIONS)
        require_choice("vertices", self.vertices, VERTICES)
        require_number("window", self.window, 2, MAX_WINDOW)
        require_number("title_weight", self.title_weight, 0, MAX_TITLE_WEIGHT, whole=False)

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        return (self._rank(document, k) for document in read_words(documents))

    def graph(self, document: Words) -> Graph:
        """Join the vertices that share a window within a sentence. Edges have no weights."""
        is_vertex = VERTICES[self.vertices]
        vertices: dict[str, None] = {}
        forward: dict[tuple[str, str], None] = {}
        for sentence in document.sentences():
            lemmas = {position: word.lemma for position, word in enumerate(sentence) if is_vertex(word)}
            for position, lemma in lemmas.items():
                vertices[lemma] = None
                for later in range(position + 1, position + self.window):
                    if lemmas.get(later, lemma) != lemma:
                        forward[lemma, lemmas[later]] = None
        backward = dict.fromkeys((target, source) for source, target in forward)
        edges = {"forward": forward, "backward": backward, "both": forward | backward}[self.direction]
        return Graph(list(vertices), list(edges))

    def word_scores(self, document: Words, graph: Graph) -> dict[str, float]:
        """Return each vertex's rank, times its weights."""
        counts = Counter(word.lemma for word in document.words)
        title = {word.lemma for word in document.words[: document.title_length]}
        return {
            lemma: rank * (counts[lemma] if self.frequency_weight else 1) * (self.title_weight if lemma in title else 1)
            for lemma, rank in page_rank(graph).items()
        }

    def single_words(self, document: Words) -> Candidates:
        is_vertex = VERTICES[self.vertices]
        return gather(document, (range(at, at + 1) for at, word in enumerate(document.words) if is_vertex(word)))

    def _rank(self, document: Words, k: int) -> list[Keyphrase]:
        scores, is_vertex = self.word_scores(document, self.graph(document)), VERTICES[self.vertices]
        ranked = sorted(scores, key=lambda lemma: -scores[lemma])
        kept = set(ranked[: math.ceil(len(document.words) * KEPT_PERCENT / 100)])
        runs = document.runs(lambda word: word.lemma in kept and is_vertex(word))
        phrases = gather(document, (run for run in runs if len(run) in (2, 3)))
        candidates = {key: starts for key, starts in self.single_words(document).items() if key[0] in kept}
        for key, starts in phrases.items():
            if len(key) == 2 or (key[:2] not in phrases and key[1:] not in phrases):
                candidates[key] = starts
        sums = {key: sum(scores[lemma] for lemma in key) for key in candidates}
        return best(document, candidates, sums, k, scaled_quotas(k))


def page_rank(graph: Graph) -> dict[str, float]:
    """Iterate S(v) = (1 − d) + d × Σ S(u) / out(u) from 1, until no score moves by TOLERANCE."""
    numbers = {lemma: number for number, lemma in enumerate(graph.vertices)}
    sources, targets = np.array([numbers[end] for edge in graph.edges for end in edge], np.intp).reshape(-1, 2).T
    shares, scores = 1 / np.bincount(sources)[sources], np.ones(len(numbers))
    while True:
        previous, scores = scores, 1 - DAMPING + DAMPING * np.bincount(targets, scores[sources] * shares, len(numbers))
        if (np.abs(scores - previous) < TOLERANCE).all():
            return dict(zip(graph.vertices, scores.tolist(), strict=True))


def scaled_quotas(k: int) -> dict[int, int]:
    """Share k places among the lengths as QUOTAS does, by largest remainder."""
    total = sum(QUOTAS.values())
    quotas = {length: k * quota // total for length, quota in QUOTAS.items()}
    for length in sorted(QUOTAS, key=lambda length: -(k * QUOTAS[length] % total))[: k - sum(quotas.values())]:
        quotas[length] += 1
    return quotas
