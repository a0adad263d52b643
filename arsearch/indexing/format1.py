"""Read the documents of a segment in format 1, so that `rebuild` and `export` work on it. It is never searched."""

import numpy as np

from arsearch.analysis import pieces
from arsearch.analysis.text import OTHER_SPANS
from arsearch.compute.arrayfile import ArrayFile
from arsearch.compute.intrinsics import SPARE_BYTES
from arsearch.compute.strings import Strings
from arsearch.indexing import postings
from arsearch.indexing.lengths import Lengths
from arsearch.indexing.schema.fields import Weights
from arsearch.indexing.schema.spans import SpansBuilder
from arsearch.indexing.segment import Contents, StoredText

LOWEST_WORD_KIND = 4


def read_contents(file: ArrayFile) -> Contents:
    """Format 1 had a title and a body for each document, and no columns."""
    bounds, nothing = file.array("segment.text.bounds"), np.zeros(0, np.int32)
    is_word = file.array("segment.text.kinds") >= LOWEST_WORD_KIND
    first_spans, spans = np.arange(0, len(bounds), OTHER_SPANS, dtype=np.int32), SpansBuilder(Weights(()))
    text = StoredText(
        pieces=file.load("segment.text.pieces", Strings),
        kinds=np.where(is_word, pieces.CONTENT_WORD, pieces.SPACE).astype(np.int8),
        clitics=file.array("segment.text.clitics"),
        keys=file.array("segment.text.keys"),
        # It has fewer spare bytes than are now read past the last token.
        tokens=np.pad(file.array("segment.text.tokens").view(np.uint8), (0, 8)),
        bounds=bounds,
        first_spans=first_spans,
        span_fields=np.full(len(bounds) // 8 + SPARE_BYTES, 0b10101010, np.uint8),  # The two take turns.
        field_width=np.ones(1, np.int64),
    )
    return Contents(
        text=text,
        fields=spans.finish()[0],
        columns=spans.columns.finish(),
        ids=file.load("segment.ids", Strings),
        metadata=file.load("segment.metadata", Strings),
        sources=file.load("segment.sources", Strings),
        source_of=file.array("segment.source_of"),
        lines=file.array("segment.lines"),
        keys=file.load("segment.keys", Strings),
        postings=postings.concatenate([]),
        lengths=Lengths(*[nothing] * len(Lengths._fields)),
        keyphrases=nothing,
        keyphrase_starts=nothing,
    )
