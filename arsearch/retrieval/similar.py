"""Similar documents: search for the words that most mark one document out."""

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.kernels import Array
from arsearch.indexing.segment import Segment
from arsearch.indexing.units import ROOT, TERM, word_channel
from arsearch.retrieval.engine import Engine, Prepared
from arsearch.retrieval.plan import DF, Plan
from arsearch.retrieval.request import Request

TELLING_WORDS = 25


def similar_request(engine: Engine, prepared: Prepared, document: int) -> Request:
    """Return a request for the document's words of highest tf × idf, which leaves the document itself out."""
    segment, number = engine.locate(document)
    tokens = segment.tokens(2 * number, 2 * number + 2)
    tokens = tokens[segment.text.kinds[tokens] == CONTENT_WORD]
    channels = engine.snapshot.manifest.settings.channels
    channel = word_channel(channels, TERM if TERM in channels else ROOT)
    words = [] if channel is None else _telling_words(engine, segment, channel, tokens[::-1])
    request = Request(engine, prepared, " . ".join(words))
    others = np.concatenate([part.live for part in engine.parts])
    others[document] = False
    request.allowed = np.split(others, engine.starts[1:-1])
    return request


def _telling_words(engine: Engine, segment: Segment, channel: int, tokens: Array) -> list[str]:
    keys, firsts, counts = np.unique(segment.text.keys[channel, tokens], return_index=True, return_counts=True)
    plan = Plan.of_keys(segment.keys, channel, keys)
    engine.count(plan)
    df = plan.clauses[:, DF]
    # A word that no other document has cannot find one.
    merits = (1 + np.log(counts)) * np.log(1 + engine.snapshot.documents / df) * (df > 1)
    best = np.flatnonzero((merits >= np.sort(merits)[-TELLING_WORDS:].min(initial=np.inf)) & (df > 1))
    words = zip((-merits[best]).tolist(), segment.text.pieces.texts(tokens[firsts[best]]), strict=True)
    return [word for _, word in sorted(words)[:TELLING_WORDS]]
