"""Describe one piece: its kind, its clitics, and the keys under which it is indexed.

Everything here depends on the written word alone, so a word in a query always finds itself.
"""

import numpy as np

from arsearch.analysis import alphabet, pieces
from arsearch.analysis.alphabet import ARABIC, FATHA, KASRA, MAX_KEY_LETTERS
from arsearch.analysis.grammar import ENCLITIC_LENGTH, ENCLITICS, PROCLITIC_LENGTH, PROCLITICS
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import CLITICS, ENTRY, FLAGS, FORM, FREQUENCY, HOST, KIND, LETTERS, ROOT, TERM, VOWELS
from arsearch.analysis.scanner import FIELD_END_BYTE
from arsearch.analysis.segmenter import ENCLITIC, FUNCTION, PROCLITIC, SCORE, UNKNOWN, segment
from arsearch.analysis.segmenter import ENTRY as READING_ENTRY
from arsearch.analysis.spelling import Scratch, class_of, encode_folded, normalise, pack_key, read_character
from arsearch.analysis.stemmer import heavy_stem, light_stem_end
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings, hash_bytes, intern, intern_from, prefetch_slot

KEYS_PER_PIECE = 4
# So unlikely a reading of a word that ends as loans do may be an accident, as كوّروا + نا is for
# كورونا. It gives no root.
DOUBTFUL_SCORE = 50
LOAN_ENDINGS = sum(1 << ENCLITICS.index(ending) for ending in ("نا", "ني", "ي", "ك"))
HOST_PRIME = 2**31 - 1
PROCLITIC_FLAGS = np.array(
    [
        pieces.HAS_CONJUNCTION * ("و" in parts or "ف" in parts)
        | pieces.HAS_PREPOSITION * ("ب" in parts or "ك" in parts or "ل" in parts)
        | pieces.HAS_ARTICLE * ("ال" in parts)
        for parts, *_ in PROCLITICS
    ]
)


@helper
def describe(
    lexicon: Lexicon, weights: Array, written: Strings, piece: int, keys: Strings, scratch: Scratch
) -> tuple[int, int]:
    """Fill `scratch.row`, up to FLAGS, adding its keys to `keys`.

    Return the number of its letters and of its readings, which stay in `scratch` for the tagger.
    """
    text, start, stop = written.data, written.offsets[piece], written.offsets[piece + 1]
    row = scratch.row
    for column in range(FORM, ENTRY + 1):
        row[column] = ABSENT
    row[LETTERS] = row[CLITICS] = row[FREQUENCY] = row[FLAGS] = 0
    is_text = start < stop and text[start] != FIELD_END_BYTE
    script = class_of(read_character(lexicon, text, start)[0]) if is_text else 0
    if script < ARABIC:
        row[KIND] = _gap_kind(lexicon, text, start, stop)
        return 0, 0
    row[KIND] = pieces.CONTENT_WORD
    if script == ARABIC:
        row[VOWELS] = _vowelled_key(lexicon, text, start, stop, keys, scratch)
    length = normalise(lexicon, text, start, stop, scratch, False)
    size = encode_folded(scratch.letters, 0, length, scratch.key)
    prefetch_slot(keys, hash_bytes(scratch.key, 0, size))
    count, best = segment(lexicon, weights, scratch, length) if script == ARABIC and length else (0, 0)
    row[FORM] = row[HOST] = row[TERM] = row[ROOT] = intern(keys, scratch.key, 0, size)
    row[LETTERS] = length
    if count:
        _describe_reading(lexicon, best, length, keys, scratch)
    else:
        row[FLAGS] = pieces.IS_NUMBER if 0x30 <= scratch.letters[0] <= 0x39 else pieces.IS_FOREIGN
    return length, count


@helper
def _gap_kind(lexicon: Lexicon, text: Array, start: int, stop: int) -> int:
    kind = pieces.SPACE
    while start < stop:
        if text[start] == FIELD_END_BYTE:
            return pieces.FIELD_END
        character, start = read_character(lexicon, text, start)
        if class_of(character) == alphabet.SENTENCE_END:
            return pieces.SENTENCE_END
        if class_of(character) == alphabet.PUNCTUATION:
            kind = pieces.PUNCTUATION
    return kind


@helper
def _key(keys: Strings, scratch: Scratch, start: int, stop: int) -> int:
    return intern(keys, scratch.key, 0, encode_folded(scratch.letters, start, stop, scratch.key))


@helper
def _vowelled_key(lexicon: Lexicon, text: Array, start: int, stop: int, keys: Strings, scratch: Scratch) -> int:
    """Return the key of the word with its vowels, less the case ending; ABSENT if it has none."""
    has_vowel = False
    for position in range(start, stop - 1):
        has_vowel |= text[position] == 0xD9 and 0x8E <= text[position + 1] <= 0x90
    if not has_vowel:
        return ABSENT
    length = normalise(lexicon, text, start, stop, scratch, True)
    while FATHA <= scratch.letters[length - 1] <= KASRA:
        length -= 1
    vowels = 0
    for i in range(length):
        vowels += FATHA <= scratch.letters[i] <= KASRA
    return _key(keys, scratch, 0, length) if vowels else ABSENT


@helper
def _describe_reading(lexicon: Lexicon, reading: int, length: int, keys: Strings, scratch: Scratch) -> None:
    letters, readings, row = scratch.letters, scratch.readings, scratch.row
    entry = readings[reading, READING_ENTRY]
    proclitic, enclitic = readings[reading, PROCLITIC], readings[reading, ENCLITIC]
    start, stop = PROCLITIC_LENGTH[proclitic], length - ENCLITIC_LENGTH[enclitic]
    row[ENTRY], row[CLITICS] = entry, proclitic << pieces.ENCLITIC_BITS | enclitic
    row[FLAGS] = PROCLITIC_FLAGS[proclitic] | (pieces.HAS_PRONOUN if enclitic else 0)
    row[HOST] = pack_key(letters, start, min(stop, start + MAX_KEY_LETTERS)) % HOST_PRIME
    row[LETTERS] = stop - start
    is_unlikely = readings[reading, SCORE] < DOUBTFUL_SCORE
    is_doubtful = entry == UNKNOWN or (is_unlikely and LOAN_ENDINGS >> enclitic & 1 == 1)
    if is_doubtful:
        stem_start, stem_stop = heavy_stem(letters, 0, length)
        row[ROOT] = _key(keys, scratch, stem_start, stem_stop)
    if entry == UNKNOWN:
        row[TERM] = _key(keys, scratch, start, light_stem_end(letters, start, stop))
        return
    lemma = lexicon.entries[entry, tables.LEMMA]
    row[TERM] = _lexicon_key(lexicon, lexicon.lemmas[lemma, tables.TEXT], keys, scratch.known_keys)
    row[FREQUENCY] = lexicon.lemmas[lemma, tables.FREQUENCY]
    if lexicon.entries[entry, tables.INFLECTION] == FUNCTION:
        properties = lexicon.lemmas[lemma, tables.PROPERTIES]
        row[FLAGS] |= pieces.IS_FUNCTION_WORD | (pieces.GOVERNS_NOUN if properties & tables.GOVERNS_NOUN else 0)
        row[FLAGS] |= pieces.GOVERNS_VERB if properties & tables.GOVERNS_VERB else 0
        row[KIND] = pieces.STOP_WORD if properties & tables.IS_STOP else pieces.CONTENT_WORD
    if not is_doubtful:
        row[ROOT] = _lexicon_key(lexicon, lexicon.lemmas[lemma, tables.ROOT_TEXT], keys, scratch.known_keys)


@helper
def _lexicon_key(lexicon: Lexicon, text: int, keys: Strings, known_keys: Array) -> int:
    if len(known_keys) and known_keys[text]:
        return known_keys[text] - 1
    key = intern_from(keys, lexicon.texts, text)
    if len(known_keys):
        known_keys[text] = key + 1
    return key
