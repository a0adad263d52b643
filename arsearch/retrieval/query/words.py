"""The words of a query, each with its keys."""

import threading
from typing import NamedTuple

from arsearch.analysis import pieces
from arsearch.analysis.segmenter import UNKNOWN
from arsearch.analysis.text import encode_fields
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.indexing.channels import CHANNELS

MAX_KEPT_BYTES = 100_000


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


class _Local(threading.local):
    """Setting a vocabulary up costs more than analysing a query, so each thread uses one until it is large."""

    vocabulary: Vocabulary | None = None


_local = _Local()


def words_of(text: str) -> list[Word]:
    # Taken away meanwhile, so that an interrupt cannot leave a half-changed one behind.
    vocabulary, _local.vocabulary = _local.vocabulary or Vocabulary(), None
    tokens = vocabulary.scan(encode_fields([text]))
    vocabulary.describe(for_tagging=False)
    if len(vocabulary.pieces.data) < MAX_KEPT_BYTES:
        _local.vocabulary = vocabulary
    key = vocabulary.keys.text
    return [
        Word(
            key(row[pieces.FORM]),
            key(row[pieces.TERM]),
            key(row[pieces.ROOT]),
            row[pieces.KIND] == pieces.STOP_WORD,
            row[pieces.ENTRY] == UNKNOWN and not row[pieces.FLAGS] & (pieces.IS_FOREIGN | pieces.IS_NUMBER),
            row[pieces.FREQUENCY],
        )
        for row in vocabulary.table.take(tokens, axis=0).tolist()
        if row[pieces.KIND] >= pieces.STOP_WORD
    ]
