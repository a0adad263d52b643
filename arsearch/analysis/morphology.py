"""Describe one piece: its kind, its clitics, and the keys under which it is indexed.

Everything here depends on the written word alone, so a word in a query always finds itself.
"""

import numpy as np

from arsearch.analysis import alphabet, pieces
from arsearch.analysis.alphabet import ALEF, ARABIC, DIGIT, FATHA, KASRA, MAX_KEY_LETTERS, TEH, WAW, YEH
from arsearch.analysis.alternatives import NO_READING, SOUND_SCORE, name_start, rival_reading
from arsearch.analysis.english import english_stem
from arsearch.analysis.grammar import ENCLITIC_LENGTH, ENCLITICS, PARTICLES, PROCLITIC_LENGTH, PROCLITICS
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import (
    CLITICS,
    ENTRY,
    FLAGS,
    FORM,
    FREQUENCY,
    HOST,
    KIND,
    LETTERS,
    ROOT,
    SECOND,
    TERM,
    VOWELS,
)
from arsearch.analysis.repairs import repaired
from arsearch.analysis.segmenter import ENCLITIC, FUNCTION, PROCLITIC, SCORE, UNKNOWN, segment
from arsearch.analysis.segmenter import ENTRY as READING_ENTRY
from arsearch.analysis.spelling import (
    FIELD_END_BYTE,
    Scratch,
    class_of,
    encode_folded,
    normalise,
    pack_key,
    read_character,
)
from arsearch.analysis.stemmer import heavy_stem, light_stem_end, loosen, without_leading_zeros
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings, hash_bytes, intern, intern_from, prefetch_slot

KEYS_PER_PIECE = 5
# So unlikely a reading of a word that ends as loans do may be an accident, as كوّروا + نا is for
# كورونا. It gives no root.
DOUBTFUL_SCORE = 50
LOAN_ENDINGS = sum(1 << ENCLITICS.index(ending) for ending in ("نا", "ني", "ي", "ك"))
HOST_PRIME = 2**31 - 1
# What the vowels say of a final ت: nothing, that it may be a ة, or that it cannot be a verb's ending.
PLAIN_TEH, DOUBTFUL_TEH, OPEN_TEH = range(3)
TEH_LAST_BYTE = "ت".encode()[-1]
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
    teh = _describe_vowels(lexicon, text, start, stop, keys, scratch) if script == ARABIC else PLAIN_TEH
    length = normalise(lexicon, text, start, stop, scratch, False)
    size = encode_folded(scratch.letters, 0, length, scratch.key)
    prefetch_slot(keys, hash_bytes(scratch.key, 0, size))
    count = best = 0
    for attempt in range(2 if script == ARABIC and length else 0):  # As written, and then as repaired.
        count, best = segment(lexicon, weights, scratch.letters, length, scratch.readings, scratch.spare)
        entry = scratch.readings[best, READING_ENTRY]
        has_open_teh = teh != PLAIN_TEH and (entry == UNKNOWN or (teh == OPEN_TEH and not _ends_in_teh(lexicon, entry)))
        is_suspect = not attempt and (entry == UNKNOWN or has_open_teh)
        mended = repaired(lexicon, weights, scratch, length, has_open_teh) if is_suspect else 0
        if not mended:
            break
        length = mended
    row[FORM] = row[HOST] = row[TERM] = row[ROOT] = intern(keys, scratch.key, 0, size)
    row[LETTERS] = length
    if count:
        if scratch.letters[0] == WAW and _has_space(text, start, stop):
            best = _best_after_waw(scratch.readings, count, best)
        _describe_reading(lexicon, best, length, keys, scratch)
        _describe_second(lexicon, count, best, length, keys, scratch)
    else:
        row[FLAGS] = pieces.IS_NUMBER if script == DIGIT else pieces.IS_FOREIGN
        stem = (
            without_leading_zeros(scratch.letters, length) if script == DIGIT else english_stem(scratch.letters, length)
        )
        row[TERM] = row[ROOT] = _key(keys, scratch, 0, stem)
    return length, count


@helper
def _has_space(text: Array, start: int, stop: int) -> bool:
    found = False
    for position in range(start, stop):
        found |= text[position] == 0x20
    return found


@helper
def _best_after_waw(readings: Array, count: int, best: int) -> int:
    """A و that was typed apart is surely a conjunction: و صل is not وصل."""
    for reading in range(count):
        is_better = readings[best, PROCLITIC] // PARTICLES != 1 or readings[reading, SCORE] > readings[best, SCORE]
        if readings[reading, PROCLITIC] // PARTICLES == 1 and is_better:
            best = reading
    return best


@helper
def _ends_in_teh(lexicon: Lexicon, entry: int) -> bool:
    text = lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT]
    ends: bool = lexicon.texts.data[lexicon.texts.offsets[text + 1] - 1] == TEH_LAST_BYTE
    return ends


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
def _describe_vowels(lexicon: Lexicon, text: Array, start: int, stop: int, keys: Strings, scratch: Scratch) -> int:
    """Set VOWELS to the key of the word with its vowels, less the case ending; return what they say of a final ت."""
    has_vowel = False
    for position in range(start, stop - 1):
        has_vowel |= text[position] == 0xD9 and 0x8E <= text[position + 1] <= 0x90
    if not has_vowel:
        return PLAIN_TEH
    letters, length, teh = scratch.letters, normalise(lexicon, text, start, stop, scratch, True), PLAIN_TEH
    if length > 5 and letters[length - 3] == FATHA and letters[length - 2] == TEH and letters[length - 1] >= FATHA:
        # A verb takes a kasra too, but then has a vowel before its last radical: قَالَتِ against رَحْمَتِ.
        before = letters[length - 5]
        may_be_verb = letters[length - 1] == KASRA and (before >= FATHA or before in (ALEF, WAW, YEH))
        teh = DOUBTFUL_TEH if may_be_verb else OPEN_TEH
    while FATHA <= letters[length - 1] <= KASRA:
        length -= 1
    vowels = 0
    for i in range(length):
        vowels += FATHA <= letters[i] <= KASRA
    if vowels:
        scratch.row[VOWELS] = _key(keys, scratch, 0, length)
    return teh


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
        size = encode_folded(scratch.spare, 0, loosen(letters, stem_start, stem_stop, scratch.spare), scratch.key)
        row[ROOT] = intern(keys, scratch.key, 0, size)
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
def _describe_second(lexicon: Lexicon, count: int, best: int, length: int, keys: Strings, scratch: Scratch) -> None:
    readings, row = scratch.readings, scratch.row
    entry = readings[best, READING_ENTRY]
    if entry == UNKNOWN or readings[best, SCORE] < SOUND_SCORE:
        row[FLAGS] |= 0 if row[FLAGS] & pieces.IS_FUNCTION_WORD else pieces.MAY_BE_NAME
    rival = rival_reading(lexicon, scratch.letters, length, readings, count, best)
    if rival != NO_READING:
        lemma = lexicon.entries[readings[rival, READING_ENTRY], tables.LEMMA]
        row[SECOND] = _lexicon_key(lexicon, lexicon.lemmas[lemma, tables.TEXT], keys, scratch.known_keys)
    elif row[FLAGS] & pieces.MAY_BE_NAME:
        start = name_start(scratch.letters, length, readings, best)
        if start:
            row[SECOND] = _key(keys, scratch, start, length)
            row[FLAGS] |= pieces.SECOND_IS_FORM


@helper
def _lexicon_key(lexicon: Lexicon, text: int, keys: Strings, known_keys: Array) -> int:
    if len(known_keys) and known_keys[text]:
        return known_keys[text] - 1
    key = intern_from(keys, lexicon.texts, text)
    if len(known_keys):
        known_keys[text] = key + 1
    return key
