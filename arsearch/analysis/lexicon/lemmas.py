"""Read the open-class lemmas out of Arramooz, simplemma and PyArabic.

The compiled lexicon is cached under a digest of this folder, so name any new pin here:
arramooz-pysqlite 0.4.2, simplemma 2.0.0, pyarabic 0.6.15.
"""

import importlib.util
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arsearch.analysis.alphabet import fold, unvowelled
from arsearch.analysis.grammar import ADJ, NOUN, PROPN, VERB

WORD = re.compile("[ء-غف-ي]{2,}")
ROOT = re.compile("[ءبت-غف-ي]{3,4}")  # Where it knows no root, Arramooz repeats the word.
# Counts, on the scale of Arramooz's frequency table, for lemmas that the table lacks.
UNLISTED_COUNT, UNLISTED_NAME_COUNT = 150, 100
FREQUENCY_CLASSES = {"noun": NOUN, "noun_quant": NOUN, "noun_prop": PROPN, "adj": ADJ, "adj_comp": ADJ, "verb": VERB}
ADJECTIVE_TYPES = re.compile("منسوب|صفة|تفضيل|فاعل|مفعول|مبالغة")
SOUND_ENDING = re.compile("(ه|ت?(ا|ي|ان|ين)|ون?|ات)?")
IMPERFECT_VOWELS = {"ضمة": "و", "كسرة": "ي", "فتحة": "ا"}


@dataclass
class Lemma:
    """All the words of one class that are spelt alike without vowels."""

    text: str
    word_class: int
    count: int = 0
    root: str = ""
    takes_feminine: bool = False
    is_verbal_noun: bool = False
    plurals: set[str] = field(default_factory=set)
    # The plurals that are spelt like a lemma in common use, which they seldom are then.
    rare_plurals: set[str] = field(default_factory=set)
    # Of a verb: each vowelled past tense, with the long vowel of its imperfect.
    pasts: set[tuple[str, str]] = field(default_factory=set)
    # How often each vowelling occurs, which decides between the roots of homographs.
    vowellings: dict[str, int] = field(default_factory=dict)


class Lemmas(dict[tuple[str, int], Lemma]):
    """Lemmas by spelling and class."""

    def add(self, text: str, word_class: int, count: int) -> Lemma:
        """Return the lemma, which starts from `count` if it is new."""
        if (text, word_class) not in self:
            self[text, word_class] = Lemma(text, word_class, count)
        return self[text, word_class]

    def nominals(self, text: str) -> list[Lemma]:
        return [self[text, word_class] for word_class in (NOUN, ADJ) if (text, word_class) in self]


def read_lemmas() -> tuple[list[Lemma], dict[str, str]]:
    """Return the lemmas, and simplemma's own lemma for each form that it lists."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    second_opinion = dict(DefaultDictionaryFactory().get_dictionary("ar").items())
    lemmas = Lemmas()
    _read_frequencies(lemmas)
    _read_nouns(lemmas)
    _read_verbs(lemmas, second_opinion)
    _read_simplemma_nouns(lemmas, second_opinion)
    _read_names(lemmas)
    in_use = {lemma.text for lemma in lemmas.values() if lemma.vowellings and lemma.word_class in (NOUN, ADJ)}
    for lemma in lemmas.values():
        lemma.rare_plurals = lemma.plurals & in_use
    return [lemma for lemma in lemmas.values() if WORD.fullmatch(lemma.text)], second_opinion


def _rows(database: str, query: str) -> Iterator[Any]:
    package = importlib.util.find_spec("arramooz")
    assert package and package.origin
    path = Path(package.origin).with_name("data") / f"{database}.sqlite"
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        yield from connection.execute(query)


def _vowelling(vowelled: str, word_class: int) -> str:
    """Keep the marks on which Arramooz's tables agree: inner damma and kasra, and a verb's last shadda."""
    is_doubled = word_class == VERB and "\u0651" in vowelled[-2:]
    return re.sub("[\u064b-\u064e\u0651\u0652]|[\u064b-\u0652]+$", "", vowelled) + "\u0651" * is_doubled


def _read_frequencies(lemmas: Lemmas) -> None:
    for vowelled, kind, count in _rows("wordfreq", "select vocalized, word_type, freq from wordfreq"):
        if kind in FREQUENCY_CLASSES:
            lemma = lemmas.add(unvowelled(vowelled), FREQUENCY_CLASSES[kind], 0)
            lemma.count += int(count)
            lemma.vowellings[_vowelling(vowelled, lemma.word_class)] = int(count)
            if lemma.word_class == VERB and len(lemma.text) > 3:
                lemma.pasts.add((vowelled, "ي"))


def _offer_root(lemma: Lemma, vowelled: str, root: str, best: dict[int, int]) -> None:
    """Give the lemma the root of its most frequent vowelling."""
    root = re.sub("[أإآؤئ]|^ا", "ء", re.split("[،; ]", unvowelled(root))[0]).replace("ى", "ي")
    count = lemma.vowellings.get(_vowelling(vowelled, lemma.word_class), 0)
    if ROOT.fullmatch(root) and count > best.get(id(lemma), -1):
        lemma.root, best[id(lemma)] = root, count


def _read_nouns(lemmas: Lemmas) -> None:
    query = "select vocalized, wordtype, root, number, single, broken_plural, feminable from nouns order by id"
    best: dict[int, int] = {}
    plurals = []
    for vowelled, kind, root, number, singular, broken, feminable in _rows("arabicdictionary", query):
        text = unvowelled(vowelled)
        if number == "جمع تكسير":
            plurals.append((text, unvowelled(singular), root))
            continue
        word_class = ADJ if ADJECTIVE_TYPES.search(kind) else NOUN
        for lemma in lemmas.nominals(text) or [lemmas.add(text, word_class, UNLISTED_COUNT)]:
            _offer_root(lemma, vowelled, root, best)
            lemma.takes_feminine |= word_class == ADJ and bool(int(feminable))
            lemma.is_verbal_noun |= "مصدر" in kind
            # A rare homograph's plural must not inherit the frequency of the common word.
            if max(lemma.vowellings.values(), default=0) <= 20 * lemma.vowellings.get(
                _vowelling(vowelled, lemma.word_class), 0
            ):
                listed = re.split(r"\(|مؤ:|مؤنث|مذكر", unvowelled(broken))[0].split(";")
                lemma.plurals.update(word for word in map(str.strip, listed) if word[:2] != "ال")
    claimed = {plural for lemma in lemmas.values() for plural in lemma.plurals}
    for text, singular, root in plurals:
        if text not in claimed:
            for lemma in lemmas.nominals(singular) or [lemmas.add(singular or text, NOUN, UNLISTED_COUNT)]:
                lemma.plurals.add(text)
                if not lemma.root:
                    _offer_root(lemma, "", root, best)


def _read_verbs(lemmas: Lemmas, table: dict[str, str]) -> None:
    best: dict[int, int] = {}
    verbs = _rows("arabicdictionary", "select vocalized, root, future_type from verbs")

    def doubt(row: tuple[str, str, str]) -> int:
        """Of two hollow roots the first offered stays, so prefer the one whose imperfect simplemma knows."""
        imperfect = "ي" + row[1]
        # It lists a form that has several lemmas as its own.
        return {unvowelled(row[0]): 0, imperfect: 1}.get(table.get(imperfect, ""), 2)

    for vowelled, root, vowel in sorted(verbs, key=doubt):
        lemma = lemmas.add(unvowelled(vowelled), VERB, UNLISTED_COUNT)
        lemma.pasts.add((vowelled, IMPERFECT_VOWELS.get(vowel, "ي")))
        _offer_root(lemma, vowelled, root, best)
    for lemma in lemmas.values():
        if lemma.word_class == VERB and not lemma.pasts:
            lemma.pasts = {(lemma.text, vowel) for vowel in "وي"}


def _read_simplemma_nouns(lemmas: Lemmas, table: dict[str, str]) -> None:
    """Add nouns and broken plurals. The table has no tags, but only nouns take the article."""
    spellings: dict[tuple[str, str], list[str]] = defaultdict(list)
    # It also lists each form without its hamza, and then ألبوما looks like ال + بوما.
    own_letters = {(fold(form), text) for form, text in table.items() if form[:2] in ("أل", "إل", "آل")}
    for form, text in table.items():
        if form.startswith("ال") and not text.startswith("ال") and (fold(form), text) not in own_letters:
            spellings[text, fold(form[2:])].append(form[2:])
    for (text, folded), forms in spellings.items():
        form = max(forms, key=lambda spelling: (spelling != folded, spelling))
        word_class = ADJ if text.endswith("ي") else NOUN
        if (text, PROPN) in lemmas and not lemmas.nominals(text):
            continue
        for lemma in lemmas.nominals(text) or [lemmas.add(text, word_class, UNLISTED_COUNT)]:
            stem = fold(text.removesuffix("ة"))
            is_sound = folded.startswith((stem, stem[:-1] + "و", stem[:-1] + "ي"))
            if not (is_sound and SOUND_ENDING.fullmatch(folded, len(stem))):
                lemma.plurals.add(form)


def _read_names(lemmas: Lemmas) -> None:
    from pyarabic import propernouns

    spelt = {fold(text) for text, _ in lemmas}
    for line in (propernouns.TEXT + propernouns.TEXT1 + propernouns.TEXT2).splitlines():
        words = line.split()
        if len(words) == 2 and words[1] == "nom" and fold(words[0].removeprefix("ال")) not in spelt:
            lemmas.add(words[0].removeprefix("ال"), PROPN, UNLISTED_NAME_COUNT)
