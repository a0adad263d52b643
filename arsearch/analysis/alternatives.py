"""What else a word may be, where one lemma cannot serve it."""

from arsearch.analysis.alphabet import LAM, WAW
from arsearch.analysis.grammar import (
    ADJ,
    AFTER_ARTICLE,
    ENCLITIC_LENGTH,
    PARTICLES,
    PROCLITIC_LENGTH,
    PROCLITIC_NEEDS,
    PROPN,
    VERB,
    Inflection,
)
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.segmenter import (
    ENCLITIC,
    ENTRY,
    FUNCTION,
    MIN_UNKNOWN_HOST,
    PROCLITIC,
    SCORE,
    UNKNOWN,
    class_of_entry,
    inflection_of,
)
from arsearch.analysis.spelling import pack_variants
from arsearch.compute.kernels import Array, helper

NO_READING = -1
SOUND_SCORE = 700
MIN_RIVAL_SCORE = 580
# How far behind the best reading a rival may be. Clitics shift the scores of one host's readings by about the least of
# these, so a rival that near may be the best reading of the word's other clitic forms.
USUAL_MARGIN, CUT_MARGIN, WHOLE_MARGIN, WIDE_MARGIN = 170, 250, 330, 500
PLURALS = (1 << Inflection.PLURAL) | (1 << Inflection.FEMININE_PLURAL)
FEH, BEH, KAF = map(ord, "فبك")


@helper
def rival_reading(lexicon: Lexicon, letters: Array, length: int, readings: Array, count: int, best: int) -> int:
    """Return the likeliest reading as another nominal, if one is likely enough and is spelt as the word is."""
    own, rival, to_beat = _lemma_text(lexicon, readings[best, ENTRY]), NO_READING, MIN_RIVAL_SCORE
    for reading in range(count):
        entry, score = readings[reading, ENTRY], readings[reading, SCORE]
        if score <= to_beat or class_of_entry(lexicon, entry) > ADJ or inflection_of(lexicon, entry) == FUNCTION:
            continue
        if score >= readings[best, SCORE] - _margin(lexicon, readings, best, reading):
            start, stop = (
                PROCLITIC_LENGTH[readings[reading, PROCLITIC]],
                length - ENCLITIC_LENGTH[readings[reading, ENCLITIC]],
            )
            typed = pack_variants(letters, start, stop)
            if (not typed or typed == lexicon.entries[entry, tables.VARIANTS]) and _lemma_text(lexicon, entry) != own:
                rival, to_beat = reading, score
    return rival


@helper
def _margin(lexicon: Lexicon, readings: Array, best: int, rival: int) -> int:
    entry, first = readings[rival, ENTRY], readings[best, ENTRY]
    cut = PROCLITIC_LENGTH[readings[rival, PROCLITIC]] - PROCLITIC_LENGTH[readings[best, PROCLITIC]]
    if inflection_of(lexicon, first) == FUNCTION:  # فلم, but not وفي, which is too common to post.
        return -1 if cut >= 0 else USUAL_MARGIN if readings[best, PROCLITIC] == PARTICLES else WHOLE_MARGIN
    if cut > 0 or readings[rival, ENCLITIC] > readings[best, ENCLITIC]:  # بجدة, but not مالك as مال.
        return CUT_MARGIN
    if class_of_entry(lexicon, first) == VERB or cut < 0:  # تمر
        return WHOLE_MARGIN
    is_plural = (PLURALS >> inflection_of(lexicon, entry)) & 1 == 1  # تمور, which has an entry of its own
    return WIDE_MARGIN if is_plural or class_of_entry(lexicon, entry) == PROPN else USUAL_MARGIN


@helper
def _lemma_text(lexicon: Lexicon, entry: int) -> int:
    return UNKNOWN if entry == UNKNOWN else lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT]


@helper
def name_start(letters: Array, length: int, readings: Array, best: int) -> int:
    """Return where a name would start behind the word's proclitics, or 0 if its first reading has that name."""
    proclitic = readings[best, PROCLITIC]
    has_conjunction = letters[0] in (WAW, FEH)
    start = 1 if has_conjunction or letters[0] in (BEH, LAM, KAF) else 0
    if readings[best, ENTRY] == UNKNOWN:
        if PROCLITIC_NEEDS[proclitic] == AFTER_ARTICLE and letters[0] != LAM:
            return 0
        if PROCLITIC_LENGTH[proclitic] == 1 and has_conjunction and letters[1] in (BEH, LAM):
            start = 2
    return start if length - start >= MIN_UNKNOWN_HOST else 0
