"""Excerpts of the original text, with the query's words highlighted whole, as they were written."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import lowest_bit, prefetch
from arsearch.compute.kernels import Array, expect, helper, kernel, mode
from arsearch.indexing.segment import StoredText, piece_at, piece_bytes, write_piece
from arsearch.retrieval.matching.reading import Reader
from arsearch.retrieval.results.highlights import MARK_BITS, Marks

SNIPPET_TOKENS = 36
LEAD_TOKENS = 10  # How far before the first match a snippet looks for the start of its sentence.
MAX_GAP_BYTES = 400
USUAL_BYTES, BYTES_PER_TOKEN = 1024, 16


class Excerpt(NamedTuple):
    """An exact substring of a field. The highlights are (start, end) character offsets in it."""

    text: str
    highlights: list[tuple[int, int]]
    is_cut_before: bool = False
    is_cut_after: bool = False


def excerpt(reader: Reader, marks: Marks, span: int, is_whole: bool) -> Excerpt:
    """Render one of a document's spans, or its passage with the most different query words."""
    bounds, first = reader.text.bounds, marks.first_span + span
    tokens = bounds.item(first + 1) - bounds.item(first) - 1
    if not mode.compiled:
        expect(tokens * (4e-6 if is_whole else 0.3e-6))
    room = USUAL_BYTES + is_whole * BYTES_PER_TOKEN * tokens
    numbers = np.empty(2 * max(MARK_BITS, tokens if is_whole else SNIPPET_TOKENS), np.int64)
    while True:
        out = np.empty(room, np.uint8)
        size, count, start, stop = _excerpt(reader.text, reader.width, marks, span, is_whole, out, numbers)
        if size <= room:
            offsets = numbers[:count].tolist()
            highlights = list(zip(offsets[::2], offsets[1::2], strict=True))
            return Excerpt(str(out.data[:size], "utf-8"), highlights, start > 0, stop < tokens)
        room = size


@kernel
def _excerpt(
    text: StoredText, width: int, marks: Marks, span: int, is_whole: bool, out: Array, numbers: Array
) -> tuple[int, int, int, int]:
    """Write the bytes and the highlights' offsets; return how many of each, and the range of tokens.

    If `out` has too little room, just return the size that it needs.
    """
    origin, end = text.bounds[marks.first_span + span], text.bounds[marks.first_span + span + 1] - 1
    shift = origin - text.bounds[marks.first_span]
    start, stop = 0, end - origin
    if not is_whole:
        first = _best_match(marks.bits[shift : shift + stop + 1], marks.lengths[shift:], numbers)
        start, stop = _range_around(text, width, origin, first, stop)
    size = stop - start
    for i in range(start, stop):
        piece = piece_at(text, width, origin + i)
        size += piece_bytes(text.pieces, piece)
        prefetch(text.pieces.data, text.pieces.offsets[piece])
    if size > len(out):
        return size, 0, start, stop
    size, count = _write(text, width, origin + start, marks.lengths[shift + start : shift + stop], out, numbers)
    return size, count, start, stop


@helper
def _write(text: StoredText, width: int, position: int, lengths: Array, out: Array, offsets: Array) -> tuple[int, int]:
    """Matches that overlap become one highlight."""
    size = characters = count = reach = 0
    after_word = False
    for i in range(len(lengths)):
        piece = piece_at(text, width, position + i)
        is_word, before = text.kinds[piece] >= pieces.STOP_WORD, size
        if lengths[i] and i >= reach:
            offsets[count] = characters + (after_word and is_word)
            count += 2
        size = write_piece(text.pieces, piece, after_word and is_word, out, size)
        for at in range(before, size):
            characters += out[at] & 0xC0 != 0x80
        reach, after_word = max(reach, i + lengths[i]), is_word
        if i < reach:
            offsets[count - 1] = characters
    return size, count


@helper
def _range_around(text: StoredText, width: int, origin: int, first: int, size: int) -> tuple[int, int]:
    """Return the tokens around a match, from the start of its sentence if that is near."""
    start = max(min(first - LEAD_TOKENS, size - SNIPPET_TOKENS), 0)
    for i in range(start, min(start + SNIPPET_TOKENS + LEAD_TOKENS, size)):
        prefetch(text.pieces.offsets, piece_at(text, width, origin + i))
        prefetch(text.kinds, piece_at(text, width, origin + i))
    for i in range(start, first if start else 0):
        if text.kinds[piece_at(text, width, origin + i)] == pieces.SENTENCE_END:
            start = i + 1
            break
    while 0 < start < first and text.kinds[piece_at(text, width, origin + start)] < pieces.STOP_WORD:
        start += 1
    stop = min(start + SNIPPET_TOKENS, size)
    while size > stop > start + 1 and text.kinds[piece_at(text, width, origin + stop - 1)] < pieces.STOP_WORD:
        stop -= 1
    for i in range(start, stop):
        if piece_bytes(text.pieces, piece_at(text, width, origin + i)) > MAX_GAP_BYTES:
            if i >= first:
                return start, i
            start = i + 1
    return start, stop


@helper
def _best_match(bits: Array, lengths: Array, counts: Array) -> int:
    """Return the match that opens the window with the most query words, the rarer in this text the better; or 0."""
    in_span, in_window, words = counts[:MARK_BITS], counts[MARK_BITS:], 0
    for i in range(2 * MARK_BITS):
        counts[i] = 0
    for i in range(len(bits)):
        _count(in_span, bits[i], 1)
        words |= bits[i]
    best, best_merit, ahead = 0, 0.0, 0
    for at in range(len(bits)):
        if not bits[at]:
            continue
        for i in range(max(ahead, at), min(at + SNIPPET_TOKENS - LEAD_TOKENS, len(bits))):
            _count(in_window, bits[i], 1)
        merit, left, ahead = 0.0, words, at + SNIPPET_TOKENS - LEAD_TOKENS
        while left:
            word = lowest_bit(left)
            left &= left - 1
            if in_window[word]:
                merit += 1 + 0.3 / in_span[word] + 0.02 * min(in_window[word], 3)
        # Query words side by side are probably the phrase that was meant.
        merit += 0.5 * (bits[at + 1] != 0 or lengths[at] > 1)
        if merit > best_merit:
            best, best_merit = at, merit
        _count(in_window, bits[at], -1)
    return best


@helper
def _count(counts: Array, bits: int, change: int) -> None:
    while bits:
        counts[lowest_bit(bits)] += change
        bits &= bits - 1
