"""The check that numeric settings share."""

import math
from collections.abc import Mapping


def check_ranges(settings: object, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Raise a ValueError that names the flag of the first setting outside its (least, most)."""
    for name, (least, most) in ranges.items():
        value = getattr(settings, name)
        if not (least <= value <= most and math.isfinite(value)):
            allowed = f"at least {least:,}" if most == math.inf else f"between {least:,} and {most:,}"
            raise ValueError(f"--{name.replace('_', '-')} must be {allowed}, not {value}.")
