"""Rank each document's candidates by logistic regression, and choose a spelling for the best."""

import functools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from arsearch.analysis import pieces
from arsearch.analysis.phrases import next_word
from arsearch.analysis.pieces import FLAGS, HOST
from arsearch.analysis.text import Text
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.threads import parallel_map
from arsearch.keyphrases.learned.features import FEATURE_NAMES, FEATURES, candidate_features, document_scale
from arsearch.keyphrases.learned.runs import (
    COUNT,
    LATEST,
    LEMMA,
    LETTERS,
    NONE,
    PREFIX,
    WITH_PRONOUN,
    WORDS,
    Candidates,
    count_candidates,
)

COEFFICIENTS = Path(__file__).with_name("coefficients.json")
MAX_SPELLINGS_COMPARED = 24
# What a candidate loses, in log odds, once a phrase is chosen that contains it, is part of it, or
# overlaps it. If the shorter of the two never occurs outside the longer, they are near-duplicates.
PART_COST, WHOLE_COST, OVERLAP_COST = 0.6, 0.3, 0.2
# Rows of the scores: before and after those costs, and for how many of the chosen they have been paid.
OWN, CURRENT, PAID = range(3)
DROPPED = -1e9


class Chosen(NamedTuple):
    """Keyphrases, document by document, best first."""

    documents: Array  # int32
    positions: Array  # int32: the first token of an occurrence in the usual spelling
    words: Array  # int32
    scores: Array  # float64: the probability of being a key


@functools.cache
def shipped_coefficients() -> Array:
    """Return a weight for each feature, then the intercept."""
    named = orjson.loads(COEFFICIENTS.read_bytes())
    return np.array([named[name] for name in (*FEATURE_NAMES, "intercept")])


def choose_keyphrases(text: Text, quotas: Array, coefficients: Array | None = None) -> Chosen:
    """Return at most `quotas[d]` keyphrases of each document of a tagged text."""
    weights = shipped_coefficients() if coefficients is None else coefficients
    lengths = text.main_lengths
    quotas = np.minimum(quotas, 4 * lengths).astype(np.int32)
    expect(len(text.tokens) * 30e-6)

    def choose(documents: tuple[int, int]) -> Chosen:
        start, stop = documents
        found, size = Candidates.for_tokens(lengths[start:stop].max()), int(quotas[start:stop].sum())
        chosen = Chosen(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size))
        scores, features = np.empty((3, len(found.rows))), np.empty(FEATURES)
        count = _choose(text, start, stop, quotas, weights, found, scores, features, chosen)
        return Chosen(*(column[:count] for column in chosen))

    return Chosen(*map(np.concatenate, zip(*parallel_map(choose, text.tasks()), strict=True)))


@kernel
def _choose(
    text: Text,
    start: int,
    stop: int,
    quotas: Array,
    weights: Array,
    found: Candidates,
    scores: Array,
    features: Array,
    chosen: Chosen,
) -> int:
    rows, total = found.rows, 0
    for document in range(start, stop):
        count = count_candidates(text, document, found)
        length, highest = document_scale(text, document, rows, count)
        for row in range(count):
            score = DROPPED
            if is_eligible(rows, row):
                candidate_features(rows, row, length, highest, features)
                score = weights[FEATURES]
                for feature in range(FEATURES):
                    score += weights[feature] * features[feature]
            scores[OWN, row], scores[CURRENT, row], scores[PAID, row] = score, score, 0.0
        taken = 0
        while taken < min(quotas[document], count):
            best = _highest(scores, count)
            if scores[CURRENT, best] == DROPPED:
                break
            # Costs only lower a score, so a candidate need not pay them until it would be the best.
            if scores[PAID, best] < taken:
                for other in found.slots[int(scores[PAID, best]) : taken]:
                    _discount_overlap(rows, best, other, scores)
                scores[PAID, best] = 1.0 * taken
                continue
            chosen.documents[total], chosen.words[total] = document, rows[best, WORDS]
            chosen.positions[total] = usual_occurrence(text, found, best)
            chosen.scores[total] = 1 / (1 + math.exp(-scores[CURRENT, best]))
            found.slots[taken], scores[CURRENT, best] = best, DROPPED  # The hash table has done its work.
            total, taken = total + 1, taken + 1
    return total


@helper
def is_eligible(rows: Array, row: int) -> bool:
    """A phrase seen only with a pronoun, as كتابه, has no spelling to show; a lone letter is an abbreviation."""
    return rows[row, WITH_PRONOUN] < rows[row, COUNT] and rows[row, LETTERS] > rows[row, WORDS]


@helper
def _highest(scores: Array, count: int) -> int:
    """Return the first of the highest. Two loops are quicker than one, in which each step would wait for the last."""
    one = other = scores[CURRENT, count - 1]
    for row in range(0, count - 1, 2):
        one = scores[CURRENT, row] if scores[CURRENT, row] > one else one
        other = scores[CURRENT, row + 1] if scores[CURRENT, row + 1] > other else other
    best, highest = 0, max(one, other)
    while scores[CURRENT, best] != highest:
        best += 1
    return best


@helper
def _discount_overlap(rows: Array, row: int, chosen: int, scores: Array) -> None:
    """Lower a candidate that shares words with a chosen one, and drop it if it is a near-duplicate."""
    shared, part = 0, row
    while part != NONE:
        other = chosen
        while other != NONE and rows[other, LEMMA] != rows[part, LEMMA]:
            other = rows[other, PREFIX]
        shared, part = shared + (other != NONE), rows[part, PREFIX]
    if shared:
        is_part, is_whole = shared == rows[row, WORDS], shared >= rows[chosen, WORDS]
        cost = PART_COST if is_part else WHOLE_COST if is_whole else OVERLAP_COST
        scores[CURRENT, row] = min(scores[CURRENT, row], max(scores[OWN, row] - cost, DROPPED))
        is_duplicate = is_part and (is_whole or rows[row, COUNT] <= rows[chosen, COUNT])
        if is_duplicate or (is_whole and rows[chosen, COUNT] <= rows[row, COUNT]):
            scores[CURRENT, row] = DROPPED


@helper
def _spelling(text: Text, position: int, words: int) -> int:
    """Return a number that is equal for occurrences that differ only in their first clitics; -1 with a pronoun."""
    spelling = 0
    for _ in range(words):
        piece = text.tokens[position]
        if text.table[piece, FLAGS] & pieces.HAS_PRONOUN:
            return -1
        word = text.table[piece, HOST] * 2 + (text.table[piece, FLAGS] & pieces.HAS_ARTICLE != 0)
        spelling = (spelling * 1000003 + word) & 0xFFFFFFFFFF
        position = next_word(text, position)
    return spelling


@helper
def usual_occurrence(text: Text, found: Candidates, row: int) -> int:
    """Return where the candidate occurs in its most frequent spelling, if possible without clitics."""
    occurrences, words = found.occurrences, found.rows[row, WORDS]
    best, best_votes, compared = 0, -1, 0
    occurrence = found.rows[row, LATEST]
    while occurrence != NONE and compared < MAX_SPELLINGS_COMPARED:
        position = occurrences[occurrence, 0]
        spelling = _spelling(text, position, words)
        if spelling >= 0:
            votes, other = (
                0 if text.table[text.tokens[position], FLAGS] & pieces.STARTS_RUN else 1,
                found.rows[row, LATEST],
            )
            for _ in range(min(found.rows[row, COUNT], 2 * MAX_SPELLINGS_COMPARED)):
                votes += 2 * (_spelling(text, occurrences[other, 0], words) == spelling)
                other = occurrences[other, 1]
            if votes >= best_votes:
                best, best_votes = position, votes
            compared += 1
        occurrence = occurrences[occurrence, 1]
    return best
