"""Guess at one typed word: which of the collection's words it may stand for, and how likely each is."""

import functools
import heapq
import math
import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from arsearch.analysis.keyboards import has_stray_key, retyped
from arsearch.analysis.romanisation import arabic_spellings, cost_as_english
from arsearch.indexing.channels import FORM, ROOT, TERM, level_among
from arsearch.retrieval.assist.context import Guess, likeliest_first
from arsearch.retrieval.assist.spellings import endings, near_spellings
from arsearch.retrieval.assist.usage import Usage, occurrences, usages_of
from arsearch.retrieval.query.plan import Clause
from arsearch.retrieval.query.tree import Query
from arsearch.retrieval.query.words import Word, words_of
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, ranking_for
from arsearch.retrieval.request import Request

# Scores and costs are in nats.
CONTENDERS, WEIGHED_WITHIN = 40, 10.0  # How many guesses are weighed in context, and how far behind the best.
ACRONYM, ACRONYM_LETTERS = 6.0, 4  # Against changing a code such as USB.
FOUND = 2.5  # Against changing Latin letters that the collection has.
OTHER_FORM = 2.0  # Against a word that the collection has only in other forms.
# A word of the lexicon whose root is in the collection may well be meant. It scores its log count there, less this.
LEXICON_SIZE = 22.0
IMPOSSIBLE = -100.0

LATIN = re.compile("[A-Za-z]")


class Slot(NamedTuple):
    """A typed word's place in the text, and the guesses at it."""

    start: int
    end: int
    guesses: list[Guess]
    as_typed: float = 0.0  # The score of leaving it alone.
    is_settled: bool = False  # If so, its one guess is itself.
    keeps_typed: bool = False  # Whether it finds something, and so is searched beside its correction.


class Guesser:
    """For the words of one text. One that starts at an `exact` place is sought by its form."""

    def __init__(self, engine: Engine, text: str, exact: Container[int]) -> None:
        self.engine, self.text, self._exact = engine, text, exact
        self._prepared = engine.prepare(ranking_for(ALL, DEFAULT_MODEL, engine.snapshot.manifest.settings))
        self.usages: list[Usage] = usages_of(engine)
        self._lacks = functools.cache(self._finds_nothing)

    def request(self, query: str | Query) -> Request:
        """Ask for the documents that have all of some words."""
        return Request(self.engine, self._prepared, query, needs_all=True)

    def is_lacking(self, typed: re.Match[str]) -> bool:
        return self._lacks(typed[0], typed.start() in self._exact)

    def _finds_nothing(self, text: str, is_exact: bool) -> bool:
        words = [word for word in words_of(text) if not word.is_stop]
        if all(occurrences(self.usages, [word.form for word in words])):
            return False
        if is_exact or level_among(self.engine.indexed) in (TERM, FORM):
            return is_exact or not self.request(text).total
        return not all(occurrences(self.usages, [word.term for word in words], TERM))

    def as_written(self, typed: re.Match[str]) -> Slot:
        words = words_of(typed[0])
        if not self.is_lacking(typed):
            return Slot(*typed.span(), [Guess(word, 0.0, TERM) for word in words[-1:]], is_settled=True)
        if len(words) != 1:
            return Slot(*typed.span(), [])
        (word,) = words
        costs = self.respellings(typed, word)
        if LATIN.search(word.form):
            return self._latin(typed, costs)
        has_root = not word.is_unknown and self._has_root(word)
        as_typed = word.frequency / 100 - LEXICON_SIZE if has_root else IMPOSSIBLE
        return Slot(*typed.span(), self.guesses(costs), as_typed, keeps_typed=has_root)

    def respellings(self, typed: re.Match[str], word: Word) -> dict[str, float]:
        """Return the costs of near spellings and, if nothing follows the word, of its completions."""
        costs = near_spellings(self.usages, word.form)
        for form, cost in endings(self.usages, word.form).items() if typed.end() == len(self.text) else ():
            costs[form] = min(cost, costs.get(form, cost))
        return costs

    def _has_root(self, word: Word) -> bool:
        return ROOT in self.engine.indexed and self.engine.frequencies([Clause(ROOT, word.root)]) != [0]

    def as_keystrokes(self, run: re.Match[str], layout: dict[int, str]) -> Slot:
        meant = retyped(run[0], layout)
        words = words_of(meant)
        if len(words) != 1 or LATIN.search(meant):
            return self._latin(run, {})
        (word,) = words
        slot = self._latin(run, {word.form: 0.0})
        if slot.guesses or word.is_stop:
            return slot
        if not self._lacks(meant, False):
            return slot._replace(guesses=[Guess(word, self.log_share(1) - OTHER_FORM, TERM)])
        return self._latin(run, endings(self.usages, word.form)) if run.end() == len(self.text) else slot

    def as_romanised(self, word: re.Match[str]) -> Slot:
        return self._latin(word, arabic_spellings(word))

    def _latin(self, typed: re.Match[str], costs: Mapping[str, float]) -> Slot:
        """Left alone, Latin letters score as a word of the collection if they are one, and else as English."""
        as_typed = -cost_as_english(typed[0]) + ACRONYM * (typed[0].isupper() and len(typed[0]) <= ACRONYM_LETTERS)
        is_found = not (has_stray_key(typed[0]) or self.is_lacking(typed))
        if is_found:
            count = min(occurrences(self.usages, [word.term for word in words_of(typed[0])], TERM), default=0)
            as_typed = max(as_typed, self.log_share(count + 1) + FOUND)
        return Slot(*typed.span(), self.guesses(costs), as_typed, keeps_typed=is_found)

    def guesses(self, costs: Mapping[str, float]) -> list[Guess]:
        """Score those of some forms that live documents have: the log of the frequency, less the cost."""
        counts = zip(costs, occurrences(self.usages, list(costs)), strict=True)
        best = heapq.nlargest(CONTENDERS, [(self.log_share(n) - costs[form], form) for form, n in counts if n])
        return likeliest_first(
            [
                Guess(word._replace(form=form), score, FORM, costs[form])
                for score, form in best
                if score > best[0][0] - WEIGHED_WITHIN
                for word in words_of(form)[:1]
            ]
        )

    def log_share(self, count: int) -> float:
        return math.log(count / self.engine.derived(_live_words))


def _live_words(engine: Engine) -> int:
    return max(sum(int(usage.counts.of_key[FORM].sum()) for usage in usages_of(engine)), 1)
