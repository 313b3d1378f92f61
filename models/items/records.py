"""The item side's memory. An item lives in a numbered slot; slot 0 stands for no item."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from models.compiled import Record
from models.durations import DAY, HOUR, MINUTE
from models.items.clock import CLOCK
from models.lanes import WIDTH

HALF_LIVES = np.array(
    [15 * MINUTE, 4 * HOUR, 2 * DAY, 30 * DAY, 4 * HOUR, 7 * DAY, 200 * DAY, 2 * DAY], float
)
"""Of the trends. The first `USE_TRENDS` count all users of an item, the next those to whom it was new, and
the last those for whom it was in their first post."""
TRENDS = len(HALF_LIVES)
USE_TRENDS = 4
LONG_TREND = 3
BOARD_SIZE = 32
TREND_USERS = 2
"""One user's item is no trend."""
SUCCESSORS = 2 * WIDTH
PREDECESSORS = 3
LATEST_USES = 1024

DECAYED = np.dtype([("time", "i8"), ("counts", "f4", TRENDS)])
"""A count for each half-life, as of `time`."""

ITEM = np.dtype(
    [
        ("key", "i8"),
        ("recent", DECAYED),
        ("first_time", "i8"),
        ("users", "u4"),
        ("uses", "f4"),
        ("factors", "f4", WIDTH),
        ("audience", "f4", WIDTH),
        ("leaning", "f4", WIDTH),
        ("successors", "i4", SUCCESSORS),
        ("successor_weights", "f4", SUCCESSORS),
        ("events", "i8"),
        ("board_places", "u1", TRENDS),
        ("blocked", "u1"),
        ("padding", "u1", 47),
    ]
)
"""What ranking reads comes first, in four cache lines; an odd number in all spreads items over the caches'
sets. `events` is exact, and `uses` leaves out echoes."""

PUBLIC = np.dtype(
    [
        ("clock", CLOCK),
        ("recent", DECAYED),
        ("board_scores", "f8", (TRENDS, BOARD_SIZE)),
        ("board_floors", "f8", TRENDS),
        ("boards", "i4", (TRENDS, BOARD_SIZE)),
        ("latest", "i4", LATEST_USES),
        ("uses", "i8"),
        ("users", "i8"),
        ("births", "i8"),
        ("chances_to_repeat", "i8"),
        ("repeats", "i8"),
        ("interval_cells", "i8"),
        ("end", "i8"),
        ("mean_taste", "f4", WIDTH),
    ]
)
"""All traffic together: its decayed counts, the top items of each trend, and a ring of the latest uses.
No slot from `end` on has ever held an item."""

INTERVAL_CELL = np.dtype([("key", "i8"), ("interval", "u4"), ("users", "u4"), ("events", "i8")])

USE = np.dtype(
    [
        ("user", "i8"),
        ("time", "u4"),
        ("slot", "i4"),
        ("predecessors", "i4", PREDECESSORS),
        ("gap", "f4"),
        ("rating", "f4"),
        ("row", "i4"),
        ("shard", "u2"),
        ("new_to_user", "u1"),
        ("new_in_interval", "u1"),
        ("user_is_new", "u1"),
        ("in_first_post", "u1"),
        ("user_new_in_interval", "u1"),
        ("could_repeat", "u1"),
        ("echo", "u1"),
        ("in_history", "u1"),
    ],
    align=True,
)
"""One event, with all that its user's shard knows and the item side needs. `gap` is the time since that
user last used the item, and `new_to_user` is never set for one who was once forgotten.
An `echo` repeats it yet again within a short time: it teaches nothing."""


class Withheld(IntEnum):
    NO = 0
    FROM_OTHERS = 1
    """It has too few users to be shown to anyone who has not used it."""
    FROM_ALL = 2
    """It is blocked, or has no events yet."""


class Catalog(NamedTuple):
    items: np.ndarray
    by_key: np.ndarray
    """Slots, in a hash table by key."""
    withheld: np.ndarray
    warmth: np.ndarray
    """Each slot's score on the long trend, kept apart so that all of them can be compared quickly."""
    intervals: np.ndarray
    public: Record
    min_users: int
    interval: float
