"""The fast lane for the commonest record, `{"user", "item", "time"}`: no Python runs per record.

It only ever accepts. Whatever it has a doubt about is left to the general reader, which would have
made the same post of everything accepted here.
"""

from collections.abc import Sequence
from itertools import compress
from operator import attrgetter
from typing import Annotated

import msgspec
import numpy as np

from models.posts import Posts, Ragged
from streams.reading import limits
from streams.reading.names import Spellings
from streams.reading.settings import ReadingSettings

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.ID_BYTES // 4)]
_Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
_NO_TIME = -1
_LONGEST_RECORD = 2048


class PlainEvent(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    user: _Name | _Number
    item: _Name | _Number
    time: _Number = _NO_TIME


_decode = msgspec.json.Decoder(PlainEvent).decode
_USER, _ITEM, _TIME = attrgetter("user"), attrgetter("item"), attrgetter("time")
_NOT_PLAIN = PlainEvent("-", "-", time=0)
"""Stands in for any other record. Its time leaves it to the general reader."""
_TOO_LONG = msgspec.json.encode(_NOT_PLAIN)


class PlainReader:
    def __init__(self, spellings: Spellings, settings: ReadingSettings, *, require_time: bool) -> None:
        self._spellings, self._settings, self._require_time = spellings, settings, require_time

    def read(self, values: Sequence[bytes | None], timestamps_ms: Sequence[int]) -> tuple[Posts, np.ndarray]:
        """The posts of the plain records, and the index of each."""
        if max(map(len, filter(None, values)), default=0) > _LONGEST_RECORD:
            values = [value if value and len(value) <= _LONGEST_RECORD else _TOO_LONG for value in values]
        events = _decode_each(values)
        items = np.fromiter(map(self._spellings.__getitem__, map(_ITEM, events)), object, len(events))
        times, timely = self._times(events, timestamps_ms)
        accepted = timely & items.astype(bool)
        origin = accepted.nonzero()[0]
        if len(origin) < len(events):
            events, items, times = list(compress(events, accepted.tolist())), items[origin], times[origin]
        return self._posts(events, items, times), origin

    def _times(self, events: list[PlainEvent], timestamps_ms: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        times = np.fromiter(map(_TIME, events), np.int64, len(events))
        arrivals = np.fromiter(timestamps_ms, np.int64, len(events)) // 1000
        if times.max() >= 10**12:
            times[(times >= 10**12) & (times < 10**13)] //= 1000
        if not self._require_time:
            np.copyto(times, arrivals, where=times == _NO_TIME)
        latest = np.minimum(arrivals + int(self._settings.max_future), limits.LAST_SECOND)
        return times, (times > 0) & (times <= latest) & (arrivals > 0)

    def _posts(self, events: list[PlainEvent], items: np.ndarray, times: np.ndarray) -> Posts:
        count = len(events)
        one_each = np.arange(count + 1)
        labels = np.fromiter(map(self._spellings.labels.__getitem__, map(_ITEM, events)), object, count)
        return Posts(
            user=np.fromiter(map(str, map(_USER, events)), object, count),
            time=times,
            items=Ragged(one_each, items),
            labels=Ragged(one_each, labels),
            shown=Ragged(np.zeros(count + 1, np.int64), np.empty(0, object)),
            text=np.full(count, "", object),
            id=np.zeros(count, np.uint64),
            weight=np.ones(count, np.float32),
            action=np.zeros(count, np.uint8),
        )


def _decode_each(values: Sequence[bytes | None]) -> list[PlainEvent]:
    events: list[PlainEvent] = []
    remaining = iter(values)
    while len(events) < len(values):
        try:
            # On an error, `extend` keeps what it has added and `remaining` is just past the culprit.
            events.extend(map(_decode, remaining))  # type: ignore[arg-type]
        except (ValueError, TypeError):
            events.append(_NOT_PLAIN)
    return events
