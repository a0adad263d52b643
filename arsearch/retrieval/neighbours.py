"""The phrases that contain a word, as clauses."""

from collections.abc import Sequence

import numpy as np

from arsearch.compute.strings import ABSENT
from arsearch.indexing.units import NO_SECOND
from arsearch.retrieval.engine import Engine
from arsearch.retrieval.plan import Clause


def phrases_containing(engine: Engine, channel: int, lemmas: Sequence[str]) -> list[Clause]:
    """Return a clause for each unit of a pair channel that has one of the lemmas, in a fixed order."""
    inverted, keys = engine.inverted_file(channel), engine.shared_keys.keys
    numbers = keys.numbers_of_texts(lemmas)
    numbers = numbers[numbers != ABSENT]
    first, second = inverted.keys
    units = np.flatnonzero(np.isin(first, numbers) | np.isin(second, numbers))
    pairs = zip(first[units].tolist(), second[units].tolist(), strict=True)
    return sorted(
        Clause(channel, keys.text(one), "" if other == NO_SECOND else keys.text(other)) for one, other in pairs
    )
