"""A segment: one immutable, memory-mapped file of documents and their inverted files."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from arsearch.analysis.pieces import STOP_WORD
from arsearch.analysis.scanner import BOUNDARY, FIELD_END, SPACE_BYTE
from arsearch.analysis.text import BODY_SPAN, OTHER_SPANS, TITLE_SPAN
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.bits import read_bits, unpack
from arsearch.compute.intrinsics import SPARE_BYTES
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
from arsearch.indexing.storage import StoredFile, reading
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
    span_fields: Array  # uint8: each span's number in `Contents.fields`, packed
    field_width: Array  # int64[1]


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


class _StoredContents:
    """A file's `Contents`. Each field is verified when it is first used, so a search reads little of a large file."""

    def __init__(self, file: ArrayFile) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        if name not in Contents._fields:
            raise AttributeError(name)
        with reading(self._file.path):
            value = vars(self)[name] = self._file.load(f"segment.{name}", Contents.__annotations__[name])
        return value


class Segment(Memo):
    """Reads a segment file. It knows nothing of deletions, which belong to a commit."""

    def __init__(self, stored: StoredFile, file: ArrayFile, contents: Contents | None = None) -> None:
        super().__init__()
        self.name, self.checksum = stored
        self.file, self.bytes, self.contents = file, len(file.bytes), contents or cast(Contents, _StoredContents(file))
        if contents:
            self.unchecked_text = contents.text
        file.verify(last_bound := file.array("segment.text.bounds", is_checked=False)[-1:])
        self.size, self.token_count = file.array("segment.ids.size").item(), last_bound.item()
        self.width = token_width(file.array("segment.text.pieces.size").item())
        self.mean_tokens = self.token_count / self.size

    @cached_property
    def text(self) -> StoredText:
        return self.contents.text

    @cached_property
    def ids(self) -> Strings:
        return self.contents.ids

    @cached_property
    def keys(self) -> Strings:
        return self.contents.keys

    @cached_property
    def unchecked_text(self) -> StoredText:
        """Its tokens are yet to be verified: see `text_of`."""
        with reading(self.file.path):
            return self.file.load("segment.text", StoredText, unchecked=["tokens"])

    @cached_property
    def unchecked_postings(self) -> Postings:
        """Their data is yet to be verified."""
        with reading(self.file.path):
            return self.file.load("segment.postings", Postings, unchecked=["data"])

    def verify(self, part: Array | None = None) -> None:
        with reading(self.file.path):
            self.file.verify(part)

    def text_of(self, spans: range) -> StoredText:
        """Return the text, of which only some spans' tokens may be read."""
        text = self.unchecked_text
        if not self.file.is_verified:
            start, stop = (text.bounds.item(span) * self.width // 8 for span in (spans.start, spans.stop))
            self.verify(text.tokens[max(start - SPARE_BYTES, 0) : stop + SPARE_BYTES])
        return text

    def spans_of(self, document: int) -> range:
        first_spans = self.unchecked_text.first_spans
        return range(first_spans.item(document), first_spans.item(document + 1))

    def tokens(self, first_span: int, stop_span: int) -> Array:
        """Return the piece numbers of some spans."""
        text = self.text_of(range(first_span, stop_span))
        return unpack(text.tokens, self.width, text.bounds.item(first_span), text.bounds.item(stop_span))

    def searched_tokens(self, document: int, most: int | None = None) -> Array:
        """Return the piece numbers of a document's searched spans, as far as its first `most` tokens."""
        text = self.text_of(own := self.spans_of(document))
        bounds = text.bounds[own.start : own.stop + 1]
        bounds = bounds if most is None else bounds.clip(max=bounds.item(0) + most)
        tokens = unpack(text.tokens, self.width, bounds.item(0), bounds.item(-1))
        if self.is_searched.all():
            return tokens
        return tokens[np.repeat(self.is_searched[self.fields_of(own)], np.diff(bounds))]

    def searched_texts(self, document: int) -> list[str]:
        """Return the text of each of a document's searched spans."""
        return self.render(self.searched_tokens(document))[:-1]

    def render(self, tokens: Array) -> list[str]:
        """Return the original text of the tokens, split where each span ends."""
        expect(len(tokens) * 1.5e-6)
        text = self.unchecked_text
        out = np.empty(_most_bytes(text.pieces, tokens), np.uint8)
        written = out[: _write(text.pieces, text.kinds, tokens, out)].tobytes()
        return [span.decode() for span in written.split(FIELD_END)]

    def key_numbers(self, keys: list[str]) -> Array:
        """Return each key's number in this segment, or ABSENT."""
        return self.keys.numbers_of_texts(keys)

    def piece_keys(self, level: int) -> Array:
        """Return each piece's key in a channel that is a level."""
        return self.unchecked_text.keys[KEY_ROW[level]]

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
        text, (start, stop) = (
            self.text_of(self.spans_of(document)),
            self.contents.keyphrase_starts[document : document + 2],
        )
        tokens = np.empty(((1 << WORD_COUNT_BITS) + 1) * int(stop - start), np.int32)
        tokens = tokens[: _keyphrase_words(text, self.width, self.contents.keyphrases[start:stop], tokens)]
        openings = (piece for before, piece in pairwise([BOUNDARY, *tokens.tolist()]) if before == BOUNDARY)
        clitics = text.clitics.data
        return [
            as_opening(without_marks(phrase), clitics[piece])
            for phrase, piece in zip(self.render(tokens)[:-1], openings, strict=True)
        ]

    def fields_of(self, spans: range) -> Array:
        text = self.unchecked_text
        return unpack(text.span_fields, text.field_width.item(), spans.start, spans.stop)

    def field_of(self, span: int) -> str:
        return self.field_names[self.fields_of(range(span, span + 1)).item()]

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
        with reading(self.file.path):
            return self.file.load("vectors", Vectors)

    @cached_property
    def sources(self) -> list[str]:
        return [os.fsdecode(self.contents.sources.raw(source)) for source in range(self.contents.sources.length)]

    def entries(self, wanted: Array) -> Iterator[Entry]:
        """Yield the documents whose flag in `wanted` is set, in order."""
        expect(self.token_count * 1.5e-6)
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
        return read_range(self.contents.postings, start, end)


@helper
def piece_at(text: StoredText, width: int, position: int) -> int:
    return read_bits(text.tokens, position * width, width)


@helper
def field_at(text: StoredText, span: int) -> int:
    return read_bits(text.span_fields, span * text.field_width[0], text.field_width[0])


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
