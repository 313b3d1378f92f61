"""What the fast lanes share.

A lane never rejects. Whatever it has a doubt about is left to the general reader, which would have
made the same post of everything accepted here.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from models.posts import Posts
from streams.reading import limits
from streams.reading.names import Spellings
from streams.reading.settings import ReadingSettings
from streams.reading.times import compact_dates

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.ID_BYTES // 4)]
Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
NO_TIME = -1
Values = Sequence[bytes | None]

_SAMPLE = 8
_TIME = attrgetter("time")


class Taken(NamedTuple):
    posts: Posts
    origin: np.ndarray
    """For each post, the index of its record."""
    settled: np.ndarray
    """For each record, whether it is a post or surely skipped."""


class Lane(ABC):
    stand_in: msgspec.Struct
    """An event of the lane's type, in place of any other record. Its time of 0 keeps it out."""

    def __init__(self, spellings: Spellings, settings: ReadingSettings, *, require_time: bool) -> None:
        self._spellings, self._settings, self._require_time = spellings, settings, require_time
        self._decode = msgspec.json.Decoder(type(self.stand_in)).decode

    def suits(self, values: Values) -> bool:
        """Whether the batch is worth trying: each record of another shape costs an exception."""
        for value in values[:: len(values) // _SAMPLE + 1]:
            try:
                self._decode(value)  # type: ignore[arg-type]
            except (ValueError, TypeError):
                continue
            return True
        return False

    @abstractmethod
    def read(self, values: Values, timestamps_ms: Sequence[int]) -> Taken: ...

    def _events(self, values: Values) -> list[Any]:
        if max(map(len, filter(None, values)), default=0) > limits.RECORD_BYTES:
            values = [value if value and len(value) <= limits.RECORD_BYTES else None for value in values]
        events: list[Any] = []
        remaining = iter(values)
        while len(events) < len(values):
            try:
                # On an error, `extend` keeps what it has added and `remaining` is just past the culprit.
                events.extend(map(self._decode, remaining))  # type: ignore[arg-type]
            except (ValueError, TypeError):
                events.append(self.stand_in)
        return events

    def _times(self, events: list[Any], timestamps_ms: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Unix seconds, and which of them are beyond doubt."""
        times = np.fromiter(map(_TIME, events), np.int64, len(events))
        produced = np.fromiter(timestamps_ms, np.int64, len(events)) // 1000
        if times.max() >= 10**12:
            times[(times >= 10**12) & (times < 10**13)] //= 1000
        sure = produced > 0
        if times.min() < compact_dates.DAYS.stop:
            if times.max() >= compact_dates.DAYS.start:
                sure &= ~compact_dates.may_be_days(times)
            if not self._require_time:
                np.copyto(times, produced, where=times == NO_TIME)
            sure &= times > 0
        latest = np.minimum(produced + int(self._settings.max_future), limits.LAST_SECOND)
        return times, sure & (times <= latest)
