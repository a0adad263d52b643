"""Compile the lexicon packages and word lists into arrays. This takes a few seconds, once."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import xxhash

from arsearch.analysis import grammar
from arsearch.analysis.alphabet import CHARACTERS, MAX_KEY_LETTERS, keys_of, normalise_character
from arsearch.analysis.grammar import AFTER_LAM, BOUND, FREE, NOUN, OTHER, PROPN, VERB, Inflection
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.derivations import derived_lemmas
from arsearch.analysis.lexicon.lemmas import Lemma, read_lemmas
from arsearch.analysis.lexicon.paradigms import (
    ACCEPTS,
    INDEFINITE,
    NOMINAL,
    WITHOUT_ARTICLE,
    Host,
    before_pronoun,
    inflect,
)
from arsearch.analysis.lexicon.roots import complete_roots
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.lexicon.variants import ANNEXED, SAME, is_loan, loan_spellings, representatives
from arsearch.analysis.lexicon.wordlists import FunctionWord, function_words, rows
from arsearch.analysis.stemmer import stem_of_loan
from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings

STOP_WORD_COUNT, FUNCTION_WORD_COUNT = 3_000_000, 1_000_000
FUNCTION_CLASSES = {"NOUN": NOUN, "VERB": VERB}
PROPERTY_ACCEPTS = {
    "pronoun": BOUND,
    "bound": BOUND,
    "prep": grammar.AFTER_PREPOSITION | AFTER_LAM,
    "article": grammar.AFTER_ARTICLE,
    "future": grammar.AFTER_FUTURE | AFTER_LAM,
}
PROPERTY_BITS = {"governs": tables.GOVERNS_NOUN, "verbal": tables.GOVERNS_VERB, "stop": tables.IS_STOP}
# Accepted or common spellings of an inner hamza that folding alone does not bring together.
HAMZA_SPELLINGS = (
    (re.compile("(?<=.)أ"), "ئ", 250),
    (re.compile("(?<=[^او])ئ(?=[ةتا])|(?<=.)ؤ(?=و)"), "أ", 350),
    (re.compile("يء$"), "ئ", 250),
    (re.compile("(?<=.)ئ$"), "يء", 350),
    (re.compile("ؤو"), "ؤ", 400),
    (re.compile("(?<=.)ؤ"), "و", 650),
    (re.compile("(?<=.)ئ(?=.)"), "ي", 650),
)
HAS_HAMZA = re.compile(".[أؤئء]")
MIN_COUNT_TO_MISSPELL = 1000
LOAN_SPELLING_COST = 450


def compile_lexicon() -> Lexicon:
    """Build the lexicon from the installed packages."""
    open_class, second_opinion = read_lemmas()
    complete_roots(open_class)
    counts = {lemma.text: lemma.count for lemma in open_class if lemma.word_class == NOUN}
    closed_class = [_function_lemma(word, counts.get(word.forms[0], 0)) for word in function_words()]
    lemmas = closed_class + open_class + derived_lemmas(open_class)
    entries = _entries(lemmas, second_opinion)
    keys = entries[:, tables.KEY_LOW] | entries[:, tables.KEY_HIGH].astype(np.int64) << tables.KEY_SPLIT
    order = np.argsort(keys % tables.BUCKETS, kind="stable")
    buckets = np.bincount(keys % tables.BUCKETS + 1, minlength=tables.BUCKETS + 1).cumsum() << tables.FILTER_BITS
    np.bitwise_or.at(buckets, keys % tables.BUCKETS, 1 << keys % tables.FILTER_BITS)
    table, texts = _lemma_table(lemmas)
    checksum = np.array(
        list(xxhash.xxh3_64_digest(b"".join(array.data for array in (entries, table, texts.data)))), np.uint8
    )
    return Lexicon(*_characters(), buckets.astype(np.int32), entries[order], table, texts, checksum)


def _characters() -> tuple[Array, Array]:
    characters: list[int] = []
    expansions: list[int] = []
    for point in range(CHARACTERS):
        kind, normal = normalise_character(chr(point))
        characters.append(kind | (len(normal) | len(expansions) << tables.LENGTH_BITS) << tables.CLASS_BITS)
        expansions += map(ord, normal)
    return np.array(characters, np.int32), np.array(expansions, np.int32)


def _function_lemma(word: FunctionWord, count_as_noun: int) -> Lemma:
    count = STOP_WORD_COUNT if "stop" in word.properties else FUNCTION_WORD_COUNT
    return Lemma(word.forms[0], FUNCTION_CLASSES.get(word.pos, OTHER), count + 3 * count_as_noun)


def _function_hosts(word: FunctionWord) -> Iterator[Host]:
    accepts = grammar.BARE if "bound" in word.properties else grammar.BARE | FREE
    for name in word.properties:
        accepts |= PROPERTY_ACCEPTS.get(name, 0)
    for form in word.forms[word.tag == "VBP" :]:
        if word.pos == "ADP" and form.endswith("ى"):
            yield form, Inflection.FUNCTION, accepts & ~BOUND, 0
            yield form[:-1] + "ي", Inflection.FUNCTION, accepts & ~FREE, 0
        else:
            yield form, Inflection.FUNCTION, accepts, 0


def _spellings(hosts: Iterable[Host], lemma: Lemma) -> Iterator[Host]:
    """Add the spellings that a host takes beside a clitic, and those of its hamza or of a loan."""
    is_verb, is_fixed = lemma.word_class == VERB, lemma.word_class in (PROPN, OTHER)
    may_misspell = lemma.count >= MIN_COUNT_TO_MISSPELL
    # To mistake a word for a stop word loses it, as لين would be for لئن.
    strictness = 2 if lemma.word_class == OTHER else 1
    for host, inflection, accepts, cost in hosts:
        if accepts & BOUND and host[-1] in "ةىام" and (bound := before_pronoun(host, is_verb)) != host:
            yield bound, inflection, accepts & ~FREE, cost
            accepts &= ~BOUND
        yield host, inflection, accepts, cost
        if is_fixed and accepts & AFTER_LAM and host.startswith("ال") and len(host) > 3:
            # After ل the alef is not written, nor a third lam: للذي, لله.
            yield host[2 if host[2] == "ل" else 1 :], inflection, AFTER_LAM | FREE, cost
        if may_misspell and HAS_HAMZA.search(host):
            for pattern, spelling, extra in HAMZA_SPELLINGS:
                if pattern.search(host):
                    yield pattern.sub(spelling, host), inflection, accepts, cost + strictness * extra
        if is_loan(lemma) and (
            inflection == Inflection.SINGULAR or (may_misspell and inflection == Inflection.FEMININE)
        ):
            for other in loan_spellings(host, lemma.word_class):
                yield other, inflection, accepts & ~BOUND, cost + LOAN_SPELLING_COST


def _entries(lemmas: list[Lemma], second_opinion: dict[str, str]) -> Array:
    irregular: dict[tuple[str, bool], list[Host]] = defaultdict(list)
    for text, name, *forms in (row for row in rows("irregular.txt") if row[1] != SAME):
        inflection = Inflection.SINGULAR if name == ANNEXED else Inflection[name]
        allowed = WITHOUT_ARTICLE if name == ANNEXED else ACCEPTS.get(inflection, NOMINAL)
        irregular[text, inflection in ACCEPTS] += [(form, inflection, allowed, 100) for form in forms]
    annexed = {form for _, name, *forms in rows("irregular.txt") if name == ANNEXED for form in forms}
    closed = function_words()
    hosts: list[Host] = []
    counts = []
    for number, lemma in enumerate(lemmas):
        regular = _function_hosts(closed[number]) if number < len(closed) else inflect(lemma)
        if lemma.word_class == PROPN and lemma.text in annexed:  # البن is coffee.
            regular = iter([(lemma.text, Inflection.SINGULAR, INDEFINITE, 0)])
        extra = irregular.get((lemma.text, lemma.word_class == VERB), []) if lemma.word_class != PROPN else []
        spelt = [host for host in _spellings([*regular, *extra], lemma) if 0 < len(host[0]) <= MAX_KEY_LETTERS]
        hosts += dict.fromkeys(spelt)
        counts.append(len(hosts))
    owners = np.repeat(np.arange(len(lemmas)), np.diff(counts, prepend=0))
    words = [host[0] for host in hosts]
    inflections, accepts, costs = (np.array([host[field] for host in hosts]) for field in (1, 2, 3))
    keys, variants = keys_of(words)
    agreed = [
        second_opinion.get(word) == lemmas[owner].text for word, owner in zip(words, owners.tolist(), strict=True)
    ]
    classes, priors = np.array([(lemma.word_class, _log_count(lemma.count)) for lemma in lemmas])[owners].T
    low, high = keys & (1 << tables.KEY_SPLIT) - 1, keys >> tables.KEY_SPLIT
    columns = (low, high, variants, owners, classes, inflections, accepts, priors - costs, agreed)
    return np.column_stack([np.asarray(column, np.int32) for column in columns])


def _log_count(count: int) -> int:
    return round(100 * math.log(count + 30))


def _lemma_table(lemmas: list[Lemma]) -> tuple[Array, Strings]:
    indexed = representatives(lemmas)
    counts: Counter[str] = Counter()
    for lemma, (text, _) in zip(lemmas, indexed, strict=True):
        counts[text] += lemma.count
    numbers: dict[str, int] = {}
    table = np.zeros((len(lemmas), 4), np.int32)
    for row, (text, root) in zip(table, indexed, strict=True):
        row[tables.TEXT] = numbers.setdefault(text, len(numbers))
        row[tables.ROOT_TEXT] = numbers.setdefault(root or stem_of_loan(text), len(numbers))
        row[tables.PROPERTIES] = tables.HAS_ROOT * bool(root)
        row[tables.FREQUENCY] = _log_count(counts[text])
    values = {word: digits for digits, *words in rows("numbers.txt") for word in words}
    for row, word in zip(table, function_words(), strict=False):
        row[tables.PROPERTIES] = sum(PROPERTY_BITS.get(name, 0) for name in word.properties)
        if word.forms[0] in values:
            row[tables.ROOT_TEXT] = numbers.setdefault(values[word.forms[0]], len(numbers))
            row[tables.PROPERTIES] |= tables.IS_NUMERAL
    return table, Strings.of([text.encode() for text in numbers])
