"""The scanner: cut UTF-8 text into *pieces*, and number each distinct piece.

A piece is a written word, marks included, or the gap between two words. The one space that
usually separates words is left out, so the pieces are both the token stream and a compact, exact
copy of the text. Two words that touch, as in بالWiFi, get the empty piece GLUE between them.
A word can hold punctuation, or the space after a و (see `joiners`).
"""

import numpy as np

from arsearch.analysis.alphabet import ARABIC, MARK
from arsearch.analysis.compounds import first_part_end
from arsearch.analysis.joiners import next_run
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.spelling import FIELD_END_BYTE, MAX_WORD_CHARACTERS, Scratch, class_of, read_character
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings, find, has_room, hash_bytes, intern, prefetch_strings

FIELD_END, SPACE_BYTE = bytes([FIELD_END_BYTE]), ord(" ")
# The first two pieces of every vocabulary.
BOUNDARY, GLUE = 0, 1
RESERVED_PIECES = Strings.of([FIELD_END, b""])
# Rows of `Scratch.cuts`: where each piece starts and stops, and its class if it is a word.
START, STOP, SCRIPT = range(3)


def as_bytes(data: bytes | bytearray) -> Array:
    """Return the bytes as the writable array that kernels take."""
    return np.frombuffer(data if isinstance(data, bytearray) else bytearray(data), np.uint8)


@helper
def _piece_end(lexicon: Lexicon, text: Array, start: int) -> tuple[int, int]:
    """Return where the piece that starts here ends, and the class of its last run if it is a word, else 0."""
    row, position = read_character(lexicon, text, start)
    script = class_of(row) if class_of(row) >= ARABIC else 0
    characters, run_start, runs = 1, 0, 1
    while text[position] != FIELD_END_BYTE:
        row, following = read_character(lexicon, text, position)
        kind = class_of(row)
        if script and kind == script and characters < MAX_WORD_CHARACTERS:
            characters += 1
        elif not script:
            if kind >= ARABIC:
                break
        elif kind != MARK:
            if (script == ARABIC and characters > 1) or characters + 1 >= MAX_WORD_CHARACTERS:
                break
            following = next_run(lexicon, text, start, position, script, characters - run_start, runs)
            if not following:
                break
            row, following = read_character(lexicon, text, following)
            script, run_start, characters, runs = class_of(row), characters + 1, characters + 2, runs + 1
        position = following
    return position, script


@helper
def _cut(lexicon: Lexicon, text: Array, position: int, after_word: bool, scratch: Scratch) -> int:
    """Cut and hash the next pieces, so that their lookups can wait for memory together; return their number."""
    count, cuts = 0, scratch.cuts
    while count < len(scratch.hashes) and position < len(text):
        start = position + 1 if after_word and text[position] == SPACE_BYTE else position
        if text[start] == FIELD_END_BYTE:
            stop, script = position + 1, 0
        else:
            stop, script = _piece_end(lexicon, text, start)
        start = start if script else position
        cuts[START, count], cuts[STOP, count], cuts[SCRIPT, count] = start, stop, script
        scratch.hashes[count] = hash_bytes(text, start, stop)
        position, count, after_word = stop, count + 1, script != 0
    return count


@helper
def scan(
    lexicon: Lexicon, weights: Array, pieces: Strings, text: Array, state: Array, tokens: Array, scratch: Scratch
) -> None:
    """Append piece numbers to `tokens` until the text ends, or `pieces` has no room for another.

    `text` ends with FIELD_END, and `pieces` has room for its bytes. `state` (int64) holds the
    position in the text, the number of tokens, and whether the last was a word, so that the
    caller can make room and call again.
    """
    position, count, after_word, cuts = state[0], state[1], state[2] != 0, scratch.cuts
    cut = ready = 0
    while position < len(text):
        if cut == ready:
            cut, ready = 0, _cut(lexicon, text, position, after_word, scratch)
            prefetch_strings(pieces, scratch.hashes[:ready])
        start, stop, script = cuts[START, cut], cuts[STOP, cut], cuts[SCRIPT, cut]
        piece = find(pieces, text, start, stop, scratch.hashes[cut])
        cut += 1
        if piece == ABSENT:
            if not has_room(pieces, 1, 0):
                break
            # A compound is never stored whole, so it is cut again each time that it occurs.
            seam = first_part_end(lexicon, weights, text, start, stop, scratch) if script == ARABIC else stop
            if seam != stop:
                stop, ready = seam, cut
            piece = intern(pieces, text, start, stop)
        if script and after_word and start == position:
            tokens[count] = GLUE
            count += 1
        tokens[count] = piece
        position, count, after_word = stop, count + 1, script != 0
    state[0], state[1], state[2] = position, count, 1 if after_word else 0
