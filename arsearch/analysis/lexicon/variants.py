"""Find the lemmas that are one word: spellings of a name or a loan, and plurals listed apart from their singulars."""

import re
from collections.abc import Iterator

from arsearch.analysis.alphabet import fold
from arsearch.analysis.grammar import ADJ, NOUN, OTHER, PROPN, VERB
from arsearch.analysis.lexicon.lemmas import Lemma
from arsearch.analysis.lexicon.wordlists import rows

SAME, ANNEXED = "SAME", "ANNEXED"
# The ways in which a word without a root is spelt otherwise, each with the fewest letters that it must have.
# In a shorter word, or in one with a root, any of them makes another word.
_LOAN_SPELLINGS = tuple(
    (re.compile(pattern), spelling, letters)
    for pattern, spelling, letters in (
        ("ج", "غ", 5),
        ("غ", "ج", 5),
        ("(?<=ن)[جغ](?=.)", "ك", 6),
        ("(?<=.او)(?=[^وي]$)", "و", 4),  # داوود
        ("(?<=.)وو", "و", 5),
        ("(?<=..ي)ا$", "ة", 5),  # سورية
        ("[ةى]$", "ا", 5),  # موسيقا
        ("(?<=^..)([رل])ي(?=[^اوي].)", r"ي\1", 6),  # أميركا
        ("(?<=..[^اوي])و(?=[^اوي]..?$)|(?<=^[^اوي])و(?=[^اوي]{2}...)|(?<=..[^اوي])و(?=[^اوي]{2}...)", "", 6),  # أوربا
    )
)
# The old spelling of a name leaves a long alef out: إسحق, إسمعيل, هرون.
_OLD_ALEF = re.compile("(?<=[^اأإآوي])ا(?=([^اوي][وي]?)?[^اويةى]$)")
MIN_OLD_NAME = 5
MIN_SOUND_PLURAL = 6  # Shorter ones are mostly singulars: نبات, إثبات.


def is_loan(lemma: Lemma) -> bool:
    return not lemma.root and lemma.word_class not in (VERB, OTHER)


def loan_spellings(word: str, word_class: int) -> Iterator[str]:
    """Yield the other usual spellings of a name or a loan."""
    for pattern, spelling, letters in _LOAN_SPELLINGS:
        if len(word) >= letters and (other := pattern.sub(spelling, word)) != word:
            yield other
    if word_class == PROPN and len(word) >= MIN_OLD_NAME and (other := _OLD_ALEF.sub("", word)) != word:
        yield other


def representatives(lemmas: list[Lemma]) -> list[tuple[str, str]]:
    """Return the spelling and the root under which each lemma is indexed."""
    usual = _usual_spellings(lemmas)
    by_count = sorted(lemmas, key=lambda lemma: lemma.count)
    nouns = {lemma.text: lemma for lemma in by_count if lemma.word_class in (NOUN, ADJ)}
    listed = [
        (nouns[text], name, form) for text, name, *forms in rows("irregular.txt") if text in nouns for form in forms
    ]
    same = {(form, PROPN): noun for noun, name, form in listed if name == ANNEXED}
    same |= {(form, word_class): noun for noun, name, form in listed if name == SAME for word_class in range(OTHER)}
    loans = _usual_loans(by_count)
    chosen = (
        same.get((lemma.text, lemma.word_class))
        or _singular(lemma, nouns)
        or (loans.get(lemma.text) if is_loan(lemma) else None)
        or lemma
        for lemma in lemmas
    )
    return [(usual[lemma.text], lemma.root) for lemma in chosen]


def _singular(lemma: Lemma, nouns: dict[str, Lemma]) -> Lemma | None:
    """Return the word of which a lemma is the sound feminine plural."""
    if lemma.word_class not in (NOUN, ADJ) or len(lemma.text) < MIN_SOUND_PLURAL or not lemma.text.endswith("ات"):
        return None
    # From a nisba, the ending names a subject: رياضيات.
    singulars = [nouns[text] for text in (lemma.text[:-2] + "ة", lemma.text[:-2]) if text in nouns and text[-1] != "ي"]
    kin = [singular for singular in singulars if singular.root == lemma.root or not lemma.root.endswith("ت")]
    # A feminine is the likelier singular, unless the other is far commoner.
    return max(kin, key=lambda noun: noun.count * (20 if noun.text.endswith("ة") else 1), default=None)


def _usual_loans(by_count: list[Lemma]) -> dict[str, Lemma]:
    """Map each loan that the dictionaries spell in two ways to the fuller spelling, or else the commoner."""
    loans = {fold(lemma.text): lemma for lemma in by_count if is_loan(lemma)}
    usual: dict[str, Lemma] = {}
    for lemma in filter(is_loan, by_count):
        for spelling in loan_spellings(lemma.text, lemma.word_class):
            # An ending may also be an inflection: ألمانية is not always ألمانيا.
            if spelling[-1] == lemma.text[-1] and (other := loans.get(fold(spelling))):
                pair = loans[fold(lemma.text)], other
                rare, common = sorted(pair, key=lambda loan: (len(loan.text), loan.count, loan.text))
                usual[rare.text] = common
    return {text: usual.get(common.text, common) for text, common in usual.items()}


def _usual_spellings(lemmas: list[Lemma]) -> dict[str, str]:
    """Map each spelling to its lemma's, so that إنترنت and انترنت are one but إعلام and أعلام are two."""
    rooted = {lemma.text for lemma in lemmas if lemma.root or lemma.word_class == OTHER}
    most_frequent = {_seatless(lemma.text): lemma.text for lemma in sorted(lemmas, key=lambda lemma: lemma.count)}
    loose = {fold(lemma.text): lemma.text for lemma in sorted(lemmas, key=lambda lemma: lemma.count)}
    return {
        lemma.text: most_frequent[_seatless(lemma.text if lemma.text in rooted else loose[fold(lemma.text)])]
        for lemma in lemmas
    }


def _seatless(text: str) -> str:
    return text[0] + re.sub("[أؤئ]", "ء", text[1:])
