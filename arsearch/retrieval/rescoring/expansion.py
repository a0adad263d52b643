"""`expand`: read the best documents again, for evidence that the inverted files do not hold.

Each of the first 100 gains from four things: letter 4-grams shared with the query's words, which
bridge misspellings and wrong lemmas; its best passage; its opening; and its cosine with the query.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.kernels import Array
from arsearch.compute.sets import distinct, numbered
from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import FORM, NO_CHANNEL, ROOT, level_among
from arsearch.retrieval.query.clauses import word_boost
from arsearch.retrieval.query.plan import Clause, Plan
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.ranking.rankings import COMMONNESS, ranking_for
from arsearch.retrieval.request import Request

POOL = 100
MAX_TOKENS_READ = 20_000  # Of each document.
GRAM, PASSAGE_TOKENS, OPENING_TOKENS = 4, 16, 25
WEIGHTS = {"letters": 0.3, "passage": 0.6, "opening": 0.15, "cosine": 1.0}


class Pool(NamedTuple):
    """The content words of the documents that are read again: an entry for each."""

    size: int
    document: Array  # Its place in the pool.
    position: Array
    root: Array  # Its number among the query's roots, or ABSENT.
    word: Array  # Its number in `letters`.
    letters: Array  # The code points of each distinct word's form, with a line break on both sides.


class Sought(NamedTuple):
    """A word of the query."""

    form: str
    root: str
    boost: float
    share: float  # Of all documents that have it.


class Expansion:
    pool = POOL

    def gains(self, request: Request, ranked: Ranked) -> dict[str, Array]:
        return _evidence(request, ranked) if request.words else {}


def _evidence(request: Request, ranked: Ranked) -> dict[str, Array]:
    settings = request.engine.snapshot.manifest.settings
    cosine = request.engine.prepare(
        ranking_for("term" if "term" in settings.units else settings.units[0], "cosine", settings)
    )
    # The cosine's norms know nothing of alternatives, so it has only the clause that leads each group.
    leaders = {clause.group: clause for clause in reversed(request.matcher.plan.ranking_clauses())}
    lemmas = request.engine.count(Plan.of([leaders.values()]))
    scores, documents = ranked
    sought, by_root = _sought(request), defaultdict[str, float](float)
    for word in sought:
        by_root[word.root] += word.boost * -np.log(word.share)
    pool = _read(request, documents, list(by_root))
    matches = [(np.flatnonzero(pool.root == root), weight) for root, weight in enumerate(by_root.values())]
    found = {
        "letters": _shared_letters(request, pool, sought),
        "passage": np.maximum(*(_best_passage(pool, matches, shift) for shift in (0, PASSAGE_TOKENS // 2))),
        "opening": _opening(pool, matches),
        "cosine": request.engine.scores_of(cosine.scoring, lemmas, documents) * scores[0],
    }
    return {name: WEIGHTS[name] * values for name, values in found.items()}


def _read(request: Request, documents: list[int], roots: list[str]) -> Pool:
    by_segment = defaultdict(list)
    for place, document in enumerate(documents):
        part, number = request.engine.locate(document)
        segment = request.engine.segments[part]
        tokens = segment.searched_tokens(number, MAX_TOKENS_READ)
        (positions,) = (segment.text.kinds.take(tokens) == CONTENT_WORD).nonzero()
        by_segment[segment].append((np.full(len(positions), place), positions, tokens.take(positions)))
    columns, forms, words = [], "\n", 0
    for segment, parts in by_segment.items():
        places, positions, pieces = map(np.concatenate, zip(*parts, strict=True))
        used, word = numbered(pieces, len(segment.text.kinds))
        root_keys, root = segment.piece_keys(ROOT).take(used), np.full(len(used), ABSENT, np.int32)
        for number, key in enumerate(segment.key_numbers(roots)):
            root[root_keys == key] = number
        columns.append((places, positions, root.take(word), words + word))
        forms, words = forms + segment.keys.lines(segment.piece_keys(FORM).take(used)), words + len(used)
    places, positions, root, word = map(np.concatenate, zip(*columns, strict=True))
    return Pool(len(documents), places, positions, root, word, np.frombuffer(forms.encode("utf-32-le"), np.uint32))


def _sought(request: Request) -> list[Sought]:
    engine, level = request.engine, level_among(request.engine.indexed, ROOT)
    level = FORM if level == NO_CHANNEL else level
    keys = list(dict.fromkeys(word.key(level) for word in request.words))
    dfs = dict(zip(keys, engine.frequencies([Clause(level, key) for key in keys]), strict=True))
    total = engine.snapshot.documents + 1
    return [
        Sought(word.form, word.root, word_boost(word.frequency, COMMONNESS), (dfs[word.key(level)] + 0.5) / total)
        for word in request.words
    ]


def _grams(form: str) -> list[str]:
    padded = f"\n{form}\n"
    return [padded[start : start + GRAM] for start in range(len(padded) - GRAM + 1)]


def _words_with(gram: str, letters: Array, breaks: Array) -> Array:
    (starts,) = (letters[1 : len(letters) - GRAM + 2] == ord(gram[1])).nonzero()  # The second is never a line break.
    for offset in (2, 3, 0):
        starts = starts[letters[starts + offset] == ord(gram[offset])]
    has_gram = np.zeros(len(breaks), bool)
    has_gram[np.searchsorted(breaks, starts, "right") - 1] = True
    return has_gram


def _shared_letters(request: Request, pool: Pool, sought: list[Sought]) -> Array:
    """BM25 over 4-grams. A gram's df is its word's, plus the share of the pool that has it by chance."""
    ranking, total = request.prepared.ranking, np.zeros(pool.size)
    roots = list(dict.fromkeys(word.root for word in sought))
    lengths = np.bincount(pool.document, minlength=pool.size)
    saturation = ranking.k1 * (1 - ranking.b + ranking.b * lengths / max(lengths.mean(), 1))
    breaks = np.flatnonzero(pool.letters == ord("\n"))
    for word in sought:
        has_grams = [_words_with(gram, pool.letters, breaks) for gram in _grams(word.form)]
        near = np.flatnonzero(np.any(has_grams, axis=0).take(pool.word)) if has_grams else pool.word[:0]
        for has_gram in has_grams:
            at = near[has_gram[pool.word[near]]]
            tf = np.bincount(pool.document[at], minlength=pool.size)
            by_chance = np.count_nonzero(np.bincount(pool.document[at[pool.root[at] != roots.index(word.root)]])) / POOL
            total += word.boost * -np.log(min(word.share + by_chance, 1)) * tf / (tf + saturation)
    return total


def _best_passage(pool: Pool, matches: list[tuple[Array, float]], shift: int) -> Array:
    """The most weight of different query roots in one of a document's consecutive passages."""
    passage = pool.document * MAX_TOKENS_READ + (pool.position + shift) // PASSAGE_TOKENS
    having = [distinct(passage[at]) for at, _ in matches]
    passages, inverse = np.unique(np.concatenate(having), return_inverse=True)
    sums = np.bincount(inverse, np.repeat([weight for _, weight in matches], [len(own) for own in having]))
    best = np.zeros(pool.size)
    np.maximum.at(best, passages // MAX_TOKENS_READ, sums)
    return best


def _opening(pool: Pool, matches: list[tuple[Array, float]]) -> Array:
    total = np.zeros(pool.size)
    for at, weight in matches:
        total[pool.document[at[pool.position[at] < OPENING_TOKENS]]] += weight
    return total
