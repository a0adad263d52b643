"""The features of a candidate. They come from its own document and the lexicon, never a collection."""

import math

from arsearch.compute.kernels import Array, helper
from arsearch.keyphrases.learned.runs import (
    COUNT,
    FIRST,
    HEADING,
    IN_TITLE,
    LAST,
    LONGER,
    MAXIMAL,
    NONE,
    OPENS,
    PREFIX,
    RARITY,
    WITH_PRONOUN,
    WORD,
    WORDS,
)

# Each of these is the share of the candidate's occurrences that have the property.
SHARES = (
    *("opens_run", "closes_run", "whole_run", "definite", "name", "adjective_first", "adjective_last"),
    *("in_title_share", "heading_share", "before_punctuation", "after_preposition", "plural", "with_pronoun"),
)
FEATURE_NAMES = (
    *SHARES,
    *("count", "once", "whole_run_count", "in_title", "heading", "first_position", "first_offset", "spread"),
    *("two_words", "three_words", "four_words", "phrase_count", "inside_longer", "cohesion"),
    *("word_count_max", "word_count_min", "rarity_mean", "rarity_first", "rarity_max", "rare_and_frequent"),
    *("count_in_long_text", "phrase_in_long_text", "phrase_definite", "phrase_name"),
)
FEATURES = len(FEATURE_NAMES)


@helper
def candidate_features(rows: Array, row: int, tokens: int, out: Array) -> None:
    """Write the candidate's features to `out` (float64), in the order of FEATURE_NAMES."""
    count, words = rows[row, COUNT], rows[row, WORDS]
    share = 1.0 / count
    for column in range(OPENS, WITH_PRONOUN + 1):
        out[column - OPENS] = rows[row, column] * share
    most, least, rarity_sum, rarity_first, rarity_max = 0, tokens, 0, 0, 0
    part = row
    while part != NONE:
        word_count, rarity_first = rows[rows[part, WORD], COUNT], rows[part, RARITY]
        most, least = max(most, word_count), min(least, word_count)
        rarity_sum, rarity_max = rarity_sum + rarity_first, max(rarity_max, rarity_first)
        part = rows[part, PREFIX]
    log_count, is_phrase, rarity = math.log(count), 1.0 * (words > 1), rarity_sum / (500.0 * words)
    length = min(max(math.log(tokens / 1000.0), -1.5), 2.0)
    out[13], out[14], out[15] = log_count, 1.0 * (count == 1), math.log(1.0 + rows[row, MAXIMAL])
    out[16], out[17] = 1.0 * (rows[row, IN_TITLE] > 0), 1.0 * (rows[row, HEADING] > 0)
    out[18], out[19] = rows[row, FIRST] / tokens, math.log(5.0 + rows[row, FIRST])
    out[20] = (rows[row, LAST] - rows[row, FIRST]) / tokens
    out[21], out[22], out[23] = 1.0 * (words == 2), 1.0 * (words == 3), 1.0 * (words == 4)
    out[24], out[25], out[26] = is_phrase * log_count, rows[row, LONGER] * share, is_phrase * count / least
    out[27], out[28] = math.log(most), math.log(least)
    out[29], out[30], out[31], out[32] = rarity, rarity_first / 500.0, rarity_max / 500.0, rarity * log_count
    out[33], out[34], out[35], out[36] = (
        log_count * length,
        is_phrase * length,
        is_phrase * out[3],
        is_phrase * out[4],
    )
