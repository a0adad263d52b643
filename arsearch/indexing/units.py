"""What a user chooses for an index: its units, its tagger, the fields to search, and the model of its vectors."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

from arsearch.analysis.text import DEFAULT_TAGGER, check_tagger
from arsearch.errors import InputError
from arsearch.indexing.channels import CHANNELS
from arsearch.meaning.embedder import Embedder

UNITS = ("form", "term", "root", "phrase", "keyphrase")
VECTOR = "vector"  # A unit to search by, but no channel.
type FieldChoice = str | Iterable[str] | Mapping[str, float]
EVERY_FIELD = "*"


@dataclass(frozen=True)
class Settings:
    """What an index holds. Fixed when it is created, until it is rebuilt."""

    units: tuple[str, ...] = UNITS
    tagger: str = DEFAULT_TAGGER
    fields: tuple[tuple[str, float], ...] = ()  # Names with weights; none stands for every text field.
    embed: str = ""  # The name of the model of its vectors, if it has any.

    def updated(
        self,
        units: str | Iterable[str] | None,
        tagger: str | None,
        fields: FieldChoice | None = None,
        embedder: Embedder | None = None,
    ) -> Settings:
        """Return these settings with the given ones, checked, in their place."""
        check_tagger(tagger)
        return Settings(
            self.units if units is None else parse_units(units),
            tagger or self.tagger,
            self.fields if fields is None else parse_fields(fields),
            embedder.name if embedder else self.embed,
        )

    @property
    def channels(self) -> list[int]:
        return [number for number, channel in enumerate(CHANNELS) if channel.unit in self.units]


def parse_units(units: str | Iterable[str]) -> tuple[str, ...]:
    """Read names, or one string of them joined by commas or plus signs, into the standard order."""
    names = units.replace("+", ",").split(",") if isinstance(units, str) else units
    chosen = {name.strip().lower() for name in names} - {""}
    if VECTOR in chosen:
        raise InputError(f"the unit {VECTOR} is not among these: --embed MODEL adds it to an index")
    if not chosen or chosen - {*UNITS, "all"}:
        unknown = min(chosen - {*UNITS, "all"}, default="")
        raise InputError(f"unknown unit {unknown!r}: choose from {', '.join(UNITS)} or all")
    return tuple(unit for unit in UNITS if unit in chosen or "all" in chosen)


def parse_fields(fields: FieldChoice) -> tuple[tuple[str, float], ...]:
    """Read `{"name": 3, "brand": 1}`, `["name^3", "brand"]` or `"name^3,brand"`. `*` stands for all other fields."""
    if not isinstance(fields, Mapping):
        items = fields.replace("،", ",").split(",") if isinstance(fields, str) else fields
        fields = dict(_weighted_name(str(item)) for item in items if str(item).strip())
    if not fields:
        raise InputError("choose at least one field to search")
    for name, weight in fields.items():
        if not isinstance(name, str) or not isinstance(weight, Real) or not 0 < float(weight) < math.inf:
            raise InputError(f"a field needs a name and a weight above 0, as in name^3, not {name!r} and {weight!r}")
    if list(fields) == [EVERY_FIELD]:
        return ()
    return tuple(sorted((name.strip(), float(weight)) for name, weight in fields.items()))


def _weighted_name(item: str) -> tuple[str, float]:
    name, caret, weight = item.partition("^")
    try:
        return name.strip(), float(weight) if caret else 1.0
    except ValueError:
        raise InputError(f"the weight in {item.strip()!r} is not a number") from None
