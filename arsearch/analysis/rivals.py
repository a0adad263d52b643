"""Choose a word's second reading, for the few words that one lemma cannot serve.

It is another lemma that is nearly as likely (تمر, بجدة), or else, if the first reading is unlikely, what is
left of the word behind its proclitic (بقنا, لكورونا). See `alternatives` for how queries use it.
"""

from arsearch.analysis.alphabet import GHAIN, JEEM, KAF, LAM, TEH, TEH_MARBUTA, WAW, YEH, key_of
from arsearch.analysis.grammar import (
    ADJ,
    AFTER_ARTICLE,
    ENCLITIC_LENGTH,
    PARTICLES,
    PROCLITIC_KEY,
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
from arsearch.analysis.stemmer import light_stem_end
from arsearch.compute.kernels import Array, helper

NO_READING = -1
SOUND_SCORE = 700  # A reading below this may be an accident.
MIN_RIVAL_SCORE, COMMON_SCORE = 550, 1100
# How far behind the best reading a rival may be. Clitics shift the scores of one host's readings by about the least of
# these, so a rival that near may be the best reading of the word's other clitic forms.
USUAL_MARGIN, CUT_MARGIN, WHOLE_MARGIN, WIDE_MARGIN = 170, 250, 330, 520
SOUND_PLURAL, BROKEN_PLURAL = int(Inflection.FEMININE_PLURAL), int(Inflection.PLURAL)
FEH, BEH = map(ord, "فب")
DOUBLE_LAM = key_of("لل")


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
    # The dictionaries list some plurals as words of their own, as they do تمور. A common one is such a word: أسرة.
    inflection = inflection_of(lexicon, entry)
    is_plural = inflection == SOUND_PLURAL or (inflection == BROKEN_PLURAL and readings[best, SCORE] < COMMON_SCORE)
    return WIDE_MARGIN if is_plural or class_of_entry(lexicon, entry) == PROPN else USUAL_MARGIN


@helper
def _lemma_text(lexicon: Lexicon, entry: int) -> int:
    return UNKNOWN if entry == UNKNOWN else lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT]


@helper
def may_be_name(readings: Array, best: int) -> bool:
    """Whether the word's reading may be an accident. One with the article is not, unless that is only a ل."""
    particle = readings[best, PROCLITIC] % PARTICLES
    has_article = PROCLITIC_NEEDS[particle] == AFTER_ARTICLE and PROCLITIC_KEY[particle] != DOUBLE_LAM
    is_unknown: bool = readings[best, ENTRY] == UNKNOWN
    return is_unknown or (readings[best, SCORE] < SOUND_SCORE and not has_article)


@helper
def name_start(letters: Array, length: int, readings: Array, best: int) -> int:
    """Return where a name would start behind the word's proclitics, or 0 if its first reading is that name."""
    start = 1 if letters[0] in (WAW, FEH, BEH, LAM, KAF) else 0
    if readings[best, ENTRY] == UNKNOWN and PROCLITIC_LENGTH[readings[best, PROCLITIC]]:
        is_stack = letters[0] in (WAW, FEH) and letters[1] in (BEH, LAM)
        if readings[best, PROCLITIC] % PARTICLES == 0:
            start = 2 if is_stack else 0
        elif PROCLITIC_NEEDS[readings[best, PROCLITIC]] == AFTER_ARTICLE and letters[0] != LAM:
            start = 0
    return start if length - start >= MIN_UNKNOWN_HOST else 0


@helper
def respell_unknown(letters: Array, start: int, stop: int, out: Array) -> int:
    """Write the other lemma that a host outside the lexicon may have; return its length, or 0 if there is none.

    That is the one with ج for a foreign g (غوغل), or with ة for the singular of a sound plural (تغريدات).
    """
    stem_end = light_stem_end(letters, start, stop)
    size, differs = stem_end - start, False
    for i in range(size):
        is_g = letters[start + i] == GHAIN and size > MIN_UNKNOWN_HOST
        out[i], differs = JEEM if is_g else letters[start + i], differs or is_g
    if stem_end == stop - 2 and letters[stop - 1] == TEH and letters[stem_end - 1] != YEH:
        out[size] = TEH_MARBUTA
        return size + 1
    return size if differs else 0
