"""Lengths of time: seconds in code, and `15m` or `3d` wherever people write them."""

import re
from typing import Annotated

Seconds = Annotated[float, "duration"]
"""The type of a setting that may be written with a unit."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": 1, "ms": 0.001}
_PART = r"(\d+(?:\.\d+)?) *(ms|[wdhms]|$) *"


def parse_duration(text: str) -> float:
    """The seconds in `90`, `250ms`, `15m` or `1h30m`."""
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError(f"{text!r} is not a duration: write seconds, or a number with ms, s, m, h, d or w.")
    return sum(float(number) * _UNITS[unit or "s"] for number, unit in re.findall(_PART, text))


def format_duration(seconds: float) -> str:
    """In the largest unit, up to days, that gives a whole number."""
    for unit in ("d", "h", "m"):
        if seconds and seconds % _UNITS[unit] == 0:
            return f"{seconds // _UNITS[unit]:.0f}{unit}"
    return f"{seconds * 1000:g}ms" if 0 < seconds < 1 else f"{seconds:.12g}s"
