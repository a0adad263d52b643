"""Count a document's candidates: up to four adjacent nominals, with their variants merged by lemma."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.grammar import ADJ, PROPN
from arsearch.analysis.phrases import is_nominal, next_word
from arsearch.analysis.pieces import FLAGS, FREQUENCY, KIND, STARTS_RUN, TERM
from arsearch.analysis.text import Text, title_and_body
from arsearch.compute.kernels import Array, helper

MAX_WORDS = 4
NONE = -1
# Columns of `Candidates.rows`. A candidate is its PREFIX, itself a candidate, and one more LEMMA, of
# some RARITY. SUFFIX is the candidate without its first word, and WORD its last word alone. LATEST
# heads the list of its occurrences. Of the candidates one word longer that contain it, LONGER is the
# highest count, and LEFT and RIGHT say how many there are. The rest count occurrences.
(
    PREFIX, LEMMA, SUFFIX, WORD, WORDS, LETTERS, RARITY, FIRST, LAST, LATEST, LONGER, LEFT, RIGHT,
    COUNT, IN_TITLE, HEADING, OPENS, CLOSES, MAXIMAL, DEFINITE, NAMES, FOREIGN, ADJECTIVE_FIRST,
    NISBA, CONJOINED, AFTER_PREPOSITION, AFTER_PUNCTUATION, BEFORE_PUNCTUATION, WITH_PRONOUN,
) = range(29)  # fmt: skip
COMMON, RARE = 1500, 450  # The range of a lemma's log frequency in the lexicon.


class Candidates(NamedTuple):
    """Working space for one document at a time. All int32."""

    rows: Array
    slots: Array  # A hash table of row numbers.
    occurrences: Array  # For each: its first token's position, and the candidate's previous occurrence.
    ending: Array  # The candidates that end at the current word, by length, then where each starts.

    @classmethod
    def for_tokens(cls, tokens: int) -> Candidates:
        size = MAX_WORDS * tokens
        rows, occurrences = np.empty((size, WITH_PRONOUN + 1), np.int32), np.empty((size, 2), np.int32)
        return cls(rows, np.empty(4 * size, np.int32), occurrences, np.empty((2, MAX_WORDS), np.int32))


@helper
def count_candidates(text: Text, document: int, found: Candidates) -> int:
    """Fill `found` for one document; return the number of candidates."""
    start, body, stop = title_and_body(text, document)
    mask = 1
    while mask < MAX_WORDS * (stop - start):
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        found.slots[slot] = NONE
    count = seen = run = run_start = 0
    for position in range(start, stop):
        pieces.prefetch_row(text.table, text.tokens, position)
        if not is_nominal(text, position):
            continue
        run_start = run_start if run else position
        run += 1
        following = next_word(text, position)
        closes = not is_nominal(text, following) or text.table[text.tokens[following], FLAGS] & STARTS_RUN != 0
        closes |= text.table[text.tokens[position], FLAGS] & pieces.HAS_PRONOUN != 0
        longest = min(run, MAX_WORDS)
        for words in range(longest, 0, -1):
            prefix = found.ending[0, words - 2] if words > 1 else NONE
            found.ending[1, words - 1] = found.ending[1, words - 2] if words > 1 else position
            found.ending[0, words - 1] = candidate = _find(text, position, found, prefix, mask, count)
            count += candidate == count
        for words in range(1, longest + 1):
            candidate, first = found.ending[0, words - 1], found.ending[1, words - 1]
            found.rows[candidate, SUFFIX] = found.ending[0, words - 2] if words > 1 else NONE
            found.rows[candidate, WORD] = found.ending[0, 0]
            found.occurrences[seen, 0], found.occurrences[seen, 1] = first, found.rows[candidate, LATEST]
            found.rows[candidate, LATEST] = seen
            seen += 1
            _record(text, found.rows, candidate, first, position, first == run_start, closes, first - body)
        run = 0 if closes else run
    for candidate in range(count):
        prefix, suffix = found.rows[candidate, PREFIX], found.rows[candidate, SUFFIX]
        for part, side in ((prefix, RIGHT), (suffix, LEFT)):
            if part != NONE:
                found.rows[part, LONGER] = max(found.rows[part, LONGER], found.rows[candidate, COUNT])
                found.rows[part, side] += 1
    return count


@helper
def _find(text: Text, position: int, found: Candidates, prefix: int, mask: int, count: int) -> int:
    """Return the candidate that extends `prefix` by this word; if it is new, it becomes row `count`."""
    rows, piece = found.rows, text.tokens[position]
    lemma = text.table[piece, TERM]
    slot = (lemma * 2654435761 + prefix * 40503 * 65537) >> 12 & mask
    while found.slots[slot] != NONE:
        if rows[found.slots[slot], LEMMA] == lemma and rows[found.slots[slot], PREFIX] == prefix:
            return found.slots[slot]
        slot = slot + 1 & mask
    found.slots[slot] = count
    for column in range(LONGER, WITH_PRONOUN + 1):
        rows[count, column] = 0
    rows[count, PREFIX], rows[count, LEMMA], rows[count, LATEST] = prefix, lemma, NONE
    rows[count, WORDS] = 1 if prefix == NONE else rows[prefix, WORDS] + 1
    rows[count, LETTERS] = text.table[piece, pieces.LETTERS] + (0 if prefix == NONE else rows[prefix, LETTERS])
    rows[count, RARITY] = COMMON - min(max(text.table[piece, FREQUENCY], RARE), COMMON)
    return count


@helper
def _record(text: Text, rows: Array, row: int, first: int, last: int, opens: bool, closes: bool, offset: int) -> None:
    """Count one occurrence. `offset` is its distance from the start of the body, negative in the title."""
    first_flags, last_flags = text.table[text.tokens[first], FLAGS], text.table[text.tokens[last], FLAGS]
    before = text.table[text.tokens[first - 1], KIND] if first else pieces.FIELD_END
    after = text.table[text.tokens[last + 1], KIND]
    if rows[row, COUNT] == 0:
        rows[row, FIRST] = max(offset, 0)
    rows[row, LAST] = max(offset, 0)
    rows[row, COUNT] += 1
    rows[row, OPENS] += opens
    rows[row, CLOSES] += closes
    rows[row, MAXIMAL] += opens and closes
    rows[row, DEFINITE] += last_flags & pieces.HAS_ARTICLE != 0
    rows[row, NAMES] += text.tags[last] == PROPN
    rows[row, ADJECTIVE_FIRST] += text.tags[first] == ADJ
    rows[row, FOREIGN] += (first_flags | last_flags) & pieces.IS_FOREIGN != 0
    rows[row, NISBA] += last_flags & pieces.IS_NISBA != 0
    rows[row, CONJOINED] += first_flags & pieces.HAS_CONJUNCTION != 0
    rows[row, AFTER_PUNCTUATION] += before <= pieces.PUNCTUATION
    rows[row, IN_TITLE] += offset < 0
    rows[row, HEADING] += before <= pieces.SENTENCE_END and after <= pieces.PUNCTUATION
    rows[row, BEFORE_PUNCTUATION] += after <= pieces.PUNCTUATION
    rows[row, AFTER_PREPOSITION] += before == pieces.STOP_WORD or first_flags & pieces.HAS_PREPOSITION != 0
    rows[row, WITH_PRONOUN] += last_flags & pieces.HAS_PRONOUN != 0
