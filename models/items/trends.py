"""Decayed counts of distinct users, and a board of the top items for each half-life."""

import numpy as np

from models.compiled import Record, kernel
from models.items.records import BOARD_SIZE, HALF_LIVES, LONG_TREND, TRENDS, USE_TRENDS

RATES = 1 / HALF_LIVES
BURSTING = 3.0
"""An item is bursting when its share of recent use is this many times its usual share."""
_USERS_IN_A_BURST = 2.5
# Keeps board scores above zero, the score of an empty place.
_LIFT = 200.0


@kernel
def count_trends(public: Record, item: Record, use: Record, time: int) -> None:
    """A user's use tops their part of the count up to one, so repeating an item cannot push it."""
    for trend in range(TRENDS):
        weight = np.float32(use.new_to_user)
        if trend < USE_TRENDS and not use.new_to_user:
            weight = np.float32(1) - fade(use.gap, RATES[trend])
        _add(item.recent, trend, time, weight)
        _add(public.recent, trend, time, weight)
    item.recent.time = max(item.recent.time, time)
    public.recent.time = max(public.recent.time, time)


@kernel
def promote(items: np.ndarray, public: Record, slot: int) -> None:
    """Give an item that has just been counted its place on each board that it has reached."""
    item = items[slot]
    for trend in range(TRENDS):
        # A log count against a fixed epoch: time passing does not change the order.
        count = item.recent.counts[trend] + np.float32(1e-30)
        score = _LIFT + np.log2(count) + item.recent.time * RATES[trend]
        place = np.int64(item.board_places[trend])
        if public.boards[trend, place] == slot:
            public.board_scores[trend, place] = score
        elif score > public.board_floors[trend]:
            place = _lowest_place(public, trend)
            public.board_floors[trend] = public.board_scores[trend, place]
            if score > public.board_floors[trend]:
                public.boards[trend, place], public.board_scores[trend, place] = slot, score
                item.board_places[trend] = place


@kernel
def is_on_a_board(public: Record, item: Record, slot: int) -> bool:
    found = False
    for trend in range(TRENDS):
        found |= public.boards[trend, item.board_places[trend]] == slot
    return found


@kernel
def burstiness(public: Record, item: Record) -> float:
    """The item's largest share of a short trend over its share of the long one.

    One or two users are no burst: a trend in which it has so few counts as 1 at most.
    """
    age = np.float32(public.recent.time - item.recent.time)
    usual = item.recent.counts[LONG_TREND] * fade(age, RATES[LONG_TREND])
    usual_share = (usual + 1e-9) / (public.recent.counts[LONG_TREND] + 1e-9)
    largest = 0.0
    for trend in range(LONG_TREND):
        count = item.recent.counts[trend] * fade(age, RATES[trend])
        ratio = count / (public.recent.counts[trend] + 1e-9) / usual_share
        largest = max(largest, ratio if count >= _USERS_IN_A_BURST else min(ratio, 1.0))
    return largest


@kernel
def fade(seconds: np.float32, rate: float) -> np.float32:
    """What is left of one after so many seconds, at `rate` halvings a second."""
    return np.exp2(max(np.float32(-seconds * rate), np.float32(-60)))  # type: ignore[no-any-return]


@kernel
def _add(decayed: Record, trend: int, time: int, weight: np.float32) -> None:
    kept = fade(np.float32(abs(time - decayed.time)), RATES[trend])
    count = decayed.counts[trend]
    decayed.counts[trend] = count * kept + weight if time >= decayed.time else count + weight * kept


@kernel
def _lowest_place(public: Record, trend: int) -> int:
    lowest, least = 0, np.inf
    for place in range(BOARD_SIZE):
        if public.board_scores[trend, place] < least:
            lowest, least = place, public.board_scores[trend, place]
    return lowest
