"""Explain a ranking: how the query was analysed, and what each channel gave to each hit."""

from dataclasses import dataclass

import numpy as np

from arsearch.indexing.units import CHANNEL_NAMES
from arsearch.retrieval.hits import Hits
from arsearch.retrieval.plan import DF


@dataclass(frozen=True)
class Lookup:
    """One posting list that the query asks for."""

    channel: str
    key: str
    df: int
    boost: float


@dataclass(frozen=True)
class Explanation:
    lookups: list[Lookup]
    parts: list[dict[str, float]]  # For each hit, the part of its score that came from each channel.


def explain(hits: Hits) -> Explanation:
    request, documents = hits.request, [hit.number for hit in hits]
    engine, ranking, plan = request.engine, request.prepared.ranking, request.plan
    lookups = [
        Lookup(CHANNEL_NAMES[clause.channel], f"{clause.first} {clause.second}".strip(), df, clause.boost)
        for clause, df in zip(plan.query(), plan.clauses[:, DF].tolist(), strict=True)
    ]
    shown = np.zeros(engine.starts[-1], bool)
    shown[documents] = True
    parts: dict[int, dict[str, float]] = {document: {} for document in documents}
    for channel in ranking.channels if hits else ():
        prepared = engine.prepare(ranking.only(channel))
        (ranked,) = engine.rank(prepared, plan, 1, len(hits), np.split(shown, engine.starts[1:-1]))
        for score, document in zip(*ranked, strict=True):
            if score:
                parts[document][CHANNEL_NAMES[channel]] = score
    return Explanation(lookups, list(parts.values()))
