"""The candidates for a list. What may not be offered never enters the pool, so filters precede the cut."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.items.index import find_slot
from models.items.records import BOARD_SIZE, LATEST_USES, TREND_USERS, TRENDS, Withheld
from models.prefetching import CACHE_LINE, prefetch, prefetch_record
from models.ranking.records import BARRED, LEADS, MOST_CANDIDATES, Request
from models.terec.steps import rate
from models.users.earlier import surely_used_earlier
from models.users.history import slot_of_entry
from models.users.records import WEEKS, Section

_SUCCESSORS_OFFERED = np.array([32, 16, 16, 8, 8, 8, 4, 4])
_LATEST_RATED = 24
_LATEST_FOR_NEWBORN = 48
_NEWBORN = 3
_FILLERS = 512
_ROUNDING = 1e-3


@kernel
def offer(pool: Record, places: np.ndarray, withheld: np.ndarray, slots: np.ndarray) -> None:
    """Written without a branch, which would be a coin toss for the processor."""
    count = pool.count
    for slot in slots[: MOST_CANDIDATES - count]:
        place = places[np.uint32(slot)]
        is_taken = (place == 0) & (withheld[np.uint32(slot)] == Withheld.NO)
        pool.slots[np.uint64(count)] = slot
        count += is_taken
        places[np.uint32(slot)] = count if is_taken else place
    pool.count = count


@kernel
def bar_hidden(
    pool: Record, places: np.ndarray, items: np.ndarray, index: np.ndarray, keys: np.ndarray
) -> None:
    for key in keys:
        _bar(pool, places, find_slot(items, index, key))


@kernel
def offer_history(
    pool: Record, places: np.ndarray, withheld: np.ndarray, items: np.ndarray, index: np.ndarray, user: Record
) -> None:
    """Newest first."""
    length = integer(user.lengths[Section.HISTORY])
    for place in range(length):
        prefetch_record(items, integer(user.history[place].slot), CACHE_LINE)
    for back in range(length):
        entry = user.history[length - 1 - back]
        slot = slot_of_entry(entry, items, index)
        pool.liked[back], pool.liking[back] = slot, np.sqrt(entry.habit.counts[WEEKS])
        if back < LEADS:
            prefetch(items[slot].successors)
            prefetch(items[slot].successor_weights)
        if pool.only_new:
            _bar(pool, places, slot)
        elif not places[slot] and withheld[slot] != Withheld.FROM_ALL:
            pool.slots[pool.count], pool.entries[pool.count] = slot, length - 1 - back
            pool.count += 1
            places[slot] = pool.count
    pool.liked_count, pool.own_count = length, pool.count


@kernel
def offer_trends(pool: Record, places: np.ndarray, withheld: np.ndarray, public: Record) -> None:
    for trend in range(TRENDS):
        offer(pool, places, withheld, public.boards[trend])


@kernel
def offer_leading_trends(pool: Record, places: np.ndarray, withheld: np.ndarray, public: Record) -> None:
    """Those that score above their board's mean. The others hardly ever make a short list."""
    for trend in range(TRENDS):
        scores, mean, count = public.board_scores[trend], 0.0, 0
        for place in range(BOARD_SIZE):
            mean += scores[place] / BOARD_SIZE
        for place in range(BOARD_SIZE):
            pool.best[np.uint64(count)] = public.boards[trend, place]
            count += scores[place] > mean - _ROUNDING
        offer(pool, places, withheld, pool.best[:count])


@kernel
def offer_newborn(
    pool: Record, places: np.ndarray, withheld: np.ndarray, items: np.ndarray, public: Record
) -> None:
    """Only a few of the latest items that have one user: anybody can make up as many as they like."""
    count = 0
    for back in range(min(public.uses, _LATEST_FOR_NEWBORN)):
        slot = _latest(public, back)
        pool.best[count] = slot
        count += items[slot].users < TREND_USERS and not places[slot]
        if count == _NEWBORN:
            break
    offer(pool, places, withheld, pool.best[:count])


@kernel
def offer_successors(pool: Record, places: np.ndarray, withheld: np.ndarray, items: np.ndarray) -> None:
    for back in range(min(pool.liked_count, LEADS)):
        offer(pool, places, withheld, items[pool.liked[back]].successors[: _SUCCESSORS_OFFERED[back]])


@kernel
def offer_highly_rated(
    pool: Record,
    places: np.ndarray,
    withheld: np.ndarray,
    items: np.ndarray,
    public: Record,
    user: Record,
    count: int,
) -> None:
    """Of each few of the latest uses, the one that TeRec rates highest for this user."""
    for group in range(count):
        best, best_rating = 0, np.float32(-np.inf)
        for back in range(group, min(public.uses, _LATEST_RATED), count):
            slot = _latest(public, back)
            rating = rate(user, items[slot])
            is_better = (rating > best_rating) & (places[slot] == 0) & (items[slot].users >= TREND_USERS)
            best, best_rating = slot if is_better else best, rating if is_better else best_rating
        pool.best[group] = best
    offer(pool, places, withheld, pool.best[:count])


@kernel
def offer_latest(pool: Record, places: np.ndarray, withheld: np.ndarray, public: Record, count: int) -> None:
    for back in range(min(public.uses, count)):
        pool.best[back] = _latest(public, back)
    offer(pool, places, withheld, pool.best[: min(public.uses, count)])


@kernel
def bar_earlier(
    pool: Record, places: np.ndarray, items: np.ndarray, user: Record, shelf: Record, first: int
) -> None:
    """When only new items are wanted, remove candidates that were used before the history begins."""
    if pool.only_new and user.lengths[Section.EARLIER]:
        kept = first
        for slot in pool.slots[first : pool.count]:
            pool.slots[kept] = slot
            is_new = not surely_used_earlier(user, shelf, items[slot].key)
            kept += is_new
            places[slot] = kept * is_new
        pool.count = kept


@kernel
def bar_used(
    pool: Record, places: np.ndarray, items: np.ndarray, user: Record, shelf: Record, slots: np.ndarray
) -> bool:
    """Those of the slots that were used before the history begins. Returns whether there were any."""
    before = pool.barred_count
    for slot in slots[: len(pool.barred) - before]:
        if places[slot] != BARRED and surely_used_earlier(user, shelf, items[slot].key):
            _bar(pool, places, integer(slot))
    return bool(pool.barred_count > before)


@kernel
def fill_up(
    pool: Record,
    places: np.ndarray,
    request: Request,
    items: np.ndarray,
    public: Record,
    user: Record,
    shelf: Record,
) -> None:
    """While the pool is short of k, offer the latest items, and then any."""
    for start in range(-_FILLERS, public.end, _FILLERS):
        if pool.count >= request.k:
            break
        first = pool.count
        if start < 0:
            offer_latest(pool, places, request.withheld, public, _FILLERS)
        else:
            for at in range(_FILLERS):
                pool.best[at] = start + at
            offer(pool, places, request.withheld, pool.best[: min(_FILLERS, public.end - start)])
        bar_earlier(pool, places, items, user, shelf, first)


@kernel
def ration_newborn(pool: Record, places: np.ndarray, items: np.ndarray, k: int) -> None:
    """Of others' items that have one user, keep the first few, and more only to make up k candidates."""
    shared = pool.own_count
    for slot in pool.slots[pool.own_count : pool.count]:
        shared += items[slot].users >= TREND_USERS
    kept, room = pool.own_count, max(_NEWBORN, k - shared)
    for slot in pool.slots[pool.own_count : pool.count]:
        is_newborn = items[slot].users < TREND_USERS
        room -= is_newborn
        is_kept = not is_newborn or room >= 0
        pool.slots[kept] = slot
        kept += is_kept
        places[slot] = kept * is_kept
    pool.count = kept


@kernel
def clear_places(pool: Record, places: np.ndarray) -> None:
    for at in range(pool.count):
        places[pool.slots[at]] = 0
    for at in range(pool.barred_count):
        places[pool.barred[at]] = 0


@kernel
def _latest(public: Record, back: int) -> int:
    return integer(public.latest[(public.uses - 1 - back) % LATEST_USES])


@kernel
def _bar(pool: Record, places: np.ndarray, slot: int) -> None:
    places[slot] = BARRED
    pool.barred[pool.barred_count] = slot
    pool.barred_count += 1
