"""The cells that refits read: those of the latest intervals, from a sample of users if they are many."""

from collections.abc import Callable
from functools import partial
from threading import Lock, Thread
from typing import NamedTuple

import numpy as np

from models.numbering import grouping_order, number, positions, scramble
from models.tcam.cuboid import NO_CELLS, Cells
from models.tcam.settings import TcamSettings

_EVERYONE = 1.0
# A full window is thinned to this share of its bound, so that it is not thinned again at once.
_ROOMY = 0.9
_LEAST_USERS = 100
# A fit needs several times more memory for a user than for a cell, and learns little from a user's only one.
_USERS_PER_CELL = 0.4


class WindowState(NamedTuple):
    """Its arrays are never written to, so threads can share them."""

    cells: Cells = NO_CELLS
    sampled_share: float = _EVERYONE


class _Queue(NamedTuple):
    batches: list[Cells]
    forgotten: dict[int, int]
    """For each user, how many of the batches came before they were last forgotten."""


class _Deferred:
    """A state that is worked out once, by the first thread that asks for it."""

    def __init__(self, work: Callable[[], WindowState]) -> None:
        self._work, self._lock = work, Lock()

    def __call__(self) -> WindowState:
        with self._lock:
            state = self._work()
            self._work = lambda: state
        return state


class Window:
    """Events are only queued. Merging them in takes tens of milliseconds, which any thread can spend."""

    def __init__(self, settings: TcamSettings, state: WindowState) -> None:
        self._settings = settings
        self._state = _Deferred(lambda: state)
        self._queue, self._queued = _Queue([], {}), 0
        self._sealing = Lock()
        if state.cells.size > settings.window_cells:
            self.add(NO_CELLS)

    def add(self, events: Cells) -> None:
        self._queue.batches.append(events)
        # Each batch counts for some rows, since small batches take more memory than their rows do.
        self._queued += events.size + 20
        if self._queued > self._settings.window_cells:
            # Waiting for the merge before this one bounds the queue. It has nearly always ended.
            self._state()
            Thread(target=self.seal(), name="window").start()

    def forget(self, user: int) -> None:
        """Drop what the user has done so far. It is gone before anything reads or stores the window."""
        self._queue.forgotten[user] = len(self._queue.batches)
        self.add(NO_CELLS)

    def seal(self) -> Callable[[], WindowState]:
        """Quick. What it returns gives the window as it is now, whenever and wherever it is called."""
        with self._sealing:
            if self._queue.batches:
                self._state = _Deferred(partial(_merged, self._state, self._queue, self._settings))
                self._queue, self._queued = _Queue([], {}), 0
            return self._state


def _merged(earlier: Callable[[], WindowState], queue: _Queue, settings: TcamSettings) -> WindowState:
    cells, share = earlier()
    parts = [cells, *queue.batches]
    cells = Cells.concatenate(parts)
    wanted = cells.are_rated()
    if share < _EVERYONE:
        wanted &= _lots(cells.user) < share
    if queue.forgotten:
        wanted &= ~_are_forgotten(cells.user, np.cumsum([part.size for part in parts]), queue.forgotten)
    cells = _latest_intervals(_keep(cells, wanted).merged(), settings.window)
    return _sampled(cells, share, settings.window_cells)


def _are_forgotten(users: np.ndarray, part_ends: np.ndarray, forgotten: dict[int, int]) -> np.ndarray:
    ends = np.append(part_ends[list(forgotten.values())], 0)
    whose = positions(users, np.fromiter(forgotten, np.uint64))
    are_forgotten: np.ndarray = np.arange(len(users)) < ends[whose]
    return are_forgotten


def _sampled(cells: Cells, share: float, bound: int) -> WindowState:
    if cells.size > bound:
        cells = _latest_of_each_user(cells, bound // _LEAST_USERS)
    lots = _lots(cells.user)
    of_users, most_users = lots[number(cells.user)[1]], int(_USERS_PER_CELL * bound)
    fitting = min(_share_that_fits(lots, bound), _share_that_fits(of_users, most_users))
    if fitting < _EVERYONE:
        return WindowState(_keep(cells, lots < fitting), fitting)
    is_roomy = cells.size < bound / 2 and len(of_users) < most_users / 2
    return WindowState(cells, min(_EVERYONE, 1.25 * share) if is_roomy else share)


def _share_that_fits(lots: np.ndarray, bound: int) -> float:
    room = int(_ROOMY * bound)
    return float(np.partition(lots, room)[room]) if len(lots) > bound else _EVERYONE


def _lots(users: np.ndarray) -> np.ndarray:
    """A fixed draw from 0 to 1 for each user, the same in every worker."""
    lots: np.ndarray = scramble(users) / 2.0**64
    return lots


def _keep(cells: Cells, wanted: np.ndarray) -> Cells:
    return cells if wanted.all() else cells.take(np.flatnonzero(wanted))


def _latest_intervals(cells: Cells, count: int) -> Cells:
    """Only intervals with events count, so a pause in the stream does not empty the window."""
    intervals = np.sort(cells.interval[number(cells.interval)[1]])
    return _keep(cells, cells.interval >= intervals[-count]) if len(intervals) > count else cells


def _latest_of_each_user(cells: Cells, count: int) -> Cells:
    user, _ = number(cells.user)
    order = grouping_order(user)
    later_cells = np.empty(cells.size, np.int64)
    later_cells[order] = np.bincount(user).cumsum()[user[order]] - 1 - np.arange(cells.size)
    return _keep(cells, later_cells < count)
