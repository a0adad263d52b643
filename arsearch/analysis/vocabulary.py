"""A vocabulary: the distinct pieces of some text, each analysed once."""

import numpy as np

from arsearch.analysis.lexicon import load_lexicon
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.model import Model, load_model
from arsearch.analysis.morphology import describe
from arsearch.analysis.pieces import COLUMNS, KEYS_PER_PIECE
from arsearch.analysis.scanner import RESERVED_PIECES, as_bytes, scan
from arsearch.analysis.spelling import MAX_KEY_BYTES, Scratch
from arsearch.analysis.word_features import score_word, word_features
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.strings import Strings, grown, has_room

# Interpreted, analysis costs about this much for each byte of a short text.
SECONDS_PER_BYTE = 12e-6
GROWTH = 1024


class Vocabulary:
    """Piece `i` was written as `pieces.raw(i)`, and `table[i]` describes it, with its keys in `keys`."""

    def __init__(self, model: Model | None = None) -> None:
        self.lexicon = load_lexicon()
        self.model = model or load_model()
        self.pieces, _ = Strings.with_room(GROWTH, GROWTH).add_all(RESERVED_PIECES)
        self.keys = Strings.with_room(GROWTH, GROWTH)
        self.table = np.empty((GROWTH, COLUMNS), np.int32)
        self.described = 0
        self._scratch, self._scan_scratch = Scratch.new(self.lexicon.texts.length), Scratch.new()

    def scan(self, fields: bytes | bytearray) -> Array:
        """Return the piece numbers (int32) of UTF-8 fields that each end with FIELD_END."""
        tokens = np.empty(2 * len(fields), np.int32)
        return tokens[: self.scan_into(fields, tokens)].copy()

    def scan_into(self, fields: bytes | bytearray, tokens: Array) -> int:
        """Write them to an array with two places for each byte; return their number."""
        expect(len(fields) * SECONDS_PER_BYTE)
        text, state = as_bytes(fields), np.zeros(3, np.int64)
        while state[0] < len(text):
            self.pieces = self.pieces.reserved(GROWTH, len(text))
            _scan(self.lexicon, self.model.segmenter, self.pieces, text, state, tokens, self._scan_scratch)
        return int(state[1])

    def describe(self, for_tagging: bool, pieces: Strings | None = None) -> None:
        """Fill the table's rows for the new pieces. Given a frozen view of them, this can run beside a scan."""
        pieces = pieces or self.pieces
        self.table = grown(self.table, pieces.length)
        while self.described < pieces.length:
            room = KEYS_PER_PIECE + pieces.length - self.described
            self.keys = self.keys.reserved(room, KEYS_PER_PIECE * MAX_KEY_BYTES + 16 * room)
            arguments = self.lexicon, self.model, pieces, self.keys, self.table, self._scratch
            self.described = _describe(*arguments, self.described, for_tagging)


_scan = kernel(scan)


@kernel
def _describe(
    lexicon: Lexicon,
    model: Model,
    pieces: Strings,
    keys: Strings,
    table: Array,
    scratch: Scratch,
    start: int,
    for_tagging: bool,
) -> int:
    """Describe pieces from `start` on until `keys` may be too full; return the first one left."""
    for piece in range(start, pieces.size[0]):
        if not has_room(keys, KEYS_PER_PIECE, KEYS_PER_PIECE * MAX_KEY_BYTES):
            return piece
        length, readings = describe(lexicon, model.segmenter, pieces, piece, keys, scratch)
        if for_tagging and word_features(lexicon, length, readings, scratch):
            score_word(model.word, scratch.row, scratch.spare)
        for column in range(COLUMNS):
            table[piece, column] = scratch.row[column]
    return pieces.size[0]
