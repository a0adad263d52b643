"""A piece's keys are first *staged* in the scratch space, and then numbered together.

Numbering is a large helper, and the compiler copies a helper to every place that calls it. This way there is one.
"""

from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import FORM, KEYS_PER_PIECE
from arsearch.analysis.spelling import MAX_KEY_BYTES, Scratch, encode_folded
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings, hash_bytes, intern, prefetch_slot

# Columns of `Scratch.staged`: a key's size in `Scratch.key`, or ABSENT, and its number in `Lexicon.texts`, or ABSENT.
SIZE, TEXT = range(2)


@helper
def clear_keys(scratch: Scratch) -> None:
    for slot in range(KEYS_PER_PIECE):
        scratch.row[FORM + slot] = scratch.staged[slot, SIZE] = scratch.staged[slot, TEXT] = ABSENT


@helper
def stage_letters(scratch: Scratch, column: int, letters: Array, start: int, stop: int) -> None:
    """Make these letters, folded, the key in a column of the row."""
    slot = column - FORM
    scratch.staged[slot, SIZE] = encode_folded(letters, start, stop, scratch.key[slot * MAX_KEY_BYTES :])


@helper
def stage_text(lexicon: Lexicon, scratch: Scratch, column: int, text: int) -> None:
    """Make one of the lexicon's texts the key in a column of the row."""
    scratch.staged[column - FORM, TEXT] = text
    prefetch(scratch.known_keys if len(scratch.known_keys) else lexicon.texts.offsets, text)


@helper
def prefetch_form(keys: Strings, scratch: Scratch) -> None:
    prefetch_slot(keys, hash_bytes(scratch.key, 0, scratch.staged[0, SIZE]))


@helper
def number_keys(lexicon: Lexicon, keys: Strings, scratch: Scratch) -> None:
    """Add the staged keys to `keys`, and write their numbers in the row."""
    known = scratch.known_keys
    for slot in range(KEYS_PER_PIECE):
        size, text = scratch.staged[slot, SIZE], scratch.staged[slot, TEXT]
        is_kept = text != ABSENT and len(known) > 0
        if is_kept and known[text]:
            scratch.row[FORM + slot] = known[text] - 1
        elif text != ABSENT or size != ABSENT:
            data, start, stop = scratch.key, slot * MAX_KEY_BYTES, slot * MAX_KEY_BYTES + size
            if text != ABSENT:
                data, start, stop = lexicon.texts.data, lexicon.texts.offsets[text], lexicon.texts.offsets[text + 1]
            scratch.row[FORM + slot] = intern(keys, data, start, stop)
            if is_kept:
                known[text] = scratch.row[FORM + slot] + 1
