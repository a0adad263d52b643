"""Explain a ranking: how the query was analysed, and what each channel gave to each hit."""

from dataclasses import dataclass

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
    shares = {
        CHANNEL_NAMES[channel]: engine.scores_of(engine.prepare(ranking.only(channel)), plan, documents).tolist()
        for channel in ranking.channels
        if hits
    }
    parts = [
        {name: own[place] for name, own in shares.items() if own[place]} | request.evidence.get(document, {})
        for place, document in enumerate(documents)
    ]
    return Explanation(lookups, parts)
