"""The one reader of records, whether they come from a topic, a request or a file."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from models.posts import Post, Posts
from streams.reading import fields
from streams.reading.events import post_of
from streams.reading.plain import PlainReader
from streams.reading.rejections import Reason, Rejection, UnusableError, diagnosis
from streams.reading.settings import ReadingSettings


class Reading(NamedTuple):
    posts: Posts
    origin: np.ndarray
    """For each post, the index of its record. Ascending."""
    rejected: list[Rejection]
    skipped: int
    """How many records were sound but held nothing to learn."""


class RecordReader:
    """The verdict on a record depends on its bytes, its timestamp and the settings, and on nothing else."""

    diagnosis = staticmethod(diagnosis)

    def __init__(self, settings: ReadingSettings, *, require_time: bool = False) -> None:
        self._settings = settings
        self._plain = PlainReader(settings, require_time=require_time)

    def read(self, values: Sequence[bytes | None], timestamps_ms: Sequence[int], *, actions: bool) -> Reading:
        """Never raises. `actions` says that these records are addressed to terec, not merely overheard."""
        if not values:
            return Reading(Posts.of([]), np.empty(0, np.int64), [], 0)
        plain, plain_origin = self._plain.read(values, timestamps_ms)
        if len(plain) == len(values):
            return Reading(plain, plain_origin, [], 0)
        posts: list[Post] = []
        origin, rejected, skipped = [], [], 0
        for index in np.delete(np.arange(len(values)), plain_origin).tolist():
            try:
                post = self._read_one(values[index], timestamps_ms[index] // 1000, actions)
            except UnusableError as error:
                rejected.append(error.at(index))
                continue
            if post:
                posts.append(post)
                origin.append(index)
            else:
                skipped += 1
        origins = np.concatenate([plain_origin, np.array(origin, np.int64)])
        order = origins.argsort(kind="stable")
        return Reading(
            Posts.concatenate([plain, Posts.of(posts)]).take(order), origins[order], rejected, skipped
        )

    def _read_one(self, value: bytes | None, arrival: int, actions: bool) -> Post | None:
        if not value:
            return None
        try:
            record = msgspec.json.decode(value, type=dict)
        except (ValueError, RecursionError):
            raise UnusableError(Reason.NOT_JSON, "The record is not a JSON object.") from None
        event = fields.event_of(record, fields.chosen_fields(self._settings), actions=actions)
        return post_of(event, arrival, self._settings)
