"""Describe one piece: its kind, its clitics, and the keys under which it is indexed.

Everything here depends on the written word alone, so a word in a query always finds itself.
"""

import numpy as np

from arsearch.analysis import alphabet, pieces
from arsearch.analysis.alphabet import ARABIC, DIGIT, MAX_KEY_LETTERS, WAW
from arsearch.analysis.english import english_stem
from arsearch.analysis.grammar import ENCLITIC_LENGTH, ENCLITICS, PARTICLES, PROCLITIC_LENGTH, PROCLITICS
from arsearch.analysis.keys import clear_keys, number_keys, prefetch_form, stage_letters, stage_text
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import CLITICS, ENTRY, FLAGS, FORM, FREQUENCY, HOST, KIND, LETTERS, ROOT, SECOND, TERM
from arsearch.analysis.repairs import repaired
from arsearch.analysis.rivals import NO_READING, may_be_name, name_start, respell_unknown, rival_reading
from arsearch.analysis.segmenter import ENCLITIC, FUNCTION, PROCLITIC, SCORE, UNKNOWN, segment
from arsearch.analysis.segmenter import ENTRY as READING_ENTRY
from arsearch.analysis.spelling import (
    FIELD_END_BYTE,
    Scratch,
    class_of,
    first_letter,
    normalise,
    pack_key,
    read_character,
)
from arsearch.analysis.stemmer import heavy_stem, light_stem_end, loosen, without_leading_zeros
from arsearch.analysis.vowels import PLAIN_TEH, describe_vowels, has_open_teh, has_vowel
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT, Strings

# So unlikely a reading of a word that ends as loans do may be an accident, as كوّروا + نا is for
# كورونا. It gives no root.
DOUBTFUL_SCORE = 50
LOAN_ENDINGS = sum(1 << ENCLITICS.index(ending) for ending in ("نا", "ني", "ي", "ك"))
HOST_PRIME = 2**31 - 1
FIRST_SIGN, YEH_KEY = ord(min(alphabet.SIGNS)), alphabet.key_of("ي")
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
    row, letters, length, count = scratch.row, scratch.letters, 0, 0
    clear_keys(scratch)
    row[ENTRY], row[KIND] = ABSENT, pieces.CONTENT_WORD
    row[LETTERS] = row[CLITICS] = row[FREQUENCY] = row[FLAGS] = 0
    is_text = start < stop and text[start] != FIELD_END_BYTE
    script = class_of(read_character(lexicon, text, start)[0]) if is_text else 0
    if script < ARABIC:
        _describe_gap(lexicon, text, start, stop, scratch)
    else:
        teh = PLAIN_TEH
        for vowels in range(script == ARABIC and has_vowel(text, start, stop), -1, -1):  # With any, then without.
            length = normalise(lexicon, text, start, stop, scratch, vowels == 1)
            teh = describe_vowels(scratch, length) if vowels else teh
        stage_letters(scratch, FORM, letters, 0, length)
        prefetch_form(keys, scratch)
        if script == ARABIC and length:
            length, count, best = _read(lexicon, weights, scratch, length, teh)
            if letters[0] == WAW and _has_space(text, start, stop):
                best = _best_after_waw(scratch.readings, count, best)
            _describe_reading(lexicon, best, length, scratch)
            _describe_second(lexicon, count, best, length, scratch)
        else:
            row[LETTERS], row[FLAGS] = length, pieces.IS_NUMBER if script == DIGIT else pieces.IS_FOREIGN
            stem = without_leading_zeros(letters, length) if script == DIGIT else english_stem(letters, length)
            for column in range(TERM, ROOT + 1):
                stage_letters(scratch, column, letters, 0, stem)
    number_keys(lexicon, keys, scratch)
    if script >= ARABIC and not count:
        row[HOST] = row[FORM]
    return length, count


@helper
def _describe_gap(lexicon: Lexicon, text: Array, start: int, stop: int, scratch: Scratch) -> None:
    row = scratch.row
    row[KIND] = pieces.FIELD_END if start < stop and text[start] == FIELD_END_BYTE else pieces.SPACE
    while start < stop and row[KIND] != pieces.FIELD_END:
        character, start = read_character(lexicon, text, start)
        if class_of(character) == alphabet.SENTENCE_END:
            row[KIND] = pieces.SENTENCE_END
        elif class_of(character) == alphabet.PUNCTUATION:
            row[KIND], scratch.letters[0] = min(row[KIND], pieces.PUNCTUATION), first_letter(lexicon, character)
            if scratch.letters[0] >= FIRST_SIGN:
                for column in range(FORM, TERM + 1):
                    stage_letters(scratch, column, scratch.letters, 0, 1)


@helper
def _read(lexicon: Lexicon, weights: Array, scratch: Scratch, length: int, teh: int) -> tuple[int, int, int]:
    """Segment the word, repaired if need be; return its length, its number of readings, and the best."""
    count = best = 0
    for attempt in range(2):
        count, best = segment(lexicon, weights, scratch.letters, length, scratch.readings, scratch.spare)
        entry = scratch.readings[best, READING_ENTRY]
        is_open = has_open_teh(lexicon, entry, teh)
        is_suspect = attempt == 0 and (entry == UNKNOWN or is_open)
        mended = repaired(lexicon, weights, scratch, length, is_open) if is_suspect else 0
        if not mended:
            break
        length = mended
    return length, count, best


@helper
def _has_space(text: Array, start: int, stop: int) -> bool:
    found = False
    for position in range(start, stop):
        found |= text[position] == 0x20
    return found


@helper
def _best_after_waw(readings: Array, count: int, best: int) -> int:
    """A و that was typed apart is surely a conjunction: و زير is not وزير."""
    for reading in range(count):
        is_better = readings[best, PROCLITIC] // PARTICLES != 1 or readings[reading, SCORE] > readings[best, SCORE]
        if readings[reading, PROCLITIC] // PARTICLES == 1 and is_better:
            best = reading
    return best


@helper
def _describe_reading(lexicon: Lexicon, reading: int, length: int, scratch: Scratch) -> None:
    letters, readings, row = scratch.letters, scratch.readings, scratch.row
    entry = readings[reading, READING_ENTRY]
    proclitic, enclitic = readings[reading, PROCLITIC], readings[reading, ENCLITIC]
    start, stop = PROCLITIC_LENGTH[proclitic], length - ENCLITIC_LENGTH[enclitic]
    row[ENTRY], row[CLITICS] = entry, (proclitic << pieces.ENCLITIC_BITS) | enclitic
    row[FLAGS] = PROCLITIC_FLAGS[proclitic] | (pieces.HAS_PRONOUN if enclitic else 0)
    row[FLAGS] |= pieces.ENDS_IN_YEH if pack_key(letters, length - 1, length) == YEH_KEY else 0
    row[HOST] = pack_key(letters, start, min(stop, start + MAX_KEY_LETTERS)) % HOST_PRIME
    row[LETTERS] = stop - start
    is_unlikely = readings[reading, SCORE] < DOUBTFUL_SCORE
    is_doubtful = entry == UNKNOWN or (is_unlikely and (LOAN_ENDINGS >> enclitic) & 1 == 1)
    if is_doubtful:
        stem_start, stem_stop = heavy_stem(letters, 0, length)
        stage_letters(scratch, ROOT, scratch.spare, 0, loosen(letters, stem_start, stem_stop, scratch.spare))
    if entry == UNKNOWN:
        stage_letters(scratch, TERM, letters, start, light_stem_end(letters, start, stop))
        return
    lemma = lexicon.entries[entry, tables.LEMMA]
    stage_text(lexicon, scratch, TERM, lexicon.lemmas[lemma, tables.TEXT])
    row[FREQUENCY] = lexicon.lemmas[lemma, tables.FREQUENCY]
    if lexicon.entries[entry, tables.INFLECTION] == FUNCTION:
        properties = lexicon.lemmas[lemma, tables.PROPERTIES]
        row[FLAGS] |= pieces.IS_FUNCTION_WORD | (pieces.GOVERNS_NOUN if properties & tables.GOVERNS_NOUN else 0)
        row[FLAGS] |= pieces.GOVERNS_VERB if properties & tables.GOVERNS_VERB else 0
        row[FLAGS] |= pieces.IS_NUMERAL if properties & tables.IS_NUMERAL else 0
        row[KIND] = pieces.STOP_WORD if properties & tables.IS_STOP else pieces.CONTENT_WORD
    if not is_doubtful:
        stage_text(lexicon, scratch, ROOT, lexicon.lemmas[lemma, tables.ROOT_TEXT])


@helper
def _describe_second(lexicon: Lexicon, count: int, best: int, length: int, scratch: Scratch) -> None:
    letters, readings, row = scratch.letters, scratch.readings, scratch.row
    if not row[FLAGS] & pieces.IS_FUNCTION_WORD and may_be_name(readings, best):
        row[FLAGS] |= pieces.MAY_BE_NAME
    rival = rival_reading(lexicon, letters, length, readings, count, best)
    start = name_start(letters, length, readings, best) if row[FLAGS] & pieces.MAY_BE_NAME else 0
    if rival != NO_READING:
        lemma = lexicon.entries[readings[rival, READING_ENTRY], tables.LEMMA]
        stage_text(lexicon, scratch, SECOND, lexicon.lemmas[lemma, tables.TEXT])
    elif start:
        row[FLAGS] |= pieces.SECOND_IS_FORM
        stage_letters(scratch, SECOND, letters, start, length)
    elif row[ENTRY] == UNKNOWN:
        start = PROCLITIC_LENGTH[readings[best, PROCLITIC]]
        size = respell_unknown(letters, start, start + row[LETTERS], scratch.spare)
        if size:
            stage_letters(scratch, SECOND, scratch.spare, 0, size)
