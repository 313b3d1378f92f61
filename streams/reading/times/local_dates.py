"""Dates as people and spreadsheets write them. dateutil reads them; this refuses what it would guess."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil import parser

_DATE_AND_CLOCK = re.compile(r"([^:]+?)[ ,]+(\d\d?):(\d\d)(?::(\d\d))?(?:\s?([AP])M)?")
_MINUTE_AND_SECOND = re.compile(r"([^:]*(?<![^ ,T])\d\d?):(\d\d):(\d\d)(?:\.\d+)?(\D.*)?")
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
NOT_A_TIME = "is not a time; write Unix seconds or ISO 8601, as in 2024-02-01T09:30:00Z"


class DoubtError(Exception):
    """The date could mean several things, or nothing. The message continues a sentence about it."""


def parse_local_spelling(text: str, date_order: str | None) -> datetime:
    # dateutil is slow, and a stream has far fewer dates than times.
    if parts := _DATE_AND_CLOCK.fullmatch(text):
        date, hour, minute, second, half = parts.groups()
        hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
        return _remembered(date, date_order).replace(hour=hours, minute=int(minute), second=int(second or 0))
    if parts := _MINUTE_AND_SECOND.fullmatch(text):
        before, minute, second, after = parts.groups("")
        return _remembered(f"{before}:00:00{after}", date_order).replace(
            minute=int(minute), second=int(second)
        )
    return _remembered(text, date_order)


def _remembered(text: str, date_order: str | None) -> datetime:
    if isinstance(found := _parse_or_complain(text, date_order), str):
        raise DoubtError(found)
    return found


@lru_cache(maxsize=16384)
def _parse_or_complain(text: str, date_order: str | None) -> datetime | str:
    """A complaint is returned, not raised, so that the cache keeps it: a bad stream repeats its faults."""
    try:
        return _parse(text, date_order)
    except DoubtError as doubt:
        return str(doubt)
    except (ValueError, ArithmeticError):
        return NOT_A_TIME


def _parse(text: str, date_order: str | None) -> datetime:
    # dateutil reads GMT+2 as POSIX does, two hours west; people and JavaScript mean east.
    text = _NAMED_OFFSET.sub("", text.partition(" (")[0])
    text = _NUMERIC_DATE.sub(lambda date: _in_iso_order(date[1], date[3], date[4], date_order), text, count=1)
    # dateutil fills in what is missing. Reading twice, with other defaults, shows whether it had to.
    first, second = (
        parser.parse(text, _WORDS, default=default, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise DoubtError("lacks its year, month or day; write whole dates")
    return first


def _in_iso_order(first: str, middle: str, last: str, date_order: str | None) -> str:
    orders = {"dmy": (last, middle, first), "mdy": (last, first, middle), "ymd": (first, middle, last)}
    if len(first) > 2:
        date_order = "ymd"
    readings = {
        (_WORDS.convertyear(int(year)), int(month), int(day))
        for order, (year, month, day) in orders.items()
        if date_order in (order, None) and 1 <= int(month) <= 12 and 1 <= int(day) <= 31
    }
    if len(readings) > 1:
        raise DoubtError(
            "has its day and month in no certain order; give it with --date-order dmy, mdy or ymd"
        )
    if not readings:
        raise DoubtError(
            "is no date" + (f" in the order {date_order}" if date_order else "") + "; correct it"
        )
    return "{:04}-{:02}-{:02}".format(*readings.pop())


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise DoubtError("abbreviates its zone, which is ambiguous; write an offset such as -05:00")
    return seconds


class _Words(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own looks at the clock, which no verdict may."""
        return year if year >= 100 else year + (1900 if year >= 70 else 2000)


_WORDS = _Words()
