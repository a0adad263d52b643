"""Similar documents: search for the words that most mark one document out."""

import math
from collections import Counter

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.indexing.units import FORM, ROOT, TERM
from arsearch.retrieval.engine import Engine, Prepared
from arsearch.retrieval.plan import Clause
from arsearch.retrieval.request import Request

TELLING_WORDS = 25


def similar_request(engine: Engine, prepared: Prepared, document: int) -> Request:
    """Return a request for the document's words of highest tf × idf, which leaves the document itself out."""
    segment, number = engine.locate(document)
    tokens = segment.tokens(2 * number, 2 * number + 2)
    tokens = tokens[segment.text.kinds[tokens] == CONTENT_WORD]
    channel = next((c for c in (TERM, ROOT, FORM) if c in engine.snapshot.manifest.settings.channels), TERM)
    keys = segment.text.keys[channel, tokens].tolist()
    counts, written = Counter(keys), dict(zip(keys, tokens.tolist(), strict=True))
    frequencies = engine.frequencies([Clause(channel, segment.keys.text(key)) for key in counts])
    # A word that no other document has cannot find one.
    merits = {
        segment.text.pieces.text(written[key]): (1 + math.log(count)) * math.log(1 + engine.snapshot.documents / df)
        for (key, count), df in zip(counts.items(), frequencies, strict=True)
        if df > 1
    }
    words = sorted(merits, key=lambda word: (-merits[word], word))[:TELLING_WORDS]
    request = Request(engine, prepared, " . ".join(words))
    others = np.concatenate([part.live for part in engine.parts])
    others[document] = False
    request.allowed = np.split(others, engine.starts[1:-1])
    return request
