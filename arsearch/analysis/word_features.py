"""What the tagger knows of a word by itself, worked out once for each distinct piece.

Its features are its first and last one to four letters, its readings and ANPE's rules. Its
*shape* is the little that its neighbours' tags may depend on.
"""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import TEH_MARBUTA, YEH
from arsearch.analysis.grammar import (
    CLASSES,
    ENCLITIC_LENGTH,
    INFLECTIONS,
    NOUN,
    OTHER,
    PARTICLES,
    PROCLITIC_LENGTH,
    PROPN,
    VERB,
    Inflection,
)
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import CLITICS, FLAGS, KIND, SCORES, SHAPE
from arsearch.analysis.rule_tagger import rule_class
from arsearch.analysis.segmenter import ENTRY, SCORE, class_of_entry, inflection_of
from arsearch.analysis.spelling import Scratch, pack_key
from arsearch.compute.kernels import Array, helper

NO_READING = -100_000
PLURAL_INFLECTIONS = sum(1 << inflection for inflection in range(Inflection.DUAL, Inflection.PLURAL + 1))
FEMININE_INFLECTIONS = 1 << Inflection.FEMININE | 1 << Inflection.FEMININE_PLURAL
IMPERFECT_INFLECTIONS = 1 << Inflection.IMPERFECT | 1 << Inflection.IMPERFECT_RARE
# How far a class's best reading falls short of the word's best, as the tagger sees it.
MARGIN_STEPS = np.array([1, 50, 100, 170, 250, 350, 500, 800, 5000])

WORD_FEATURES, WORD_WEIGHTS = 22, 1 << 15
READING_CLASSES = CLASSES + 1  # The last is that of an unknown host.
RIVAL_MARGIN = 300  # A second class this near the best is part of the word's shape.
AGREEMENT = 32  # The values of the low flags: clitics and gender.
# A shape is a kind of gap, a function word, or a content word's two likeliest classes and agreement.
FOREIGN_SHAPE, NUMBER_SHAPE, FUNCTION_SHAPES, CONTENT_SHAPES = 6, 7, 8, 400
SHAPES = CONTENT_SHAPES + READING_CLASSES**2 * AGREEMENT


@helper
def word_features(lexicon: Lexicon, length: int, readings: int, scratch: Scratch) -> bool:
    """Complete a described piece's FLAGS, SHAPE and SCORES.

    Return whether its class is open; `scratch.spare` then starts with its WORD_FEATURES features.
    """
    row, fixed = scratch.row, OTHER
    if row[KIND] < pieces.STOP_WORD:
        row[SHAPE] = row[KIND]
    elif row[FLAGS] & pieces.IS_FUNCTION_WORD:
        fixed = class_of_entry(lexicon, row[pieces.ENTRY])
        row[SHAPE] = FUNCTION_SHAPES + lexicon.entries[row[pieces.ENTRY], tables.LEMMA]
    elif not readings:
        fixed = PROPN if row[FLAGS] & pieces.IS_FOREIGN else OTHER
        row[SHAPE] = FOREIGN_SHAPE if fixed == PROPN else NUMBER_SHAPE
    else:
        _open_class_features(lexicon, length, readings, scratch)
        fixed = -1
    for word_class in range(OTHER):
        row[SCORES + word_class] = 0
    row[FLAGS] |= max(fixed, 0) << pieces.RULE_SHIFT
    return fixed < 0


@helper
def _open_class_features(lexicon: Lexicon, length: int, readings: int, scratch: Scratch) -> None:
    letters, features, row = scratch.letters, scratch.spare, scratch.row
    scores, inflections = features[WORD_FEATURES:], features[WORD_FEATURES + READING_CLASSES :]
    for word_class in range(READING_CLASSES):
        scores[word_class], inflections[word_class] = NO_READING, 0
    for reading in range(readings):
        entry = scratch.readings[reading, ENTRY]
        word_class = class_of_entry(lexicon, entry)
        if scratch.readings[reading, SCORE] > scores[word_class]:
            scores[word_class], inflections[word_class] = (
                scratch.readings[reading, SCORE],
                inflection_of(lexicon, entry),
            )
    best = second = class_of_entry(lexicon, row[pieces.ENTRY])
    for word_class in range(READING_CLASSES):
        if word_class != best and scores[word_class] > (
            scores[best] - RIVAL_MARGIN if second == best else scores[second]
        ):
            second = word_class
    proclitic, enclitic = row[CLITICS] >> pieces.ENCLITIC_BITS, row[CLITICS] & (1 << pieces.ENCLITIC_BITS) - 1
    start, stop = PROCLITIC_LENGTH[proclitic], length - ENCLITIC_LENGTH[enclitic]

    flags = row[FLAGS] | (pieces.IS_PLURAL if PLURAL_INFLECTIONS >> inflections[NOUN] & 1 else 0)
    flags |= pieces.IS_IMPERFECT if IMPERFECT_INFLECTIONS >> inflections[VERB] & 1 else 0
    if letters[stop - 1] == TEH_MARBUTA or FEMININE_INFLECTIONS >> inflections[best] & 1 or flags & pieces.IS_PLURAL:
        flags |= pieces.IS_FEMININE  # Plurals of things agree as feminine singulars do.
    flags |= pieces.IS_NISBA if letters[max(stop - 1 - (letters[stop - 1] == TEH_MARBUTA), 0)] == YEH else 0
    rule = rule_class(letters, start, stop, flags, scores)
    row[FLAGS] = flags | rule << pieces.RULE_SHIFT
    row[SHAPE] = CONTENT_SHAPES + (best * READING_CLASSES + second) * AGREEMENT + flags % AGREEMENT

    # Each feature is a small integer, hashed at the end with its own number.
    for word_class in range(READING_CLASSES):
        step = 0
        while step < len(MARGIN_STEPS) and scores[best] - scores[word_class] >= MARGIN_STEPS[step]:
            step += 1
        features[word_class] = step
    for size in range(1, 5):
        features[5 + size] = pack_key(letters, start, min(start + size, stop))
        features[9 + size] = pack_key(letters, max(stop - size, start), stop)
    features[14], features[15] = best * READING_CLASSES + second, best * INFLECTIONS + inflections[best]
    features[16], features[17] = (best * PARTICLES + proclitic % PARTICLES, best * AGREEMENT + flags % AGREEMENT)
    features[18], features[19] = rule, best * 16 + min(stop - start, 9)
    entry = row[pieces.ENTRY]
    features[20] = -1 if entry < 0 else lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT]
    features[21] = best * 32 + row[pieces.FREQUENCY] // 200
    for feature in range(WORD_FEATURES):
        mixed = (features[feature] + 1) * 32 + feature
        features[feature] = (mixed * 2654435761 >> 13) % WORD_WEIGHTS


@helper
def score_word(word_weights: Array, row: Array, features: Array) -> None:
    """Sum an open-class word's own weights into its SCORES."""
    for feature in range(WORD_FEATURES):
        for word_class in range(OTHER):
            row[SCORES + word_class] += word_weights[features[feature], word_class]
