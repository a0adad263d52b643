"""Work out what a text with unknown words meant. Searches and suggestions both ask here.

A text has several *readings*: as it is written, as keystrokes on each Arabic layout, and as romanised Arabic. Each cuts
it into words and guesses at them. A guess scores the log of its frequency, less the cost of typing it so, plus what its
neighbours say of it. The reading that gains most over the text as it stands wins.
"""

import math
import re
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

from arsearch.analysis.keyboards import LAYOUTS, has_stray_key
from arsearch.analysis.romanisation import ROMANISED_WORD
from arsearch.retrieval.assist.context import in_context
from arsearch.retrieval.assist.guessing import LATIN, Guesser, Slot
from arsearch.retrieval.assist.unwritten import doubted
from arsearch.retrieval.assist.usage import TYPED_WORD, usual_spelling
from arsearch.retrieval.matching.lists import MAX_CORRECTED_WORDS
from arsearch.retrieval.ranking.engine import Engine

MAX_LETTERS = 500
# In nats: the costs of reading Latin letters as Arabic at all, and of each word that then stays in Latin.
OTHER_SCRIPT, MIXED_SCRIPTS = 1.0, 4.0
MAX_CHOICES, SEARCHED_WITHIN = 8, 4.0  # How many guesses are searched, and how far behind the best.
# A rival's weight falls by a factor of e with so many nats of score, and again of cost. It falls slowly, since a
# frequent word already has more documents to offer.
SOFTNESS = 12
TYPED_WEIGHT = 0.5

_KEYSTROKES = re.compile(r"(?<!\S)(?=\S*[A-Za-z])[!-~]++(?!\S)")


class Correction(NamedTuple):
    start: int
    end: int
    choices: tuple[tuple[str, float], ...]  # Spellings and their weights, the likeliest first.


class _Reading(NamedTuple):
    gain: float
    changed: list[Slot]


def corrections(engine: Engine, text: str, exact: Container[int] = ()) -> list[Correction]:
    """Return the corrections to a text, in order. A word that starts at an `exact` place is sought by its form."""
    typed = list(islice(TYPED_WORD.finditer(text), MAX_CORRECTED_WORDS + 1))
    if not 0 < len(typed) <= MAX_CORRECTED_WORDS or sum(len(word[0]) for word in typed) > MAX_LETTERS:
        return []
    guesser = Guesser(engine, text, exact)
    is_lacking = any(map(guesser.is_lacking, typed)) or has_stray_key(text)
    slots = _best_reading(guesser, typed).changed if is_lacking else doubted(guesser, typed)
    return [_correction(guesser, slot) for slot in slots]


def _best_reading(guesser: Guesser, typed: list[re.Match[str]]) -> _Reading:
    written, runs = [guesser.as_written(word) for word in typed], list(_KEYSTROKES.finditer(guesser.text))
    others = [[guesser.as_keystrokes(run, layout) for run in runs] for layout in LAYOUTS]
    if any(LATIN.search(word[0]) and guesser.is_lacking(word) for word in typed):
        others.append([guesser.as_romanised(word) for word in ROMANISED_WORD.finditer(guesser.text)])
    readings = [_weighed(guesser.engine, written)]
    readings += [_in_other_script(guesser.engine, slots, written) for slots in others if _is_worth_weighing(slots)]
    return max(readings, key=lambda reading: reading.gain)


def _is_worth_weighing(slots: list[Slot]) -> bool:
    """Whether a reading mends some word. Alone, a stop word is chance, as من is for `man`."""
    mended = [slot for slot in slots if slot.guesses and not slot.keeps_typed]
    return bool(mended) and (len(slots) > 1 or not mended[0].guesses[0].word.is_stop)


def _weighed(engine: Engine, slots: list[Slot]) -> _Reading:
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


def _in_other_script(engine: Engine, slots: list[Slot], written: list[Slot]) -> _Reading:
    """Weigh a reading of the Latin letters. Its words stand or fall together, so a clear one carries a doubtful one."""
    guessed = [
        slot if slot.keeps_typed else slot._replace(as_typed=slot.as_typed - MIXED_SCRIPTS)
        for slot in slots
        if slot.guesses
    ]
    rest = [word for word in written if not any(word.start < slot.end and slot.start < word.end for slot in guessed)]
    gain, changed = _weighed(engine, sorted(guessed + rest, key=lambda slot: slot.start))
    return _Reading(gain - OTHER_SCRIPT - MIXED_SCRIPTS * sum(not slot.keeps_typed for slot in slots), changed)


def _correction(guesser: Guesser, slot: Slot) -> Correction:
    """A stop word has no lists, so it is in no group of alternatives."""
    best, choices = slot.guesses[0], {}
    rivals = [guess for guess in slot.guesses[1:MAX_CHOICES] if not (best.word.is_stop or guess.word.is_stop)]
    for word, score, _, cost in [best, *rivals]:
        if score > best.score - SEARCHED_WITHIN:
            behind = best.score - score + max(cost - best.cost, 0)
            choices[usual_spelling(guesser.usages, word.form)] = round(math.exp(-behind / SOFTNESS), 2)
    if slot.keeps_typed and not best.word.is_stop:
        choices.setdefault(guesser.text[slot.start : slot.end], TYPED_WEIGHT)
    return Correction(slot.start, slot.end, tuple(choices.items()))
