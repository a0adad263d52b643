"""Guess what was meant by the words that no live document has.

A text has several *readings*: as it is written, as keystrokes on each Arabic layout, and as romanised Arabic. Each cuts
it into words and guesses at them. A guess scores the log of its frequency, less the cost of typing it so, plus what its
neighbours say of it. The reading with the highest total wins.
"""

import functools
import heapq
import math
import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from arsearch.analysis.keyboards import LAYOUTS, has_stray_key, retyped
from arsearch.analysis.romanisation import ROMANISED_WORD, arabic_spellings, cost_as_english
from arsearch.indexing.channels import FORM, ROOT, TERM, level_among
from arsearch.retrieval.assist.context import Guess, in_context, likeliest_first
from arsearch.retrieval.assist.spellings import LIKELY_EDIT, endings, near_spellings
from arsearch.retrieval.assist.usage import TYPED_WORD, Usage, occurrences, usages_of, usual_spelling
from arsearch.retrieval.matching.lists import FEW_WORDS
from arsearch.retrieval.query.plan import Clause
from arsearch.retrieval.query.words import Word, words_of
from arsearch.retrieval.ranking.engine import Engine
from arsearch.retrieval.ranking.rankings import ALL, DEFAULT_MODEL, ranking_for
from arsearch.retrieval.request import Request

MAX_WORDS = 24  # A longer query is pasted text, which one wrong word hardly harms.
CONTENDERS, MAX_CHOICES = 40, 6
# In nats: how far behind the best a guess is still weighed, and still searched.
WEIGHED_WITHIN, SEARCHED_WITHIN = 10.0, 2.5
# The costs of reading Latin letters as Arabic at all, of a word left in Latin then, and of changing a code such as USB.
OTHER_SCRIPT, MIXED_SCRIPTS, ACRONYM = 1.0, 4.0, 6.0
ACRONYM_LETTERS = 4
# A word of the lexicon whose root is in the collection may well be meant. This is the log of the count that is certain.
LEXICON_SIZE = 25.0
FEW_HITS = 5  # To find fewer says no more against a word than to find these.
TYPED_WEIGHT = 0.5
IMPOSSIBLE = -100.0
FOUND = 2.5  # Latin letters that the collection has are kept, unless the Arabic is far more frequent.
OTHER_FORM = 2.0  # The cost of a word that the collection has only in other forms.
SOFTNESS = 4  # A rival's weight is this root of its odds against the best guess.

_KEYSTROKES = re.compile(r"(?<!\S)[!-~]*[A-Za-z][!-~]*(?!\S)")
_LATIN = re.compile("[A-Za-z]")


class Correction(NamedTuple):
    start: int
    end: int
    choices: tuple[tuple[str, float], ...]  # Spellings and their weights, the likeliest first.


class _Slot(NamedTuple):
    """A word of a reading."""

    start: int
    end: int
    guesses: list[Guess]
    as_typed: float  # The score of leaving it alone.
    is_settled: bool = False  # If so, its one guess is itself.
    keeps_typed: bool = False  # Whether it finds something, and so is searched beside its correction.


class _Reading(NamedTuple):
    gain: float  # Over the text as it is typed.
    changed: list[_Slot]


def corrections(engine: Engine, text: str, exact: Container[int] = ()) -> list[Correction]:
    """Return the corrections to a text, in order. A word that starts at an `exact` place is sought by its form."""
    typed = list(TYPED_WORD.finditer(text))
    if len(typed) > MAX_WORDS:
        return []
    guesser = _Guesser(engine, text, exact)
    if not (any(map(guesser.is_lacking, typed)) or has_stray_key(text)):
        return guesser.of_unwritten_forms(typed)
    written = [guesser.as_written(word) for word in typed]
    readings = [_weighed(engine, written)]
    runs = list(_KEYSTROKES.finditer(text))
    others = [[guesser.as_keystrokes(run, layout) for run in runs] for layout in LAYOUTS]
    if any(_LATIN.search(word[0]) and guesser.is_lacking(word) for word in typed):
        others.append([guesser.as_romanised(word) for word in ROMANISED_WORD.finditer(text)])
    for slots in others:
        if any(slot.guesses and not slot.keeps_typed for slot in slots):
            readings.append(_in_other_script(engine, slots, written))
    return [guesser.correction(slot) for slot in max(readings, key=lambda reading: reading.gain).changed]


def _weighed(engine: Engine, slots: list[_Slot]) -> _Reading:
    """Change the words whose best guess, among its neighbours, beats them."""
    if not any(slot.guesses and not slot.is_settled for slot in slots):
        return _Reading(0.0, [])
    weighed = zip(slots, in_context(engine, [slot.guesses for slot in slots]), strict=True)
    changed = [
        slot._replace(guesses=guesses)
        for slot, guesses in weighed
        if guesses and not slot.is_settled and guesses[0].score > slot.as_typed
    ]
    return _Reading(math.fsum(slot.guesses[0].score - slot.as_typed for slot in changed), changed)


def _in_other_script(engine: Engine, slots: list[_Slot], written: list[_Slot]) -> _Reading:
    """Weigh a reading of the Latin letters. Its words stand or fall together, so a clear one carries a doubtful one."""
    guessed = [
        slot if slot.keeps_typed else slot._replace(as_typed=slot.as_typed - MIXED_SCRIPTS)
        for slot in slots
        if slot.guesses
    ]
    rest = [word for word in written if not any(word.start < slot.end and slot.start < word.end for slot in guessed)]
    gain, changed = _weighed(engine, sorted(guessed + rest, key=lambda slot: slot.start))
    return _Reading(gain - OTHER_SCRIPT - MIXED_SCRIPTS * sum(not slot.keeps_typed for slot in slots), changed)


class _Guesser:
    def __init__(self, engine: Engine, text: str, exact: Container[int]) -> None:
        self.engine, self.text, self.exact = engine, text, exact
        self.prepared = engine.prepare(ranking_for(ALL, DEFAULT_MODEL, engine.snapshot.manifest.settings))
        self._lacks = functools.cache(self._finds_nothing)

    @functools.cached_property
    def usages(self) -> list[Usage]:
        return usages_of(self.engine)

    def is_lacking(self, typed: re.Match[str]) -> bool:
        return self._lacks(typed[0], typed.start() in self.exact)

    def _finds_nothing(self, text: str, is_exact: bool) -> bool:
        words = [word for word in words_of(text) if not word.is_stop]
        if all(occurrences(self.usages, [word.form for word in words])):
            return False
        if is_exact or level_among(self.engine.indexed) in (TERM, FORM):
            return is_exact or not self._matches(text)
        return not all(occurrences(self.usages, [word.term for word in words], TERM))

    def _matches(self, text: str) -> int:
        """Count the documents that a search finds with all of some words."""
        return Request(self.engine, self.prepared, text, needs_all=True).total

    def as_written(self, typed: re.Match[str]) -> _Slot:
        words = words_of(typed[0])
        if not self.is_lacking(typed):
            return _Slot(*typed.span(), [Guess(word, 0.0, TERM) for word in words[-1:]], 0.0, is_settled=True)
        if len(words) != 1:
            return _Slot(*typed.span(), [], 0.0)
        (word,) = words
        costs = self._respellings(typed, word)
        if _LATIN.search(word.form):
            return self._latin(typed, costs)
        has_root = not word.is_unknown and self._has_root(word)
        as_typed = word.frequency / 100 - LEXICON_SIZE if has_root else IMPOSSIBLE
        return _Slot(*typed.span(), self._guesses(costs), as_typed, keeps_typed=has_root)

    def _respellings(self, typed: re.Match[str], word: Word) -> dict[str, float]:
        costs = near_spellings(self.usages, word.form)
        for form, cost in endings(self.usages, word.form).items() if typed.end() == len(self.text) else ():
            costs[form] = min(cost, costs.get(form, cost))
        return costs

    def of_unwritten_forms(self, typed: list[re.Match[str]]) -> list[Correction]:
        """A typo or half a word can have a lemma by chance, as الرباض and القد do. Both spellings are then searched."""
        count = sum(not word.is_stop for word in words_of(self.text))
        if count > FEW_WORDS or (count > 1 and self._matches(self.text)):
            return []
        slots = [self.as_written(word) for word in typed]
        for place in reversed(range(len(typed))):
            words, slot = words_of(typed[place][0]), slots[place]
            if len(words) != 1 or words[0].is_stop or occurrences(self.usages, [words[0].form]) != [0]:
                continue
            costs, rivals = self._respellings(typed[place], words[0]), [own.guesses for own in slots]
            rivals[place] = self._guesses(costs) if count > 1 else []
            guesses = [
                guess
                for guess in in_context(self.engine, rivals)[place][:MAX_CHOICES]
                if self._matches(self.text[: slot.start] + guess.word.form + self.text[slot.end :])
            ] or self._far_commoner(typed[place][0], words[0], costs)
            if guesses:
                return [self.correction(slot._replace(guesses=guesses, keeps_typed=True))]
        return []

    def _far_commoner(self, text: str, word: Word, costs: Mapping[str, float]) -> list[Guess]:
        """Return the guesses that outweigh all that a word finds, and are not just its other forms."""
        found = max(self._matches(text), *occurrences(self.usages, [word.term], TERM), FEW_HITS)
        guesses = self._guesses({form: max(cost, LIKELY_EDIT) for form, cost in costs.items()})
        least = self._log_share(found) - OTHER_FORM
        return [guess for guess in guesses if guess.score > least and guess.word.root != word.root]

    def _has_root(self, word: Word) -> bool:
        return ROOT in self.engine.indexed and self.engine.frequencies([Clause(ROOT, word.root)]) != [0]

    def as_keystrokes(self, run: re.Match[str], layout: dict[int, str]) -> _Slot:
        meant = retyped(run[0], layout)
        words = words_of(meant)
        if len(words) != 1 or _LATIN.search(meant):
            return self._latin(run, {})
        costs = {words[0].form: 0.0}
        if run.end() == len(self.text) and not self._guesses(costs):
            costs = endings(self.usages, words[0].form)
        slot = self._latin(run, costs)
        if not slot.guesses and not words[0].is_stop and not self._lacks(meant, False):
            return slot._replace(guesses=[Guess(words[0], self._log_share(1) - OTHER_FORM, TERM)])
        return slot

    def as_romanised(self, word: re.Match[str]) -> _Slot:
        return self._latin(word, arabic_spellings(word))

    def _latin(self, typed: re.Match[str], costs: Mapping[str, float]) -> _Slot:
        """Left alone, Latin letters score as a word of the collection if they are one, and else as English."""
        as_typed = -cost_as_english(typed[0]) + ACRONYM * (typed[0].isupper() and len(typed[0]) <= ACRONYM_LETTERS)
        is_found = not (self.is_lacking(typed) or has_stray_key(typed[0]))
        if is_found:
            count = min(occurrences(self.usages, [word.term for word in words_of(typed[0])], TERM), default=0)
            as_typed = max(as_typed, self._log_share(count + 1) + FOUND)
        return _Slot(*typed.span(), self._guesses(costs), as_typed, keeps_typed=is_found)

    def _guesses(self, costs: Mapping[str, float]) -> list[Guess]:
        """Score those of some forms that live documents have."""
        counts = zip(costs, occurrences(self.usages, list(costs)), strict=True)
        best = heapq.nlargest(CONTENDERS, [(self._log_share(n) - costs[form], form) for form, n in counts if n])
        near = [(words_of(form), form, score) for score, form in best if score > best[0][0] - WEIGHED_WITHIN]
        return likeliest_first([Guess(words[0]._replace(form=form), score) for words, form, score in near if words])

    def _log_share(self, count: int) -> float:
        return math.log(count / self.engine.derived(_live_words))

    def correction(self, slot: _Slot) -> Correction:
        best, choices = slot.guesses[0], {}
        for word, score, _ in slot.guesses[: 1 if best.word.is_stop else MAX_CHOICES]:
            if score > best.score - SEARCHED_WITHIN:
                choices[usual_spelling(self.usages, word.form)] = round(math.exp((score - best.score) / SOFTNESS), 2)
        if slot.keeps_typed and not best.word.is_stop:
            choices.setdefault(self.text[slot.start : slot.end], TYPED_WEIGHT)
        return Correction(slot.start, slot.end, tuple(choices.items()))


def _live_words(engine: Engine) -> int:
    return max(sum(int(usage.counts.of_key[FORM].sum()) for usage in usages_of(engine)), 1)
