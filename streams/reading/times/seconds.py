"""Any time as Unix seconds."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from streams.reading import limits
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings
from streams.reading.times import compact_dates
from streams.reading.times.local_dates import NOT_A_TIME, DoubtError, parse_local_spelling

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_LONGEST_SPELLING = 80
_AFTER_DAYS = compact_dates.DAYS.stop
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*|(?<=[0-9]{5}),[0-9]+)?")
_GROUPED_NUMBER = re.compile(r"[0-9]{1,3}([,.'’\s])[0-9]{3}(?:\1[0-9]{3})+")
_SCIENTIFIC_NUMBER = re.compile(r"[0-9][.,]?([0-9]*)[eE]\+?[0-9]+")
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = {
    name: f"{at:02}"
    for at, name in enumerate(
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"], 1
    )
}


def seconds_of(value: object, settings: ReadingSettings) -> int:
    """Fractions of a second are dropped."""
    if type(value) is int and _AFTER_DAYS <= value <= limits.LAST_SECOND and settings.time_unit == "auto":
        return value
    try:
        seconds = _convert(value, settings)
    except DoubtError as doubt:
        raise _bad(value, str(doubt)) from None
    except (ValueError, ArithmeticError):
        raise _bad(value, NOT_A_TIME) from None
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
    if value % 1 == 0 and (moment := compact_dates.moment_of(str(int(value)), settings.date_order)):
        return _of_moment(moment, settings)
    # 10^11 is the year 5138 in seconds and 1973 in milliseconds, so real times do not overlap.
    return int(value // next((unit for unit in _PER_SECOND.values() if value < unit * 10**11), 1))


def _of_moment(moment: datetime, settings: ReadingSettings) -> int:
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=_zone(settings.timezone))
    return int(moment.timestamp() // 1)


@lru_cache(maxsize=1024)  # A busy stream has many posts in each second.
def _parse(text: str, date_order: str | None) -> datetime | float:
    if twitter := _TWITTER.fullmatch(text):
        month, day, clock, offset, year = twitter.groups()
        return datetime.fromisoformat(f"{year}-{_MONTHS.get(month)}-{day}T{clock}{offset}")
    # As a number, 01112023 would lose the zero that shows it to be a date.
    if text.startswith("0") and (day := compact_dates.moment_of(text, date_order)):
        return day
    if number := _NUMBER.fullmatch(text):
        return float(text.replace(",", ".")) if number[1] else int(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if _GROUPED_NUMBER.fullmatch(text):
        return int("".join(filter(str.isdigit, text)))
    if scientific := _SCIENTIFIC_NUMBER.fullmatch(text):
        if len(scientific[1]) < 9:
            raise DoubtError(
                "was rounded by a spreadsheet; format its column as whole numbers and save again"
            )
        return float(text.replace(",", "."))
    return parse_local_spelling(text, date_order)


@lru_cache
def _zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)


def _bad(value: object, complaint: str) -> UnusableError:
    return UnusableError(Reason.BAD_TIME, f"The time {quoted(value)} {complaint}.", "time")
