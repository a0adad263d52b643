"""Similar documents: search for the words that most mark one document out."""

import numpy as np

from arsearch.analysis.pieces import CONTENT_WORD
from arsearch.compute.kernels import Array
from arsearch.compute.strings import Strings
from arsearch.indexing.channels import NO_CHANNEL, ROOT, TERM, level_among
from arsearch.indexing.segment import Segment
from arsearch.retrieval.fields import OWN_ID
from arsearch.retrieval.query.plan import Plan
from arsearch.retrieval.query.tree import Not, Plain, Query, Words
from arsearch.retrieval.ranking.engine import Engine

TELLING_WORDS = 25


def similar_query(engine: Engine, document: int) -> Query:
    """Return a query for the document's words of highest tf × idf, which leaves the document itself out."""
    part, number = engine.locate(document)
    segment = engine.segments[part]
    tokens = segment.searched_tokens(number)
    tokens = tokens[segment.text.kinds[tokens] == CONTENT_WORD]
    level = level_among(engine.indexed, TERM if TERM in engine.indexed else ROOT)
    text = " . ".join([] if level == NO_CHANNEL else _telling_words(engine, segment, level, tokens[::-1]))
    return Query(text, (Plain(text), Not(Words(segment.ids.text(number), field=OWN_ID, is_quoted=True))))


def _telling_words(engine: Engine, segment: Segment, level: int, tokens: Array) -> list[str]:
    keys, firsts, counts = np.unique(segment.piece_keys(level)[tokens], return_index=True, return_counts=True)
    plan = Plan.of_keys(Strings.of([key.encode() for key in segment.keys.texts(keys)]), level)
    df = engine.count(plan).plan.clauses["df"]
    # A word that no other document has cannot find one.
    merits = (1 + np.log(counts)) * np.log(1 + engine.snapshot.documents / df) * (df > 1)
    best = np.flatnonzero((merits >= np.sort(merits)[-TELLING_WORDS:].min(initial=np.inf)) & (df > 1))
    words = zip((-merits[best]).tolist(), segment.text.pieces.texts(tokens[firsts[best]]), strict=True)
    return [word for _, word in sorted(words)[:TELLING_WORDS]]
