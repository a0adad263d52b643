"""Add the regular derivatives that the dictionaries leave out: verbal nouns, participles, nisbas."""

import re
from collections.abc import Iterator

from arsearch.analysis.alphabet import fold
from arsearch.analysis.grammar import ADJ, NOUN, PROPN, VERB
from arsearch.analysis.lexicon.lemmas import WORD, Lemma

DERIVED_COUNT = 20
MIN_BASE_COUNT = 400
R = "([^اويى\u0651])"  # A sound radical.
# A past tense with its shadda but no vowels, and what derives from it: a verbal noun, then participles.
VERB_FORMS = tuple(
    (re.compile(past), derived.split())
    for past, derived in (
        (f"(.)(.)\u0651{R}", r"ت\1\2ي\3 م\1\2\3"),
        (f"(.)ا(.){R}", r"م\1ا\2\3ة م\1ا\2\3"),
        (f"أ{R}{R}{R}", r"إ\1\2ا\3 م\1\2\3"),
        (f"ت(.ا?.)\u0651?{R}", r"ت\1\2 مت\1\2"),
        (f"ا(ن..|.ت.|ست..)(?<!ا){R}", r"ا\1ا\2 م\1\2"),
        (f"{R}{R}{R}", r"\1\2\3 \1ا\2\3 م\1\2و\3"),
    )
)


def derived_lemmas(lemmas: list[Lemma]) -> list[Lemma]:
    """Return the derivatives that no nominal lemma spells already."""
    spelt = {fold(text) for lemma in lemmas if lemma.word_class != VERB for text in (lemma.text, *lemma.plurals)}
    derived: dict[str, Lemma] = {}
    for base in sorted(lemmas, key=lambda lemma: -lemma.count):
        for text, word_class in _derivatives(base):
            if fold(text) not in spelt and WORD.fullmatch(text):
                derived.setdefault(text, Lemma(text, word_class, DERIVED_COUNT, base.root))
    return list(derived.values())


def _derivatives(base: Lemma) -> Iterator[tuple[str, int]]:
    if base.word_class == VERB:
        for past in sorted({re.sub("[\u064b-\u0650\u0652]", "", past) for past, _ in base.pasts}):
            for pattern, (noun, *participles) in VERB_FORMS:
                if match := pattern.fullmatch(past):
                    yield match.expand(noun), NOUN
                    yield from ((match.expand(text), ADJ) for text in participles if base.count >= MIN_BASE_COUNT)
                    break
    elif base.word_class in (NOUN, PROPN) and base.count >= MIN_BASE_COUNT:
        stem = re.sub("(يا|ية|[ةاىي])$", "", base.text)
        if len(stem) >= 3:
            yield stem + "ي", ADJ
