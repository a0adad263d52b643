"""The words of a query, each with its keys."""

import functools
from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import FOLDED_LETTERS, fold
from arsearch.analysis.lexicon import load_lexicon, tables
from arsearch.analysis.segmenter import UNKNOWN
from arsearch.analysis.stemmer import stem_of_loan
from arsearch.indexing.channels import CHANNELS
from arsearch.indexing.schema.folding import folded
from arsearch.retrieval.query.planner import described


class Word(NamedTuple):
    """A word of a query, with its key at each level."""

    form: str
    term: str
    root: str
    is_stop: bool
    is_unknown: bool  # An Arabic word that the lexicon lacks.
    frequency: int  # Its lemma's log count in the lexicon, in hundredths.

    def key(self, level: int) -> str:
        key: str = getattr(self, CHANNELS[level].name)
        return key


def words_of(text: str) -> list[Word]:
    rows, keys = described(text)
    key = keys.text
    return [
        Word(
            key(row[pieces.FORM]),
            key(row[pieces.TERM]),
            key(row[pieces.ROOT]),
            row[pieces.KIND] == pieces.STOP_WORD,
            row[pieces.ENTRY] == UNKNOWN and not row[pieces.FLAGS] & (pieces.IS_FOREIGN | pieces.IS_NUMBER),
            row[pieces.FREQUENCY],
        )
        for row in rows.tolist()
        if row[pieces.KIND] >= pieces.STOP_WORD
    ]


def roots_of(text: str) -> list[str]:
    """Return the root that the letters spell, however they are spaced.

    Or else return the word's root, and the stem that stands in for it in those of its forms that the lexicon lacks.
    """
    letters = "".join(filter(str.isalpha, folded(text))).replace("ا", "ء")
    words = [] if letters in _lexicon_roots() else words_of(text)
    if len(words) != 1:
        return [letters]
    is_arabic = set(fold(words[0].term)) <= set(FOLDED_LETTERS)
    return list(dict.fromkeys([words[0].root, stem_of_loan(words[0].term) if is_arabic else words[0].root]))


@functools.cache
def _lexicon_roots() -> frozenset[str]:
    lexicon = load_lexicon()
    lemmas = lexicon.lemmas[lexicon.lemmas[:, tables.PROPERTIES] & tables.HAS_ROOT != 0]
    return frozenset(lexicon.texts.texts(np.unique(lemmas[:, tables.ROOT_TEXT])))
