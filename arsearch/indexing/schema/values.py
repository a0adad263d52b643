"""A value's kind, which follows from the value alone, and how values of each kind compare."""

import math
import re
from decimal import Decimal
from enum import IntEnum
from typing import Any, NamedTuple

import xxhash

from arsearch.indexing.schema.dates import YEAR, read_date
from arsearch.indexing.schema.folding import collation_key, folded

# A longer text is prose: it is one value, matched only as it is spelt, and a column keeps just its opening.
MAX_LABEL = 300
MAX_LISTED_WORDS = 12  # Of each value in a cell that has several.
MAX_SPELT_NUMBER = 60  # Characters, of a number with separators or of a date.
EXACT_IN_FLOAT = 2**53

_NUMBER = re.compile(
    r"""(?P<sign>[-+−]?)(?:
        (?P<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:[,٬،\ ]\d{3})+)(?:[.٫](?P<fraction>\d+))?
      | (?P<units>0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)[,،](?P<decimals>\d+)
    )(?:\ ?[هم]\.?)?""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"(?:[a-z][a-z+.-]{0,20}://|www\.|(?:doi|urn|mailto|data):)\S+")
_CODE = re.compile(rf"{_ADDRESS.pattern}|[0-9a-f]{{8}}-?[0-9a-f]{{4}}-?[0-9a-f-]{{4,}}|[\W\d_]*")
_DIGIT, _SEPARATOR, _SENTENCE = re.compile(r"\d"), re.compile("[؛;]"), re.compile(r"[!?؟\n]|\w{3}\.\s+\w")
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,59}")
_FLAGS = {"false": False, "true": True}


class Kind(IntEnum):
    NUMBER, DATE, FLAG, TEXT = range(4)
    CODE = 4  # An id, a URL, or digits that are no number, such as 007 or an ISBN. Only text is searched.


class Value(NamedTuple):
    kind: Kind
    text: str  # As written; a number's exact digits.
    # A number, or a date's moment in either order, or a hash of what a flag, a text or a code spells.
    day_first: float
    month_first: float
    to_utc: float = 0.0

    @property
    def shown(self) -> Any:
        """The value in Python's own types."""
        if self.kind == Kind.NUMBER:
            return self.day_first if "." in self.text else int(Decimal(self.text))
        return _FLAGS[self.text] if self.kind == Kind.FLAG else self.text

    def moment(self, is_month_first: bool) -> float:
        usual, other = (self.month_first, self.day_first) if is_month_first else (self.day_first, self.month_first)
        return other if math.isnan(usual) else usual

    def order(self, is_month_first: bool) -> tuple[Any, ...]:
        """Return a key that sorts values, and is equal for two spellings of one. A date sorts among years."""
        if self.kind == Kind.NUMBER:
            return 0, Decimal(self.text) if abs(self.day_first) >= EXACT_IN_FLOAT else self.day_first, self.kind
        if self.kind == Kind.DATE:
            return 0, (self.moment(is_month_first) + self.to_utc) / YEAR, self.kind
        return 1 if self.kind == Kind.FLAG else 2, collation_key(self.text), self.day_first


def split_cell(cell: str) -> list[str]:
    """Return the values of a cell such as `أدب؛ تاريخ`. In prose, a semicolon parts nothing."""
    parts = [part.strip() for part in _SEPARATOR.split(cell)]
    if len(parts) == 1 or _SENTENCE.search(cell) or _ADDRESS.fullmatch(cell):
        return [cell]
    return [part for part in parts if part] if all(part.count(" ") < MAX_LISTED_WORDS for part in parts) else [cell]


def read_value(raw: str | int | float, is_id: bool = False) -> Value:
    """Type a JSON scalar. A string is what it spells, since a CSV file has nothing else; an id is exact."""
    if isinstance(raw, bool):
        return _label(Kind.FLAG, str(raw).lower(), str(raw).lower())
    if not isinstance(raw, str):
        return _number(Decimal(repr(raw) if isinstance(raw, float) else raw))
    if is_id and not _PLAIN_INTEGER.fullmatch(raw):
        return _label(Kind.CODE, raw[:MAX_LABEL], raw)
    spelt = folded(raw) if len(raw) <= MAX_LABEL else raw
    if spelt in _FLAGS:
        return read_value(_FLAGS[spelt])
    if (len(spelt) <= MAX_SPELT_NUMBER and _DIGIT.search(spelt)) or spelt.isdecimal():
        if number := _NUMBER.fullmatch(spelt):
            whole = "".join(filter(str.isdigit, number["whole"] or number["units"]))
            fraction = number["fraction"] or number["decimals"] or "0"
            return _number(Decimal(f"{number['sign'].replace('−', '-')}{whole}.{fraction}"))
        if date := read_date(spelt):
            return Value(Kind.DATE, raw.strip(), date.day_first, date.month_first, date.to_utc or 0.0)
    return _label(Kind.CODE if _CODE.fullmatch(spelt) else Kind.TEXT, raw.strip()[:MAX_LABEL], spelt)


def _number(number: Decimal) -> Value:
    digits = f"{number:f}"
    digits = digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return Value(Kind.NUMBER, digits, float(number), float(number))


def _label(kind: Kind, text: str, spelt: str) -> Value:
    hashed = float(xxhash.xxh3_64_intdigest(spelt.encode(errors="replace")) % EXACT_IN_FLOAT)
    return Value(kind, text, hashed, hashed)
