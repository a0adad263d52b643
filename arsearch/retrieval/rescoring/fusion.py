"""Add rescorers' evidence to the scores of the best documents."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.retrieval.ranking.engine import Ranked
from arsearch.retrieval.request import Request


class Rescorer(Protocol):
    pool: int  # How many of the best documents it reads.

    def gains(self, request: Request, ranked: Ranked) -> dict[str, Array]:
        """Return what each kind of evidence adds to each document's score: 0 or more."""


def rescored(request: Request, rescorers: Sequence[Rescorer], k: int) -> Ranked:
    """Return the best k after each rescorer in turn. Evidence only adds, so those past a pool stay below it."""
    depth = max(k, *(rescorer.pool for rescorer in rescorers))
    request.evidence.clear()
    scores, documents = request.best(depth)
    for rescorer in rescorers if documents else ():
        pool = slice(rescorer.pool)
        gains = rescorer.gains(request, (scores[pool], documents[pool]))
        for place, document in enumerate(documents[pool]):
            own = {name: float(gain[place]) for name, gain in gains.items() if gain[place]}
            request.evidence.setdefault(document, {}).update(own)
        scores[pool] = sum(gains.values(), np.array(scores[pool])).tolist()
        scores, documents = request.engine.merge([(scores, documents)], depth)
    return scores[:k], documents[:k]
