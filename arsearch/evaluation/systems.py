"""Name the systems of an experiment: `term+phrase`, `phrase:loose:cosine`, `whoosh`, `run:FILE`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arsearch.errors import InputError
from arsearch.indexing.units import UNITS, parse_units
from arsearch.retrieval.rankings import ALL, MODELS

GRID, WHOOSH, RUN = "grid", "whoosh", "run"


@dataclass(frozen=True)
class System:
    units: str  # Joined by plus signs; or ALL, WHOOSH or RUN.
    model: str = ""
    # ANPE's readings: match any phrase that holds a query word; keep only the heaviest phrases.
    is_loose: bool = False
    top: int | None = None
    threshold: float | None = None
    run: Path | None = None

    @property
    def unit(self) -> str:
        """The name without the model."""
        parts = (
            self.units,
            self.run and str(self.run),
            self.is_loose and "loose",
            self.top is not None and f"top={self.top}",
            self.threshold is not None and f"threshold={self.threshold:.12g}",
        )
        return ":".join(part for part in parts if part)

    @property
    def is_own(self) -> bool:
        return self.units not in (WHOOSH, RUN)

    @property
    def name(self) -> str:
        return f"{self.unit}:{self.model}" if self.is_own else self.unit

    @property
    def selects_phrases(self) -> bool:
        return self.top is not None or self.threshold is not None


def parse_systems(names: str | Iterable[str], units: Sequence[str] = UNITS) -> list[System]:
    """Return the distinct systems named, for an index with these units. No model means each model."""
    return list(
        dict.fromkeys(s for name in ([names] if isinstance(names, str) else names) for s in _parse(name, units))
    )


def _parse(name: str, units: Sequence[str]) -> list[System]:
    head, _, rest = name.strip().partition(":")
    head = head.lower()
    if head == RUN and rest:
        return [System(RUN, run=Path(rest).expanduser())]
    if head == WHOOSH and not rest:
        return [System(WHOOSH, "bm25")]
    if head == GRID:
        return [system for unit in (*units, ALL) for system in _parse(f"{unit}:{rest}", units)]
    try:
        system = System(head if head == ALL else "+".join(parse_units(head)))
    except InputError:
        raise InputError(
            f"unknown system {name!r}: name units of {', '.join(UNITS)}, as in term+phrase,"
            f" or {ALL}, {GRID}, {WHOOSH} or {RUN}:FILE"
        ) from None
    for option in filter(None, rest.lower().split(":")):
        system = _with_option(system, option.strip(), name)
    own = parse_units(system.units)
    if (system.selects_phrases and "phrase" not in own) or (
        system.is_loose and {"phrase", "keyphrase"}.isdisjoint(own)
    ):
        raise InputError(f"the system {name!r} has no phrases to match loosely or to select")
    return [replace(system, model=model) for model in MODELS if system.model in ("", model)]


def _with_option(system: System, option: str, name: str) -> System:
    key, _, value = option.partition("=")
    try:
        if option in MODELS and not system.model:
            return replace(system, model=option)
        if option == "loose":
            return replace(system, is_loose=True)
        if key == "top" and int(value) > 0:
            return replace(system, top=int(value))
        if key == "threshold" and math.isfinite(float(value)):
            return replace(system, threshold=float(value))
    except ValueError:
        pass
    raise InputError(
        f"the system {name!r} cannot take {option!r}: choose from {' or '.join(MODELS)}, loose, top=N and threshold=T"
    )
