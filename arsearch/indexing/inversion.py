"""Turn an analysed text into each channel's postings and document lengths."""

import threading
from typing import NamedTuple

import numpy as np

from arsearch.analysis.phrases import NONE, next_word, phrase_end
from arsearch.analysis.pieces import KIND, SPACE, STOP_WORD, prefetch_row
from arsearch.analysis.text import BODY_SPAN, Text
from arsearch.compute.intrinsics import prefetch
from arsearch.compute.kernels import Array, helper, kernel
from arsearch.compute.strings import ABSENT, Strings
from arsearch.indexing.channels import CHANNELS, COLUMN, NO_SECOND, Source, folded, list_number, value_range
from arsearch.indexing.postings import Postings, pack_postings
from arsearch.keyphrases.learned.ranking import Chosen

KEYS_AHEAD = 64
GAP = -2  # In place of a key, for a piece that is no word.
PROMINENCE_BITS = 8
MAX_PROMINENCE = (1 << PROMINENCE_BITS) - 1
# See `_prominence`.
WHOLE_FIELD, EXTRA_WEIGHT = 24.0, 6.0
IS_DIVIDER = np.isin(np.arange(256), list(b":/=|"))


class Weighted(NamedTuple):
    text: Text
    pieces: Strings
    weights: Array  # float64: each span's, or 0 if it is not searched


class Room(threading.local):
    """Each thread's array for one channel after another, since to take memory from the system is slow."""

    def __init__(self, size: int) -> None:
        self.values = np.empty(size + 1, np.int64)


def invert(weighted: Weighted, keyphrases: Chosen, channel: int, keys: int, room: Room) -> tuple[Postings, Array]:
    """Return a channel's postings, and the number of its units in each document."""
    text, source = weighted.text, CHANNELS[channel].source
    lengths = np.zeros(text.documents, np.int32)
    values = room.values
    key_of_piece = np.where(
        (CHANNELS[channel].kinds >> text.table[:, KIND]) & 1, text.table[:, COLUMN[channel]], ABSENT
    )
    start, _, end = value_range(channel, keys, text.documents)
    match source:
        case Source.WORDS:
            count = _word_values(weighted, key_of_piece, start, values, lengths)
        case Source.FIELD_WORDS:
            count = _field_values(weighted, key_of_piece, values, lengths)
        case Source.NEIGHBOURS:
            key_of_piece[text.table[:, KIND] < STOP_WORD] = GAP
            count = _neighbour_values(weighted, key_of_piece, start, keys, values)
        case Source.NOUN_PHRASES:
            count = _phrase_values(weighted, key_of_piece, channel, keys, values, lengths)
        case Source.KEYPHRASES:
            count = _keyphrase_values(text, keyphrases, key_of_piece, channel, keys, values, lengths)
    (values := values[:count]).sort()
    if source is not Source.FIELD_WORDS:
        return pack_postings(values, end), lengths
    # Each word of a document is kept once, so that to repeat it in other fields adds nothing.
    best = values[np.diff(values >> PROMINENCE_BITS, append=-1) != 0]
    return pack_postings(start + (best >> PROMINENCE_BITS), end, (best & MAX_PROMINENCE).astype(np.int32)), lengths


@kernel
def _word_values(weighted: Weighted, key_of_piece: Array, origin: int, values: Array, lengths: Array) -> int:
    text, count, documents = weighted.text, 0, len(lengths)
    tokens = text.tokens
    for document in range(documents):
        before = count
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            for position in range(text.bounds[span], (text.bounds[span + 1] - 1) * (weighted.weights[span] > 0)):
                prefetch(key_of_piece, tokens[min(position + KEYS_AHEAD, len(tokens) - 1)])
                key = key_of_piece[tokens[position]]
                values[count] = origin + key * documents + document
                count += key != ABSENT
        lengths[document] = count - before
    return count


@kernel
def _neighbour_values(weighted: Weighted, key_of_piece: Array, origin: int, keys: int, values: Array) -> int:
    text, count, documents = weighted.text, 0, len(weighted.text.first_spans) - 1
    tokens = text.tokens
    for document in range(documents):
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            previous = ABSENT
            for position in range(text.bounds[span], (text.bounds[span + 1] - 1) * (weighted.weights[span] > 0)):
                prefetch(key_of_piece, tokens[min(position + KEYS_AHEAD, len(tokens) - 1)])
                key = int(key_of_piece[tokens[position]])
                if min(key, previous) >= 0:
                    values[count] = origin + folded(previous, key, keys) * documents + document
                    count += 1
                previous = previous if key == GAP else key
    return count


@helper
def _prominence(weight: float, words: int) -> int:
    """A word stands out by its share of its field's value and, however long that is, by the field's extra weight."""
    return min(max(int(weight * WHOLE_FIELD / words + (weight - 1) * EXTRA_WEIGHT + 0.5), 1), MAX_PROMINENCE)


@kernel
def _field_values(weighted: Weighted, key_of_piece: Array, values: Array, lengths: Array) -> int:
    """Write each word's key and document above its prominence. A body counts only if it was given extra weight."""
    text, count, documents = weighted.text, 0, len(lengths)
    for document in range(documents):
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            before, weight, heading = count, weighted.weights[span], 0
            if weight > (span == text.first_spans[document] + BODY_SPAN):
                for piece in text.tokens[text.bounds[span] : text.bounds[span + 1]]:
                    values[count] = (key_of_piece[piece] * documents + document) * (1 << PROMINENCE_BITS)
                    count += key_of_piece[piece] != ABSENT
                    if not heading and _ends_heading(weighted, piece):
                        heading = count - before
            for i in range(count - before):
                values[before + i] += _prominence(weight, heading if i < heading else count - before)
            lengths[document] += count - before
    return count


@helper
def _ends_heading(weighted: Weighted, piece: int) -> bool:
    """A book is known by what comes before its subtitle, its parallel title or the name of its author."""
    found, written = False, weighted.pieces
    if weighted.text.table[piece, KIND] < SPACE:
        for byte in written.data[written.offsets[piece] : written.offsets[piece + 1]]:
            found |= IS_DIVIDER[byte]
    return found


@kernel
def _phrase_values(
    weighted: Weighted, key_of_piece: Array, channel: int, keys: int, values: Array, lengths: Array
) -> int:
    text, count, documents = weighted.text, 0, len(lengths)
    for document in range(documents):
        before = count
        for span in range(text.first_spans[document], text.first_spans[document + 1]):
            for position in range(text.bounds[span], text.bounds[span + (weighted.weights[span] > 0)]):
                prefetch_row(text.table, text.tokens, position)
                end = phrase_end(text, position)
                if end != NONE:
                    first, second = key_of_piece[text.tokens[position]], key_of_piece[text.tokens[end]]
                    values[count] = list_number(channel, first, second, keys) * documents + document
                    count += 1
        lengths[document] = count - before
    return count


@kernel
def _keyphrase_values(
    text: Text, chosen: Chosen, key_of_piece: Array, channel: int, keys: int, values: Array, lengths: Array
) -> int:
    """A keyphrase of one word is posted alone, and a longer one as each of its adjacent pairs."""
    count = 0
    for i in range(len(chosen.documents)):
        document, position = chosen.documents[i], chosen.positions[i]
        for _ in range(max(chosen.words[i] - 1, 1)):
            first = key_of_piece[text.tokens[position]]
            position = next_word(text, position)
            second = key_of_piece[text.tokens[position]] if chosen.words[i] > 1 else NO_SECOND
            values[count] = list_number(channel, first, second, keys) * len(lengths) + document
            count += 1
            lengths[document] += 1
    return count
