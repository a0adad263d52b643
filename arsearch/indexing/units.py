"""The units that users choose, and the channels, one inverted file each, that hold them."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Any

from arsearch.analysis.text import DEFAULT_TAGGER, check_tagger
from arsearch.compute.kernels import helper
from arsearch.errors import InputError

UNITS = ("form", "term", "root", "phrase", "keyphrase")
# A word channel is keyed by one of a segment's keys; a pair channel by two lemmas.
CHANNEL_NAMES = ("form", "term", "root", "vowels", "title", "phrase", "keyphrase")
FORM, TERM, ROOT, VOWELS, TITLE, PHRASE, KEYPHRASE = range(7)
CHANNELS = len(CHANNEL_NAMES)
NO_SECOND = -1  # In a pair channel, a keyphrase of one word.
# These two only refine the default ranking, and come with another unit.
_COMPANIONS = {"form": VOWELS, "term": TITLE}
SPARE_KEYS = 65  # Room after each channel's last key for the values that fill its last block.


@dataclass(frozen=True)
class Settings:
    """What an index holds. Fixed when it is created, until it is rebuilt."""

    units: tuple[str, ...] = UNITS
    tagger: str = DEFAULT_TAGGER

    def updated(self, units: str | Iterable[str] | None, tagger: str | None) -> "Settings":
        """Return these settings with the given ones, checked, in their place."""
        check_tagger(tagger)
        return Settings(self.units if units is None else parse_units(units), tagger or self.tagger)

    @property
    def channels(self) -> list[int]:
        own = [CHANNEL_NAMES.index(unit) for unit in self.units]
        return sorted(own + [_COMPANIONS[unit] for unit in self.units if unit in _COMPANIONS])


def word_channel(channels: Container[int], wanted: int) -> int | None:
    """Return the wanted one of FORM, TERM and ROOT if it is among the channels, or else the best stand-in."""
    return next((channel for channel in (wanted, TERM, FORM, ROOT) if channel in channels), None)


def parse_units(units: str | Iterable[str]) -> tuple[str, ...]:
    """Read names, or one string of them joined by commas or plus signs, into the standard order."""
    names = units.replace("+", ",").split(",") if isinstance(units, str) else units
    chosen = {name.strip().lower() for name in names} - {""}
    if not chosen or chosen - {*UNITS, "all"}:
        unknown = min(chosen - {*UNITS, "all"}, default="")
        raise InputError(f"unknown unit {unknown!r}: choose from {', '.join(UNITS)} or all")
    return tuple(unit for unit in UNITS if unit in chosen or "all" in chosen)


@helper
def list_number(channel: int, first: Any, second: Any, keys: int) -> Any:
    """Number the posting lists of a segment with this many keys, channel after channel.

    Channel `c` starts at `list_number(c, 0, NO_SECOND, keys)`, also for `c == CHANNELS`.
    Here and in `list_keys`, the keys and numbers are integers or int64 arrays.
    """
    span = keys + SPARE_KEYS
    if channel < PHRASE:
        return channel * span + first
    return PHRASE * span + ((channel - PHRASE) * span + first) * span + second + 1


@helper
def list_keys(channel: int, number: Any, keys: int) -> tuple[Any, Any]:
    """Return the first and second key of a numbered list."""
    number = number - list_number(channel, 0, NO_SECOND, keys)
    if channel < PHRASE:
        return number, NO_SECOND
    return number // (keys + SPARE_KEYS), number % (keys + SPARE_KEYS) - 1
