"""Explain a ranking: how the query was analysed, and what each channel gave to each hit."""

import math
from dataclasses import dataclass

from arsearch.compute.strings import ABSENT
from arsearch.indexing.channels import CHANNELS
from arsearch.retrieval.query.plan import IS_PREFIX
from arsearch.retrieval.request import Request
from arsearch.retrieval.results.hits import Hits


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
    engine, ranking = request.engine, request.prepared.ranking
    shares = {
        CHANNELS[channel].name: engine.scores_of(
            engine.prepare(ranking.only(channel)).scoring, request.located, documents
        )
        for channel in ranking.channels
        if hits
    }
    parts = [
        {name: float(own[place]) for name, own in shares.items() if own[place]} | request.evidence.get(document, {})
        for place, document in enumerate(documents)
    ]
    for hit, own in zip(hits, parts, strict=True):
        if not math.isclose(total := sum(own.values()), hit.score, rel_tol=1e-4) and ranking.long_query:
            own["one word"] = hit.score - total
    return Explanation(_lookups(request), parts)


def _lookups(request: Request) -> list[Lookup]:
    plan, texts, lookups = request.matcher.plan, request.matcher.resolved.texts, []
    computed = {
        int(leaf["clause"]): text + "*" * bool(leaf["role"] & IS_PREFIX)
        for text, leaf in zip(texts, plan.leaves, strict=False)
    }
    for number, row in enumerate(plan.clauses):
        # An alternative that no document has would only clutter the list.
        if row["count"] and (row["df"] or row["group"] == number):
            clause = plan.clause(row)
            key = computed[number] if row["first"] == ABSENT else f"{clause.first} {clause.second}".strip()
            lookups.append(Lookup(CHANNELS[clause.unit].name, key, int(row["df"]), clause.boost))
    return lookups
