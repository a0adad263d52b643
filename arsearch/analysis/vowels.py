"""What a word's typed vowels add: a key of their own, and whether a final ت is the mushaf's open ة."""

from arsearch.analysis.alphabet import ALEF, FATHA, KASRA, TEH, WAW
from arsearch.analysis.keys import stage_letters
from arsearch.analysis.lexicon import tables
from arsearch.analysis.lexicon.tables import Lexicon
from arsearch.analysis.pieces import VOWELS
from arsearch.analysis.segmenter import UNKNOWN
from arsearch.analysis.spelling import Scratch
from arsearch.compute.kernels import Array, helper

# What the vowels say of a final ت: nothing, that it may be a ة, or that it cannot be a verb's ending.
PLAIN_TEH, DOUBTFUL_TEH, OPEN_TEH = range(3)
TEH_LAST_BYTE = "ت".encode()[-1]


@helper
def has_vowel(text: Array, start: int, stop: int) -> bool:
    found = False
    for position in range(start, stop - 1):
        found |= text[position] == 0xD9 and 0x8E <= text[position + 1] <= 0x90
    return found


@helper
def describe_vowels(scratch: Scratch, length: int) -> int:
    """Given letters with their vowels, stage VOWELS without the case ending; return what they say of a final ت."""
    letters, teh = scratch.letters, PLAIN_TEH
    if length > 5 and letters[length - 3] == FATHA and letters[length - 2] == TEH and letters[length - 1] >= FATHA:
        # A verb takes a kasra too, but then has a vowel before its last radical: قَالَتِ against رَحْمَتِ.
        before = letters[length - 5]
        is_vowel = before >= WAW or before == ALEF  # From و on, all are long or short vowels.
        may_be_verb = letters[length - 1] == KASRA and is_vowel
        teh = DOUBTFUL_TEH if may_be_verb else OPEN_TEH
    while FATHA <= letters[length - 1] <= KASRA:
        length -= 1
    vowels = 0
    for i in range(length):
        vowels += FATHA <= letters[i] <= KASRA
    if vowels:
        stage_letters(scratch, VOWELS, letters, 0, length)
    return teh


@helper
def has_open_teh(lexicon: Lexicon, entry: int, teh: int) -> bool:
    """Whether to read the word with ة, given its best reading with ت. That of سَكَتَ is a radical."""
    if teh == PLAIN_TEH or entry == UNKNOWN:
        return teh != PLAIN_TEH
    text = lexicon.lemmas[lexicon.entries[entry, tables.LEMMA], tables.TEXT]
    return teh == OPEN_TEH and lexicon.texts.data[lexicon.texts.offsets[text + 1] - 1] != TEH_LAST_BYTE
