"""A recipe says what to compile: a kernel, and the types of its arguments. It needs no numba."""

import enum
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import orjson
import xxhash

# A number's type is its dtype's name, and an array's is like `int32[2]`, with its dimensions. A table of
# records has their fields in place of the name, as in `at:int64,weight:float64[1]`.
# A tuple's is its class, and then its members' types.
type Kind = str | tuple[Any, ...]


class Recipe(NamedTuple):
    function: Callable[..., Any]
    kinds: tuple[Kind, ...]

    @classmethod
    def of(cls, function: Callable[..., Any], args: tuple[Any, ...]) -> Recipe:
        return cls(function, tuple(map(_kind_of, args)))

    @classmethod
    def parse(cls, line: bytes) -> Recipe:
        """Import what a line names."""
        name, *kinds = orjson.loads(line)
        return cls(inspect.unwrap(pkgutil.resolve_name(name)), tuple(map(_parsed_kind, kinds)))

    @property
    def line(self) -> bytes:
        """The recipe as JSON, by which another process can follow it."""
        return orjson.dumps([self.function, *self.kinds], default=lambda own: f"{own.__module__}:{own.__qualname__}")

    def digest(self) -> str:
        """Summarise the types, the code, and every helper and constant that numba freezes into it."""
        return xxhash.xxh3_64_hexdigest(b"\0".join(_ingredients((self.function, self.kinds), (), set())))


def _kind_of(value: Any) -> Kind:
    if isinstance(value, tuple):
        return type(value), *map(_kind_of, value)
    if isinstance(value, np.ndarray):
        flags = "" if value.flags.c_contiguous else " strided", "" if value.flags.writeable else " readonly"
        fields = ",".join(f"{name}:{value.dtype[name]}" for name in value.dtype.names or ())
        return f"{fields or value.dtype}[{value.ndim}]{''.join(flags)}"
    if isinstance(value, bool | np.bool_):
        return "bool"
    if isinstance(value, int | np.integer):
        return "int64"
    if isinstance(value, float | np.floating):
        return "float64"
    raise TypeError(f"a kernel takes numbers, arrays and tuples of these, not {type(value).__name__}")


def _parsed_kind(kind: Any) -> Kind:
    return kind if isinstance(kind, str) else (pkgutil.resolve_name(kind[0]), *map(_parsed_kind, kind[1:]))


def _ingredients(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[bytes]:
    """Yield all that code can make of a value, given the names that the code mentions."""
    parts: list[Any] = []
    if isinstance(value, FunctionType):
        yield value.__qualname__.encode()
        if value not in seen:
            seen.add(value)
            names = tuple(_names_in(value.__code__))
            parts = [value.__code__, value.__defaults__, *(cell.cell_contents for cell in value.__closure__ or ())]
            parts += [value.__globals__.get(name) for name in names]
    elif isinstance(value, CodeType):
        yield value.co_code + repr((value.co_names, value.co_varnames)).encode()
        parts = [value.co_consts]
    elif isinstance(value, ModuleType):
        yield value.__name__.encode()
        if (value, names) not in seen and value.__name__.startswith("arsearch"):
            seen.add((value, names))
            parts = [vars(value).get(name) for name in names]
    elif isinstance(value, type):
        yield repr((value, getattr(value, "_fields", None))).encode()
        parts = list(value) if issubclass(value, enum.Enum) else []
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype.str, value.shape)).encode() + value.tobytes()
    elif isinstance(value, tuple):
        yield repr((len(value), getattr(value, "_fields", None))).encode()
        parts = list(value)
    elif isinstance(value, frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, int | float | complex | str | bytes | enum.Enum | np.generic | np.dtype | np.ufunc):
        yield repr(value).encode()
    else:
        yield getattr(value, "__name__", type(value).__name__).encode()
    for part in parts:
        yield from _ingredients(part, names, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
