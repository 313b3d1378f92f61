"""The one reader of records, whether they come from a topic, a request or a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.posts import Post, Posts
from streams.reading import decoding, fields, limits
from streams.reading.events import Event, post_of
from streams.reading.names import Spellings
from streams.reading.plain import PlainReader
from streams.reading.rejections import Reason, Rejection, UnusableError, diagnosis, rejection_of
from streams.reading.settings import ReadingSettings
from streams.reading.shapes import Shapes
from streams.reading.where import Where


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

    diagnosis = staticmethod(diagnosis)

    def __init__(
        self, settings: ReadingSettings, *, options_for_all: bool = False, require_time: bool = False
    ) -> None:
        self._settings, self._require_time = settings, require_time
        self._own_settings = replace(fields.without_options(settings), time_unit="auto")
        self._has_options = settings != self._own_settings
        self._options_for_all = options_for_all
        self._spellings = Spellings(settings)
        self._plain = PlainReader(self._spellings, settings, require_time=require_time)
        self.where = Where(settings)
        self._shapes = {actions: Shapes(settings, self.where, actions=actions) for actions in (False, True)}
        self._own_shapes = Shapes(self._own_settings, Where(self._own_settings), actions=True)

    def read(self, values: Sequence[bytes | None], timestamps_ms: Sequence[int], *, actions: bool) -> Reading:
        """Never raises. `actions` says that these records are addressed to terec, not merely overheard."""
        self._spellings.trim()
        if not values or (self._has_options and (self._options_for_all or not actions)):
            return self._read_each(range(len(values)), values, timestamps_ms, actions)
        plain, plain_origin = self._plain.read(values, timestamps_ms)
        if len(plain) == len(values):
            return Reading(plain, plain_origin, [], 0)
        others = np.delete(np.arange(len(values)), plain_origin).tolist()
        rest = self._read_each(others, values, timestamps_ms, actions)
        if not len(plain):
            return rest
        origin = np.concatenate([plain_origin, rest.origin])
        order = origin.argsort(kind="stable")
        return rest._replace(posts=Posts.concatenate([plain, rest.posts]).take(order), origin=origin[order])

    def _read_each(
        self,
        indexes: Sequence[int],
        values: Sequence[bytes | None],
        timestamps_ms: Sequence[int],
        actions: bool,
    ) -> Reading:
        # Two passes, each of which stays in the processor's caches, are a fifth faster than one.
        stated, rejected = [], []
        for index in indexes:
            try:
                stated.append((index, *self._events(values[index], actions)))
            except Exception as error:
                rejected.append(rejection_of(error, index))
        posts: list[Post] = []
        origin: list[int] = []
        for index, events, settings in stated:
            try:
                found = self._posts(events, timestamps_ms[index] // 1000, settings)
            except Exception as error:
                rejected.append(rejection_of(error, index))
            else:
                posts += found
                origin += [index] * len(found)
        skipped = len(indexes) - len(rejected) - len(set(origin))
        return Reading(Posts.of(posts), np.array(origin, np.int64), sorted(rejected), skipped)

    def _events(self, value: bytes | None, actions: bool) -> tuple[list[Event], ReadingSettings]:
        """What a record states, and the settings that apply to it."""
        if not value or value.isspace():
            return [], self._settings
        if self._has_options and actions and not self._options_for_all and _is_own(value):
            return self._own_shapes.events(value), self._own_settings
        return self._shapes[actions].events(value), self._settings

    def _posts(self, events: list[Event], arrival: int, settings: ReadingSettings) -> list[Post]:
        default_time = arrival if 0 < arrival <= limits.LAST_SECOND and not self._require_time else None
        posts = []
        for event in events:
            if post := post_of(event, default_time, self._spellings, settings):
                if 0 < arrival < post.time - settings.max_future:
                    raise _from_the_future(post, arrival)
                posts.append(post)
        return posts


def _is_own(value: bytes) -> bool:
    return fields.is_own(decoding.decode(decoding.document(value)))


def _from_the_future(post: Post, arrival: int) -> UnusableError:
    days = (post.time - arrival) / 86_400
    detail = f"The time {post.time} is {days:,.1f} days in the future; correct it, or raise --max-future."
    return UnusableError(Reason.FUTURE_TIME, detail, "time")
