"""A segment: one immutable, memory-mapped file of documents and their inverted files."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from arsearch.analysis.pieces import STOP_WORD
from arsearch.analysis.scanner import BOUNDARY, FIELD_END, SPACE_BYTE
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.bits import read_narrow, unpack
from arsearch.compute.kernels import NON_NEGATIVE, Array, expect, kernel
from arsearch.compute.strings import ABSENT, Strings
from arsearch.compute.threads import spans
from arsearch.documents import Document
from arsearch.indexing.postings import Postings, read_range
from arsearch.indexing.units import NO_SECOND, list_number
from arsearch.keyphrases.surface import as_opening, without_marks

WORD_COUNT_BITS = 2
DOCUMENTS_PER_READ = 1000
FEW_KEYS = 8  # Comparing each piece with so many is faster than looking it up.
NO_ENDS = np.zeros(0, np.int64)


class StoredText(NamedTuple):
    """The documents' titles and texts, exactly, as piece numbers (see `analysis.scanner`)."""

    pieces: Strings
    kinds: Array  # int8: each piece's KIND
    clitics: Array  # int16: its CLITICS
    keys: Array  # int32[3, pieces]: its key in the channels FORM, TERM and ROOT
    tokens: Array  # uint32: piece numbers, packed at the width of the largest
    bounds: Array  # int32, as in `analysis.text.Text`


class Contents(NamedTuple):
    """The arrays of a segment file. A *narrow* array has the smallest unsigned type that fits."""

    text: StoredText
    ids: Strings
    metadata: Strings  # JSON, or empty
    sources: Strings  # The paths that documents came from, in the file system's encoding.
    source_of: Array  # narrow: each document's number in `sources`
    lines: Array  # narrow: each document's line in its source
    keys: Strings
    postings: Postings
    lengths: Array  # narrow [CHANNELS, documents]: the units that each document has
    keyphrases: Array  # int32: first token << WORD_COUNT_BITS | words - 1, by document, best first
    keyphrase_starts: Array  # narrow: where each document's keyphrases start


class Entry(NamedTuple):
    """A document with its origin. The source is empty for documents given from Python."""

    source: str
    line: int
    document: Document


def token_width(pieces: int) -> int:
    return (pieces - 1).bit_length()


class Segment:
    """Reads a segment file. It knows nothing of deletions, which belong to a commit."""

    def __init__(self, path: Path, checksum: str, verify: bool = True) -> None:
        """Raise ValueError if the file is not as it was written: kernels trust every byte of it."""
        file = ArrayFile(path, checksum if verify else None)
        self.name, self.checksum, self.bytes = path.name, checksum, len(file.bytes)
        self.contents = file.load("segment", Contents)
        self.text, self.ids, self.keys = self.contents.text, self.contents.ids, self.contents.keys
        self.postings = self.contents.postings
        self.size = self.ids.length
        self.width = token_width(self.text.pieces.length)

    def tokens(self, first_field: int, stop_field: int) -> Array:
        """Return the piece numbers of some fields; document `d` has fields 2d and 2d + 1."""
        return unpack(self.text.tokens, self.width, self.text.bounds[first_field], self.text.bounds[stop_field])

    def written(self, tokens: Array, ends: Array = NO_ENDS) -> bytes:
        """Return the tokens' original UTF-8. If `ends` (int64) has room, it gets where each one ends."""
        expect(len(tokens) * 1.5e-6)
        out = np.empty(_most_bytes(self.text.pieces, tokens), np.uint8)
        return out[: _write(self.text.pieces, self.text.kinds, tokens, out, ends)].tobytes()

    def render(self, tokens: Array) -> list[str]:
        """Return the original text of the tokens, split where each field ends."""
        return [field.decode() for field in self.written(tokens).split(FIELD_END)]

    def key_numbers(self, keys: list[str]) -> Array:
        """Return each key's number in this segment, or ABSENT."""
        return self.keys.numbers_of_texts(keys)

    def pieces_with(self, channel: int, keys: Array) -> Array:
        """Flag the pieces whose key in a word channel is one of these."""
        own, keys = self.text.keys[channel], keys[keys != ABSENT]
        if len(keys) <= FEW_KEYS:
            return (own == keys[:, None]).any(axis=0)
        is_wanted = np.zeros(self.keys.length + 1, bool)  # The last place is where a piece without a key looks.
        is_wanted[keys] = True
        return is_wanted[own]

    def title(self, document: int) -> str:
        return self.render(self.tokens(2 * document, 2 * document + 1))[0]

    def metadata(self, document: int) -> dict[str, Any]:
        metadata: dict[str, Any] = orjson.loads(self.contents.metadata.raw(document) or b"{}")
        return metadata

    def document(self, document: int) -> Document:
        title, text, _ = self.render(self.tokens(2 * document, 2 * document + 2))
        return Document(self.ids.text(document), text, title, self.metadata(document))

    def keyphrases(self, document: int) -> list[str]:
        start, stop = self.contents.keyphrase_starts[document : document + 2]
        tokens = np.empty(((1 << WORD_COUNT_BITS) + 1) * int(stop - start), np.int32)
        tokens = tokens[: _keyphrase_words(self.text, self.width, self.contents.keyphrases[start:stop], tokens)]
        openings = (piece for before, piece in pairwise([BOUNDARY, *tokens.tolist()]) if before == BOUNDARY)
        clitics = self.text.clitics.data
        return [
            as_opening(without_marks(phrase), clitics[piece])
            for phrase, piece in zip(self.render(tokens)[:-1], openings, strict=True)
        ]

    @cached_property
    def lengths(self) -> tuple[Array, Array]:
        """The documents' lengths as scoring reads them: as float32, and as bytes that stop at 255."""
        lengths = self.contents.lengths
        short = lengths.clip(max=255).astype(np.uint8)
        # Where long documents are common, choosing between the two would cost more than the bytes save.
        short[np.count_nonzero(short == 255, axis=1) > self.size // 20] = 255
        return lengths.astype(np.float32).ravel(), short.ravel()

    @cached_property
    def sources(self) -> list[str]:
        return [os.fsdecode(self.contents.sources.raw(source)) for source in range(self.contents.sources.length)]

    def entries(self, wanted: Array) -> Iterator[Entry]:
        """Yield the documents whose flag in `wanted` is set, in order."""
        expect(int(self.text.bounds[-1]) * 1.5e-6)
        ids, contents = self.ids.texts(), self.contents
        for start, stop in spans(self.size, DOCUMENTS_PER_READ):
            fields = self.render(self.tokens(2 * start, 2 * stop))
            for at in np.flatnonzero(wanted[start:stop]).tolist():
                number = start + at
                document = Document(ids[number], fields[2 * at + 1], fields[2 * at], self.metadata(number))
                yield Entry(self.sources[contents.source_of[number]], int(contents.lines[number]), document)

    def read_channel(self, channel: int) -> Iterator[tuple[Array, Array]]:
        """Yield chunks of a channel's values and tfs."""
        start, stop = (list_number(channel, key, NO_SECOND, self.keys.length) for key in (0, self.keys.length))
        return read_range(self.postings, start * self.size, stop * self.size)


@kernel
def _most_bytes(pieces: Strings, tokens: Array) -> int:
    size = len(tokens)
    for i in range(len(tokens)):
        size += pieces.offsets[tokens[i] + 1 & NON_NEGATIVE] - pieces.offsets[tokens[i] & NON_NEGATIVE]
    return size


@kernel
def _write(pieces: Strings, kinds: Array, tokens: Array, out: Array, ends: Array) -> int:
    size, after_word = 0, False
    for i in range(len(tokens)):
        piece = tokens[i] & NON_NEGATIVE
        out[size & NON_NEGATIVE] = SPACE_BYTE
        size, after_word = size + (after_word and kinds[piece] >= STOP_WORD), kinds[piece] >= STOP_WORD
        for position in range(pieces.offsets[piece] & NON_NEGATIVE, pieces.offsets[piece + 1]):
            out[size & NON_NEGATIVE] = pieces.data[position]
            size += 1
        if len(ends):
            ends[i] = size
    return size


@kernel
def _keyphrase_words(text: StoredText, width: int, keyphrases: Array, tokens: Array) -> int:
    """Write each keyphrase's words, and a BOUNDARY after it; return the number of tokens."""
    count = 0
    for keyphrase in keyphrases:
        position, stop = keyphrase >> WORD_COUNT_BITS, count + keyphrase % (1 << WORD_COUNT_BITS) + 1
        while count < stop:
            tokens[count] = read_narrow(text.tokens, position * width, width)
            position, count = position + 1, count + (text.kinds[tokens[count]] >= STOP_WORD)
        tokens[count], count = BOUNDARY, count + 1
    return count
