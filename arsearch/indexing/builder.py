"""Build segments from a stream of documents, in bounded memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.scanner import FIELD_END
from arsearch.analysis.text import Text, finish_text
from arsearch.analysis.vocabulary import Vocabulary
from arsearch.compute.bits import pack
from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings, grown
from arsearch.compute.threads import Background, feed, parallel_map
from arsearch.documents import encode_json
from arsearch.indexing import postings
from arsearch.indexing.channels import CHANNELS, COLUMN, KEYED, LENGTH_ROW, Source, pair_channels
from arsearch.indexing.embedding import Embedding
from arsearch.indexing.inversion import Room, Weighted, invert
from arsearch.indexing.lengths import Lengths
from arsearch.indexing.schema.fields import Weights
from arsearch.indexing.schema.spans import SpansBuilder
from arsearch.indexing.segment import WORD_COUNT_BITS, Contents, Entry, StoredText, token_width
from arsearch.indexing.storage import StoredFile, write_array_file
from arsearch.indexing.units import Settings
from arsearch.keyphrases.learned.ranking import Chosen, choose_keyphrases
from arsearch.meaning.embedder import Embedder
from arsearch.meaning.vectors import Vectors

BATCH_BYTES, BATCH_DOCUMENTS = 1_000_000, 10_000
# The first bounds a build's memory. The others keep every posting's value within 63 bits.
SEGMENT_TOKENS, SEGMENT_DOCUMENTS, SEGMENT_KEYS = 28_000_000, 520_000, 2_700_000
USUAL_PIECES = 1_000_000  # Of a full segment.
THREADS = 2  # Each takes 8 bytes a word while it sorts a channel.
TOKENS_PER_THREAD = 50_000  # Fewer are not worth starting one.
MAX_KEYPHRASES, MIN_KEYPHRASES, TOKENS_PER_KEYPHRASE = 10, 2, 30


@dataclass
class Batch:
    """Documents, encoded for the scanner and for storage."""

    titles_and_bodies: list[bytes] = field(default_factory=list)
    ids: list[bytes] = field(default_factory=list)
    metadata: list[Mapping[str, Any]] = field(default_factory=list)
    encoded_metadata: list[bytes] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    vectors: list[Array] = field(default_factory=list)
    size: int = 0  # In bytes.


def build_segments(
    entries: Iterable[Entry], folder: Path, settings: Settings, embedding: Embedding | None = None
) -> list[StoredFile]:
    """Write the documents to new, synced segment files. Reading, analysis and writing overlap."""
    files: list[StoredFile] = []
    builder, writer = SegmentBuilder(settings), Background()

    def add(batch: Batch) -> None:
        nonlocal builder
        if not builder.has_room(batch):
            write, builder = builder.finish(folder), SegmentBuilder(settings)
            writer.start(lambda: files.append(write()))
        builder.add(batch)

    if settings.embed:
        entries = (embedding or Embedding(Embedder(settings.embed))).of(entries, settings)
    try:
        feed(add, _batches(entries))
    finally:
        writer.wait()  # Else a failed build could leave a file after it has been cleaned up.
    if builder.documents:
        files.append(builder.finish(folder)())
    return files


def _batches(entries: Iterable[Entry]) -> Iterator[Batch]:
    batch = Batch()
    for source, line, document, vector in entries:
        title, text = document.title.encode(), document.text.encode()
        metadata = encode_json(document.metadata) if document.metadata else b""
        size = len(title) + len(text) + len(metadata)
        if size > BATCH_BYTES and batch.ids:
            yield batch  # A book's many keys must not meet many documents in one segment.
            batch = Batch()
        batch.titles_and_bodies += (title, text)
        batch.ids.append(document.id.encode())
        batch.metadata.append(document.metadata)
        batch.encoded_metadata.append(metadata)
        batch.sources.append(source)
        batch.lines.append(line)
        batch.size += size
        if vector is not None:
            batch.vectors.append(vector)
        if batch.size >= BATCH_BYTES or len(batch.ids) == BATCH_DOCUMENTS:
            yield batch
            batch = Batch()
    if batch.ids:
        yield batch


def _narrow(array: Array) -> Array:
    return array.astype(np.min_scalar_type(array.max(initial=0)))


class SegmentBuilder:
    """Gathers batches as token arrays, and inverts them all at the end."""

    def __init__(self, settings: Settings) -> None:
        self.channels = settings.channels
        self.tagger = settings.tagger if pair_channels(self.channels) else None
        self.vocabulary = Vocabulary()
        self.documents = 0
        self._describer, self._spans = Background(), SpansBuilder(Weights(settings.fields))
        # Memory that is never written is never taken from the system.
        self._tokens, self._token_count = np.empty(SEGMENT_TOKENS + 4 * BATCH_BYTES, np.int32), 0
        self.vocabulary.table = grown(self.vocabulary.table, USUAL_PIECES)
        self._other_bytes = 0
        self._ids: list[Strings] = []
        self._metadata: list[Strings] = []
        self._origins: list[Array] = []
        self._sources: dict[str, int] = {}
        self._vectors: list[Array] = []

    def has_room(self, batch: Batch) -> bool:
        vocabulary = self.vocabulary
        undescribed = vocabulary.pieces.length - vocabulary.described
        # A batch adds fewer keys than it has bytes.
        keys = vocabulary.keys.length + pieces.KEYS_PER_PIECE * undescribed + batch.size
        if keys > SEGMENT_KEYS and undescribed:
            self._describer.wait()
            vocabulary.describe(self.tagger is not None)
            return self.has_room(batch)
        other_bytes = self._other_bytes + int(vocabulary.pieces.offsets[vocabulary.pieces.length])
        fits = (
            self._token_count + other_bytes // 8 < SEGMENT_TOKENS
            and self.documents + len(batch.ids) <= SEGMENT_DOCUMENTS
        )
        return not self.documents or (fits and keys <= SEGMENT_KEYS)

    def add(self, batch: Batch) -> None:
        vocabulary = self.vocabulary
        fields = bytearray(FIELD_END).join([*self._spans.add(batch.titles_and_bodies, batch.metadata), b""])
        self._tokens = grown(self._tokens, self._token_count + 2 * len(fields))
        self._token_count += vocabulary.scan_into(fields, self._tokens[self._token_count :])
        self._describer.start_if_idle(
            partial(vocabulary.describe, self.tagger is not None, vocabulary.pieces.trimmed())
        )
        self._ids.append(Strings.of(batch.ids))
        self._metadata.append(Strings.of(batch.encoded_metadata))
        for source in dict.fromkeys(batch.sources):
            self._sources.setdefault(source, len(self._sources))
        self._origins.append(np.array([list(map(self._sources.__getitem__, batch.sources)), batch.lines]))
        self.documents += len(batch.ids)
        self._other_bytes += len(self._metadata[-1].data) + len(self._ids[-1].data)
        if batch.vectors:
            self._vectors.append(np.array(batch.vectors))
            self._other_bytes += self._vectors[-1].nbytes

    def finish(self, folder: Path) -> Callable[[], StoredFile]:
        """Invert the documents; return the job that writes them."""
        vectors = {"vectors": Vectors.of(np.concatenate(self._vectors))} if self._vectors else {}
        return partial(write_array_file, folder, "segment", self._contents(), **vectors)

    def _contents(self) -> Contents:
        self._describer.wait()
        fields, field_of, first_spans = self._spans.finish()
        text = finish_text(self.vocabulary, self._tokens[: self._token_count], self.tagger, first_spans)
        keys = self.vocabulary.keys.trimmed()
        weighted = Weighted(text, self.vocabulary.pieces, fields.weights[field_of])
        has_keyphrases = any(CHANNELS[channel].source is Source.KEYPHRASES for channel in self.channels)
        keyphrases = _keyphrases(weighted) if has_keyphrases else Chosen(*np.zeros((4, 0), np.int32))
        parts, table = self._inverted(weighted, keyphrases, keys.length)
        jobs: list[Callable[[], Any]] = [
            lambda: (Strings.joined(self._ids).searchable(), Strings.joined(self._metadata)),
            partial(self._stored_text, text, field_of),
            partial(Lengths.of, table),
        ]
        (ids, metadata), stored_text, lengths = parallel_map(lambda job: job(), jobs, self._threads)
        del text, weighted, jobs, self._tokens  # Before the postings are copied, to keep the peak of memory low.
        source_of, lines = np.concatenate(self._origins, axis=1)
        return Contents(
            text=stored_text,
            fields=fields,
            columns=self._spans.columns.finish(),
            ids=ids,
            metadata=metadata,
            sources=Strings.of([os.fsencode(source) for source in self._sources]),
            source_of=_narrow(source_of),
            lines=_narrow(lines),
            keys=keys,
            postings=postings.concatenate(parts),
            lengths=lengths,
            keyphrases=(keyphrases.positions << WORD_COUNT_BITS) | (keyphrases.words - 1),
            keyphrase_starts=_narrow(np.searchsorted(keyphrases.documents, np.arange(self.documents + 1))),
        )

    @property
    def _threads(self) -> int:
        return min(self._token_count // TOKENS_PER_THREAD + 1, THREADS)

    def _inverted(self, weighted: Weighted, keyphrases: Chosen, keys: int) -> tuple[list[postings.Postings], Array]:
        """Return each channel's postings, and the table of lengths."""
        room = Room(max(len(weighted.text.tokens), int(keyphrases.words.sum())))
        lengths = np.zeros((LENGTH_ROW.max() + 1, self.documents), np.int32)

        def inverted(channel: int) -> postings.Postings:
            own, own_lengths = invert(weighted, keyphrases, channel, keys, room)
            if CHANNELS[channel].weight:
                lengths[LENGTH_ROW[channel]] = own_lengths
            return own

        # The slowest first, so that the threads end together.
        order = sorted(self.channels, key=lambda channel: CHANNELS[channel].source is not Source.NOUN_PHRASES)
        parts = dict(zip(order, parallel_map(inverted, order, self._threads), strict=True))
        return [parts[channel] for channel in self.channels], lengths

    def _stored_text(self, text: Text, field_of: Array) -> StoredText:
        field_width = int(field_of.max()).bit_length()
        return StoredText(
            pieces=self.vocabulary.pieces.trimmed(keep_slots=False),
            kinds=text.table[:, pieces.KIND].astype(np.int8),
            clitics=text.table[:, pieces.CLITICS].astype(np.int16),
            keys=np.ascontiguousarray(text.table[:, COLUMN[list(KEYED)]].T),
            tokens=pack(text.tokens, token_width(len(text.table))),
            bounds=text.bounds,
            first_spans=text.first_spans,
            span_fields=pack(field_of, field_width),
            field_width=np.array([field_width]),
        )


def _keyphrases(weighted: Weighted) -> Chosen:
    """Choose more keyphrases for a longer document, and none from a field that is not searched."""
    text, _, weights = weighted
    quotas = MIN_KEYPHRASES + text.main_lengths // TOKENS_PER_KEYPHRASE
    chosen = choose_keyphrases(text, np.minimum(quotas, MAX_KEYPHRASES))
    if weights.all():
        return chosen
    is_searched = weights[np.searchsorted(text.bounds, chosen.positions, "right") - 1] > 0
    return Chosen(*(column[is_searched] for column in chosen))
