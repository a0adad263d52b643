"""Dates as people write them.

A *moment* counts seconds in a calendar of twelve months of 31 days. That keeps the order of dates
and the bounds of each month and year, for Hijri dates as for Gregorian ones.
"""

import datetime
import functools
import math
import re
from pathlib import Path
from typing import NamedTuple

from arsearch.indexing.schema.folding import folded

DAY = 86_400
MONTH = 31 * DAY
YEAR = 12 * MONTH
# A year in two digits is in this century if it is below this.
CENTURY_PIVOT = 50

_TIME = r"""(?:(?:t|[,،]?\ )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?
    \ ?(?P<half>am|pm|ص|م)?\ ?(?P<zone>z|(?:utc|gmt)?\ ?[+-]\d\d?(?::?\d\d)?|utc|gmt)?)?"""
_ERA = r"(?:\ ?[هم]\.?)?"
_SHAPES = (
    r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    r"(?P<month>\d\d?)/(?P<year>\d{4})",
    r"(?P<first>\d\d?)\ ?(?P<gap>[-/.])\ ?(?P<later>\d\d?)\ ?(?P=gap)\ ?(?P<year>\d{4})",
    r"(?P<first>\d\d?)/(?P<later>\d\d?)/(?P<year>\d\d)",
    r"(?:[a-z]{3},\ )?(?:(?P<day>\d\d?)[\ -])?(?P<name>[^\W\d]+(?:\ [^\W\d]+)?)[.,،]?[\ -](?P<year>\d{4})",
    r"(?P<name>[a-z]+)\.?\ (?P<day>\d\d?),?\ (?P<year>\d{4})",
)


class Date(NamedTuple):
    """The moment at which a date starts, as it is written, in the two orders. One that is impossible is NaN."""

    day_first: float
    month_first: float
    to_utc: float | None  # What to add for the moment in UTC, if a zone is given.
    seconds: int  # How long it lasts: a month, a day, a minute, or 0 for an instant.


def read_date(text: str) -> Date | None:
    """Read folded text."""
    parts = next((match.groupdict() for shape in _shapes() if (match := shape.fullmatch(text))), None)
    if parts is None:
        return None
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < CENTURY_PIVOT else 1900
    if "first" in parts:
        orders = [(int(parts["later"]), int(parts["first"])), (int(parts["first"]), int(parts["later"]))]
    else:
        month = _months().get(parts["name"], 0) if "name" in parts else int(parts["month"])
        orders = [(month, int(parts.get("day") or 1))] * 2
    time = _time_of_day(parts)
    day_first, month_first = (_moment(year, month, day, time) for month, day in orders)
    if math.isnan(day_first) and math.isnan(month_first):
        return None
    has_day = parts.get("day") or parts.get("first")
    seconds = 0 if parts["second"] else 60 if parts["hour"] else DAY if has_day else MONTH
    month, day = orders[math.isnan(day_first)]
    to_utc = _to_utc(year, month, day, time, parts["zone"]) if parts["zone"] else None
    return Date(day_first, month_first, to_utc, seconds)


def _moment(year: int, month: int, day: int, time: float) -> float:
    is_possible = 1 <= month <= 12 and 1 <= day <= 31 and time <= DAY
    return year * YEAR + (month - 1) * MONTH + (day - 1) * DAY + time if is_possible else math.nan


def _time_of_day(parts: dict[str, str]) -> float:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] in ("pm", "م") else 0)
    return 3600 * hour + 60 * int(parts["minute"] or 0) + float((parts["second"] or "0").replace(",", "."))


def _to_utc(year: int, month: int, day: int, time: float, zone: str) -> float:
    digits = re.sub(r"\D", "", zone)
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits or "0", "0")
    days, utc_time = divmod(time - (-60 if "-" in zone else 60) * (60 * int(hours) + int(minutes)), DAY)
    try:
        utc = datetime.date(year, month, day) + datetime.timedelta(days)
    except ValueError, OverflowError:
        return 0.0
    return _moment(utc.year, utc.month, utc.day, utc_time) - _moment(year, month, day, time)


@functools.cache
def _shapes() -> list[re.Pattern[str]]:
    return [re.compile(shape + _ERA + _TIME, re.VERBOSE) for shape in _SHAPES]


@functools.cache
def _months() -> dict[str, int]:
    lines = Path(__file__).with_name("months.txt").read_text(encoding="utf-8").splitlines()[1:]
    return {folded(name): month for month, line in enumerate(lines, 1) for name in line.split(",")}
