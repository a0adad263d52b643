"""A ranking: which channels score a query, with what weights, under which model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from arsearch.errors import InputError
from arsearch.indexing.units import CHANNEL_NAMES, PHRASE, Settings, parse_units

MODELS = ("bm25", "cosine")
DEFAULT_MODEL = "bm25"
ALL = "all"
# An exact form also matches its lemma and its root, so the three add up in that order of merit.
WEIGHTS = {"form": 0.45, "term": 1.0, "root": 1.1, "vowels": 0.6, "title": 0.25, "phrase": 0.8, "keyphrase": 0.06}
# Units that are named do not shape the query, so a phrase has the weight that suits a longer one.
NAMED_WEIGHTS = WEIGHTS | {"phrase": 0.3}


@dataclass(frozen=True)
class Ranking:
    """A document scores the weighted sum of its scores in the channels."""

    weights: tuple[float, ...]  # For each channel; 0 leaves it out.
    is_cosine: bool
    k1: float = 1.2  # Lucene's defaults.
    b: float = 0.75
    # Whether a query word counts less for being common in the language as a whole, and a phrase or
    # a vowelling for being one of many.
    shapes_query: bool = False
    # Whether a one-word query matches the phrases that contain the word.
    widens_single_word: bool = True

    @property
    def channels(self) -> list[int]:
        return [channel for channel, weight in enumerate(self.weights) if weight]

    def only(self, channel: int) -> "Ranking":
        return replace(self, weights=tuple(weight * (c == channel) for c, weight in enumerate(self.weights)))


def ranking_for(unit: str, model: str, settings: Settings) -> Ranking:
    """Return the ranking for one unit, for several joined by plus signs, or for all that an index has."""
    if model not in MODELS:
        raise InputError(f"unknown model {model!r}: choose from {', '.join(MODELS)}")
    if unit == ALL:
        weights = {CHANNEL_NAMES[channel]: WEIGHTS[CHANNEL_NAMES[channel]] for channel in settings.channels}
        has_only_phrases = settings.channels[0] >= PHRASE
        return Ranking(_by_channel(weights), model == "cosine", 1.0, 0.65, True, has_only_phrases)
    units = parse_units(unit)
    for name in units:
        if name not in settings.units:
            raise InputError(
                f"this index has no {name} unit, only {', '.join(settings.units)}: add it with arsearch rebuild --units"
            )
    return Ranking(_by_channel({name: NAMED_WEIGHTS[name] if units[1:] else 1.0 for name in units}), model == "cosine")


def _by_channel(weights: Mapping[str, float]) -> tuple[float, ...]:
    return tuple(weights.get(name, 0.0) for name in CHANNEL_NAMES)
