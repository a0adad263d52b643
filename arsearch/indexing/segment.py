"""A segment: one immutable, memory-mapped file of documents and their inverted files."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from arsearch.analysis.pieces import STOP_WORD
from arsearch.analysis.scanner import BOUNDARY, FIELD_END, SPACE_BYTE
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.bits import unpack
from arsearch.compute.kernels import Array, expect, kernel
from arsearch.compute.strings import Strings
from arsearch.compute.threads import spans
from arsearch.documents import Document
from arsearch.indexing.postings import Postings, read_range
from arsearch.indexing.units import NO_SECOND, list_number
from arsearch.keyphrases.surface import Speller

WORD_COUNT_BITS = 2
DOCUMENTS_PER_READ = 1000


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

    def render(self, tokens: Array) -> list[str]:
        """Return the original text of the tokens, split where each field ends."""
        offsets = self.text.pieces.offsets
        out = np.empty(int((offsets[tokens + 1] - offsets[tokens]).sum()) + len(tokens), np.uint8)
        expect(len(out) * 0.1e-6)
        size = _render(self.text.pieces, self.text.kinds, tokens, out)
        return [field.decode() for field in out[:size].tobytes().split(FIELD_END)]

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
        speller, phrases = Speller(self.text.pieces, self.text.kinds, self.text.clitics), []
        for span in self.contents.keyphrases[start:stop].tolist():
            position, words = span >> WORD_COUNT_BITS, span % (1 << WORD_COUNT_BITS) + 1
            tokens = unpack(self.text.tokens, self.width, position, min(position + 2 * words, self.text.bounds[-1]))
            phrases.append(speller.phrase(tokens, words))
        return phrases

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

    def read_lists(self, start: int, stop: int) -> Iterator[tuple[Array, Array, Array]]:
        """Yield chunks of (list number, document, tf) for the lists from `start` up to `stop`."""
        for values, tfs in read_range(self.postings, start * self.size, stop * self.size):
            yield *np.divmod(values, self.size), tfs

    def read_channel(self, channel: int) -> Iterator[tuple[Array, Array, Array]]:
        keys = self.keys.length
        return self.read_lists(list_number(channel, 0, NO_SECOND, keys), list_number(channel, keys, NO_SECOND, keys))


@kernel
def _render(pieces: Strings, kinds: Array, tokens: Array, out: Array) -> int:
    size, previous = 0, BOUNDARY
    for piece in tokens:
        if kinds[piece] >= STOP_WORD and kinds[previous] >= STOP_WORD:
            out[size] = SPACE_BYTE
            size += 1
        for position in range(pieces.offsets[piece], pieces.offsets[piece + 1]):
            out[size] = pieces.data[position]
            size += 1
        previous = piece
    return size
