"""Weigh the guesses at a word by the words around it: a query's words tend to come from one document."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arsearch.compute.kernels import Array, expect, kernel
from arsearch.indexing.channels import FORM, NO_CHANNEL, PHRASE, level_among
from arsearch.retrieval.matching.lists import Lists
from arsearch.retrieval.matching.scratch import scratch_for
from arsearch.retrieval.matching.sets import list_documents
from arsearch.retrieval.query.plan import Clause, Plan
from arsearch.retrieval.query.words import Word
from arsearch.retrieval.ranking.engine import Engine

REACH = 2  # Content words on each side.
SHARED = 0.9  # The chance that a document with one of a query's words has a given other, if it is the one sought.
IN_PHRASE = 4.5  # Nats, for a noun phrase with a neighbour.
# A word in more documents than this says little of its neighbours, and its list is long to read.
MAX_DOCUMENTS = 30_000


class Guess(NamedTuple):
    word: Word
    score: float  # The log of the chance that it was meant, and typed so.
    level: int = FORM  # At which a document has it.
    cost: float = 0.0  # Of typing it so.


class _Lists(NamedTuple):
    """The live documents of the guesses at one word, and for each the guess's number."""

    documents: Array
    guesses: Array
    sizes: Array  # For each guess. It is 0 for a stop word, and for a list that was not read.


def in_context(engine: Engine, words: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
    """Rescore the guesses at each of a query's words, which come and go the likeliest first."""
    content = [place for place, guesses in enumerate(words) if any(not guess.word.is_stop for guess in guesses)]
    result = [list(guesses) for guesses in words]
    if level_among(engine.indexed) == NO_CHANNEL or len(content) < 2:
        return result
    lists = [_lists(engine, words[place]) for place in content]
    for at, place in enumerate(content):
        lifts = np.ones(len(lists[at].documents))
        for other in range(max(at - REACH, 0), min(at + REACH + 1, len(content))):
            if other != at:
                lifts *= _lifts(engine, words[content[other]], lists[other], lists[at].documents)
        sizes, guesses = lists[at].sizes, words[place]
        means = np.where(sizes, np.bincount(lists[at].guesses, lifts, len(sizes)) / sizes.clip(1), 1)
        gains = np.log(means) + IN_PHRASE * _in_phrase(engine, words, place)
        # Rounded, since the sums' order follows the segments.
        rescored = (
            guess._replace(score=round(guess.score + gain, 6))
            for guess, gain in zip(guesses, gains.tolist(), strict=True)
        )
        result[place] = likeliest_first(list(rescored))
    return result


def likeliest_first(guesses: list[Guess]) -> list[Guess]:
    return sorted(guesses, key=lambda guess: (-guess.score, guess.word.form))


def _lifts(engine: Engine, guesses: Sequence[Guess], lists: _Lists, documents: Array) -> Array:
    """Return how much likelier a word is in each of some documents than in any."""
    chances = np.exp([guess.score - guesses[0].score for guess in guesses])
    chances *= SHARED * (lists.sizes > 0) / chances.sum()
    each = chances * engine.snapshot.documents / lists.sizes.clip(1)
    lifts = np.zeros(engine.starts[-1])
    np.add.at(lifts, lists.documents, each[lists.guesses])
    return lifts[documents] + (1 - math.fsum(chances))


def _in_phrase(engine: Engine, words: Sequence[Sequence[Guess]], place: int) -> Array:
    """Flag the guesses that make an indexed noun phrase with the likeliest word before or after them."""
    terms = [guess.word.term for guess in words[place]]
    before = [guess.word.term for guesses in words[max(place - 1, 0) : place] for guess in guesses[:1]]
    after = [guess.word.term for guesses in words[place + 1 : place + 2] for guess in guesses[:1]]
    pairs = [[(other, term) for other in before] + [(term, other) for other in after] for term in terms]
    sought = list({pair for own in pairs for pair in own}) if PHRASE in engine.indexed else []
    counts = engine.frequencies([Clause(PHRASE, *pair) for pair in sought]) if sought else []
    found = {pair for pair, count in zip(sought, counts, strict=True) if count}
    return np.array([not found.isdisjoint(own) for own in pairs])


def _lists(engine: Engine, guesses: Sequence[Guess]) -> _Lists:
    level = level_among(engine.indexed, guesses[0].level)
    plan, places, parts = engine.count(Plan.of([[Clause(level, guess.word.key(level))] for guess in guesses]))
    sizes = plan.clauses["df"] * (plan.clauses["df"] <= MAX_DOCUMENTS)
    (read,), documents, numbers = sizes.nonzero(), [], []
    for lists, start in zip(parts, engine.starts, strict=False):
        own = places.lists[lists.part][read]
        owners = np.repeat(read, own["end"] - own["begin"])
        found = np.empty(len(owners), np.int64)
        expect(len(found) * 3e-6)
        _read_documents(lists, own, scratch_for(0).lanes, found)
        is_live = lists.live[found] if len(lists.live) else slice(None)
        documents.append(found[is_live] + start)
        numbers.append(owners[is_live])
    return _Lists(np.concatenate(documents), np.concatenate(numbers), sizes)


@kernel
def _read_documents(lists: Lists, places: Array, lanes: Array, documents: Array) -> None:
    """Write the documents of some lists, one list after another."""
    count = 0
    for number in range(len(places)):
        count += list_documents(lists, places[number], lanes, documents[count:])
