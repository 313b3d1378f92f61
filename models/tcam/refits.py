"""When to refit, and on what."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.tcam.cuboid import Cells
from models.tcam.job import RefitJob
from models.tcam.settings import TcamSettings, Variant
from models.tcam.themes import Themes
from models.tcam.weighting import Audience
from models.tcam.window import Window, WindowState

FIRST_FIT_EVENTS = 20

CountAudience = Callable[[np.ndarray, np.ndarray], Audience]
"""From the item key and the interval of each cell; zero where a count is not known."""


class RefitState(NamedTuple):
    window: WindowState = WindowState()
    now: int = 0
    events: int = 0
    refit_time: int = 0
    refit_events: int = 0
    refit_cells: int = 0


class Refits:
    """A refit waits for `refit_period` and for `refit_share` of the window in new events.

    The share bounds the cost per event on a slow stream, and the period the cost per second on a fast
    one. While the stream is young, a refit also comes whenever its events have doubled.
    """

    def __init__(
        self, settings: TcamSettings, variant: Variant, seed: int, state: RefitState | None = None
    ) -> None:
        self._settings, self._variant, self._seed = settings, variant, seed
        window, self._now, self._events, self._refit_time, self._refit_events, self._refit_cells = (
            state or RefitState()
        )
        self._window = Window(settings, window)

    def add(
        self, users: np.ndarray, times: np.ndarray, items: np.ndarray, weights: np.ndarray, now: int
    ) -> None:
        """Events, by their users' and items' keys. None counts as later than the stream's time, `now`."""
        intervals = np.minimum(times, now) // self._settings.interval
        self._window.add(Cells.of_events(users, intervals, items, weights))
        self._now = int(now)
        self._events += len(users)

    def forget(self, user: int) -> None:
        self._window.forget(int(user) % 2**64)

    @property
    def due(self) -> bool:
        new_events = self._events - self._refit_events
        if new_events < FIRST_FIT_EVENTS:
            return False
        waited = abs(self._now - self._refit_time) >= self._settings.refit_period
        enough = new_events >= self._settings.refit_share * self._refit_cells
        return (waited and enough) or new_events >= self._refit_events

    def begin_job(
        self, previous: Themes, count_audience: CountAudience | None = None
    ) -> Callable[[], RefitJob]:
        """Quick. What it returns does the rest, in any thread."""
        window, latest = self._window.seal(), self._now // self._settings.interval + 1
        self._refit_time, self._refit_events = self._now, self._events

        def job() -> RefitJob:
            cells = window().cells
            # They came while a wrong clock held the stream's time, and would pass for the running interval.
            if (too_late := cells.interval > latest).any():
                cells = cells.take(~too_late)
            self._refit_cells = cells.size
            audience = None
            if count_audience and self._variant.weighted:
                audience = count_audience(cells.item, cells.interval)
            return RefitJob(cells, self._settings, self._variant, self._seed, previous, audience)

        return job

    def begin_state(self) -> Callable[[], RefitState]:
        """Quick. What it returns does the rest, in any thread."""
        window = self._window.seal()
        schedule = self._now, self._events, self._refit_time, self._refit_events, self._refit_cells
        return lambda: RefitState(window(), *schedule)
