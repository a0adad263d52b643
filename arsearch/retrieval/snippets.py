"""Excerpts of the original text, with the query's words highlighted whole, as they were written."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.intrinsics import lowest_bit
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.indexing.segment import Segment, StoredText
from arsearch.retrieval.highlights import MARK_BITS

SNIPPET_TOKENS = 36
LEAD_TOKENS = 10  # How far before the first match a snippet looks for the start of its sentence.
MAX_GAP_BYTES = 400
IN_FIELD, IN_WINDOW = range(2)  # Rows of the counts of each query word.


class Excerpt(NamedTuple):
    """An exact substring of a field. The highlights are (start, end) character offsets in it."""

    text: str
    highlights: list[tuple[int, int]]
    is_cut_before: bool = False
    is_cut_after: bool = False


def excerpt(segment: Segment, tokens: Array, marks: Array, start: int = 0, stop: int | None = None) -> Excerpt:
    """Render a field's tokens, or a range of them, and highlight those with a mark."""
    stop = len(tokens) - 1 if stop is None else stop
    ends = np.empty(stop - start, np.int64)
    data, offsets = segment.written(tokens[start:stop], ends), segment.text.pieces.offsets.data
    highlights, done, characters = [], 0, 0
    for at in marks[start:stop].nonzero()[0].tolist():
        piece, end = tokens.item(start + at), ends.item(at)
        done, characters = end, characters + len(data[done:end].decode())
        highlights.append(
            (characters - len(data[end - offsets[piece + 1] + offsets[piece] : end].decode()), characters)
        )
    return Excerpt(data.decode(), highlights, start > 0, stop < len(tokens) - 1)


def best_passage(segment: Segment, tokens: Array, marks: Array) -> Excerpt:
    """Return the passage with the most different query words, the rarer in this text the better."""
    (positions,) = marks.nonzero()
    expect(len(positions) * 4e-6)
    start, stop = _best_range(segment.text, tokens, marks, positions, np.zeros((2, MARK_BITS), np.int64))
    return excerpt(segment, tokens, marks, start, stop)


@kernel
def _best_range(text: StoredText, tokens: Array, marks: Array, positions: Array, counts: Array) -> tuple[int, int]:
    """Return the tokens around the best match, from the start of its sentence if that is near."""
    first, size, kinds = _best_match(marks, positions, counts), len(tokens) - 1, text.kinds
    start = max(min(first - LEAD_TOKENS, size - SNIPPET_TOKENS), 0)
    for position in range(start, first if start else 0):
        if kinds[tokens[position]] == pieces.SENTENCE_END:
            start = position + 1
            break
    while 0 < start < first and kinds[tokens[start]] < pieces.STOP_WORD:
        start += 1
    stop = min(start + SNIPPET_TOKENS, size)
    while size > stop > start + 1 and kinds[tokens[stop - 1]] < pieces.STOP_WORD:
        stop -= 1
    for position in range(start, stop):
        if text.pieces.offsets[tokens[position] + 1] - text.pieces.offsets[tokens[position]] > MAX_GAP_BYTES:
            if position >= first:
                return start, position
            start = position + 1
    return start, stop


@helper
def _best_match(marks: Array, positions: Array, counts: Array) -> int:
    """Return the position of the match that the best window opens with, or 0."""
    words = 0
    for position in positions:
        _count(counts, IN_FIELD, marks[position], 1)
        words |= marks[position]
    best, best_merit, ahead = 0, 0.0, 0
    for at in range(len(positions)):
        while ahead < len(positions) and positions[ahead] < positions[at] + SNIPPET_TOKENS - LEAD_TOKENS:
            _count(counts, IN_WINDOW, marks[positions[ahead]], 1)
            ahead += 1
        merit, left = 0.0, words
        while left:
            word, left = lowest_bit(left), left & left - 1
            if counts[IN_WINDOW, word]:
                merit += 1 + 0.3 / counts[IN_FIELD, word] + 0.02 * min(counts[IN_WINDOW, word], 3)
        # Query words side by side are probably the phrase that was meant.
        merit += 0.5 * (marks[positions[at] + 1] != 0)
        if merit > best_merit:
            best, best_merit = positions[at], merit
        _count(counts, IN_WINDOW, marks[positions[at]], -1)
    return best


@helper
def _count(counts: Array, row: int, mark: int, change: int) -> None:
    while mark:
        counts[row, lowest_bit(mark)] += change
        mark &= mark - 1
