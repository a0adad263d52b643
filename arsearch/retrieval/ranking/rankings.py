"""A ranking: which channels score a query, with what weights, under which model."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from arsearch.compute.kernels import Array
from arsearch.errors import InputError
from arsearch.indexing.channels import CHANNELS, LEVELS, NUMBER_OF, Source
from arsearch.indexing.units import Settings, parse_units
from arsearch.retrieval.query.plan import POLICY

MODELS = ("bm25", "cosine")
DEFAULT_MODEL = "bm25"
ALL = "all"
WEIGHTS = {channel.name: channel.weight for channel in CHANNELS}
# Units that are named do not shape the query, so a phrase has the weight that suits a longer one.
NAMED_WEIGHTS = WEIGHTS | {"root": 1.1, "phrase": 0.3, "keyphrase": 0.06}
DEFAULT_K1, DEFAULT_B = 1.0, 0.65
# In the default ranking a word counts `its count in the lexicon ^ −COMMONNESS`, and a document that has just one of
# a short query's n words keeps n / LONG_QUERY of its score.
COMMONNESS, LONG_QUERY = 0.1, 4
# A word's prominence p, which already allows for its field's length, gives the factor p / (p + this).
HALF_PROMINENCE = 32.0
# A short field's cosine is far higher than a text's, so under the cosine it keeps this share of its weight.
COSINE_FIELD_SHARE = 0.1


@dataclass(frozen=True)
class Ranking:
    """A document scores the weighted sum of its scores in the channels."""

    weights: tuple[float, ...]  # For each channel; 0 leaves it out.
    is_cosine: bool
    k1: float = 1.2  # Lucene's defaults.
    b: float = 0.75
    # The default ranking shapes the query, gives its words alternatives, and forgives its typos.
    is_default: bool = False
    long_query: int = 0

    @cached_property
    def channels(self) -> list[int]:
        return [channel for channel, weight in enumerate(self.weights) if weight]

    @cached_property
    def has_level(self) -> bool:
        return any(self.weights[level] for level in LEVELS)

    @cached_property
    def widens_single_word(self) -> bool:
        """Whether a one-word query matches the phrases that contain the word."""
        return any(CHANNELS[c].has_pairs for c in self.channels) and not (self.is_default and self.has_level)

    def only(self, channel: int) -> Ranking:
        return replace(self, weights=tuple(w * (c == channel) for c, w in enumerate(self.weights)), long_query=0)

    def policy(self, mean_lengths: Sequence[float], indexed: Container[int]) -> Array:
        """Return the table that the planner and the scorer run."""
        rows, k1 = [], 0.0 if self.is_cosine else self.k1
        for number, (channel, weight, mean) in enumerate(zip(CHANNELS, self.weights, mean_lengths, strict=True)):
            saturation = k1 * (1 - self.b), k1 * self.b / mean
            if channel.source is Source.FIELD_WORDS and not self.is_cosine:
                saturation = HALF_PROMINENCE, 0.0
            # The cosine's norms know nothing of alternatives.
            has_alternatives = self.is_default and not self.is_cosine and weight > 0
            flags = number in indexed, self.is_default and channel.is_damped, has_alternatives
            rows.append((*flags, weight, *saturation, COMMONNESS * self.is_default))
        return np.array(rows, POLICY)

    def tuned(self, k1: float | None, b: float | None, weights: Mapping[str, float] | None) -> Ranking:
        """Return the ranking with other parameters, and other weights for some of its channels."""
        chosen = list(self.weights)
        for name, weight in (weights or {}).items():
            if name not in NUMBER_OF or not self.weights[NUMBER_OF[name]]:
                known = ", ".join(CHANNELS[channel].name for channel in self.channels)
                raise InputError(f"cannot weigh {name!r}: this ranking has {known}")
            chosen[NUMBER_OF[name]] = _checked(f"the weight of {name}", weight)
        if not any(chosen):
            raise InputError("at least one unit must weigh more than 0")
        k1, b = self.k1 if k1 is None else _checked("k1", k1), self.b if b is None else _checked("b", b, 1)
        return replace(self, weights=tuple(chosen), k1=k1, b=b)


def ranking_for(unit: str, model: str, settings: Settings) -> Ranking:
    """Return the ranking for one unit, for several joined by plus signs, or for all that an index has."""
    if not isinstance(unit, str) or not isinstance(model, str):
        raise InputError(f'the unit and the model must be strings, such as "term+root" and "bm25", not {unit!r}')
    if model.lower() not in MODELS:
        raise InputError(f"unknown model {model!r}: choose from {', '.join(MODELS)}")
    is_cosine = model.lower() == "cosine"
    if unit.strip().lower() == ALL:
        shares = {Source.FIELD_WORDS: COSINE_FIELD_SHARE} if is_cosine else {}
        channels = [CHANNELS[number] for number in settings.channels]
        weights = {channel.name: channel.weight * shares.get(channel.source, 1) for channel in channels}
        return Ranking(_by_channel(weights), is_cosine, DEFAULT_K1, DEFAULT_B, True, 0 if is_cosine else LONG_QUERY)
    units = parse_units(unit)
    for name in units:
        if name not in settings.units:
            raise InputError(
                f"this index has no {name} unit, only {', '.join(settings.units)}: add it with arsearch rebuild --units"
            )
    return Ranking(_by_channel({name: NAMED_WEIGHTS[name] if units[1:] else 1.0 for name in units}), is_cosine)


def _by_channel(weights: Mapping[str, float]) -> tuple[float, ...]:
    return tuple(weights.get(channel.name, 0.0) for channel in CHANNELS)


def _checked(name: str, value: float, most: float = math.inf) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= most or math.isinf(value):
        raise InputError(f"{name} must be a number from 0{'' if math.isinf(most) else f' to {most}'}, not {value!r}")
    return float(value)
