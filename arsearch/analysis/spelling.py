"""Kernel helpers that turn one written word's bytes into its normalised letters, and back into keys."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import alphabet
from arsearch.analysis.alphabet import (
    ALEF,
    APOSTROPHE,
    ARABIC,
    CHARACTERS,
    CODE,
    COMMA,
    FATHA,
    FOLDED,
    FOREIGN,
    HAMZA,
    HYPHEN,
    KASRA,
    LAM,
    LETTER_BITS,
    MARK,
    NINE,
    SLASH,
    STRANGE_LETTER,
    VARIANT,
    VARIANT_BITS,
    YEH,
)
from arsearch.analysis.lexicon.tables import CLASS_BITS, LENGTH_BITS, Lexicon
from arsearch.analysis.pieces import COLUMNS, KEYS_PER_PIECE
from arsearch.compute.kernels import Array, helper

FIELD_END_BYTE = 0xFF  # Every title and every text ends with this byte, which UTF-8 never uses.
MAX_WORD_CHARACTERS = 64  # A longer run of letters is cut into several words.
MAX_LETTERS = 256
MAX_KEY_BYTES = 4 * MAX_LETTERS
MAX_READINGS = 128
PIECES_AHEAD = 48

WORD_START, WORD_END = ord("^"), ord("$")
# Row i of each holds a rewrite's length and then its code points.
REWRITE_FROM, REWRITE_TO = (
    np.array([[len(text), *map(ord, text.ljust(8))] for text in side]) for side in zip(*alphabet.REWRITES, strict=True)
)


class Scratch(NamedTuple):
    """Working space for analysing one word at a time."""

    letters: Array  # int32: the normalised code points
    spare: Array  # int32
    readings: Array  # int32: a row for each reading that the segmenter finds; then as many for a trial
    key: Array  # uint8: room for each of a piece's keys, in UTF-8
    staged: Array  # int32: a row for each of those (see `keys`)
    row: Array  # int32: the piece's description
    cuts: Array  # int64: a column for each piece that the scanner has cut ahead
    hashes: Array  # int64: those pieces'
    known_keys: Array  # int32: for each of `Lexicon.texts` that has been met, its key + 1; empty if keys do not last

    @classmethod
    def new(cls, texts: int = 0) -> Scratch:
        letters, spare = np.zeros(MAX_LETTERS, np.int32), np.zeros(4 * MAX_LETTERS, np.int32)
        readings, key = np.zeros((2 * MAX_READINGS, 4), np.int32), np.zeros(KEYS_PER_PIECE * MAX_KEY_BYTES, np.uint8)
        staged, row = np.zeros((KEYS_PER_PIECE, 2), np.int32), np.zeros(COLUMNS, np.int32)
        cuts, hashes = np.zeros((3, PIECES_AHEAD), np.int64), np.zeros(PIECES_AHEAD, np.int64)
        return cls(letters, spare, readings, key, staged, row, cuts, hashes, np.zeros(texts, np.int32))


@helper
def read_character(lexicon: Lexicon, text: Array, position: int) -> tuple[int, int]:
    """Decode valid UTF-8; return the character's row of `Lexicon.characters` and the next position."""
    lead = text[position]
    if lead < 0x80:
        return lexicon.characters[lead], position + 1
    if lead < 0xE0:
        return lexicon.characters[(lead & 0x1F) << 6 | text[position + 1] & 0x3F], position + 2
    size = 3 if lead < 0xF0 else 4
    point = lead & 0x7F >> size
    for i in range(1, size):
        point = point << 6 | text[position + i] & 0x3F
    # A later plane has no row: its characters stand for themselves, shown by a negative row.
    return lexicon.characters[point] if point < CHARACTERS else -point << CLASS_BITS | FOREIGN, position + size


@helper
def class_of(row: int) -> int:
    return row & (1 << CLASS_BITS) - 1


@helper
def letters_in(row: int) -> int:
    return row >> CLASS_BITS & (1 << LENGTH_BITS) - 1


@helper
def first_letter(lexicon: Lexicon, row: int) -> int:
    """Return the first code point of a character's normal form, or 0 if the table has none."""
    return lexicon.expansions[row >> (CLASS_BITS + LENGTH_BITS)] if row > 0 and letters_in(row) else 0


@helper
def normalise(lexicon: Lexicon, text: Array, start: int, stop: int, scratch: Scratch, vowels: bool) -> int:
    """Write a word's letters, with the short vowels if asked, to `scratch.letters`; return their number."""
    letters = scratch.letters
    length, needs_rewriting, is_arabic = 0, False, False
    while start < stop and length < MAX_LETTERS - (1 << LENGTH_BITS):
        row, start = read_character(lexicon, text, start)
        is_arabic |= class_of(row) == ARABIC
        if row < 0:
            letters[length] = -(row >> CLASS_BITS)
            length += 1
        elif class_of(row) < MARK:
            # Of the joiners, only those that order a number's parts are spelling.
            joiner = first_letter(lexicon, row)
            if joiner and joiner != COMMA and joiner != APOSTROPHE and length and letters[length - 1] <= NINE:
                letters[length] = SLASH if joiner == HYPHEN else joiner
                length += 1
        elif is_arabic or class_of(row) != MARK:
            for i in range(letters_in(row)):
                point = lexicon.expansions[(row >> CLASS_BITS + LENGTH_BITS) + i]
                if is_arabic and point > YEH:
                    if point <= KASRA and (point < FATHA or not vowels):
                        continue
                    needs_rewriting = True
                needs_rewriting |= HAMZA < point <= ALEF and length > 0 and letters[length - 1] == HAMZA
                letters[length] = point
                length += 1
    needs_rewriting |= length > 3 and letters[length - 1] == ALEF and letters[length - 2] == letters[length - 3] == LAM
    return _rewrite(letters, length, scratch.spare) if needs_rewriting else length


@helper
def _rewrite(letters: Array, length: int, spare: Array) -> int:
    """Apply `alphabet.REWRITES`, none of which lengthens a word."""
    spare[0], spare[length + 1] = WORD_START, WORD_END
    for i in range(length):
        spare[i + 1] = letters[i]
    length += 2
    for rule in range(len(REWRITE_FROM)):
        size, read, written = REWRITE_FROM[rule, 0], 0, 0
        while read < length:
            matched = 0
            while (
                matched < size and read + matched < length and spare[read + matched] == REWRITE_FROM[rule, matched + 1]
            ):
                matched += 1
            if matched == size:
                for i in range(REWRITE_TO[rule, 0]):
                    spare[written + i] = REWRITE_TO[rule, i + 1]
                read, written = read + size, written + REWRITE_TO[rule, 0]
            else:
                spare[written] = spare[read]
                read, written = read + 1, written + 1
        length = written
    for i in range(length - 2):
        letters[i] = spare[i + 1]
    return length - 2


@helper
def is_arabic_letter(point: int) -> bool:
    return HAMZA <= point <= YEH


@helper
def pack_key(letters: Array, start: int, stop: int) -> int:
    """Pack at most twelve letters as `alphabet.key_of` does."""
    key = 0
    for i in range(stop - 1, start - 1, -1):
        key = key << LETTER_BITS | (CODE[letters[i] - HAMZA] if is_arabic_letter(letters[i]) else STRANGE_LETTER)
    return key


@helper
def pack_variants(letters: Array, start: int, stop: int) -> int:
    """Pack the distinctions that folding loses, as `alphabet.keys_of` does."""
    variants = 0
    for i in range(stop - 1, start - 1, -1):
        variants = variants << VARIANT_BITS | (VARIANT[letters[i] - HAMZA] if is_arabic_letter(letters[i]) else 0)
    return variants


@helper
def encode_folded(letters: Array, start: int, stop: int, key: Array) -> int:
    """Write the letters, folded, in UTF-8; return the number of bytes."""
    size = 0
    for i in range(start, stop):
        point = FOLDED[letters[i] - HAMZA] if is_arabic_letter(letters[i]) else letters[i]
        if point < 0x80:
            key[size] = point
            size += 1
        else:
            trailing = 1 if point < 0x800 else 2 if point < 0x10000 else 3
            key[size] = 0xFF80 >> trailing & 0xFF | point >> 6 * trailing
            for j in range(1, trailing + 1):
                key[size + j] = 0x80 | point >> 6 * (trailing - j) & 0x3F
            size += trailing + 1
    return size
