"""Inflect lemmas into host words: the unvowelled forms that clitics attach to."""

import re
from collections.abc import Iterator

from arsearch.analysis.alphabet import unvowelled
from arsearch.analysis.grammar import (
    ADJ,
    AFTER_ARTICLE,
    AFTER_FUTURE,
    AFTER_LAM,
    BARE,
    BOUND,
    FREE,
    NOMINAL_PROCLITICS,
    PROPN,
    VERB,
    Inflection,
)
from arsearch.analysis.lexicon.lemmas import WORD, Lemma

# A host word, its inflection, what it accepts around it, and its cost given the lemma.
type Host = tuple[str, int, int, int]

NOMINAL = NOMINAL_PROCLITICS | FREE | BOUND
WITHOUT_PRONOUN = NOMINAL & ~BOUND
WITHOUT_ARTICLE = NOMINAL & ~AFTER_ARTICLE
INDEFINITE = WITHOUT_ARTICLE & ~BOUND
UNGOVERNED = BARE | FREE  # A preposition takes the genitive, so بدرعا is not from درع.
PAST = BARE | FREE | BOUND
PRESENT = PAST | AFTER_FUTURE | AFTER_LAM
ACCEPTS = {Inflection.PERFECT: PAST, Inflection.IMPERFECT: PRESENT, Inflection.IMPERATIVE: PAST}

SHADDA = "\u0651"
DOUBLED_ENDING = re.compile(f"{SHADDA}[\u064e]?$")
# The cost of each person's prefix, and of each ending, in the imperfect and the perfect.
PERSONS = {"ي": 100, "ت": 130, "ن": 380, "أ": 430}
PRESENT_ENDINGS = {"": 0, "ون": 220, "وا": 330, "ان": 450, "ن": 600, "ا": 640, "ين": 700, "ي": 760}
PAST_VOWEL_ENDINGS = {"ت": 130, "وا": 300, "ا": 600, "تا": 680}
PAST_CONSONANT_ENDINGS = {"ت": 400, "نا": 400, "تم": 560, "ن": 720, "تما": 860}
RARE = 420


def inflect(lemma: Lemma) -> Iterator[Host]:
    """Yield every host word of the lemma, possibly more than once."""
    if lemma.word_class == PROPN:
        yield lemma.text, Inflection.SINGULAR, WITHOUT_PRONOUN, 0
        yield lemma.text + "ا", Inflection.ACCUSATIVE, UNGOVERNED, 800
    elif lemma.word_class == VERB:
        shapes = {(_is_doubled(past), SHADDA in past[:-3], vowel) for past, vowel in lemma.pasts}
        for doubled, intensive, vowel in sorted(shapes):
            yield from _perfect(lemma.text, doubled)
            yield from _imperfect(lemma.text, doubled, intensive, vowel)
    else:
        yield from _decline(lemma)


def before_pronoun(host: str, is_verb: bool) -> str:
    """Return the host's spelling when a pronoun follows. Folding already covers the hamza's seat."""
    if host.endswith("ة"):
        return host[:-1] + "ت"
    if host.endswith("ى"):
        return host[:-1] + "ا"
    if is_verb and host.endswith("وا"):
        return host[:-1]
    return host + "و" if is_verb and host.endswith("تم") and len(host) > 4 else host


def _decline(lemma: Lemma) -> Iterator[Host]:
    word, is_adjective = lemma.text, lemma.word_class == ADJ
    yield from _noun_cases(word, Inflection.SINGULAR, 0)
    for plural in sorted(filter(WORD.fullmatch, lemma.plurals - {word})):
        cost = 150 + 50 * len(lemma.plurals) + 150 * is_adjective + 300 * (plural in lemma.rare_plurals)
        yield from _noun_cases(plural, Inflection.PLURAL, cost)
    if re.fullmatch("ت..ي[^ة]", word) and not is_adjective:
        yield from _noun_cases(word[:2] + "ا" + word[2:], Inflection.PLURAL, 500)
    if word.endswith("ة"):
        yield from _duals(word[:-1] + "ت", 0)
        stems = [word[:-2] + "و", word[:-2] + "ي"] if word.endswith("اة") else [word[:-1]]
        yield from ((stem + "ات", Inflection.FEMININE_PLURAL, NOMINAL, 130) for stem in stems)
        return
    stem = word[:-1] + "ي" if word.endswith("ى") else word
    # The cost of treating the word as naming a person, which only some nouns do.
    personal = 0 if is_adjective else 150 if lemma.takes_feminine or word[0] == "م" or word[-1] == "ي" else 650
    yield from _duals(stem, 0)
    yield stem + "ات", Inflection.FEMININE_PLURAL, NOMINAL, 480 if is_adjective else 280
    yield (
        (word[:-1] + "ا" if word.endswith("ى") else word) + "ة",
        Inflection.FEMININE,
        NOMINAL,
        50 + personal * 3 // 2,
    )
    if personal < 650:
        yield from _duals(stem + "ت", personal + 80)
    for base in [stem, stem[:-1]] if stem.endswith("ي") and word[0] == "م" else [stem]:
        for ending in ("ون", "ين"):
            yield base + ending, Inflection.MASCULINE_PLURAL, WITHOUT_PRONOUN, 200 + personal
            yield base + ending[0], Inflection.CONSTRUCT, _construct_accepts(ending), 480 + personal


def _noun_cases(word: str, inflection: int, cost: int) -> Iterator[Host]:
    yield word, inflection, NOMINAL, cost
    if not word.endswith(("ة", "ى", "ا")):
        yield word + "ا", Inflection.ACCUSATIVE, UNGOVERNED, cost + 300
    if re.fullmatch(".{1,2}ا.ي|م.{2,4}ي", word):
        yield word[:-1], Inflection.SHORTENED, INDEFINITE, cost + 400
    if inflection == Inflection.PLURAL and re.fullmatch(".{2}ا.", word) and word[0] in "مأ":
        yield word + "ي", inflection, NOMINAL, cost + 100


def _construct_accepts(ending: str) -> int:
    return WITHOUT_ARTICLE if ending == "ين" else UNGOVERNED | BOUND


def _duals(stem: str, cost: int) -> Iterator[Host]:
    for ending in ("ان", "ين"):
        yield stem + ending, Inflection.DUAL, WITHOUT_PRONOUN, cost + 460
        yield stem + ending[0], Inflection.CONSTRUCT, _construct_accepts(ending), cost + 640


def _is_doubled(past: str) -> bool:
    return bool(DOUBLED_ENDING.search(past)) and unvowelled(past)[-1] not in "اى"


def _is_hollow(past: str, doubled: bool) -> bool:
    return len(past) > 2 and past[-2] == "ا" and not doubled


def _perfect(past: str, doubled: bool) -> Iterator[Host]:
    """The stem differs before endings that start with a vowel and with a consonant: قالوا, قلنا."""
    forms = {past: 0}
    before_vowel = before_consonant = past
    if doubled:
        before_consonant = past + past[-1]
    elif past[-1] in "اىي":
        before_vowel, before_consonant = past[:-1], past[:-1] + ("و" if past[-1] == "ا" else "ي")
        forms |= {before_consonant + "ا": 600, past[:-1] + "ي": 450, past[:-1] + "يت": 450}
    elif _is_hollow(past, doubled):
        before_consonant = past[:-2] + past[-1]
        forms |= {past[:-2] + "ي" + past[-1] + ending: 430 for ending in ("", "ت")}
    elif len(past) == 4 and past[1] == "ا":
        forms |= {past[0] + "و" + past[2:] + ending: 560 for ending in ("", "ت")}
    for stem, endings in ((before_consonant, PAST_CONSONANT_ENDINGS), (before_vowel, PAST_VOWEL_ENDINGS)):
        for ending, cost in endings.items():
            # A final ت or ن merges with the same letter of the ending.
            form = stem + ending[1:] if stem[-1] == ending[0] and ending[0] in "تن" and ending[1:] else stem + ending
            forms[form] = min(cost, forms.get(form, cost))
    for form, cost in forms.items():
        yield form, Inflection.PERFECT if cost < RARE else Inflection.PERFECT_RARE, PAST, cost + 70


def _present_stems(past: str, doubled: bool, intensive: bool, vowel: str) -> list[tuple[str, int]]:
    """Return what follows the person's prefix, with a cost for the less usual stems."""
    is_simple = len(past) + doubled == 3 and not intensive
    is_causative = past[0] == "أ" and len(past) + doubled == 4 and not intensive
    stem = past[1:] if is_causative or past[0] == "ا" else past
    if past[0] == "آ":
        stem = "ؤ" + past[1:]
    elif stem[0] == "أ" and not is_simple:
        stem = "ؤ" + stem[1:]
    if past[-1] in "اىي" and not doubled:
        ending = {"و": "و", "ي": "ي", "ا": "ى"}[vowel] if is_simple else "ى" if past[0] == "ت" else "ي"
        stems = [(stem[:-1] + ending, 0), (stem[:-1] + "ى", 250)]
    elif _is_hollow(past, doubled):
        middle = vowel if is_simple else "ي" if is_causative or (past.startswith("است") and len(past) > 5) else "ا"
        stems = [(stem[:-2] + middle + stem[-1], 0), (stem, 250), (stem[:-2] + stem[-1], 380)]
    elif past[-1] == "أ" and not is_simple:
        stems = [(stem, 0), (stem[:-1] + "ئ", 0)]
    else:
        stems = [(stem, 0)]
    if is_simple and past[0] == "و" and not doubled:
        return [(stem[1:], cost) for stem, cost in stems] + [(stem, cost + 150) for stem, cost in stems]
    return stems


def _imperfect(past: str, doubled: bool, intensive: bool, vowel: str) -> Iterator[Host]:
    is_defective = past[-1] in "اىي" and not doubled
    for stem, stem_cost in _present_stems(past, doubled, intensive, vowel):
        forms = {stem + ending: cost for ending, cost in PRESENT_ENDINGS.items()}
        if is_defective:
            forms = {stem[:-1] + ending: PRESENT_ENDINGS[ending] for ending in ("ون", "وا", "ين")}
            forms |= {stem: 0, stem[:-1]: 380, stem[:-1] + ("وان" if stem[-1] == "و" else "يان"): 450}
        for person, person_cost in PERSONS.items():
            for form, cost in forms.items():
                if cost == 0 or (person in "يت" and cost + stem_cost < 800) or form == stem[:-1]:
                    host = "آ" + form[1:] if person == form[:1] == "أ" else person + form
                    cost += person_cost + stem_cost
                    yield (host, Inflection.IMPERFECT if cost < RARE else Inflection.IMPERFECT_RARE, PRESENT, cost)
        if stem_cost != 250:
            start = past[0] if past[0] in "اأ" else "ا" if len(past) == len(stem) == 3 and not intensive else ""
            start = "" if _is_hollow(past, doubled) and len(past) == 3 else start
            base = start + (stem[:-1] if is_defective else stem)
            yield from ((base + ending, Inflection.IMPERATIVE, PAST, 650) for ending in ("", "وا"))
