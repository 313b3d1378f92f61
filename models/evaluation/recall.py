"""Top-N recall (TeRec, section 3.2.2), from where each event's item stood in the list made before it."""

from dataclasses import dataclass

import numpy as np

from models.evaluation.stream import Stream

WARM_UP = 5
"""The first of so many parts of the events is only learned."""
_PERIODS = 30
_LEAST_EVENTS_PER_PERIOD = 200
_Z_95 = 1.96


@dataclass(kw_only=True)
class Recall:
    recall: float
    margin: float | None
    """Half of the 95% confidence interval; None with a single user."""
    recall_repeat: float | None
    recall_new: float | None
    recall_at: list[float]
    """For lists of 1 to k items."""
    over_time: list[float]
    """In each of `Scoring.periods`."""


class Scoring:
    """The events that count: those after the warm-up and, if `new`, new to their user."""

    def __init__(self, stream: Stream, new: bool) -> None:
        """Raises ValueError if there are none."""
        events = np.arange(len(stream.is_repeat) // WARM_UP, len(stream.is_repeat))
        self.events = events[~stream.is_repeat[events]] if new else events
        if not len(self.events):
            kind = "event that is new to its user" if new else "event"
            raise ValueError(f"There is no {kind} to score after the first fifth: use a longer file.")
        self._stream = stream
        self._user, self._is_repeat = stream.event_user[self.events], stream.is_repeat[self.events]
        self._period_count = min(_PERIODS, max(len(self.events) // _LEAST_EVENTS_PER_PERIOD, 1))

    @property
    def periods(self) -> list[int]:
        """The middle time of each of some runs of equally many events."""
        runs = np.array_split(self._stream.event_post[self.events], self._period_count)
        return [int(self._stream.time[posts[len(posts) // 2]]) for posts in runs]

    @property
    def repeats(self) -> float:
        return float(self._is_repeat.mean())

    @property
    def ceiling(self) -> float:
        """The share of events whose item somebody had used before. No model can offer the others."""
        item = self._stream.items.values
        highest_before = np.maximum.accumulate(np.r_[-1, item[:-1]])
        return float((item <= highest_before)[self.events].mean())

    def recall(self, places: np.ndarray, k: int) -> Recall:
        """`places` has an entry for every event of the stream."""
        places = places[self.events]
        hits = places < k
        return Recall(
            recall=float(hits.mean()),
            margin=self.margin(hits),
            recall_repeat=_mean(hits[self._is_repeat]),
            recall_new=_mean(hits[~self._is_repeat]),
            recall_at=(np.bincount(places, minlength=k)[:k].cumsum() / len(places)).tolist(),
            over_time=[float(run.mean()) for run in np.array_split(hits, self._period_count)],
        )

    def margin(self, values: np.ndarray) -> float | None:
        """Of the mean of a value per scored event. One user's events are alike, so users are the sample."""
        users = np.count_nonzero(np.bincount(self._user))
        if users < 2:
            return None
        residuals = np.bincount(self._user, values - values.mean())
        return float(_Z_95 * np.sqrt((residuals**2).sum() * users / (users - 1)) / len(values))


def _mean(hits: np.ndarray) -> float | None:
    return float(hits.mean()) if len(hits) else None
