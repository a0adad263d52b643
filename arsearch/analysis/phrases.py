"""Noun phrases: NP → N N, two adjacent nominals, where adjectives and names count as nouns.

As in ANPE, stop words are dropped first, so الحق في التعليم is a phrase. Punctuation, a verb and
the end of the title all separate.
"""

import numpy as np

from arsearch.analysis.grammar import ADJ
from arsearch.analysis.pieces import CONTENT_WORD, KIND, SPACE, STOP_WORD
from arsearch.analysis.text import Text
from arsearch.compute.kernels import Array, helper, kernel

NONE = -1


@helper
def is_nominal(text: Text, position: int) -> bool:
    return text.table[text.tokens[position], KIND] == CONTENT_WORD and text.tags[position] <= ADJ


@helper
def next_word(text: Text, position: int) -> int:
    """Return the position of the token after this one, passing over white space."""
    return position + (2 if text.table[text.tokens[position + 1], KIND] == SPACE else 1)


@helper
def phrase_end(text: Text, position: int) -> int:
    """Return the position of the second word of the noun phrase that starts here, or NONE."""
    if not is_nominal(text, position):
        return NONE
    following = next_word(text, position)
    while text.table[text.tokens[following], KIND] == STOP_WORD:
        following = next_word(text, following)
    return following if is_nominal(text, following) else NONE


def phrase_ends(text: Text) -> Array:
    """Return `phrase_end` for every position."""
    ends = np.empty(len(text.tokens), np.int32)
    _phrase_ends(text, ends)
    return ends


@kernel
def _phrase_ends(text: Text, ends: Array) -> None:
    for position in range(len(ends)):
        ends[position] = phrase_end(text, position)
