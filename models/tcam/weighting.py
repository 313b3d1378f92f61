"""The item weighting of W-ITCAM and W-TTCAM (Eq. 17 to 20), which favours rare and bursting items."""

from typing import NamedTuple

import numpy as np

from models.numbering import number, scramble
from models.tcam.cuboid import Cells


class Audience(NamedTuple):
    """Numbers of distinct users, for each cell."""

    item_in_interval: np.ndarray
    """N_t(v)"""
    in_interval: np.ndarray
    """N_t"""
    item_overall: np.ndarray
    """N(v)"""
    overall: int
    """N"""


def audience_within(cells: Cells) -> Audience:
    """The audiences that merged cells show by themselves."""
    intervals = cells.interval.view(np.uint64)
    return Audience(
        item_in_interval=_users_sharing(scramble(cells.item) + intervals, cells.user),
        in_interval=_users_sharing(intervals, cells.user),
        item_overall=_users_sharing(cells.item, cells.user),
        overall=len(number(cells.user)[1]),
    )


def larger_audience(first: Audience, second: Audience) -> Audience:
    """A worker's counts cover users whom the window left out, and the window items which they dropped."""
    return Audience._make(np.maximum(*pair) for pair in zip(first, second, strict=True))  # type: ignore[call-overload]


def item_weights(audience: Audience) -> np.ndarray:
    """w(v, t) of Eq. 19."""
    # An item that everyone has used would weigh nothing, and with one user that is every item.
    rarity = np.maximum(audience.overall, audience.item_overall + 0.5) / audience.item_overall
    inverse_user_frequency = np.log(rarity)
    bursty_degree = audience.item_in_interval / audience.in_interval * rarity
    weights: np.ndarray = inverse_user_frequency * bursty_degree
    return weights


def _users_sharing(groups: np.ndarray, users: np.ndarray) -> np.ndarray:
    group, _ = number(groups)
    _, visits = number(scramble(users) + group.astype(np.uint64))
    counts: np.ndarray = np.bincount(group[visits])[group]
    return counts
