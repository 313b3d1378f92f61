"""What the network keeps getting wrong about an item, remembered with the item.

Features cannot tell that a tag is busy because of bots, or appeals to newcomers only. An item's `leaning` is
multiplied with the user's `outlook` and added to the score, and learns from the lessons' errors. The user's
own items have no need of it.
"""

import numpy as np

from models.blend.peers import direction_of
from models.compiled import Record, kernel
from models.lanes import load, store, total

_PACE = np.float32(0.1)
_FADE = np.float32(0.05)
_NEGLIGIBLE = np.float32(0.002)


@kernel
def lean(pool: Record, items: np.ndarray, user: Record) -> None:
    """The outlook is the user's taste, but for a lane that is true of everyone and one of new users."""
    store(pool.outlook, 0, direction_of(user) * np.float32(user.events > 0))
    pool.outlook[0], pool.outlook[1] = 1, user.events == 0
    outlook = load(pool.outlook, 0)
    for at in range(pool.own_count):
        pool.affinities[at] = 0
    for at in range(pool.own_count, pool.count):
        pool.affinities[at] = total(outlook * load(items[pool.slots[at]].leaning, 0))


@kernel
def learn_leanings(pool: Record, items: np.ndarray, errors: np.ndarray) -> None:
    for at in range(pool.own_count, pool.count):
        if abs(errors[at]) > _NEGLIGIBLE:
            leaning = items[pool.slots[at]].leaning
            kept = load(leaning, 0) * (1 - _FADE * abs(errors[at]))
            store(leaning, 0, kept - load(pool.outlook, 0) * (errors[at] * _PACE))
