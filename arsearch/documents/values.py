"""Python's values as JSON and back, with integers of any size exact."""

import datetime
import json
from collections.abc import Mapping, Set
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import orjson

from arsearch.errors import InputError

MAX_NESTING = 100
TOO_DEEP = f"the metadata is nested more than {MAX_NESTING} levels deep"

# orjson refuses to write an integer outside this range, and reads one as a float.
_LOWEST, _HIGHEST = -(2**63), 2**64


def encode_json(value: object) -> bytes:
    """UTF-8 JSON. Dates become ISO text, sets and arrays lists, and NaN, NaT and NA null."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        pass
    try:
        return orjson.dumps(_encodable(value, 0), option=orjson.OPT_SERIALIZE_NUMPY)
    except (TypeError, ValueError) as error:
        raise InputError(f"a value cannot be stored as JSON: {error}") from None


def decode_json(data: bytes | bytearray | memoryview | str) -> Any:
    """The value that JSON spells. Malformed JSON raises ValueError."""
    try:
        value = orjson.loads(data)
        if not has_huge_float(value):
            return value
    except orjson.JSONDecodeError as error:
        if "infinity" not in error.msg and "depth" not in error.msg:  # These are its limits, and not JSON's.
            raise
    return json.loads(bytes(data) if isinstance(data, memoryview) else data)


def as_plain(value: object) -> Any:
    """A value in JSON's own types, as it will come back from an index."""
    return value if value is None or type(value) in (str, int) else decode_json(encode_json(value))


def is_missing(value: object) -> bool:
    """Whether this is None, or what numpy or pandas has in its place: NaN, NaT or NA."""
    kind = type(value).__name__
    if isinstance(value, float) or kind.startswith(("float", "datetime64", "timedelta64")):
        return bool(value != value)
    return value is None or kind in ("NaTType", "NAType")


def has_huge_float(value: Any) -> bool:
    """Looking at the values is far cheaper than looking through the text for long runs of digits."""
    for item in value.values() if type(value) is dict else value if type(value) is list else (value,):
        kind = type(item)
        if kind is str:
            continue
        if kind is float:
            if not _LOWEST < item < _HIGHEST:
                return True
        elif (kind is dict or kind is list) and has_huge_float(item):
            return True
    return False


def _encodable(value: Any, depth: int) -> object:
    if depth > MAX_NESTING:
        raise InputError(TOO_DEEP)
    if is_missing(value):
        return None
    if isinstance(value, Mapping):
        return {str(key): _encodable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Set):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple) or bool(getattr(value, "ndim", False)):
        return [_encodable(item, depth + 1) for item in value]
    return _scalar(value)


def _scalar(value: object) -> object:
    if isinstance(value, Decimal):
        value = _exact_number(value)
    if isinstance(value, int) and not _LOWEST <= value < _HIGHEST:
        return orjson.Fragment(str(value))
    if isinstance(value, float):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value) if isinstance(value, datetime.timedelta | PurePath) else value


def _exact_number(value: Decimal) -> int | float | str | None:
    """A decimal with more digits than a float holds stays exact as text."""
    if not value.is_finite():
        return None
    if value.as_tuple().exponent == 0:
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else str(value)
