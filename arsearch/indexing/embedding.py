"""Give each document its vector on its way into a segment. The model sees only text that the index does not have."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arsearch.compute.kernels import Array
from arsearch.compute.strings import ABSENT, Strings
from arsearch.documents import Document
from arsearch.indexing.schema.fields import Weights
from arsearch.indexing.schema.spans import SpansBuilder
from arsearch.indexing.segment import Entry
from arsearch.indexing.snapshot import Part
from arsearch.indexing.units import Settings
from arsearch.meaning.embedder import Embedder, require_one_size

DOCUMENTS_AT_ONCE = 200


class Embedding(NamedTuple):
    embedder: Embedder
    previous: Sequence[Part] = ()  # Made by the same model. A document with its id and text there takes that vector.

    def of(self, entries: Iterable[Entry], settings: Settings) -> Iterator[Entry]:
        """Yield the entries with their vectors. One that comes from another segment has its own."""
        sizes = set[int]()
        for batch in itertools.batched(entries, DOCUMENTS_AT_ONCE, strict=False):
            lacking = [entry.document for entry in batch if entry.vector is None]
            new = iter(self._vectors(lacking, settings) if lacking else ())
            for entry in batch:
                vector = next(new) if entry.vector is None else entry.vector
                sizes.add(len(vector))
                require_one_size(self.embedder.name, sizes)
                yield entry._replace(vector=vector)

    def _vectors(self, documents: list[Document], settings: Settings) -> list[Array]:
        texts, ids = _searched_texts(documents, settings), Strings.of([document.id.encode() for document in documents])
        known: dict[str, Array] = {}
        for part in self.previous:
            for number in part.find(ids).tolist():
                if number != ABSENT:
                    known[" ".join(part.segment.searched_texts(number))] = part.segment.vectors.codes[number]
        if unknown := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(unknown, self.embedder.documents(unknown), strict=True))
        return [known[text] for text in texts]


def _searched_texts(documents: list[Document], settings: Settings) -> list[str]:
    """Return each document's searched fields as one text, in the order in which a segment stores them."""
    builder = SpansBuilder(Weights(settings.fields))
    titles_and_bodies = [text.encode() for document in documents for text in (document.title, document.text)]
    spans = builder.add(titles_and_bodies, [document.metadata for document in documents])
    fields, field_of, first_spans = builder.finish()
    is_searched = fields.weights[field_of] > 0
    return [
        b" ".join(itertools.compress(spans[start:stop], is_searched[start:stop])).decode()
        for start, stop in itertools.pairwise(first_spans.tolist())
    ]
