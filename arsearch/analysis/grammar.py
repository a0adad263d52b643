"""The categories that the lexicon, the segmenter and the taggers share: classes, inflections, clitics.

Costs are negative natural logarithms of rough probabilities, in hundredths. They are the
segmenter's prior; training adds a correction to each.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from arsearch.analysis.alphabet import key_of

# The classes that a tagger chooses between. The first three are the nominals.
NOUN, PROPN, ADJ, VERB, OTHER = range(5)
CLASSES = 5
CLASS_NAMES = ("NOUN", "PROPN", "ADJ", "VERB", "X")


class Inflection(IntEnum):
    """How a host word derives from its lemma."""

    SINGULAR = 0
    ACCUSATIVE = 1
    FEMININE = 2
    DUAL = 3
    CONSTRUCT = 4  # A dual or sound plural without its ن.
    MASCULINE_PLURAL = 5
    FEMININE_PLURAL = 6
    PLURAL = 7
    SHORTENED = 8  # قاض for قاضي.
    PERFECT = 9
    PERFECT_RARE = 10
    IMPERFECT = 11
    IMPERFECT_RARE = 12
    IMPERATIVE = 13
    FUNCTION = 14
    UNKNOWN = 15


INFLECTIONS = len(Inflection)

# What a lexicon entry accepts around it, as bits.
BARE, AFTER_PREPOSITION, AFTER_LAM, AFTER_ARTICLE, AFTER_FUTURE, FREE, BOUND = (1 << bit for bit in range(7))
NOMINAL_PROCLITICS = BARE | AFTER_PREPOSITION | AFTER_LAM | AFTER_ARTICLE


class Proclitic(NamedTuple):
    """A stack of proclitics."""

    parts: tuple[str, ...]
    written: str
    length: int  # The letters before the host: one fewer than written where a lam is shared.
    needs: int
    cost: int


_CONJUNCTIONS = {"": 0, "و": 220, "ف": 480, "فو": 900}  # The last opens an oath: فوالله.
_PARTICLES = (
    Proclitic((), "", 0, BARE, 0),
    Proclitic(("ال",), "ال", 2, AFTER_ARTICLE, 30),
    Proclitic(("ب",), "ب", 1, AFTER_PREPOSITION, 280),
    Proclitic(("ل",), "ل", 1, AFTER_LAM, 300),
    Proclitic(("ل",), "ل", 1, BARE, 700),  # The lam of emphasis, which also precedes verbs and particles.
    Proclitic(("ك",), "ك", 1, AFTER_PREPOSITION, 560),
    Proclitic(("س",), "س", 1, AFTER_FUTURE, 250),
    Proclitic(("ب", "ال"), "بال", 3, AFTER_ARTICLE, 330),
    Proclitic(("ك", "ال"), "كال", 3, AFTER_ARTICLE, 560),
    Proclitic(("ل", "ال"), "لل", 2, AFTER_ARTICLE, 300),
    Proclitic(("ل", "ال"), "لل", 1, AFTER_ARTICLE, 200),
)
PARTICLES = len(_PARTICLES)
FIRST_OATH = list(_CONJUNCTIONS).index("فو") * PARTICLES
PROCLITICS = tuple(
    Proclitic(
        (*conjunction, *particle.parts),
        conjunction + particle.written,
        len(conjunction) + particle.length,
        particle.needs,
        cost + particle.cost,
    )
    for conjunction, cost in _CONJUNCTIONS.items()
    for particle in _PARTICLES
)

# Each pronoun suffix, with its cost after a noun and after a verb.
NEVER = 9999
_PRONOUNS = {
    "": (0, 0),
    "ه": (300, 300),
    "ها": (310, 320),
    "هم": (390, 420),
    "نا": (480, 560),
    "ي": (560, NEVER),
    "ني": (NEVER, 560),
    "ك": (520, 560),
    "كم": (520, 560),
    "هما": (580, 620),
    "هن": (700, 740),
    "كما": (860, 880),
    "كن": (950, 970),
}
ENCLITICS = tuple(_PRONOUNS)

# The same tables, as kernels read them.
PROCLITIC_KEY = np.array([key_of(proclitic.written) for proclitic in PROCLITICS])
PROCLITIC_WRITTEN = np.array([len(proclitic.written) for proclitic in PROCLITICS])
PROCLITIC_LENGTH = np.array([proclitic.length for proclitic in PROCLITICS])
PROCLITIC_NEEDS = np.array([proclitic.needs for proclitic in PROCLITICS])
PROCLITIC_COST = np.array([proclitic.cost for proclitic in PROCLITICS])
ENCLITIC_KEY = np.array([key_of(enclitic) for enclitic in ENCLITICS])
ENCLITIC_LENGTH = np.array([len(enclitic) for enclitic in ENCLITICS])
ENCLITIC_COST = np.array(list(_PRONOUNS.values()))
