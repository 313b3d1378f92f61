"""Dates written as digits alone, such as 20231114, which could pass for a count of seconds."""

from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from streams.reading.times.local_dates import DoubtError

DAYS = range(10**7, 10**8)
"""Numbers of eight digits. As seconds they are 1970 to 1973, which a stream that counts from 0 does reach."""
_FIRST_YEAR, _LAST_YEAR = 1970, 2106
_WITH_CLOCK = (12, 14, 17, 20)
"""Digits, down to the minute, the second, or its ms or µs. As Unix times these would be 1976, or 2594 on."""


def moment_of(digits: str, date_order: str | None) -> datetime | None:
    """None if the digits are no date, and so a count."""
    if not digits.isdecimal():
        return None
    if len(digits) in _WITH_CLOCK:
        return _moment(digits[:8], digits[8:14])
    days = days_of(digits)
    if days and date_order not in days:
        raise DoubtError(
            "could be a date or a count of seconds; write it in ISO 8601, "
            f"or say which with --date-order {' or '.join(days)} or with --time-unit s"
        )
    return days.get(date_order or "")


def days_of(digits: str) -> dict[str, datetime]:
    """For each order of year, month and day in which these eight digits are a date, that date."""
    if len(digits) != 8:
        return {}
    orders = {"ymd": digits, "dmy": digits[4:] + digits[2:4] + digits[:2], "mdy": digits[4:] + digits[:4]}
    return {order: day for order, ymd in orders.items() if (day := _moment(ymd, "00"))}


def is_day_and_hour(seconds: int) -> bool:
    """Such as 2023111422. That is read as seconds all the same, since real times are like it from 2032."""
    return _FIRST_YEAR <= seconds // 10**6 <= _LAST_YEAR and bool(_moment(str(seconds)[:8], str(seconds)[8:]))


def may_be_days(seconds: np.ndarray) -> np.ndarray:
    """True of every number that `days_of` finds a date in, and of a few more."""
    has_year = [(year >= _FIRST_YEAR) & (year <= _LAST_YEAR) for year in np.divmod(seconds, 10_000)]
    found: np.ndarray = (seconds >= DAYS.start) & (seconds < DAYS.stop) & (has_year[0] | has_year[1])
    return found


def unmistakable(seconds: int) -> int | str:
    """A time that is known to be in seconds, written so that it is read back as that."""
    is_like_a_date = seconds in DAYS and days_of(str(seconds))
    return datetime.fromtimestamp(seconds, UTC).isoformat() if is_like_a_date else seconds


def _moment(day: str, clock: str) -> datetime | None:
    with suppress(ValueError):
        if _FIRST_YEAR <= int(day[:4]) <= _LAST_YEAR:
            return datetime.fromisoformat(f"{day}T{clock}")
    return None
