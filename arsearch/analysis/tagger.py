"""The learned tagger: a linear SVM over a word, its neighbours from -2 to +2, and two previous tags.

The word's own share of the score is summed once for each distinct piece (see `word_features`),
so a token costs only a few more rows of weights. The SVM chooses between the open classes; the
lexicon refines its choice into a reduced Penn tag, and tags the closed classes outright.
"""

from arsearch.analysis import pieces
from arsearch.analysis.grammar import (
    CLASSES,
    OTHER,
    VERB,
)
from arsearch.analysis.pieces import FLAGS, KIND, SCORES, SHAPE, prefetch_row
from arsearch.analysis.rule_tagger import rule_tag
from arsearch.analysis.scanner import BOUNDARY
from arsearch.analysis.word_features import AGREEMENT, CONTENT_SHAPES, READING_CLASSES, SHAPES
from arsearch.compute.kernels import Array, helper, kernel

GAP_TAG, TAGS = CLASSES, CLASSES + 1
# The weights have a row for each shape of each of four neighbours, then a slot for each other feature.
CONTEXT_FEATURES, CONTEXT_SLOT = 8, TAGS * 8 * AGREEMENT
CONTEXT_WEIGHTS = 4 * SHAPES + 4 * CONTEXT_SLOT
NOMINAL_CLITICS = pieces.HAS_ARTICLE | pieces.HAS_PREPOSITION


@helper
def _neighbour(table: Array, tokens: Array, position: int, step: int) -> int:
    """Return the nearest word or punctuation in one direction, without leaving the field."""
    if tokens[position] == BOUNDARY:
        return position
    position += step
    position += step if position >= 0 and table[tokens[position], KIND] == pieces.SPACE else 0
    # The last token is a boundary like the one that would precede the first.
    return position if position >= 0 else len(tokens) - 1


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
    own_classes = (table[tokens[position], SHAPE] - CONTENT_SHAPES) // AGREEMENT
    previous = tags[before] if table[tokens[before], KIND] >= pieces.STOP_WORD else GAP_TAG
    second = tags[earlier] if table[tokens[earlier], KIND] >= pieces.STOP_WORD else GAP_TAG
    next_class = max(table[tokens[after], SHAPE] - CONTENT_SHAPES, -1) // (READING_CLASSES * AGREEMENT) + 1
    # Three flags of each neighbour: the article, pronoun and gender before, and the proclitics after.
    flags_before, flags_after = table[tokens[before], FLAGS] % AGREEMENT >> 2, table[tokens[after], FLAGS] % 8
    features[4] = previous * TAGS + second
    features[5] = (previous * 8 + flags_before) * AGREEMENT + own
    features[6] = (previous * 2 + (own & pieces.STARTS_RUN != 0)) * READING_CLASSES**2 + own_classes
    features[7] = (next_class * 8 + flags_after) * 8 + own % 8
    for feature in range(4, CONTEXT_FEATURES):
        features[feature] += 4 * SHAPES + (feature - 4) * CONTEXT_SLOT


@kernel
def tag_tokens(
    context_weights: Array, table: Array, tokens: Array, use_rules: bool, tags: Array, features: Array
) -> None:
    """Write each token's class to `tags` (int8). `tokens` holds whole fields; gaps are OTHER."""
    for position in range(len(tokens)):
        prefetch_row(table, tokens, position)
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
            for word_class in range(VERB if flags & pieces.HAS_ARTICLE else OTHER):
                score = table[piece, SCORES + word_class]
                for feature in range(CONTEXT_FEATURES):
                    score += context_weights[features[feature], word_class]
                if word_class == 0 or score > best_score:
                    best, best_score = word_class, score
            tags[position] = best
