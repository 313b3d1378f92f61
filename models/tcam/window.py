"""The cells that refits read: those of the latest intervals, from a sample of users if they are many."""

from typing import NamedTuple

import numpy as np

from models.tcam.cuboid import NO_CELLS, Cells
from models.tcam.numbering import grouping_order, number, positions, scramble
from models.tcam.settings import TcamSettings

_EVERYONE = 1.0
# A full window is thinned to this share of its bound, so that it is not thinned again at once.
_ROOMY = 0.9
_LEAST_USERS = 100


class WindowState(NamedTuple):
    cells: Cells = NO_CELLS
    sampled_share: float = _EVERYONE


class Window:
    def __init__(self, settings: TcamSettings, state: WindowState) -> None:
        self._settings = settings
        self._cells, self._sampled_share = state
        self._arrivals: list[Cells] = []
        self._arrived = 0
        self._forgotten: dict[int, int] = {}

    def add(self, events: Cells) -> None:
        if self._sampled_share < _EVERYONE:
            events = events.take(_lots(events.user) < self._sampled_share)
        self._arrivals.append(events)
        # Each batch counts for some rows, since small batches take more memory than their rows do.
        self._arrived += events.size + 20
        if self._arrived > self._settings.window_cells:
            self._tidy()

    def forget(self, user: int) -> None:
        """Drop what the user has done so far. It is gone before anything reads or stores the window."""
        self._forgotten[user] = len(self._arrivals)
        self.add(NO_CELLS)

    def cells(self) -> Cells:
        if self._arrivals or self._cells.size > self._settings.window_cells:
            self._tidy()
        return self._cells

    def state(self) -> WindowState:
        """Its arrays are never written to, so it needs no copy."""
        return WindowState(self.cells(), self._sampled_share)

    def _tidy(self) -> None:
        cells = Cells.concatenate([self._cells, *self._arrivals])
        cells = _keep(cells, cells.are_rated() & ~self._is_forgotten(cells.user))
        cells = _latest_intervals(cells.merged(), self._settings.window)
        self._cells = self._sample(cells)
        self._arrivals, self._arrived, self._forgotten = [], 0, {}

    def _is_forgotten(self, users: np.ndarray) -> np.ndarray:
        if not self._forgotten:
            return np.zeros(len(users), bool)
        batch_ends = np.cumsum([self._cells.size, *(batch.size for batch in self._arrivals)])
        ends = np.append(batch_ends[list(self._forgotten.values())], 0)
        whose = positions(users, np.fromiter(self._forgotten, np.uint64))
        forgotten: np.ndarray = np.arange(len(users)) < ends[whose]
        return forgotten

    def _sample(self, cells: Cells) -> Cells:
        bound = self._settings.window_cells
        if cells.size > bound:
            cells = _latest_of_each_user(cells, bound // _LEAST_USERS)
        if cells.size > bound:
            lots, room = _lots(cells.user), int(_ROOMY * bound)
            self._sampled_share = float(np.partition(lots, room)[room])
            return cells.take(lots < self._sampled_share)
        if cells.size < bound / 2:
            self._sampled_share = min(_EVERYONE, 1.25 * self._sampled_share)
        return cells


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
