"""What the network keeps getting wrong about an item, remembered with the item.

Features cannot tell that a tag is busy because of bots, appeals to newcomers only, or belongs to Thursdays.
An item's `leaning` is multiplied with the post's `occasion` and added to the score, and learns from the
lessons' errors.
"""

import numpy as np

from models.compiled import Record, kernel
from models.durations import DAY
from models.lanes import load, store, total

_PACE = np.float32(0.1)
_FADE = np.float32(0.02)
_NEGLIGIBLE = np.float32(0.002)
# Where each part of an occasion begins.
_ALWAYS, _NEW_USER, _TIME_OF_DAY, _WEEKDAY = 0, 1, 2, 8
_PARTS_OF_DAY = _WEEKDAY - _TIME_OF_DAY
_CALENDAR_WEIGHT = 0.7
_OWN_WEIGHT = np.float32(0.5)


@kernel
def lean(pool: Record, items: np.ndarray, user: Record, time: int) -> None:
    store(pool.occasion, 0, 0)
    pool.occasion[_ALWAYS], pool.occasion[_NEW_USER] = 1, user.events == 0
    pool.occasion[_TIME_OF_DAY + time % DAY * _PARTS_OF_DAY // DAY] = _CALENDAR_WEIGHT
    pool.occasion[_WEEKDAY + time // DAY % 7] = _CALENDAR_WEIGHT
    occasion = load(pool.occasion, 0)
    for at in range(pool.count):
        pool.affinities[at] = total(occasion * load(items[pool.slots[at]].leaning, 0)) * _weight(pool, at)


@kernel
def learn_leanings(pool: Record, items: np.ndarray) -> None:
    for at in range(pool.count):
        error = pool.errors[at] * _weight(pool, at)
        # The item may have been dropped since the lesson began.
        if abs(error) > _NEGLIGIBLE and items[pool.slots[at]].events:
            leaning = items[pool.slots[at]].leaning
            kept = load(leaning, 0) * (1 - _FADE * abs(error))
            store(leaning, 0, kept - load(pool.occasion, 0) * (error * _PACE))


@kernel
def _weight(pool: Record, at: int) -> np.float32:
    """Of a user's own items, their habits say more."""
    return _OWN_WEIGHT if at < pool.own_count else np.float32(1)
