"""The layout of the compiled lexicon."""

from typing import NamedTuple

from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings

# Columns of `Lexicon.entries`: one reading of one host word.
KEY_LOW, KEY_HIGH, VARIANTS, LEMMA, WORD_CLASS, INFLECTION, ACCEPTS, PRIOR, AGREED = range(ENTRY_COLUMNS := 9)
# Columns of `Lexicon.lemmas`. The first two are numbers in `Lexicon.texts`. A lemma without a
# root has a stem in its place, and a numeral its digits.
TEXT, ROOT_TEXT, FREQUENCY, PROPERTIES = range(LEMMA_COLUMNS := 4)
# Bits of PROPERTIES.
GOVERNS_NOUN, GOVERNS_VERB, IS_STOP, HAS_ROOT, IS_NUMERAL = 1, 2, 4, 8, 16

KEY_SPLIT = 30  # A key is stored as two int32 halves.
BUCKETS, FILTER_BITS = 1_000_003, 10
CLASS_BITS, LENGTH_BITS = 3, 4


class Lexicon(NamedTuple):
    """Everything that the analyser's kernels look up. The tables are int32."""

    # For each code point: its class, then the length and start of its normal form in `expansions`.
    characters: Array
    expansions: Array
    # Entries whose key is k start at buckets[k % BUCKETS] >> FILTER_BITS, and end at the next bucket's.
    # Its bit k % FILTER_BITS is set, so most words that are not here cost no second cache miss.
    buckets: Array
    entries: Array
    lemmas: Array
    texts: Strings
    checksum: Array  # uint8: of the entries and lemmas
