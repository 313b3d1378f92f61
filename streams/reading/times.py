"""Times, however they are spelled, as Unix seconds."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

from streams.reading import limits
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_LONGEST_SPELLING = 80
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?")
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = {names[0]: f"{number:02}" for number, names in enumerate(parser.parserinfo.MONTHS, 1)}
_YEAR_FIRST = re.compile(r"\d{4}\D")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")


def seconds_of(value: object, settings: ReadingSettings) -> int:
    """Fractions of a second are dropped."""
    try:
        seconds = _convert(value, settings)
    except (ValueError, OverflowError, ArithmeticError):
        raise _bad(
            value, "is not a time; write Unix seconds or ISO 8601, as in 2024-02-01T09:30:00Z"
        ) from None
    if seconds < 0:
        raise _bad(value, "is before 1970; correct it or leave it out")
    if seconds > limits.LAST_SECOND:
        raise _bad(value, "is after the year 2106; correct it, or say what it counts with --time-unit")
    return seconds


def _convert(value: object, settings: ReadingSettings) -> int:
    if type(value) is str and len(value) <= _LONGEST_SPELLING:
        value = _parse(value.strip(), settings.date_order)
    if isinstance(value, datetime):
        return _of_moment(value, settings)
    if type(value) is not int and type(value) is not float:
        raise ValueError
    if settings.time_unit == "spreadsheet":
        return _of_moment(_SPREADSHEET_DAY_ZERO + timedelta(seconds=round(value * 86_400, 2)), settings)
    if settings.time_unit != "auto":
        return int(value // _PER_SECOND[settings.time_unit])
    # 10^11 is the year 5138 in seconds and 1973 in milliseconds, so real times do not overlap.
    return int(value // next((unit for unit in _PER_SECOND.values() if value < unit * 10**11), 1))


def _of_moment(moment: datetime, settings: ReadingSettings) -> int:
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=_zone(settings.timezone))
    return int(moment.timestamp() // 1)


def _parse(text: str, date_order: str | None) -> datetime | float:
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    if twitter := _TWITTER.fullmatch(text):
        month, day, clock, offset, year = twitter.groups()
        text = f"{year}-{_MONTHS.get(month)}-{day}T{clock}{offset}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_local_spelling(text, date_order)


@lru_cache(maxsize=4096)
def _parse_local_spelling(text: str, date_order: str | None) -> datetime:
    # dateutil reads GMT+2 as POSIX does, two hours west; people and JavaScript mean east.
    spelled = _NAMED_OFFSET.sub("", text.partition(" (")[0])
    order = "ymd" if _YEAR_FIRST.match(spelled) else date_order
    # dateutil fills in what is missing and settles what is ambiguous. Reading twice, with
    # other defaults and the other order, shows whether it had to.
    first = _parse_in_order(spelled, order or "mdy", datetime(2000, 1, 1))
    if first != _parse_in_order(spelled, order or "mdy", datetime(2004, 3, 3)):
        raise _bad(text, "lacks its year, month or day; write whole dates")
    if not order and first != _parse_in_order(spelled, "dmy", datetime(2000, 1, 1)):
        raise _bad(text, "could have its day or its month first; say which with --date-order dmy or mdy")
    return first


def _parse_in_order(text: str, order: str, default: datetime) -> datetime:
    def offset(name: str | None, seconds: int | None) -> int | None:
        if name and seconds is None:
            raise _bad(text, "abbreviates its zone, which is ambiguous; write an offset such as -05:00")
        return seconds

    return parser.parse(
        text, default=default, dayfirst=order == "dmy", yearfirst=order == "ymd", tzinfos=offset
    )


@lru_cache
def _zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)


def _bad(value: object, complaint: str) -> UnusableError:
    return UnusableError(Reason.BAD_TIME, f"The time {quoted(value)} {complaint}.", "time")
