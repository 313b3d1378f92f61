"""A table's column of times, which as a whole can tell what one cell alone cannot."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from streams.reading.kinds.chunks import Column, UnreadableError
from streams.reading.settings import TimeUnit
from streams.reading.times import compact_dates

_SPREADSHEET_DAYS = (25_569, 73_051)
"""1970 to 2100."""
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")


def times(column: Column) -> Column:
    if set(map(type, column)) == {str}:
        with suppress(ValueError):
            return list(map(int, column))
    # An empty cell is not the same as no column: it must be rejected, not dated now.
    return ["" if cell is None else cell for cell in column]


def dated(clocks: Column, dates: Column) -> Column:
    return [
        f"{date} {clock}" if _TIME_OF_DAY.match(str(clock)) else clock
        for clock, date in zip(clocks, dates, strict=True)
    ]


def time_conversion(column: Column) -> Callable[[Column], Column]:
    """Alone, 20231114 could be a date or seconds. Most of the numbers in its column tell which."""
    numbers = {number for number in _numbers(column) if number % 1 == 0}
    orders = [compact_dates.days_of(f"{number:08.0f}") for number in numbers if 0 <= number < 10**8]
    if 2 * sum("ymd" in found for found in orders) > len(numbers):
        return _calendar_days
    if 2 * sum(map(bool, orders)) > len(numbers):
        return _eight_digits
    return _counted_seconds if 2 * len(orders) > len(numbers) else times


def unit_of(column: Column) -> TimeUnit:
    """A spreadsheet's days look like seconds on 1 January 1970; only a whole column tells which."""
    numbers = _numbers(column)
    if not numbers or min(numbers) < _SPREADSHEET_DAYS[0] or max(numbers) > _SPREADSHEET_DAYS[1]:
        return "auto"
    if any(number % 1 for number in numbers):
        return "spreadsheet"
    detail = f"Times such as {numbers[0]:.0f} could be a spreadsheet's days or seconds"
    raise UnreadableError(f"{detail}; say which with --time-unit spreadsheet or --time-unit s.")


def _calendar_days(column: Column) -> Column:
    return [f"{cell}T00" if str(cell).strip().isdecimal() else cell for cell in _eight_digits(column)]


def _eight_digits(column: Column) -> Column:
    """With the zero that a number has lost, as 1112023 has."""
    return [f"{cell:08.0f}" if type(cell) in (int, float) else cell for cell in times(column)]


def _counted_seconds(column: Column) -> Column:
    return list(map(_counted_second, times(column)))


def _counted_second(cell: Any) -> Any:
    number = _number(cell) or 0
    has_eight_digits = compact_dates.DAYS.start <= number < compact_dates.DAYS.stop
    return compact_dates.unmistakable(int(number)) if has_eight_digits else cell


def _numbers(column: Column) -> list[float]:
    return [number for number in map(_number, column) if number is not None]


def _number(cell: Any) -> float | None:
    try:
        return float(cell.replace(",", ".") if type(cell) is str else cell)
    except (ValueError, TypeError, OverflowError):
        return None
