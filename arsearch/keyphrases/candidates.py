"""What the methods share: candidates with their variants merged, and the choice of the best."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

from arsearch.keyphrases.gold import comparable
from arsearch.keyphrases.words import Word, Words

type Key = tuple[str, ...]  # A phrase's lemmas.
type Candidates = dict[Key, list[int]]  # Where each occurrence starts. Candidates are in order of first occurrence.


class Keyphrase(str):
    """A phrase as a person would write it, with its method's `score` and its words' reduced Penn `tags`."""

    score: float
    tags: tuple[str, ...]

    def __new__(cls, text: str, score: float = 0.0, tags: tuple[str, ...] = ()) -> Self:
        phrase = str.__new__(cls, text)
        phrase.score, phrase.tags = score, tags
        return phrase


def spelling(words: Sequence[Word]) -> str:
    return " ".join([words[0].opening, *[word.written for word in words[1:]]])


def parts(run: range, longest: int) -> Iterator[range]:
    """Yield every stretch of a run, up to a length."""
    for start in run:
        for stop in range(start + 1, min(start + longest, run.stop) + 1):
            yield range(start, stop)


def gather(document: Words, spans: Iterable[range]) -> Candidates:
    """Group the spans that have the same lemmas."""
    lemmas, candidates = [word.lemma for word in document.words], defaultdict(list)
    for span in spans:
        candidates[tuple(lemmas[span.start : span.stop])].append(span.start)
    return dict(candidates)


def best(
    document: Words,
    candidates: Candidates,
    scores: Mapping[Key, float],
    k: int,
    quotas: Mapping[int, int] | None = None,
) -> list[Keyphrase]:
    """Return the best k of the scored candidates, without near-duplicates.

    Ties go to the longer candidate, then to the one scored first. `quotas` limits each length.
    """
    chosen: list[Keyphrase] = []
    taken, lengths = _Taken(), Counter[int]()
    for key in sorted(scores, key=lambda key: (-scores[key], -len(key))):
        if len(chosen) == k:
            break
        if quotas is not None and lengths[len(key)] >= quotas[len(key)]:
            continue
        words = _usual_occurrence(document, candidates[key], len(key))
        if words and taken.admit(key, len(candidates[key]), comparable(spelling(words))):
            chosen.append(Keyphrase(spelling(words), scores[key], tuple(word.tag for word in words)))
            lengths[len(key)] += 1
    return chosen


def _usual_occurrence(document: Words, starts: list[int], length: int) -> list[Word]:
    """Return the words in the most frequent spelling; none if they always have a pronoun, as in كتابه."""
    by_spelling = defaultdict(list)
    for start in starts:
        words = document.words[start : start + length]
        if not words[-1].has_pronoun:
            by_spelling[spelling(words)].append(words)
    return max(by_spelling.values(), key=len)[0] if by_spelling else []


class _Taken:
    """The phrases chosen so far. A phrase and its part are near-duplicates when the part never occurs outside it."""

    def __init__(self) -> None:
        self._forms: set[str] = set()
        self._counts: dict[Key, int] = {}
        self._counts_inside: dict[Key, int] = {}  # For each part of a chosen phrase, that phrase's count.

    def admit(self, key: Key, count: int, form: str) -> bool:
        inner = [key[part.start : part.stop] for part in parts(range(len(key)), len(key) - 1)]
        pairs = [(self._counts[part], count) for part in inner if part in self._counts]
        pairs.append((count, self._counts_inside.get(key, 0)))
        if form in self._forms or any(whole >= part for part, whole in pairs):
            return False
        self._forms.add(form)
        self._counts[key] = count
        for part in inner:
            self._counts_inside[part] = max(count, self._counts_inside.get(part, 0))
        return True
