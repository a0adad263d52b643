"""The segmenter: split a word into proclitics, a host and a pronoun, and find the host's lemma.

Every split whose host is in the lexicon is a *reading*, and so is every split that leaves an
unknown host. A reading scores its prior (the lemma's log frequency, less the costs of its
inflection, clitics and any misspelling) plus a linear SVM's weights for its features.
"""

import numpy as np

from arsearch.analysis.alphabet import CODE, HAMZA, LETTER_BITS, MAX_KEY_LETTERS, VARIANT_BITS
from arsearch.analysis.grammar import (
    AFTER_ARTICLE,
    AFTER_FUTURE,
    BOUND,
    CLASSES,
    ENCLITIC_COST,
    ENCLITIC_KEY,
    ENCLITIC_LENGTH,
    ENCLITICS,
    FIRST_OATH,
    FREE,
    INFLECTIONS,
    NEVER,
    PARTICLES,
    PROCLITIC_COST,
    PROCLITIC_KEY,
    PROCLITIC_LENGTH,
    PROCLITIC_NEEDS,
    PROCLITIC_WRITTEN,
    VERB,
    Inflection,
)
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.spelling import MAX_READINGS, pack_key, pack_variants
from arsearch.compute.intrinsics import lowest_bit, prefetch
from arsearch.compute.kernels import Array, helper

# Columns of `Scratch.readings`.
ENTRY, PROCLITIC, ENCLITIC, SCORE = range(4)
UNKNOWN = -1  # The ENTRY of a host that the lexicon lacks.
UNKNOWN_CLASS, UNKNOWN_INFLECTION = CLASSES, int(Inflection.UNKNOWN)
FUNCTION = int(Inflection.FUNCTION)
# A word spelt exactly as a function word is one. With a proclitic it often is not: فهم, فلك.
BARE_FUNCTION_BONUS = 300

MIN_UNKNOWN_HOST = 3
UNKNOWN_PRIOR, UNKNOWN_LETTER_COST = 680, 170
# Too many names end like the other pronouns for those to be cut from an unknown host.
UNKNOWN_HOST_ENCLITICS = sum(1 << ENCLITICS.index(enclitic) for enclitic in ("", "ها", "هم", "هما"))

# The cost of typing one variant of a letter (the row) for another (the column).
ALEF_COSTS = np.array([[0, 130, 130, 200], [420, 0, 420, 330], [380, 480, 0, 600], [600, 600, 700, 0]])
HEH_COSTS = np.array([[0, 280], [750, 0]])
YEH_COSTS = np.array([[0, 480], [330, 0]])
ALEF_CODE, HEH_CODE = (int(CODE[ord(letter) - HAMZA]) for letter in "اه")

# Each feature is a slot of this many weights for each class of host.
FEATURES, FEATURE_VALUES = 6, max(INFLECTIONS, PARTICLES)
SEGMENTER_WEIGHTS = (CLASSES + 1) * FEATURES * FEATURE_VALUES


@helper
def segment(
    lexicon: Lexicon, weights: Array, letters: Array, length: int, readings: Array, splits: Array
) -> tuple[int, int]:
    """Write a word's readings, with their scores; return how many there are, and the best. `splits` is spare room."""
    count, end = 0, _list_splits(lexicon, letters, length, splits)
    # The lexicon is too large for the cache, so all splits ask for their entries before any waits.
    for at in range(0, end, 3):
        first = (lexicon.buckets[splits[at + 2]] >> tables.FILTER_BITS) * tables.ENTRY_COLUMNS
        for line in range(2):
            prefetch(lexicon.entries, first + 16 * line)
    for at in range(0, end, 3):
        stop = length - ENCLITIC_LENGTH[splits[at + 1]]
        count = _add_readings(lexicon, letters, readings, count, splits[at], splits[at + 1], stop)
    best = 0
    for reading in range(count):
        for feature in range(feature_count(lexicon, readings[reading, ENTRY])):
            readings[reading, SCORE] += weights[reading_feature(lexicon, readings, reading, length, feature)]
        if readings[reading, SCORE] > readings[best, SCORE]:
            best = reading
    return count, best


@helper
def _list_splits(lexicon: Lexicon, letters: Array, length: int, splits: Array) -> int:
    """Write each split's proclitic, enclitic and host's bucket, one after another; return where they end."""
    head, enclitics, end = pack_key(letters, 0, min(length, 5)), _matching_enclitics(letters, length), 0
    for proclitic in range(len(PROCLITIC_KEY)):
        written, start = PROCLITIC_WRITTEN[proclitic], PROCLITIC_LENGTH[proclitic]
        if head & (1 << LETTER_BITS * written) - 1 != PROCLITIC_KEY[proclitic] or pack_variants(letters, 0, written):
            continue
        possible = 1 if PROCLITIC_NEEDS[proclitic] == AFTER_ARTICLE else enclitics
        while possible:
            enclitic, possible = lowest_bit(possible), possible & possible - 1
            stop = length - ENCLITIC_LENGTH[enclitic]
            if stop > start:
                bucket = pack_key(letters, start, min(stop, start + MAX_KEY_LETTERS)) % tables.BUCKETS
                prefetch(lexicon.buckets, bucket)
                splits[end], splits[end + 1], splits[end + 2], end = proclitic, enclitic, bucket, end + 3
    return end


@helper
def _matching_enclitics(letters: Array, length: int) -> int:
    """Return a bit for each enclitic that the word ends with. A typed ة is never a pronoun."""
    size = min(length, 3)
    tail, matching = pack_key(letters, length - size, length), 1
    if letters[length - 1] != 0x629:
        for enclitic in range(1, len(ENCLITIC_KEY)):
            spare = size - ENCLITIC_LENGTH[enclitic]
            if spare >= 0 and tail >> LETTER_BITS * spare == ENCLITIC_KEY[enclitic]:
                matching |= 1 << enclitic
    return matching


@helper
def _add_readings(
    lexicon: Lexicon, letters: Array, readings: Array, count: int, proclitic: int, enclitic: int, stop: int
) -> int:
    """Append the readings of one split, each with its prior; return the new count."""
    entries = lexicon.entries
    start, needs = PROCLITIC_LENGTH[proclitic], PROCLITIC_NEEDS[proclitic]
    cost = PROCLITIC_COST[proclitic]
    if enclitic and pack_variants(letters, stop, stop + ENCLITIC_LENGTH[enclitic]):
        cost += YEH_COSTS[1, 0]
    is_whole = proclitic == 0 and enclitic == 0
    is_plausible = stop - start >= MIN_UNKNOWN_HOST + (enclitic > 0) and UNKNOWN_HOST_ENCLITICS >> enclitic & 1 == 1
    if is_whole or (is_plausible and needs != AFTER_FUTURE and start == PROCLITIC_WRITTEN[proclitic]):
        prior = UNKNOWN_PRIOR - UNKNOWN_LETTER_COST * (stop - start) - cost - ENCLITIC_COST[enclitic, 0]
        count = _append(readings, count, UNKNOWN, proclitic, enclitic, prior)
    if stop - start > MAX_KEY_LETTERS:
        return count
    key, typed = pack_key(letters, start, stop), pack_variants(letters, start, stop)
    needs |= BOUND if enclitic else FREE
    bucket, following = lexicon.buckets[key % tables.BUCKETS], lexicon.buckets[key % tables.BUCKETS + 1]
    if not bucket >> key % tables.FILTER_BITS & 1:
        return count
    for entry in range(bucket >> tables.FILTER_BITS, following >> tables.FILTER_BITS):
        if entry_key(entries, entry) == key and entries[entry, tables.ACCEPTS] & needs == needs:
            is_verb = entries[entry, tables.WORD_CLASS] == VERB
            pronoun_cost = ENCLITIC_COST[enclitic, 1 if is_verb else 0]
            if pronoun_cost < NEVER and not (is_verb and proclitic >= FIRST_OATH):
                misspelling = _misspelling_cost(key, typed, entries[entry, tables.VARIANTS])
                prior = entries[entry, tables.PRIOR] - cost - pronoun_cost - misspelling
                if entries[entry, tables.INFLECTION] == FUNCTION:
                    # To mistake a word for a stop word loses it, so a misspelling costs double here.
                    prior += BARE_FUNCTION_BONUS if proclitic == 0 and misspelling == 0 else -misspelling
                count = _append(readings, count, entry, proclitic, enclitic, prior)
                prefetch(lexicon.lemmas, entries[entry, tables.LEMMA] * tables.LEMMA_COLUMNS)
    return count


@helper
def entry_key(entries: Array, entry: int) -> int:
    key: int = entries[entry, tables.KEY_HIGH] * (1 << tables.KEY_SPLIT) + entries[entry, tables.KEY_LOW]
    return key


@helper
def _append(readings: Array, count: int, entry: int, proclitic: int, enclitic: int, prior: int) -> int:
    if count == MAX_READINGS:
        return count
    readings[count, ENTRY], readings[count, SCORE] = entry, prior
    readings[count, PROCLITIC], readings[count, ENCLITIC] = proclitic, enclitic
    return count + 1


@helper
def _misspelling_cost(key: int, typed: int, expected: int) -> int:
    cost = 0
    while typed != expected:
        letter, row, column = key & (1 << LETTER_BITS) - 1, typed & 3, expected & 3
        if letter == ALEF_CODE:
            cost += ALEF_COSTS[row, column]
        else:
            cost += HEH_COSTS[row, column] if letter == HEH_CODE else YEH_COSTS[row, column]
        key, typed, expected = key >> LETTER_BITS, typed >> VARIANT_BITS, expected >> VARIANT_BITS
    return cost


@helper
def class_of_entry(lexicon: Lexicon, entry: int) -> int:
    return UNKNOWN_CLASS if entry == UNKNOWN else lexicon.entries[entry, tables.WORD_CLASS]


@helper
def inflection_of(lexicon: Lexicon, entry: int) -> int:
    return UNKNOWN_INFLECTION if entry == UNKNOWN else lexicon.entries[entry, tables.INFLECTION]


@helper
def feature_count(lexicon: Lexicon, entry: int) -> int:
    """Function words keep their prior, since treebanks disagree on what they are."""
    return 0 if inflection_of(lexicon, entry) == FUNCTION else FEATURES


@helper
def reading_feature(lexicon: Lexicon, readings: Array, reading: int, length: int, feature: int) -> int:
    """Return the position in the segmenter's weights of one of a reading's features."""
    entry, proclitic, enclitic = (readings[reading, ENTRY], readings[reading, PROCLITIC], readings[reading, ENCLITIC])
    if feature == 0:
        value = inflection_of(lexicon, entry)
    elif feature == 1:
        value = proclitic % PARTICLES
    elif feature == 2:
        value = proclitic // PARTICLES
    elif feature == 3:
        value = min(enclitic, 1)
    elif feature == 4:
        value = 0 if entry == UNKNOWN else lexicon.entries[entry, tables.AGREED]
    else:
        value = min(length - PROCLITIC_LENGTH[proclitic] - ENCLITIC_LENGTH[enclitic], 7)
    return (class_of_entry(lexicon, entry) * FEATURES + feature) * FEATURE_VALUES + value
