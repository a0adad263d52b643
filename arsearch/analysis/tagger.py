"""The learned tagger: a linear SVM over a word, its neighbours from -2 to +2, and two previous tags.

The score splits in two. The word's own features (its first and last one to four letters, its
lexicon readings and ANPE's rules) are summed once for each distinct piece. Its context adds a
few rows of weights, chosen by the neighbours' *shapes*. The SVM chooses between the open classes;
the lexicon refines its choice into a reduced Penn tag, and tags the closed classes outright.
"""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import YEH
from arsearch.analysis.grammar import (
    CLASSES,
    ENCLITIC_LENGTH,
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
from arsearch.analysis.rule_tagger import rule_class, rule_tag
from arsearch.analysis.scanner import BOUNDARY
from arsearch.analysis.segmenter import ENTRY, SCORE, class_of_entry, inflection_of
from arsearch.analysis.spelling import Scratch, pack_key
from arsearch.compute.kernels import Array, helper, kernel

NO_READING = -100_000
PLURAL_INFLECTIONS = sum(1 << inflection for inflection in range(Inflection.DUAL, Inflection.PLURAL + 1))
FEMININE_INFLECTIONS = 1 << Inflection.FEMININE | 1 << Inflection.FEMININE_PLURAL
IMPERFECT_INFLECTIONS = 1 << Inflection.IMPERFECT | 1 << Inflection.IMPERFECT_RARE
TEH_MARBUTA = ord("ة")
# How far a class's best reading falls short of the word's best, as the tagger sees it.
MARGIN_STEPS = np.array([1, 50, 100, 170, 250, 350, 500, 800, 5000])

WORD_FEATURES, WORD_WEIGHTS = 22, 1 << 15
# A shape is a kind of gap, a function word, or a content word's clitics, gender and likeliest classes.
FOREIGN_SHAPE, NUMBER_SHAPE, FUNCTION_SHAPES, CONTENT_SHAPES, SHAPES = 6, 7, 8, 400, 400 + 32 * 36
AGREEMENT = 32  # The low flags: clitics and gender.
CONTEXT_FEATURES = 8
CONTEXT_SLOT = (CLASSES + 1) * 8 * AGREEMENT
CONTEXT_WEIGHTS = 4 * SHAPES + 4 * CONTEXT_SLOT
NOMINAL_CLITICS = pieces.HAS_ARTICLE | pieces.HAS_PREPOSITION
GAP_TAG = CLASSES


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
    scores, inflections = features[32:], features[40:]
    for word_class in range(CLASSES + 1):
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
    for word_class in range(CLASSES + 1):
        if word_class != best and scores[word_class] > (scores[best] - 300 if second == best else scores[second]):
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
    row[SHAPE] = CONTENT_SHAPES + (best * 6 + second) * AGREEMENT + flags % AGREEMENT

    for word_class in range(CLASSES + 1):
        step = 0
        while step < len(MARGIN_STEPS) and scores[best] - scores[word_class] >= MARGIN_STEPS[step]:
            step += 1
        features[word_class] = step
    for size in range(1, 5):
        features[5 + size] = pack_key(letters, start, min(start + size, stop))
        features[9 + size] = pack_key(letters, max(stop - size, start), stop)
    features[14], features[15] = best * 6 + second, best * 16 + inflections[best]
    features[16], features[17] = (
        best * PARTICLES + proclitic % PARTICLES,
        best * AGREEMENT + flags % AGREEMENT,
    )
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


@helper
def _neighbour(table: Array, tokens: Array, position: int, step: int) -> int:
    """Return the nearest word or punctuation in one direction, without leaving the field."""
    if tokens[position] == BOUNDARY:
        return position
    # Position -1 is the last token, which is a boundary like the one that would precede the first.
    return position + (2 * step if table[tokens[position + step], KIND] == pieces.SPACE else step)


@helper
def context_features(table: Array, tokens: Array, tags: Array, position: int, features: Array) -> None:
    """Write the rows of the context weights that apply to the word at `position`."""
    before, after = _neighbour(table, tokens, position, -1), _neighbour(table, tokens, position, 1)
    earlier, later = _neighbour(table, tokens, before, -1), _neighbour(table, tokens, after, 1)
    features[0] = table[tokens[earlier], SHAPE]
    features[1] = table[tokens[before], SHAPE] + SHAPES
    features[2] = table[tokens[after], SHAPE] + 2 * SHAPES
    features[3] = table[tokens[later], SHAPE] + 3 * SHAPES
    own = table[tokens[position], FLAGS] % AGREEMENT
    classes = (table[tokens[position], SHAPE] - CONTENT_SHAPES) // AGREEMENT
    previous = tags[before] if table[tokens[before], KIND] >= pieces.STOP_WORD else GAP_TAG
    second = tags[earlier] if table[tokens[earlier], KIND] >= pieces.STOP_WORD else GAP_TAG
    agreement = table[tokens[before], FLAGS] % AGREEMENT // 4 * AGREEMENT + own
    following = max(table[tokens[after], SHAPE] - CONTENT_SHAPES, -1) // (6 * AGREEMENT) + 1
    features[4] = 4 * SHAPES + previous * 6 + second
    features[5] = 4 * SHAPES + CONTEXT_SLOT + previous * 8 * AGREEMENT + agreement
    features[6] = 4 * SHAPES + 2 * CONTEXT_SLOT + (previous * 2 + (own & 3 != 0)) * 36 + classes
    features[7] = 4 * SHAPES + 3 * CONTEXT_SLOT + (following * 8 + table[tokens[after], FLAGS] % 8) * 8 + own % 8


@kernel
def tag_tokens(
    context_weights: Array, table: Array, tokens: Array, use_rules: bool, tags: Array, features: Array
) -> None:
    """Write each token's class to `tags` (int8). `tokens` holds whole fields; gaps are OTHER."""
    for position in range(len(tokens)):
        piece = tokens[position]
        flags = table[piece, FLAGS]
        if table[piece, SHAPE] < CONTENT_SHAPES:
            tags[position] = flags >> pieces.RULE_SHIFT
            continue
        previous_flags = table[tokens[_neighbour(table, tokens, position, -1)], FLAGS]
        if use_rules:
            tags[position] = rule_tag(flags, previous_flags)
        elif previous_flags & pieces.GOVERNS_VERB and not flags & NOMINAL_CLITICS:
            tags[position] = VERB  # A treebank this small teaches it only weakly.
        else:
            context_features(table, tokens, tags, position, features)
            best = best_score = 0
            for word_class in range(OTHER):
                score = table[piece, SCORES + word_class]
                for feature in range(CONTEXT_FEATURES):
                    score += context_weights[features[feature], word_class]
                if word_class == 0 or score > best_score:
                    best, best_score = word_class, score
            tags[position] = best
