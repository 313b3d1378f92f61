"""A recorded stream with its users and items numbered, and what a model is asked to do with it."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.numbering import grouping_order, number, number_names
from models.posts import Action, Posts, Ragged, starts_of
from models.settings import EngineSettings

NO_ITEM = -1
_SHORTEST_SLICE, _LONGEST_SLICE = 8, 1024

SlicedLists = Iterator[np.ndarray]
"""For each of a stream's slices, int32[post, k]: the list made before each post, padded with NO_ITEM."""


class Histories(NamedTuple):
    """Events grouped by user, oldest first. The past of a post's author is `first[post]:end[post]`."""

    first: np.ndarray
    end: np.ndarray
    item: np.ndarray
    time: np.ndarray


class Stream:
    """Numbers follow the order of first appearance, so that they say nothing of the future."""

    def __init__(self, rows: Posts) -> None:
        """`rows` are in order of time. Only the engine sees those that hide, block or forget."""
        self.rows = rows
        uses = np.flatnonzero(rows.action == Action.USE)
        used = rows if len(uses) == len(rows) else rows.take(uses)
        user, self.users = number_names(used.user)
        item, self.names = number_names(used.items.values)
        begins = np.ones(len(used), bool)
        begins[1:] = (np.diff(user) != 0) | (np.diff(used.time) != 0)
        self.first_row = uses[begins]
        self.user, self.time, self.text = user[begins], used.time[begins], used.text[begins]
        self.items = Ragged(np.append(used.items.starts[:-1][begins], len(item)), item.astype(np.int32))
        self.event_post = self.items.rows
        self.event_user = self.user[self.event_post]
        self.event_pair, first_uses = number(self.event_user << 32 | item)
        self.is_repeat = np.ones(len(item), bool)
        self.is_repeat[first_uses] = False

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def has_text(self) -> bool:
        return any(self.text)

    @cached_property
    def slices(self) -> list[slice]:
        """Runs of posts between which models may refit: short ones while there is little to go on."""
        slices, start = [], 0
        while start < len(self):
            stop = min(start + min(max(start // 64, _SHORTEST_SLICE), _LONGEST_SLICE), len(self))
            slices.append(slice(start, stop))
            start = stop
        return slices

    @cached_property
    def first_uses(self) -> Histories:
        return self.histories(~self.is_repeat)

    def events_of(self, posts: slice) -> slice:
        return slice(int(self.items.starts[posts.start]), int(self.items.starts[posts.stop]))

    def histories(self, kept: np.ndarray) -> Histories:
        """Of the events in the mask `kept`."""
        events = np.flatnonzero(kept)
        events = events[grouping_order(self.event_user[events])]
        user = self.event_user[events]
        first = starts_of(np.bincount(user, minlength=len(self.users)))[self.user]
        end = (user << 32 | events).searchsorted(self.user << 32 | self.items.starts[:-1])
        return Histories(first, end, self.items.values[events], self.time[self.event_post[events]])

    def places_in(self, lists: np.ndarray, posts: slice) -> np.ndarray:
        """Where each event's item stands in the list of its post, from 0; k if it is not there."""
        events = self.events_of(posts)
        rows = self.event_post[events] - posts.start
        places = np.empty(len(rows), np.int64)
        _find_places(np.ascontiguousarray(lists, np.int32), rows, self.items.values[events], places)
        return places


class Task(NamedTuple):
    stream: Stream
    settings: EngineSettings
    new: bool = False
    """Lists hold only items that the user has not used."""
    half_typed: bool = False
    """A post is ranked from the first half of its text, and then learned whole."""
    refitter: Executor | None = None
    """Where TCAM is refitted while the replay goes on. The lists are the same without it."""

    def drafts(self, texts: np.ndarray) -> np.ndarray:
        if not self.half_typed:
            return texts
        return np.fromiter((text[: len(text) // 2] for text in texts), object, len(texts))

    def empty_lists(self, posts: slice) -> np.ndarray:
        return np.full((posts.stop - posts.start, self.settings.k), NO_ITEM, np.int32)


@kernel
def _find_places(lists: np.ndarray, rows: np.ndarray, items: np.ndarray, places: np.ndarray) -> None:
    for event in range(len(items)):
        place = 0
        while place < lists.shape[1] and lists[rows[event], place] != items[event]:
            place += 1
        places[event] = place
