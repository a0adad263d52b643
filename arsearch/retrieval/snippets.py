"""Excerpts of the original text, with the query's words highlighted whole, as they were written."""

from typing import NamedTuple

import numpy as np

from arsearch.analysis import pieces
from arsearch.compute.kernels import Array
from arsearch.indexing.segment import Segment

SNIPPET_TOKENS = 36
LEAD_TOKENS = 10  # How far before the first match a snippet looks for the start of its sentence.
MAX_GAP_CHARACTERS = 200


class Excerpt(NamedTuple):
    """An exact substring of a field. The highlights are (start, end) character offsets in it."""

    text: str
    highlights: list[tuple[int, int]]
    is_cut_before: bool = False
    is_cut_after: bool = False


def excerpt(segment: Segment, tokens: Array, matches: list[Array], start: int = 0, stop: int | None = None) -> Excerpt:
    """Render a field's tokens, or a range of them. `matches` has each query word's positions."""
    stop = len(tokens) - 1 if stop is None else stop
    marked = {position for positions in matches for position in positions.tolist()}
    written = segment.text.pieces.texts(tokens[start:stop])
    is_words = (segment.text.kinds[tokens[start:stop]] >= pieces.STOP_WORD).tolist()
    parts, highlights, offset, after_word = [], [], 0, False
    for position, piece, is_word in zip(range(start, stop), written, is_words, strict=True):
        parts.append(" " + piece if is_word and after_word else piece)
        offset, after_word = offset + len(parts[-1]), is_word
        if position in marked:
            highlights.append((offset - len(piece), offset))
    return Excerpt("".join(parts), highlights, start > 0, stop < len(tokens) - 1)


def best_passage(segment: Segment, tokens: Array, matches: list[Array]) -> Excerpt:
    """Return the passage with the most different query words, the rarer in this text the better."""
    kinds, size = segment.text.kinds[tokens], len(tokens) - 1
    matches = [positions for positions in matches if len(positions)]
    first = 0
    if matches:
        starts = np.unique(np.concatenate(matches))
        merits = np.zeros(len(starts))
        for positions in matches:
            inside = np.searchsorted(positions, starts + SNIPPET_TOKENS - LEAD_TOKENS) - np.searchsorted(
                positions, starts
            )
            merits += (inside > 0) * (1 + 0.3 / len(positions)) + 0.02 * np.minimum(inside, 3)
        # Query words side by side are probably the phrase that was meant.
        merits[:-1] += 0.5 * (np.diff(starts) == 1)
        first = int(starts[merits.argmax()])
    start = max(min(first - LEAD_TOKENS, size - SNIPPET_TOKENS), 0)
    sentence_ends = np.flatnonzero(kinds[start:first] == pieces.SENTENCE_END)
    if start and len(sentence_ends):
        start += int(sentence_ends[0]) + 1
    while start and start < first and kinds[start] < pieces.STOP_WORD:
        start += 1
    stop = min(start + SNIPPET_TOKENS, size)
    while stop < size and stop > start + 1 and kinds[stop - 1] < pieces.STOP_WORD:
        stop -= 1
    lengths = np.diff(segment.text.pieces.offsets[tokens[start:stop, None] + np.arange(2)])[:, 0]
    for wide in (start + np.flatnonzero(lengths > 2 * MAX_GAP_CHARACTERS)).tolist():
        start, stop = (wide + 1, stop) if wide < first else (start, min(stop, max(wide, start)))
    return excerpt(segment, tokens, matches, start, stop)
