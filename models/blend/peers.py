"""Who uses an item just now, and who is like them.

A user's `taste` is drawn towards the audiences of their items, and an item's `audience` towards the tastes of
its latest users. Tastes start at random, and what this settles on is the stream's main divisions. Unlike
TeRec's factors, an audience means something from an item's first user on.
"""

import numpy as np

from models.compiled import Record, kernel
from models.durations import DAY
from models.items.trends import fade
from models.lanes import Lanes, load, store, total

_AUDIENCE_MEMORY = 20
_TASTE_FADE = 0.02
_MEAN_FADE = 0.005
# A little of the item's own factors keeps tastes from all becoming the same.
_OWN_PART = 0.1


@kernel
def meet(user: Record, item: Record, public: Record, use: Record) -> None:
    weight = np.float32(1) - fade(use.gap, 1 / DAY)
    taste, audience, mean = direction_of(user), load(item.audience, 0), load(public.mean_taste, 0)
    store(public.mean_taste, 0, mean + (taste - mean) * (weight * _MEAN_FADE))
    store(
        item.audience,
        0,
        audience + (taste - mean - audience) * (weight / min(item.users + 1, _AUDIENCE_MEMORY)),
    )
    met = audience + load(item.factors, 0) * _OWN_PART
    store(user.taste, 0, load(user.taste, 0) * (1 - weight * _TASTE_FADE) + met * weight)


@kernel
def direction_of(user: Record) -> Lanes:
    taste = load(user.taste, 0)
    return taste * (1 / np.sqrt(total(taste * taste) + np.float32(1e-9)))
