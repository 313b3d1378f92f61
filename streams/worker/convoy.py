"""In a replay, workers go through the stream one behind another, and each knows what those ahead have seen.

Side by side, they would hear of each other's events only at checkpoints, which a replay puts days apart.
"""

from collections.abc import Collection

import numpy as np

from models.durations import MINUTE

# Posts this close to the present, or to the workers ahead, gain nothing by waiting.
_SLACK = MINUTE
# The median of so many posts says where we are, so neither a trickle nor a wrong date causes a wait.
_SAMPLE_POSTS = 64
# The more that is waiting here, the longer the others are likely to be between checkpoints.
_LEAST_PATIENCE_SECONDS, _MOST_PATIENCE_SECONDS = 0.5, 3.0
_POSTS_PER_SECOND_OF_PATIENCE = 4000
_UNDER_WAY_SECONDS = 1.0


def is_replayed(stream_time: int, now: float) -> bool:
    return stream_time < now - _SLACK


class Convoy:
    """`ahead` are the shards of the workers ahead. One that keeps us waiting is ignored until it reports."""

    def __init__(self, ahead: Collection[int]) -> None:
        self._ahead = ahead
        self._reached = dict.fromkeys(ahead, 0)
        self._awaited: set[int] = set()
        self._latest_times = np.zeros(_SAMPLE_POSTS, np.int64)
        self._needed = self._approached_at = 0.0

    def report(self, reached: dict[int, int]) -> None:
        """The stream times up to which these shards' updates have come."""
        self._reached |= {shard: reached[shard] for shard in self._ahead if shard in reached}

    def approach(self, times: np.ndarray, now: float) -> None:
        """Posts of these times come next. Shards that the last posts awaited in vain are ignored now."""
        if self._ahead:
            for shard in self._overdue():
                del self._reached[shard]
            self._awaited = set(self._reached)
            self._latest_times = np.append(self._latest_times, times[-_SAMPLE_POSTS:])[-_SAMPLE_POSTS:]
            place = np.sort(self._latest_times)[_SAMPLE_POSTS // 2]
            self._needed, self._approached_at = place - _SLACK if is_replayed(place, now) else 0, now

    def is_clear(self, lag: int, now: float) -> bool:
        """Whether to go on with those posts."""
        patience = min(_LEAST_PATIENCE_SECONDS + lag / _POSTS_PER_SECOND_OF_PATIENCE, _MOST_PATIENCE_SECONDS)
        is_worth_waiting = 0 <= now - self._approached_at < patience
        return not is_worth_waiting or not self._overdue()

    def is_under_way(self, now: float) -> bool:
        """Replayed posts have just come, so more are likely to, though none may be known of yet."""
        return self._needed > 0 and 0 <= now - self._approached_at < _UNDER_WAY_SECONDS

    def _overdue(self) -> list[int]:
        return [shard for shard in self._awaited if self._reached[shard] < self._needed]
