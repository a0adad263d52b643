"""What the analyser knows of each distinct piece: one row of int32 columns."""

from arsearch.analysis.grammar import OTHER
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, helper

# KIND says what the piece is. FORM, TERM, ROOT, VOWELS and SECOND (see `rivals`) are numbers in the vocabulary's
# keys, or ABSENT. ENTRY and CLITICS give the chosen reading, and FREQUENCY its lemma's log count in the lexicon, in
# hundredths. HOST is a hash of the word without its clitics, and LETTERS its length. The rest serve the taggers.
KIND, FORM, TERM, ROOT, VOWELS, SECOND, ENTRY, HOST, LETTERS, CLITICS, FREQUENCY, FLAGS, SHAPE, SCORES = range(14)
COLUMNS = SCORES + OTHER
KEYS_PER_PIECE = ENTRY - FORM

# Kinds of piece, in order of how little they separate; then the two kinds of word.
FIELD_END, SENTENCE_END, PUNCTUATION, SPACE, STOP_WORD, CONTENT_WORD = range(6)

(
    HAS_CONJUNCTION,
    HAS_PREPOSITION,
    HAS_ARTICLE,
    HAS_PRONOUN,
    IS_FEMININE,
    IS_PLURAL,
    IS_IMPERFECT,
    IS_NISBA,
    IS_FOREIGN,
    IS_NUMBER,
    IS_FUNCTION_WORD,
    GOVERNS_NOUN,
    GOVERNS_VERB,
    MAY_BE_NAME,  # Its reading is so unlikely that it may be a name which the lexicon lacks.
    SECOND_IS_FORM,  # SECOND is a spelling, not a lemma.
    IS_NUMERAL,  # A number in words. Its ROOT is its digits.
    ENDS_IN_YEH,  # Or in ى, for which that is often typed.
) = (1 << bit for bit in range(17))
STARTS_RUN = HAS_CONJUNCTION | HAS_PREPOSITION  # Either parts a word from the nouns before it.
# The bits of FLAGS from here up hold the class that the rule tagger gives the word by itself.
RULE_SHIFT = 20
ENCLITIC_BITS = 4  # CLITICS is the proclitic's number above the enclitic's.
TOKENS_AHEAD = 24


@helper
def prefetch_row(table: Array, tokens: Array, position: int) -> None:
    """Fetch the row of a token that a pass will soon reach. A rare word's is never in the cache."""
    start = tokens[min(position + TOKENS_AHEAD, len(tokens) - 1)] * COLUMNS
    prefetch(table, start)
    prefetch(table, start + COLUMNS - 1)
