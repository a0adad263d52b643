"""Find the content words that start with a prefix: as they are written, without their proclitics, or with just ال."""

import re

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
# An *opening* is a piece's number below the codes of its first characters. An Arabic letter has a code of its own,
# its low bits. All other characters share those that are left over.
OPENING_CHARACTERS, CHARACTER_BITS, PIECE_BITS = 6, 6, 27
FIRST_LEAD_BYTE, FIRST_LETTER, LAST_LETTER = 0xC0, *(int.from_bytes(letter.encode()) for letter in "ءي")
FIRST_SHARED_CODE, SHARED_CODES = 11, 22
_TOLD_APART = re.compile(f"[ء-ؿف-ي]{{1,{OPENING_CHARACTERS}}}")


def pieces_starting_with(segment: Segment, keys: Strings, prefix: int) -> Array:
    """Return the pieces that start with one of some keys. A piece may come twice."""
    openings, written = segment.derived(_sorted_openings), keys.raw(prefix)
    low, characters = _opened(0, 0, written, 0, len(written))
    high = low + (1 << (PIECE_BITS + CHARACTER_BITS * (OPENING_CHARACTERS - characters))) - 1
    found = openings[openings.searchsorted(low) : openings.searchsorted(high, "right")] & ((1 << PIECE_BITS) - 1)
    if _TOLD_APART.fullmatch(written.decode()):
        return found
    expect(len(found) * 10e-6)
    return found[: _keep_starting(segment.text, segment.piece_keys(FORM), segment.keys, found, keys, prefix)]


def _sorted_openings(segment: Segment) -> Array:
    expect(len(segment.text.kinds) * 20e-6)
    openings = np.empty(3 * len(segment.text.kinds), np.int64)
    return np.sort(openings[: _list_openings(segment.text, segment.keys, openings)])


@helper
def _opened(opening: int, characters: int, data: Array | bytes, start: int, stop: int) -> tuple[int, int]:
    """Add some UTF-8 to an opening that has so many characters."""
    for position in range(start, stop):
        byte = int(data[position])
        if byte < FIRST_LEAD_BYTE and characters < OPENING_CHARACTERS:
            code = byte & ((1 << CHARACTER_BITS) - 1)
            is_letter = position > start and FIRST_LETTER <= 256 * int(data[position - 1]) + byte <= LAST_LETTER
            code = code if is_letter and code else FIRST_SHARED_CODE + byte % SHARED_CODES
            characters += 1
            opening |= code << (PIECE_BITS + CHARACTER_BITS * (OPENING_CHARACTERS - characters))
    return opening, characters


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
                opening, characters = _opened(piece, 0, ARTICLE, 0, len(ARTICLE) if way == 2 else 0)
                openings[count] = opening = _opened(opening, characters, keys.data, host if way else start, stop)[0]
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
