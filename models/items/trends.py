"""Decayed counts of distinct users, and a board of the top items for each half-life."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.items.records import BOARD_SIZE, HALF_LIVES, LONG_TREND, TRENDS, USE_TRENDS

RATES = 1 / HALF_LIVES
BURSTING = 3.0
"""An item is bursting when it has this many times the recent users that its usual share predicts."""
_BY_CHANCE = 2.0
_RENEWAL = 3
# Keeps board scores above zero, the score of an empty place.
_LIFT = 200.0


@kernel
def count_trends(public: Record, item: Record, use: Record, time: int) -> None:
    """A repeat counts only as far as the user's last use has faded: nobody counts as more than `_RENEWAL`."""
    for trend in range(TRENDS):
        weight = np.float32(use.new_to_user if trend < TRENDS - 1 else use.in_first_post)
        if trend < USE_TRENDS and not use.new_to_user:
            weight = np.float32(1) - fade(use.gap, _RENEWAL * RATES[trend])
        _add(item.recent, trend, time, weight)
        _add(public.recent, trend, time, weight)
    item.recent.time = max(item.recent.time, time)
    public.recent.time = max(public.recent.time, time)


@kernel
def promote(items: np.ndarray, public: Record, slot: int) -> None:
    """Give an item that has just been counted its place on each board that it has reached."""
    item = items[slot]
    for trend in range(TRENDS):
        score = board_score(item, trend)
        place = integer(item.board_places[trend])
        if public.boards[trend, place] == slot:
            public.board_scores[trend, place] = score
        elif score > public.board_floors[trend]:
            place = _lowest_place(public, trend)
            public.board_floors[trend] = public.board_scores[trend, place]
            if score > public.board_floors[trend]:
                public.boards[trend, place], public.board_scores[trend, place] = slot, score
                item.board_places[trend] = place


@kernel
def board_score(item: Record, trend: int) -> float:
    """A log count against a fixed epoch, so that time passing does not change the order."""
    count = item.recent.counts[trend] + np.float32(1e-30)
    return float(_LIFT + np.log2(count) + item.recent.time * RATES[trend])


@kernel
def is_trending(public: Record, item: Record, slot: int) -> bool:
    """It is on a board, and not merely because nothing has come to take its place."""
    age = np.float32(public.recent.time - item.recent.time)
    for trend in range(TRENDS):
        is_on_board = public.boards[trend, item.board_places[trend]] == slot
        if is_on_board and item.recent.counts[trend] * fade(age, RATES[trend]) >= 1:
            return True
    return False


@kernel
def usual_share(public: Record, item: Record) -> float:
    kept = fade(np.float32(public.recent.time - item.recent.time), RATES[LONG_TREND])
    return float(item.recent.counts[LONG_TREND] * kept / (public.recent.counts[LONG_TREND] + 1e-9))


@kernel
def burstiness(public: Record, item: Record) -> float:
    """The item's count in a short trend over what its share of the long one predicts; the largest of those.

    A few users are added to both, because so many may come by chance.
    """
    age = np.float32(public.recent.time - item.recent.time)
    share, largest = usual_share(public, item), 0.0
    for trend in range(LONG_TREND):
        count = item.recent.counts[trend] * fade(age, RATES[trend])
        largest = max(largest, (count + _BY_CHANCE) / (share * public.recent.counts[trend] + _BY_CHANCE))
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
