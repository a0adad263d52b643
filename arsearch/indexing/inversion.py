"""Turn an analysed text into each channel's postings and document lengths."""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.phrases import NONE, next_word, phrase_end
from arsearch.analysis.pieces import CONTENT_WORD, KIND
from arsearch.analysis.text import Text
from arsearch.compute.kernels import NON_NEGATIVE, Array, helper, kernel
from arsearch.compute.strings import ABSENT
from arsearch.indexing.postings import BLOCK, Postings, pack_postings
from arsearch.indexing.units import KEYPHRASE, NO_SECOND, PHRASE, TITLE, list_number
from arsearch.keyphrases.learned.ranking import Chosen

# The column of the piece table that keys each word channel.
KEY_COLUMNS = np.array([pieces.FORM, pieces.TERM, pieces.ROOT, pieces.VOWELS, pieces.TERM])


def invert(text: Text, keyphrases: Chosen | None, channel: int, keys: int) -> tuple[Postings, Array]:
    """Return a channel's postings, and the number of its units in each document."""
    lengths = np.zeros(text.documents, np.int32)
    values = np.empty(len(text.tokens) + BLOCK, np.int64)
    if channel == KEYPHRASE and keyphrases:
        values = np.empty(int(keyphrases.words.sum()) + BLOCK, np.int64)
        count = _keyphrase_values(text, keyphrases, keys, values, lengths)
    elif channel == PHRASE:
        count = _phrase_values(text, keys, values, lengths)
    else:
        is_content = text.table[:, KIND] == CONTENT_WORD
        key_of_piece = np.where(is_content, text.table[:, KEY_COLUMNS[channel]], ABSENT)
        count = _word_values(text, key_of_piece, channel, keys, values, lengths)
    end = list_number(channel + 1, 0, NO_SECOND, keys) * text.documents
    return pack_postings(values, count, end, lengths), lengths


@kernel
def _word_values(text: Text, key_of_piece: Array, channel: int, keys: int, values: Array, lengths: Array) -> int:
    count, documents, base = 0, len(lengths), list_number(channel, 0, NO_SECOND, keys)
    for document in range(documents):
        before, start = count, text.bounds[2 * document]
        tokens = text.tokens[start : text.bounds[2 * document + (1 if channel == TITLE else 2)]]
        # In one loop, each store would wait for a cache miss to tell its place.
        found = values[before : before + len(tokens)]
        for i in range(len(tokens)):
            found[i] = key_of_piece[tokens[i] & NON_NEGATIVE]
        for i in range(len(tokens)):
            key = found[i]
            values[count & NON_NEGATIVE] = (base + key) * documents + document
            count += key != ABSENT
        lengths[document] = count - before
    return count


@helper
def _lemma(text: Text, position: int) -> int:
    return text.table[text.tokens[position], pieces.TERM]


@kernel
def _phrase_values(text: Text, keys: int, values: Array, lengths: Array) -> int:
    count, documents = 0, len(lengths)
    for document in range(documents):
        for position in range(text.bounds[2 * document], text.bounds[2 * document + 2]):
            end = phrase_end(text, position)
            if end != NONE:
                values[count] = (
                    list_number(PHRASE, _lemma(text, position), _lemma(text, end), keys) * documents + document
                )
                count += 1
                lengths[document] += 1
    return count


@kernel
def _keyphrase_values(text: Text, chosen: Chosen, keys: int, values: Array, lengths: Array) -> int:
    """A keyphrase of one word is posted alone, and a longer one as each of its adjacent pairs."""
    count = 0
    for i in range(len(chosen.documents)):
        document, position = chosen.documents[i], chosen.positions[i]
        for _ in range(max(chosen.words[i] - 1, 1)):
            first, position = _lemma(text, position), next_word(text, position)
            second = _lemma(text, position) if chosen.words[i] > 1 else NO_SECOND
            values[count] = list_number(KEYPHRASE, first, second, keys) * len(lengths) + document
            count += 1
            lengths[document] += 1
    return count
