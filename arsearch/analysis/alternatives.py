"""The keys under which a query's word is sought: a group of *alternatives*, which scores as one word.

Each names a column of the piece table and a key, and matches the pieces that have that key in that column.
A lemma is sought as a first and as a second reading. A *spelling* is the word taken as a name, with or
without its proclitics, and is sought as a form too, since the lexicon may misread the bare name.

Where the lexicon's reading is unlikely, the collection decides: see `reads_as_name`.
"""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.alphabet import key_of
from arsearch.analysis.pieces import ENTRY, FLAGS, FORM, KIND, ROOT, SECOND, TERM
from arsearch.analysis.segmenter import UNKNOWN
from arsearch.compute.kernels import Array, helper
from arsearch.compute.strings import ABSENT

# Columns of a list of alternatives. The weights are in hundredths, and the second applies if the word reads as a name.
# An alternative of no weight serves only inside a phrase.
COLUMN, KEY, WEIGHT, NAME_WEIGHT, IS_SPELLING = range(5)
ALTERNATIVE_COLUMNS, MAX_ALTERNATIVES = 5, 10
FULL, LESSER, DOUBTED = 100, 50, 35
# A name's spellings are in more than one of so many of its lookalike's documents.
NAME_RARITY = 50
# A word outside the lexicon that so many documents have is no misspelling, and needs no looser stem.
KNOWN_NAME_DF = 8
NO_DOUBT, IS_UNKNOWN, IS_UNLIKELY = range(3)
_STOP_HOSTS = np.array([key_of(word) for word in ("على", "إلى", "حتى", "لدى", "متى")])


@helper
def list_alternatives(row: Array, out: Array) -> int:
    """Write the alternatives of a word that `describe` has put in `row`, its own lemma first; return their number."""
    flags, form, term, second = row[FLAGS], row[FORM], row[TERM], row[SECOND]
    is_unknown = row[ENTRY] == UNKNOWN and flags & pieces.MAY_BE_NAME != 0
    count = _add(out, 0, TERM, term, FULL, FULL if is_unknown else DOUBTED, is_unknown)
    if row[KIND] == pieces.CONTENT_WORD and not is_unknown:
        count = _add(out, count, SECOND, term, LESSER, DOUBTED, False)
    if second != ABSENT and not flags & pieces.SECOND_IS_FORM:
        for column in (TERM, SECOND):
            count = _add(out, count, column, second, LESSER, LESSER if is_unknown else DOUBTED, False)
    if flags & (pieces.IS_NUMBER | pieces.IS_NUMERAL):
        count = _add(out, count, ROOT, row[ROOT], LESSER, LESSER, False)
    if row[KIND] == pieces.CONTENT_WORD and not flags & (pieces.IS_NUMBER | pieces.IS_FOREIGN):
        # فورد may be all name. Any word may be another's second reading, as قنا is of بقنا.
        may_be_whole = flags & pieces.MAY_BE_NAME or (flags & pieces.STARTS_RUN and not flags & pieces.HAS_ARTICLE)
        weight = FULL if is_unknown else LESSER
        count = _add(out, count, SECOND, form, weight, FULL, True)
        for spelling in (form, term, second):
            is_second = spelling == second and flags & pieces.SECOND_IS_FORM
            if (spelling == form and may_be_whole) or (spelling == term and is_unknown) or is_second:
                for column in (FORM, TERM, SECOND):
                    count = _add(out, count, column, spelling, weight, FULL, True)
    if flags & pieces.ENDS_IN_YEH:  # Among its neighbours, على can only be the علي of a name.
        count = _add(out, count, FORM, form, 0, 0, False)
    return count


@helper
def name_doubt(row: Array) -> int:
    """Return why a word may be a name that the lexicon lacks, or NO_DOUBT."""
    return NO_DOUBT if not row[FLAGS] & pieces.MAY_BE_NAME else IS_UNKNOWN if row[ENTRY] == UNKNOWN else IS_UNLIKELY


@helper
def reads_as_name(doubt: int, spelling_df: int, lemma_df: int) -> bool:
    """Whether NAME_WEIGHT applies, and the word's root counts only as DOUBTED.

    `spelling_df` is the most live documents that any spelling has, and `lemma_df` those of the first alternative.
    """
    if doubt == NO_DOUBT:
        return False
    return spelling_df >= KNOWN_NAME_DF if doubt == IS_UNKNOWN else spelling_df * NAME_RARITY > lemma_df


@helper
def may_be_stop_word(row: Array) -> bool:
    """Whether a text may have this word with ى for its ي, and so as a stop word: على for علي."""
    found = False
    for i in range(len(_STOP_HOSTS) if row[FLAGS] & pieces.ENDS_IN_YEH else 0):
        found |= row[pieces.HOST] == int(_STOP_HOSTS[i])
    return found


@helper
def _add(out: Array, count: int, column: int, key: int, weight: int, name_weight: int, is_spelling: bool) -> int:
    for i in range(count):
        if out[i, COLUMN] == column and out[i, KEY] == key:
            return count
    out[count, COLUMN], out[count, KEY], out[count, IS_SPELLING] = column, key, 1 if is_spelling else 0
    out[count, WEIGHT], out[count, NAME_WEIGHT] = weight, name_weight
    return count + 1
