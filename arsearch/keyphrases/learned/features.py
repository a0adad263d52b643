"""The features of a candidate. They come from its own document and the lexicon, never a collection."""

import math

import numpy as np

from arsearch.analysis.text import Text, title_and_body
from arsearch.compute.kernels import Array, helper
from arsearch.keyphrases.learned import runs
from arsearch.keyphrases.learned.runs import COUNT, NONE, OPENS, WITH_PRONOUN

# Each of these is the share of the candidate's occurrences that have the property.
SHARES = (
    *("opens_run", "closes_run", "whole_run", "definite", "name", "foreign", "adjective_first", "nisba"),
    *("conjoined", "after_preposition", "after_punctuation", "before_punctuation", "with_pronoun"),
)
FEATURE_NAMES = (
    *SHARES,
    *("count", "count_squared", "count_of_highest", "once", "whole_run_count", "rarest_word_count"),
    *("two_words", "three_words", "four_words", "letters", "last_word_rarity", "least_rarity"),
    *("inside_longer", "cohesion", "left_extensions", "right_extensions"),
    *("in_title", "is_title", "heading", "heading_and_count", "heading_and_phrase"),
    *("first_offset", "first_offset_and_length", "first_offset_and_count", "spread", "length"),
    *("name_and_count", "name_and_length", "whole_run_once", "ever_whole_run"),
)
FEATURES = len(FEATURE_NAMES)
LOGS = np.log(np.arange(1024).clip(1))


@helper
def _log(count: int) -> float:
    return LOGS[count] if count < len(LOGS) else math.log(count)


@helper
def document_scale(text: Text, document: int, rows: Array, count: int) -> tuple[int, int]:
    """Return the document's number of tokens, and the highest count among its candidates."""
    highest = 1
    for row in range(count):
        highest = max(highest, rows[row, COUNT])
    start, _, stop = title_and_body(text, document)
    return stop - start, highest


@helper
def candidate_features(rows: Array, row: int, tokens: int, highest: int, out: Array) -> None:
    """Write the candidate's features to `out` (float64), in the order of FEATURE_NAMES. Counts are logarithms."""
    count, words = rows[row, COUNT], rows[row, runs.WORDS]
    share = 1.0 / count
    for column in range(OPENS, WITH_PRONOUN + 1):
        out[column - OPENS] = rows[row, column] * share
    fewest, least_rarity, part = tokens, runs.COMMON, row
    while part != NONE:
        fewest, least_rarity = (
            min(fewest, rows[rows[part, runs.WORD], COUNT]),
            min(least_rarity, rows[part, runs.RARITY]),
        )
        part = rows[part, runs.PREFIX]
    log_count, is_phrase = _log(count), 1.0 * (words > 1)
    in_title, heading = 1.0 * (rows[row, runs.IN_TITLE] > 0), 1.0 * (rows[row, runs.HEADING] > 0)
    offset, length = _log(5 + rows[row, runs.FIRST]), min(max(_log(tokens) - 7, -1.5), 2.0)

    out[13], out[14], out[15] = log_count, log_count * log_count, log_count / max(_log(highest), 1.0)
    out[16], out[17], out[18] = 1.0 * (count == 1), _log(1 + rows[row, runs.MAXIMAL]), _log(fewest)
    out[19], out[20], out[21] = 1.0 * (words == 2), 1.0 * (words == 3), 1.0 * (words == 4)
    out[22] = _log(rows[row, runs.LETTERS]) - _log(words)
    out[23], out[24] = rows[row, runs.RARITY] / 500, least_rarity / 500
    out[25], out[26] = rows[row, runs.LONGER] * share, is_phrase * count / fewest
    out[27], out[28] = _log(1 + rows[row, runs.LEFT]), _log(1 + rows[row, runs.RIGHT])
    out[29], out[30] = in_title, in_title * heading
    out[31], out[32], out[33] = heading, heading * log_count, heading * is_phrase
    out[34], out[35], out[36] = offset, offset * length, offset * log_count
    out[37], out[38] = (rows[row, runs.LAST] - rows[row, runs.FIRST]) / tokens, length
    out[39], out[40] = out[runs.NAMES - OPENS] * log_count, out[runs.NAMES - OPENS] * length
    out[41], out[42] = 1.0 * (rows[row, runs.MAXIMAL] == count == 1), 1.0 * (rows[row, runs.MAXIMAL] > 0)
