"""The competitive hinge step of Figure 2. W is a user's `factors`, and H an item's."""

import numpy as np

from models.compiled import Record, kernel
from models.keys import chance, draw
from models.lanes import WIDTH, Lanes, larger, load, smaller, spread, store, total

_START_SCALE = 0.2
# Far above what learning reaches; with it, no setting or stream can make a factor overflow.
_LARGEST_FACTOR = 8.0


@kernel
def start_factors(factors: np.ndarray, key: int) -> None:
    """Small, random and the same on every worker."""
    for at in range(WIDTH):
        factors[at] = _START_SCALE * (chance(draw(key, at)) - 0.5)


@kernel
def rate(user: Record, item: Record) -> np.float32:
    """R̂_ui = W_u · H_i"""
    return total(load(user.factors, 0) * load(item.factors, 0))  # type: ignore[no-any-return]


@kernel
def hinge_step(
    user: Record, items: np.ndarray, positive: int, negatives: np.ndarray, step: float, shrinkage: float
) -> None:
    """Move the positive item's rating towards being 1 above the negatives' mean.

    The figure takes the whole step from every negative. The gradient of its loss shares it among them, as
    here. Slot 0 as the positive stands for taking nothing, which rates zero.
    """
    user_factors, liked = load(user.factors, 0), load(items[positive].factors, 0)
    share, rivals = np.float32(1 / len(negatives)), spread(0)
    for slot in negatives:
        rivals += load(items[slot].factors, 0) * share
    pull = step * max(0, 1 - total(user_factors * (liked - rivals)))
    kept = 1 - step * shrinkage

    _set(user.factors, kept * user_factors + pull * (liked - rivals))
    if positive:
        _set(items[positive].factors, kept * liked + pull * user_factors)
    for slot in negatives:
        _set(items[slot].factors, kept * load(items[slot].factors, 0) - pull * share * user_factors)


@kernel
def _set(factors: np.ndarray, value: Lanes) -> None:
    store(factors, 0, larger(smaller(value, _LARGEST_FACTOR), -_LARGEST_FACTOR))
