"""A segment: one immutable, memory-mapped file of documents and their inverted files."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from arsearch.analysis.pieces import STOP_WORD
from arsearch.analysis.scanner import BOUNDARY, FIELD_END, SPACE_BYTE
from arsearch.analysis.text import BODY_SPAN, OTHER_SPANS, TITLE_SPAN
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.bits import read_bits, unpack
from arsearch.compute.kernels import Array, expect, helper, kernel
from arsearch.compute.memo import Memo
from arsearch.compute.strings import Strings
from arsearch.compute.threads import spans
from arsearch.documents import Document, decode_json
from arsearch.indexing.channels import KEY_ROW, value_range
from arsearch.indexing.lengths import Lengths
from arsearch.indexing.postings import Postings, read_range
from arsearch.indexing.schema.columns import StoredColumns
from arsearch.indexing.schema.spans import Fields
from arsearch.indexing.storage import StoredFile
from arsearch.keyphrases.surface import as_opening, without_marks
from arsearch.meaning.vectors import Vectors

WORD_COUNT_BITS = 2
DOCUMENTS_PER_READ = 1000


class StoredText(NamedTuple):
    """The documents' texts, exactly, as piece numbers (see `analysis.scanner`)."""

    pieces: Strings
    kinds: Array  # int8: each piece's KIND
    clitics: Array  # int16: its CLITICS
    keys: Array  # int32[levels, pieces]: its key at each level
    tokens: Array  # uint8: piece numbers, packed at the width of the largest
    bounds: Array  # int32, as in `analysis.text.Text`
    first_spans: Array  # int32, likewise
    field_of: Array  # int32: each span's number in `Contents.fields`


class Contents(NamedTuple):
    """The arrays of a segment file. A *narrow* array has the smallest unsigned type that fits."""

    text: StoredText
    fields: Fields
    columns: StoredColumns
    ids: Strings
    metadata: Strings  # JSON, or empty
    sources: Strings  # The paths that documents came from, in the file system's encoding.
    source_of: Array  # narrow: each document's number in `sources`
    lines: Array  # narrow: each document's line in its source
    keys: Strings
    postings: Postings
    lengths: Lengths
    keyphrases: Array  # int32: (first token << WORD_COUNT_BITS) | (words - 1), by document, best first
    keyphrase_starts: Array  # narrow: where each document's keyphrases start


class Entry(NamedTuple):
    """A document with its origin. The source is empty for documents given from Python."""

    source: str
    line: int
    document: Document
    vector: Array | None = None


def token_width(pieces: int) -> int:
    return (pieces - 1).bit_length()


class Segment(Memo):
    """Reads a segment file. It knows nothing of deletions, which belong to a commit."""

    def __init__(self, stored: StoredFile, file: ArrayFile, contents: Contents) -> None:
        super().__init__()
        self.name, self.checksum = stored
        self.file, self.bytes, self.contents = file, len(file.bytes), contents
        self.text, self.ids, self.keys, self.postings = contents.text, contents.ids, contents.keys, contents.postings
        self.size = self.ids.length
        self.width, self.mean_tokens = token_width(self.text.pieces.length), self.text.bounds.item(-1) / self.size

    def spans_of(self, document: int) -> range:
        return range(self.text.first_spans.item(document), self.text.first_spans.item(document + 1))

    def tokens(self, first_span: int, stop_span: int) -> Array:
        """Return the piece numbers of some spans."""
        bounds = self.text.bounds
        return unpack(self.text.tokens, self.width, bounds.item(first_span), bounds.item(stop_span))

    def searched_tokens(self, document: int, most: int | None = None) -> Array:
        """Return the piece numbers of a document's searched spans, as far as its first `most` tokens."""
        own = self.spans_of(document)
        bounds = self.text.bounds[own.start : own.stop + 1]
        bounds = bounds if most is None else bounds.clip(max=bounds.item(0) + most)
        tokens = unpack(self.text.tokens, self.width, bounds.item(0), bounds.item(-1))
        if self.is_searched.all():
            return tokens
        return tokens[np.repeat(self.is_searched[self.text.field_of[own.start : own.stop]], np.diff(bounds))]

    def searched_texts(self, document: int) -> list[str]:
        """Return the text of each of a document's searched spans."""
        return self.render(self.searched_tokens(document))[:-1]

    def render(self, tokens: Array) -> list[str]:
        """Return the original text of the tokens, split where each span ends."""
        expect(len(tokens) * 1.5e-6)
        out = np.empty(_most_bytes(self.text.pieces, tokens), np.uint8)
        written = out[: _write(self.text.pieces, self.text.kinds, tokens, out)].tobytes()
        return [span.decode() for span in written.split(FIELD_END)]

    def key_numbers(self, keys: list[str]) -> Array:
        """Return each key's number in this segment, or ABSENT."""
        return self.keys.numbers_of_texts(keys)

    def piece_keys(self, level: int) -> Array:
        """Return each piece's key in a channel that is a level."""
        return self.text.keys[KEY_ROW[level]]

    def title(self, document: int) -> str:
        span = self.spans_of(document)[TITLE_SPAN]
        return self.render(self.tokens(span, span + 1))[0]

    def metadata(self, document: int) -> dict[str, Any]:
        metadata: dict[str, Any] = decode_json(self.contents.metadata.raw(document) or b"{}")
        return metadata

    def document(self, document: int) -> Document:
        first = self.spans_of(document).start
        texts = self.render(self.tokens(first, first + OTHER_SPANS))
        return Document(self.ids.text(document), texts[BODY_SPAN], texts[TITLE_SPAN], self.metadata(document))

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

    def field_of(self, span: int) -> str:
        return self.field_names[self.text.field_of.item(span)]

    @cached_property
    def field_names(self) -> list[str]:
        return self.contents.fields.names.texts()

    @cached_property
    def is_searched(self) -> Array:
        """A flag for each field."""
        return self.contents.fields.weights > 0

    @property
    def has_vectors(self) -> bool:
        return "vectors.codes" in self.file

    @cached_property
    def vectors(self) -> Vectors:
        """They stand beside the contents, in the file of an index that has them."""
        return self.file.load("vectors", Vectors)

    @cached_property
    def sources(self) -> list[str]:
        return [os.fsdecode(self.contents.sources.raw(source)) for source in range(self.contents.sources.length)]

    def entries(self, wanted: Array) -> Iterator[Entry]:
        """Yield the documents whose flag in `wanted` is set, in order."""
        expect(int(self.text.bounds[-1]) * 1.5e-6)
        contents, codes = self.contents, self.vectors.codes if self.has_vectors else None
        for start, stop in spans(self.size, DOCUMENTS_PER_READ):
            chosen, firsts = (
                np.flatnonzero(wanted[start:stop]).tolist(),
                self.text.first_spans[start : stop + 1].tolist(),
            )
            texts = self.render(self.tokens(firsts[0], firsts[-1])) if chosen else []
            for at in chosen:
                number, first = start + at, firsts[at] - firsts[0]
                title, body = texts[first + TITLE_SPAN], texts[first + BODY_SPAN]
                document = Document(self.ids.text(number), body, title, self.metadata(number))
                source, line = self.sources[contents.source_of[number]], int(contents.lines[number])
                yield Entry(source, line, document, None if codes is None else codes[number])

    def read_channel(self, channel: int) -> Iterator[tuple[Array, Array]]:
        """Yield chunks of a channel's values and tfs."""
        start, end, _ = value_range(channel, self.keys.length, self.size)
        return read_range(self.postings, start, end)


@helper
def piece_at(text: StoredText, width: int, position: int) -> int:
    return read_bits(text.tokens, position * width, width)


@helper
def piece_bytes(pieces: Strings, piece: int) -> int:
    return pieces.offsets[piece + 1] - pieces.offsets[piece]


@helper
def write_piece(pieces: Strings, piece: int, needs_space: bool, out: Array, size: int) -> int:
    """Append a piece's bytes, after the space that is left out between two words; return the new size."""
    out[size] = SPACE_BYTE
    size += needs_space
    for position in range(pieces.offsets[piece], pieces.offsets[piece + 1]):
        out[size] = pieces.data[position]
        size += 1
    return size


@kernel
def _most_bytes(pieces: Strings, tokens: Array) -> int:
    size = len(tokens)
    for i in range(len(tokens)):
        size += piece_bytes(pieces, tokens[i])
    return size


@kernel
def _write(pieces: Strings, kinds: Array, tokens: Array, out: Array) -> int:
    size, after_word = 0, False
    for i in range(len(tokens)):
        piece = tokens[i]
        is_word = kinds[piece] >= STOP_WORD
        size = write_piece(pieces, piece, after_word and is_word, out, size)
        after_word = is_word
    return size


@kernel
def _keyphrase_words(text: StoredText, width: int, keyphrases: Array, tokens: Array) -> int:
    """Write each keyphrase's words, and a BOUNDARY after it; return the number of tokens."""
    count = 0
    for keyphrase in keyphrases:
        position, stop = keyphrase >> WORD_COUNT_BITS, count + keyphrase % (1 << WORD_COUNT_BITS) + 1
        while count < stop:
            tokens[count] = piece_at(text, width, position)
            count += text.kinds[tokens[count]] >= STOP_WORD
            position += 1
        tokens[count] = BOUNDARY
        count += 1
    return count
