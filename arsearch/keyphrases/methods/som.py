"""Keywords by self-organising map (Omoush and Samawi): two nodes split a document's words in two."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import fold
from arsearch.keyphrases.candidates import Candidates, Key, Keyphrase, best
from arsearch.keyphrases.checks import MAX_SEED, require_number
from arsearch.keyphrases.words import Fields, Word, Words, read_words

FEATURE_SETS = {
    1: ("T", "TF", "SF", "FS", "LS"),
    2: ("T", "TF", "FS", "LS"),
    3: ("TF", "SF", "FS", "LS"),
    4: ("T", "SF", "FS", "LS"),
    5: ("T", "TF", "SF", "LS"),
    6: ("T", "TF", "SF", "FS"),
    7: ("TF",),
    8: ("SF",),
    9: ("TF", "T"),
    10: ("T", "NTF", "NSF", "FS", "LS"),
    11: ("T", "RTF", "RSF", "FS", "LS"),
    12: ("T", "NTF", "RSF", "FS", "LS"),
}
# The paper gives only the first rate. Halving it after each pass lets the nodes settle.
LEARNING_RATE, PASSES = 0.6, 7
MIN_LETTERS = 3
_SUFFIXES = re.compile("(?<=...)(?:ها|ان|ات|ون|ين|يه|ه|ي)+$")


@dataclass(frozen=True)
class SelfOrganisingMap:
    feature_set: int = 2
    seed: int = 0

    def __post_init__(self) -> None:
        require_number("feature_set", self.feature_set, 1, len(FEATURE_SETS))
        require_number("seed", self.seed, 0, MAX_SEED)

    def extract(self, documents: Iterable[Fields], k: int) -> Iterator[list[Keyphrase]]:
        return (self._rank(document, k) for document in read_words(documents))

    def _rank(self, document: Words, k: int) -> list[Keyphrase]:
        candidates = stems(document)
        if not candidates:
            return []
        columns = features(document, candidates)
        points = list(zip(*(columns[name] for name in FEATURE_SETS[self.feature_set]), strict=True))
        clusters: dict[int, dict[Key, float]] = defaultdict(dict)
        for key, node in zip(candidates, two_clusters(points, self.seed), strict=True):
            clusters[node][key] = float(len(candidates[key]))
        return best(document, candidates, max(clusters.values(), key=lambda counts: fmean(counts.values())), k)


def light_stem(word: Word) -> str:
    """Return the word without its proclitics and common suffixes; nothing if the method ignores it."""
    if word.is_stop or word.flags & (pieces.IS_FOREIGN | pieces.IS_NUMBER):
        return ""
    host = word.opening[2:] if word.flags & pieces.HAS_ARTICLE else word.opening
    return _SUFFIXES.sub("", fold(host)) if len(host) >= MIN_LETTERS else ""


def stems(document: Words) -> Candidates:
    stem_of = {word: light_stem(word) for word in set(document.words)}
    candidates: Candidates = defaultdict(list)
    for position, word in enumerate(document.words):
        if stem := stem_of[word]:
            candidates[(stem,)].append(position)
    return dict(candidates)


def features(document: Words, candidates: Candidates) -> dict[str, list[float]]:
    """Return the nine features, each with a value for every candidate. The title is not a sentence."""
    sentence_at, sentences = [], 0
    for position, gap in enumerate(document.gaps):
        sentences += position >= document.title_length and gap <= pieces.SENTENCE_END
        sentence_at.append(sentences)
    places = [Counter(sentence_at[position] for position in starts) for starts in candidates.values()]
    tf, sf = [float(own.total()) for own in places], [float(len(own) - (0 in own)) for own in places]
    return {
        "TF": tf,
        "RTF": [count / len(document.words) for count in tf],
        "NTF": _min_max(tf),
        "SF": sf,
        "RSF": [count / max(sentences, 1) for count in sf],
        "NSF": _min_max(sf),
        "T": [float(0 in own) for own in places],
        "FS": [float(1 in own) for own in places],
        "LS": [float(max(sentences, 1) in own) for own in places],
    }


def two_clusters(points: Sequence[Sequence[float]], seed: int) -> list[int]:
    """Train two nodes, moving the nearer one towards each point in turn; return each point's node."""
    generator = random.Random(int(seed))
    nodes = [[generator.random() for _ in points[0]] for _ in range(2)]

    def nearer(point: Sequence[float]) -> int:
        return int(math.dist(point, nodes[1]) < math.dist(point, nodes[0]))

    for number in range(PASSES):
        rate = LEARNING_RATE / 2**number
        for point in points:
            node = nearer(point)
            nodes[node] = [weight + rate * (value - weight) for weight, value in zip(nodes[node], point, strict=True)]
    return list(map(nearer, points))


def _min_max(values: list[float]) -> list[float]:
    least = min(values)
    spread = max(values) - least or 1
    return [(value - least) / spread for value in values]
