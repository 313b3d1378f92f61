"""The lane for the commonest record, `{"user", "item", "time"}`: no Python runs per record."""

from collections.abc import Sequence
from itertools import compress
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from models.posts import Posts, Ragged
from streams.reading.lanes.lane import NO_TIME, Lane, Name, Number, Taken, Values

_USER, _ITEM = attrgetter("user"), attrgetter("item")
_Columns = tuple[list[Name | Number], list[Name | Number], list[Number]]


class PlainEvent(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    user: Name | Number
    item: Name | Number
    time: Number = NO_TIME


class PlainColumns(Sequence[bytes]):
    """A table's rows as records, of which only those that the lane leaves are ever written as JSON."""

    def __init__(self, user: Sequence[Any], item: Sequence[Any], time: Sequence[Any]) -> None:
        """Raises ValidationError unless the lane would have decoded every one of them."""
        columns = msgspec.convert((user, item, time), _Columns)
        self.events = list(map(PlainEvent, *columns))

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, at: Any) -> Any:
        encode = msgspec.json.encode
        return list(map(encode, self.events[at])) if isinstance(at, slice) else encode(self.events[at])


class PlainLane(Lane):
    stand_in = PlainEvent("-", "-", time=0)

    def read(self, values: Values, timestamps_ms: Sequence[int]) -> Taken:
        events = values.events if isinstance(values, PlainColumns) else self._events(values)
        items = np.fromiter(map(self._spellings.__getitem__, map(_ITEM, events)), object, len(events))
        times, timely = self._times(events, timestamps_ms)
        accepted = timely & items.astype(bool)
        origin = accepted.nonzero()[0]
        if len(origin) < len(events):
            events, items, times = list(compress(events, accepted.tolist())), items[origin], times[origin]
        return Taken(self._posts(events, items, times), origin, accepted)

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
