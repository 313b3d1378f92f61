"""What gives a baseline its best chance on any stream, without a look at the future."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.evaluation.stream import NO_ITEM, SlicedLists, Task

_RARE_REPEATS = 0.01
_DEEPEST = 5000
_MEMORY = 0.99


class Barred(NamedTuple):
    """The items that a post's list may not hold are `item[first[post]:end[post]]`."""

    first: np.ndarray
    end: np.ndarray
    item: np.ndarray
    marks: np.ndarray
    """Working space: for each item, the last post for which it was barred."""
    depth: int
    """How long a ranking has to be for k items to remain."""


def barred_items(task: Task) -> Barred:
    """A user's own items: if only new ones are wanted, or while the stream has shown hardly any repeats."""
    stream = task.stream
    before = stream.items.starts[:-1]
    barring = task.new | (np.r_[0, stream.is_repeat.cumsum()][before] <= _RARE_REPEATS * before)
    first, end, item, _ = stream.first_uses
    end = np.where(barring, end, first)
    depth = task.settings.k + min(int((end - first).max()), _DEEPEST)
    return Barred(first, end, item, np.full(len(stream.names), -1), depth)


@kernel
def copy_allowed(ranking: np.ndarray, barred: Barred, post: int, out: np.ndarray) -> None:
    for item in barred.item[barred.first[post] : barred.end[post]]:
        barred.marks[item] = post
    length = 0
    for item in ranking:
        if item == NO_ITEM or length == len(out):
            break
        if barred.marks[item] != post:
            out[length] = item
            length += 1


def best_so_far(task: Task, settings: Iterable[SlicedLists]) -> SlicedLists:
    """Run a model with several settings, and answer with the one that has had most hits of late."""
    replays = list(settings)
    hits = np.zeros(len(replays))
    for posts, *lists in zip(task.stream.slices, *replays, strict=True):
        yield lists[hits.argmax()]
        found = [np.count_nonzero(task.stream.places_in(each, posts) < task.settings.k) for each in lists]
        hits = _MEMORY * hits + found


def filled(own: SlicedLists, spare: SlicedLists) -> SlicedLists:
    """Lengthen short lists with the items of other lists."""
    for lists, spare_lists in zip(own, spare, strict=True):
        _fill(lists, spare_lists)
        yield lists


@kernel
def _fill(lists: np.ndarray, spare: np.ndarray) -> None:
    k = lists.shape[1]
    for row in range(len(lists)):
        length = k
        while length and lists[row, length - 1] == NO_ITEM:
            length -= 1
        own = lists[row, :length]
        for item in spare[row]:
            if length < k and item not in own:
                lists[row, length] = item
                length += 1
