"""The one reader of records, whether they come from a topic, a request or a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.posts import Post, Posts
from streams.reading import decoding, fields, limits
from streams.reading.events import Event, post_of
from streams.reading.lanes.lane import Values
from streams.reading.lanes.plain import PlainLane
from streams.reading.lanes.posts import PostLane
from streams.reading.names import Spellings
from streams.reading.rejections import Reason, Rejection, UnusableError, rejection_of
from streams.reading.settings import ReadingSettings
from streams.reading.shapes import Shapes
from streams.reading.times import compact_dates
from streams.reading.where import Where

_Part = tuple[Posts, np.ndarray]
"""Posts, and the index of the record of each."""


class Reading(NamedTuple):
    posts: Posts
    origin: np.ndarray
    """For each post, the index of its record. Ascending."""
    rejected: list[Rejection]
    skipped: int
    """How many records were sound but held nothing to learn."""


class RecordReader:
    """The verdict on a record depends on its bytes, its timestamp and the settings, and on nothing else.

    Field options describe other people's records. So that `terec send` and HTTP keep working beside
    them, they leave terec's own events on its own topic alone, unless `options_for_all` is set.
    """

    def __init__(
        self, settings: ReadingSettings, *, options_for_all: bool = False, require_time: bool = False
    ) -> None:
        self._settings, self._require_time = settings, require_time
        self._own_settings = replace(fields.without_options(settings), time_unit="auto")
        self._has_options = settings != self._own_settings
        self._options_for_all = options_for_all
        self._spellings = Spellings(settings)
        self._lanes = [
            lane(self._spellings, settings, require_time=require_time) for lane in (PlainLane, PostLane)
        ]
        self.where = Where(settings)
        self._shapes = {actions: Shapes(settings, self.where, actions=actions) for actions in (False, True)}
        self._own_shapes = Shapes(self._own_settings, Where(self._own_settings), actions=True)

    def read(self, values: Values, timestamps_ms: Sequence[int], *, actions: bool) -> Reading:
        """Never raises. `actions` says that these records are addressed to terec, not merely overheard."""
        self._spellings.trim()
        count = len(values)
        parts: list[_Part] = []
        left = np.arange(len(values))
        options_apply = self._has_options and (self._options_for_all or not actions)
        for lane in () if options_apply else self._lanes:
            if len(values) and lane.suits(values):
                taken = lane.read(values, timestamps_ms)
                if len(taken.origin) == count:
                    return Reading(taken.posts, taken.origin, [], 0)
                parts.append((taken.posts, left[taken.origin]))
                rest, left = (~taken.settled).nonzero()[0].tolist(), left[~taken.settled]
                values, timestamps_ms = [values[at] for at in rest], [timestamps_ms[at] for at in rest]
        rejected: list[Rejection] = []
        if len(values) or not parts:
            part, rejected = self._read_each(left.tolist(), values, timestamps_ms, actions)
            parts.append(part)
        posts, origin = _in_order(parts)
        return Reading(posts, origin, rejected, count - len(rejected) - _distinct_among(origin))

    def _read_each(
        self, indexes: list[int], values: Values, timestamps_ms: Sequence[int], actions: bool
    ) -> tuple[_Part, list[Rejection]]:
        """The general reader. `indexes` are the places of these records in their batch."""
        # Two passes, each of which stays in the processor's caches, are a fifth faster than one.
        stated, rejected = [], []
        for index, value, timestamp in zip(indexes, values, timestamps_ms, strict=True):
            try:
                stated.append((index, timestamp // 1000, *self._events(value, actions)))
            except Exception as error:
                rejected.append(rejection_of(error, index))
        posts: list[Post] = []
        origin: list[int] = []
        for index, arrival, events, settings in stated:
            try:
                found = self._posts(events, arrival, settings)
            except Exception as error:
                rejected.append(rejection_of(error, index))
            else:
                posts += found
                origin += [index] * len(found)
        return (Posts.of(posts), np.array(origin, np.int64)), sorted(rejected)

    def _events(self, value: bytes | None, actions: bool) -> tuple[list[Event], ReadingSettings]:
        """What a record states, and the settings that apply to it."""
        if not value or value.isspace():
            return [], self._settings
        if self._has_options and actions and not self._options_for_all and _is_own(value):
            return self._own_events(value), self._own_settings
        return self._shapes[actions].events(value), self._settings

    def _own_events(self, value: bytes) -> list[Event]:
        """Of all options, only `--time-unit s` bears on these: it says that 20231114 is not a date."""
        events = self._own_shapes.events(value)
        for event in events if self._settings.time_unit == "s" else ():
            if type(event.time) in (int, float):
                event.time = compact_dates.unmistakable(int(event.time))
        return events

    def _posts(self, events: list[Event], arrival: int, settings: ReadingSettings) -> list[Post]:
        default_time = arrival if 0 < arrival <= limits.LAST_SECOND and not self._require_time else None
        posts = []
        for event in events:
            if post := post_of(event, default_time, self._spellings, settings):
                if 0 < arrival < post.time - settings.max_future:
                    raise _from_the_future(post, arrival)
                posts.append(post)
        return posts


def _in_order(parts: list[_Part]) -> _Part:
    if len(parts) == 1:
        return parts[0]
    posts, origins = zip(*parts, strict=True)
    origin = np.concatenate(origins)
    order = origin.argsort(kind="stable")
    return Posts.concatenate(posts).take(order), origin[order]


def _distinct_among(ascending: np.ndarray) -> int:
    return len(ascending) - int(np.count_nonzero(ascending[1:] == ascending[:-1]))


def _is_own(value: bytes) -> bool:
    return fields.is_own(decoding.decode(decoding.document(value)))


def _from_the_future(post: Post, arrival: int) -> UnusableError:
    days = (post.time - arrival) / 86_400
    cure = "correct it"
    if compact_dates.is_day_and_hour(post.time):
        cure = "write it in ISO 8601 if it is a date and an hour"
    detail = f"The time {post.time} is {days:,.1f} days in the future; {cure}, or raise --max-future."
    return UnusableError(Reason.FUTURE_TIME, detail, "time")
