"""Did you mean: correct typos, and Arabic typed on an English keyboard, from the index's own words."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arsearch.indexing.channels import FORM, PHRASE, TERM
from arsearch.indexing.schema.fields import TITLE, role_key
from arsearch.retrieval.assist.usage import WRITTEN_WORD, occurrences, outlines, usages_of, usual_spelling
from arsearch.retrieval.query.parser import parse_query
from arsearch.retrieval.query.plan import Clause
from arsearch.retrieval.query.tree import Node, Not, Plain, Required, Words
from arsearch.retrieval.query.words import Word, words_of
from arsearch.retrieval.ranking.engine import Engine

MAX_WORDS = 24  # A longer query is pasted text, which one wrong word hardly harms.
LETTERS_FOR_ONE_EDIT, LETTERS_FOR_TWO_EDITS = 3, 7
CONTENDERS = 8
# Latin letters that the index has too are taken for Arabic only if they are this many, and this much rarer.
TELLING_KEYSTROKES, TELLING_RATIO = 5, 10

_UNSPACED = re.compile(r"\S+")
_WORD = re.compile(WRITTEN_WORD)


def _layout(keys: str, letters: str) -> dict[int, str]:
    """Map keystrokes to letters. A capital that types no letter of its own is taken for its small letter."""
    typed = dict(zip("qwertyuiop[asdfghjkl;" + keys, [*"ضصثقفغعهخحجشسيبلاتنمك", *letters.split()], strict=True))
    return str.maketrans({key.upper(): letter for key, letter in typed.items()} | typed)


LAYOUTS = (
    _layout("`]'zxcvbnm,./HYNGTB?", "ذ د ط ئ ء ؤ ر لا ى ة و ز ظ أ إ آ لأ لإ لآ ؟"),  # Windows and Linux.
    _layout("]zxcvbnmDHCVBNM?", "ة ظ ط ذ د ز ر و ى آ ئ ء أ إ ؤ ؟"),  # macOS.
)


class Run(NamedTuple):
    """Characters without a space, in a part of the query that documents should have."""

    start: int
    text: str
    is_exact: bool


def suggest(engine: Engine, text: str) -> str | None:
    """Return the query with the words that no live document has corrected, or None if none can be.

    Operators stay, and so do excluded words, prefixes, roots and filters.
    """
    query = parse_query(text)
    text, runs = query.text, list(_runs(query))
    if not 0 < sum(len(_WORD.findall(run.text)) or 1 for run in runs) <= MAX_WORDS:
        return None
    corrector = _Corrector(engine)
    retyped, corrected = corrector.retyped(runs), text
    # From the end, so that the places of the words still to be corrected stay as they are.
    for run in reversed(runs):
        if run in retyped:
            corrected = corrected[: run.start] + retyped[run] + corrected[run.start + len(run.text) :]
            continue
        for word in reversed(list(_WORD.finditer(text, run.start, run.start + len(run.text)))):
            before, after = corrected[: word.start()], corrected[word.end() :]
            corrected = before + corrector.respelt(before, word[0], after, run.is_exact) + after
    return None if corrected == text else corrected


def _runs(node: Node) -> Iterator[Run]:
    match node:
        case Plain():
            yield Run(node.start, node.text, False)
        case Words(level="term" | "form") if not node.field or role_key(node.field) == TITLE:
            yield from (
                Run(node.start + run.start(), run[0], node.level == "form") for run in _UNSPACED.finditer(node.text)
            )
        case Required():
            yield from _runs(node.node)
        case Words() | Not():
            pass
        case _:
            yield from (run for child in node.nodes for run in _runs(child))


class _Corrector:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.usages = engine, usages_of(engine)
        self.finds_lemmas = engine.snapshot.manifest.settings.units != ("form",)

    def frequency(self, words: list[Word], is_exact: bool) -> int:
        """Return how often a search finds the rarest of some words."""
        channel = TERM if self.finds_lemmas and not is_exact else FORM
        forms = occurrences(self.usages, [word.form for word in words])
        found = occurrences(self.usages, [word.key(channel) for word in words], channel)
        return min((own or other for own, other in zip(forms, found, strict=True)), default=0)

    def retyped(self, runs: list[Run]) -> dict[Run, str]:
        """Return the Arabic that the runs of Latin keystrokes were meant to be, on the layout that explains most."""
        latin = {
            run: self.frequency(words_of(run.text), run.is_exact)
            for run in runs
            if run.text.isascii() and any(map(str.isalpha, run.text))
        }
        best: dict[Run, str] = {}
        for layout in LAYOUTS:
            arabic, is_evident = {}, False
            for run, own in latin.items():
                meant = (run.text.lower() if run.text.isupper() else run.text).translate(layout)  # Caps Lock.
                words = words_of(meant)
                if len(words) == 1 and (found := self.frequency(words, run.is_exact)) > own:
                    arabic[run] = meant
                    is_telling = len(run.text) >= TELLING_KEYSTROKES and found > TELLING_RATIO * own
                    # Two letters are too often an Arabic word by chance.
                    is_evident |= is_telling or (not own and len(meant) > 2)
            if is_evident and len(arabic) > len(best):
                best = arabic
        return {run: _WORD.sub(lambda word: self._as_usually_spelt(word[0]), meant) for run, meant in best.items()}

    def _as_usually_spelt(self, written: str) -> str:
        forms = [word.form for word in words_of(written)]
        is_used = len(forms) == 1 and occurrences(self.usages, forms)[0]
        return usual_spelling(self.usages, forms[0]) if is_used else written

    def respelt(self, before: str, written: str, after: str, is_exact: bool) -> str:
        """Return the word, or the nearest that a search finds: by preference, one in a phrase with a neighbour."""
        words = words_of(written)
        if len(words) != 1 or words[0].is_stop or self.frequency(words, is_exact):
            return written
        contenders = [usual_spelling(self.usages, form) for form in self._nearest(words[0].form)]
        left, right = _WORD.findall(before)[-1:], _WORD.findall(after)[:1]
        return max(contenders, key=lambda word: self._phrase_frequency([*left, word, *right]), default=written)

    def _nearest(self, form: str) -> list[str]:
        """Return the most frequent live forms of those that the fewest edits reach; a swap is one edit."""
        from rapidfuzz.distance import OSA

        if not form.isalpha() or len(form) < LETTERS_FOR_ONE_EDIT:
            return []
        limit, letters, near = 2 if len(form) >= LETTERS_FOR_TWO_EDITS else 1, outlines(form + "\n")[1], set[str]()
        for wordlist in (usage.wordlist for usage in self.usages):
            is_alike = np.bitwise_count(wordlist.letters ^ letters) + abs(wordlist.lengths - len(form)) <= 2 * limit
            near.update(wordlist.forms[place] for place in np.flatnonzero(is_alike).tolist())
        edits = {other: n for other in near if (n := OSA.distance(form, other)) <= limit and other.isalpha()}
        counts = occurrences(self.usages, list(edits))
        live = sorted((edits[other], -count, other) for other, count in zip(edits, counts, strict=True) if count)
        return [other for distance, _, other in live[:CONTENDERS] if distance == live[0][0]]

    def _phrase_frequency(self, written: list[str]) -> int:
        lemmas = [word.term for word in words_of(" ".join(written))]
        pairs = {Clause(PHRASE, first, second) for first, second in itertools.pairwise(lemmas)}
        has_phrases = "phrase" in self.engine.snapshot.manifest.settings.units
        return sum(self.engine.frequencies(list(pairs))) if pairs and has_phrases else 0
