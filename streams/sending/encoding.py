"""Posts as records of terec's own format, which any worker reads whatever its field options."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from models.posts import Action, Posts, Ragged
from streams.reading.lanes.plain import PlainEvent
from streams.reading.times import compact_dates

_encode = msgspec.json.Encoder().encode


class _Record(msgspec.Struct, omit_defaults=True, gc=False):
    user: str
    items: list[str]
    time: int | str
    text: str = ""
    shown: list[str] = []
    id_hash: int = 0
    weight: float = 1.0
    action: str = "use"


def records_of(posts: Posts) -> Sequence[bytes]:
    """A record for each row, with items as their users spelled them."""
    is_plain = (posts.items.lengths == 1) & (posts.shown.lengths == 0) & ~posts.text.astype(bool)
    is_plain &= (posts.id == 0) & (posts.weight == 1) & (posts.action == Action.USE)
    if is_plain.all():
        return _plain(posts)
    records = np.empty(len(posts), object)
    records[is_plain] = np.fromiter(_plain(posts.take(is_plain)), object)
    records[~is_plain] = np.fromiter(_full(posts.take(~is_plain)), object)
    return list(records)


def _plain(posts: Posts) -> list[bytes]:
    return list(map(_encode, map(PlainEvent, posts.user, posts.labels.values, _times(posts))))


def _full(posts: Posts) -> list[bytes]:
    actions = np.array([action.name.lower() for action in Action], object)[posts.action]
    # Through text, so that a weight of 0.1 does not come out as 0.10000000149.
    weights = posts.weight.astype(str).astype(float).tolist()
    columns = (posts.user, _lists(posts.labels), _times(posts), posts.text, _lists(posts.shown))
    return list(map(_encode, map(_Record, *columns, posts.id.tolist(), weights, actions)))


def _times(posts: Posts) -> list[Any]:
    times: list[Any] = posts.time.tolist()
    for row in compact_dates.may_be_days(posts.time).nonzero()[0]:
        times[row] = compact_dates.unmistakable(times[row])
    return times


def _lists(ragged: Ragged) -> list[list[str]]:
    values, starts = ragged.values.tolist(), ragged.starts.tolist()
    return [values[start:end] for start, end in pairwise(starts)]
