"""Find the content words that start with a prefix: as they are written, without their proclitics, or with just ال."""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.grammar import PROCLITIC_LENGTH
from arsearch.analysis.morphology import PROCLITIC_FLAGS
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.strings import Strings
from arsearch.indexing.channels import FORM, KEY_ROW
from arsearch.indexing.segment import Segment, StoredText

ARTICLE = np.frombuffer("ال".encode(), np.uint8).copy()
FORM_ROW, LETTER_BYTES = int(KEY_ROW[FORM]), 2
# An *opening* is a piece's number below the low bits of its first characters, which tell Arabic letters apart.
OPENING_CHARACTERS, CHARACTER_BITS, PIECE_BITS = 6, 6, 27
FIRST_LEAD_BYTE = 0xC0


def pieces_starting_with(segment: Segment, keys: Strings, prefix: int) -> Array:
    """Return the pieces that start with one of some keys. A piece may come twice."""
    openings = segment.derived(_sorted_openings)
    low, characters = 0, 0
    for byte in keys.raw(prefix):
        low, characters = _with_byte(low, characters, byte)
    high = low + (1 << (PIECE_BITS + CHARACTER_BITS * (OPENING_CHARACTERS - characters))) - 1
    found = openings[openings.searchsorted(low) : openings.searchsorted(high, "right")] & ((1 << PIECE_BITS) - 1)
    expect(len(found) * 10e-6)
    return found[: _keep_starting(segment.text, segment.piece_keys(FORM), segment.keys, found, keys, prefix)]


def _sorted_openings(segment: Segment) -> Array:
    expect(len(segment.text.kinds) * 20e-6)
    openings = np.empty(3 * len(segment.text.kinds), np.int64)
    return np.sort(openings[: _list_openings(segment.text, segment.keys, openings)])


@helper
def _with_byte(opening: int, characters: int, byte: int) -> tuple[int, int]:
    if byte >= FIRST_LEAD_BYTE or characters == OPENING_CHARACTERS:
        return opening, characters
    shift = PIECE_BITS + CHARACTER_BITS * (OPENING_CHARACTERS - 1 - characters)
    return opening | ((byte & ((1 << CHARACTER_BITS) - 1)) << shift), characters + 1


@helper
def _parts_of(text: StoredText, keys: Strings, piece: int) -> tuple[int, int, int, bool]:
    """Return where a piece's form and its host start in the keys' data, where they stop, and whether it has ال."""
    form, proclitic = text.keys[FORM_ROW, piece], text.clitics[piece] >> pieces.ENCLITIC_BITS
    start, stop = keys.offsets[form], keys.offsets[form + 1]
    host = min(start + LETTER_BYTES * int(PROCLITIC_LENGTH[proclitic]), stop)
    return start, host, stop, PROCLITIC_FLAGS[proclitic] & pieces.HAS_ARTICLE != 0


@kernel
def _list_openings(text: StoredText, keys: Strings, openings: Array) -> int:
    count = 0
    for piece in range(len(text.kinds)):
        if text.kinds[piece] == pieces.CONTENT_WORD:
            start, host, stop, has_article = _parts_of(text, keys, piece)
            first = count
            for way in range(1 + (host > start) + has_article):
                opening, characters = piece, 0
                for i in range(len(ARTICLE) if way == 2 else 0):
                    opening, characters = _with_byte(opening, characters, int(ARTICLE[i]))
                for position in range(host if way else start, stop):
                    opening, characters = _with_byte(opening, characters, keys.data[position])
                openings[count] = opening
                count += count == first or opening != openings[first]
    return count


@kernel
def _keep_starting(text: StoredText, forms: Array, keys: Strings, found: Array, prefixes: Strings, prefix: int) -> int:
    kept, last = 0, len(found) - 1
    for i in range(len(found)):
        prefetch(forms, found[min(i + 24, last)])
        prefetch(text.clitics, found[min(i + 24, last)])
        prefetch(keys.offsets, forms[found[min(i + 16, last)]])
        prefetch(keys.data, keys.offsets[forms[found[min(i + 8, last)]]])
        piece = found[kept] = found[i]
        kept += starts_with(text, keys, piece, prefixes, prefix)
    return kept


@helper
def starts_with(text: StoredText, keys: Strings, piece: int, prefixes: Strings, prefix: int) -> bool:
    if text.kinds[piece] != pieces.CONTENT_WORD:
        return False
    start, host, stop, has_article = _parts_of(text, keys, piece)
    wanted = prefixes.data[prefixes.offsets[prefix] : prefixes.offsets[prefix + 1]]
    if _begins(keys.data[start:stop], wanted) or (host > start and _begins(keys.data[host:stop], wanted)):
        return True
    # The article is not always written whole, as in للأندلس.
    is_definite = has_article and _begins(ARTICLE, wanted[: len(ARTICLE)])
    return is_definite and _begins(keys.data[host:stop], wanted[len(ARTICLE) :])


@helper
def _begins(word: Array, prefix: Array) -> bool:
    matched = 0
    while matched < min(len(word), len(prefix)) and word[matched] == prefix[matched]:
        matched += 1
    return matched == len(prefix)
