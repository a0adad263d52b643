"""Name the systems of an experiment: `term+phrase`, `light10:k1=0.9:b=0.4`, `whoosh`, `run:FILE`.

A name is a head and then options, all joined by colons. A new option is one entry of `OPTIONS`.
"""

import itertools
import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from arsearch.errors import InputError
from arsearch.evaluation.baselines import BASELINES, NGRAMS
from arsearch.indexing.channels import CHANNELS, STOP
from arsearch.indexing.units import UNITS, VECTOR, parse_units
from arsearch.retrieval.ranking.rankings import ALL, MODELS

GRID, WHOOSH, RUN = "grid", "whoosh", "run"
BM25, COSINE = "bm25", "cosine"
# Here `all` is words alone whatever the index has, so that adding a system never changes a baseline.
FUSED = f"{ALL}+{VECTOR}"
WORD_UNITS = ("form", "term", "root")
# The parts of a ranking that have a weight. Those that are not units belong to the default ranking.
# The channel of stop words is left out, since here `stop=` names a stop list.
WEIGHTED = (*(channel.name for channel in CHANNELS if channel.weight and channel is not CHANNELS[STOP]), VECTOR)
MAX_SETTINGS = 1000

type TermsFunction = Callable[[str], Iterable[Hashable]]
# A name, a function, or functions by name.
type Named = str | TermsFunction | Mapping[str, TermsFunction]

# The colon of a Windows drive separates nothing.
_COLON = re.compile(r"(?<!=[A-Za-z]):|:(?![\\/])")


@dataclass(frozen=True)
class System:
    units: str  # Joined by plus signs; or ALL, a baseline, a function's name, WHOOSH or RUN.
    model: str = ""
    # Each option's values, in the order of OPTIONS. Several values make a sweep.
    options: tuple[tuple[str, tuple[Any, ...]], ...] = ()
    run: Path | None = None
    function: TermsFunction | None = field(default=None, compare=False)

    @property
    def unit(self) -> str:
        """The name without the model."""
        options = (
            f"{key}={','.join(map(_spelled, values))}" if OPTIONS[key].read else key for key, values in self.options
        )
        return ":".join([self.units, *([str(self.run)] if self.run else options)])

    @property
    def name(self) -> str:
        return self.unit if self.is_outside else f"{self.unit}:{self.model}"

    @property
    def is_outside(self) -> bool:
        """Whether another engine ranks it."""
        return self.units in (WHOOSH, RUN)

    @property
    def own_units(self) -> tuple[str, ...]:
        """The index's units that it searches: none, if it has terms of its own."""
        if self.has_vectors:
            return (VECTOR,) if self.units == VECTOR else (*UNITS, VECTOR)
        return () if self.is_outside or self.function or self.units in BASELINES else parse_units(self.units)

    @property
    def has_vectors(self) -> bool:
        return self.units in (VECTOR, FUSED)

    def option(self, key: str) -> Any:
        """Return an option's value, or None."""
        return dict(self.options).get(key, (None,))[0]

    @property
    def weights(self) -> dict[str, float]:
        return {key: values[0] for key, values in self.options if key in WEIGHTED}

    def settings(self) -> list[System]:
        """Return a system for each combination of its options' values."""
        choices = ([(key, (value,)) for value in values] for key, values in self.options)
        return [replace(self, options=options) for options in itertools.product(*choices)]


def _spelled(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


class Option(NamedTuple):
    read: Callable[[str], Any] | None  # Raises ValueError. A flag has none.
    usage: str
    suits: Callable[[System], bool]
    suited: str
    needs_bm25: bool = False


def _within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ValueError
        return value

    return read


def _has(*units: str) -> Callable[[System], bool]:
    return lambda system: not set(units).isdisjoint(system.own_units)


def _selects(*units: str) -> Callable[[System], bool]:
    return lambda system: _has(*units)(system) and not system.has_vectors


def _is_all(system: System) -> bool:
    return system.units in (ALL, FUSED)


def _has_words(system: System) -> bool:
    return system.units in (*WORD_UNITS, *BASELINES)


def _weight(part: str) -> Option:
    suits, suited = (_has(part), f"a system with the unit {part}") if part in UNITS else (_is_all, ALL)
    if part == VECTOR:
        suits, suited = (lambda system: system.units == FUSED), FUSED
    return Option(_within(float, 0, 1000), "=W, from 0 to 1000", suits, suited)


OPTIONS = {
    # ANPE's readings: match any phrase that holds a query word; keep only the heaviest phrases.
    "loose": Option(None, "", _selects("phrase", "keyphrase"), "a system with phrases or keyphrases"),
    "top": Option(_within(int, 1, math.inf), "=N, from 1", _selects("phrase"), "a system with phrases"),
    "threshold": Option(_within(float, -1e300, 1e300), "=T, a number", _selects("phrase"), "a system with phrases"),
    "n": Option(_within(int, 1, 20), "=N, from 1 to 20", lambda system: system.units == NGRAMS, NGRAMS),
    "stop": Option(str, "=FILE or stop=none", _has_words, ", ".join((*WORD_UNITS, *BASELINES))),
    "expand": Option(None, "", _is_all, ALL, needs_bm25=True),
    "rerank": Option(None, "", _is_all, f"{ALL} or {FUSED}", needs_bm25=True),
    "k1": Option(_within(float, 0, 1000), "=K, from 0 to 1000", lambda _: True, "", needs_bm25=True),
    "b": Option(_within(float, 0, 1), "=B, from 0 to 1", lambda _: True, "", needs_bm25=True),
    **{part: _weight(part) for part in WEIGHTED},
}


def name_functions(given: Iterable[Named]) -> tuple[list[str], dict[str, TermsFunction]]:
    """Return the systems as names, and the functions among them by the heads of those names."""
    names, functions = [], dict[str, TermsFunction]()
    for item in given:
        if isinstance(item, str):
            names.append(item)
            continue
        own_name = getattr(item, "__name__", type(item).__name__).strip("<>")
        for name, function in item.items() if isinstance(item, Mapping) else [(own_name, item)]:
            if not (isinstance(name, str) and callable(function)):
                raise InputError(f"a system is a name, a function, or a mapping of names to functions: {item!r:.100}")
            head = name.partition(":")[0].strip()
            if not head or _is_reserved(head) or functions.setdefault(head, function) != function:
                raise InputError(f'the name {head!r} is taken: give the system another, as in {{"mine": function}}')
            names.append(name)
    return names, functions


def _is_reserved(head: str) -> bool:
    return {*re.split("[+,]", head.lower())} <= {*UNITS, *BASELINES, ALL, VECTOR, GRID, WHOOSH, RUN}


def parse_systems(
    names: str | Iterable[str], units: Sequence[str] = UNITS, functions: Mapping[str, TermsFunction] | None = None
) -> list[System]:
    """Return the distinct systems named, for an index with these units. No model means each model."""
    listed = [names] if isinstance(names, str) else names
    return list(dict.fromkeys(system for name in listed for system in _parse(name, units, functions or {})))


def _parse(name: str, units: Sequence[str], functions: Mapping[str, TermsFunction]) -> list[System]:
    written, _, rest = name.strip().partition(":")
    head = written.strip().lower()
    if head == RUN and rest:
        return [System(RUN, run=Path(rest).expanduser())]
    if head == WHOOSH and not rest:
        return [System(WHOOSH, BM25)]
    if head == GRID:
        heads = [*(unit for unit in units if unit != VECTOR), ALL]
        heads += [VECTOR, FUSED] if VECTOR in units and not rest else []
        return [system for unit in heads for system in _parse(f"{unit}:{rest}", units, {})]
    if function := functions.get(written.strip()):
        return _with_options(System(written.strip(), function=function), rest, name)
    try:
        system = System(head if head in (ALL, VECTOR, FUSED, *BASELINES) else "+".join(parse_units(head)))
    except InputError:
        raise InputError(
            f"unknown system {name!r}: name units of {', '.join(UNITS)}, as in term+phrase,"
            f" or {', '.join((ALL, VECTOR, FUSED, GRID, *BASELINES, WHOOSH))} or {RUN}:FILE"
        ) from None
    return _with_options(system, rest, name)


def _with_options(system: System, text: str, name: str) -> list[System]:
    models = {VECTOR: [COSINE], FUSED: [BM25]}.get(system.units, list(MODELS))
    values: dict[str, tuple[Any, ...]] = {}
    for part in filter(str.strip, _COLON.split(text)):
        key, _, written = part.partition("=")
        key, refusal = key.strip().lower(), f"the system {name!r} cannot take {part!r}"
        if key in MODELS and not written:
            models = [model for model in models if model == key]
        elif key not in OPTIONS:
            raise InputError(f"{refusal}: choose from {', '.join((*MODELS, *OPTIONS))}")
        elif not (option := OPTIONS[key]).suits(system):
            raise InputError(f"{refusal}, which is for {option.suited}")
        elif key in values:
            raise InputError(f"{refusal} twice: to sweep, join the values by commas")
        else:
            try:
                values[key] = _values(option, written)
            except ValueError:
                raise InputError(f"{refusal}: write {key}{option.usage}") from None
            models = [model for model in models if model == BM25 or not option.needs_bm25]
        if not models:
            raise InputError(f"{refusal} with the model that it has")
    if math.prod(map(len, values.values())) > MAX_SETTINGS:
        raise InputError(f"the system {name!r:.200} sweeps more than the limit of {MAX_SETTINGS:,} settings")
    options = tuple((key, values[key]) for key in OPTIONS if key in values)
    return [replace(system, model=model, options=options) for model in models]


def _values(option: Option, written: str) -> tuple[Any, ...]:
    texts = [text.strip() for text in written.split(",")]
    if option.read and all(texts):
        return tuple(dict.fromkeys(map(option.read, texts)))
    if option.read or written:
        raise ValueError
    return (True,)
