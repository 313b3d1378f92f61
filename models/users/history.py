"""A user's own items: the latest in detail, and earlier ones as no more than having been used."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.durations import DAY, HOUR
from models.items.index import find_slot
from models.items.records import PREDECESSORS
from models.items.trends import fade
from models.users.earlier import note_used, surely_used_earlier, used_earlier
from models.users.records import DAYS, HISTORY, HOURS, OWN_RATES, OWN_TRENDS, YEARS, Section

NEVER = np.float32(1e12)
"""The gap before a first use."""
# A use is an echo once the user's own counts of the item, of the last hour or day, are this high.
_ECHO_IN_AN_HOUR = 4.5
_ECHO_IN_A_DAY = 24.0
_OLDEST_AT_RISK = 32
_ITEMS_BEFORE_REPEATS = 5
_RATE_MEMORY = 50
_GAP_MEMORY = 10
_FIRST_GAP = np.log2(DAY)


@kernel
def has_used(user: Record, key: int) -> bool:
    """Exact until the history is full. After that it is true of some unused items too."""
    if user.lengths[Section.EARLIER]:
        return used_earlier(user, key)
    return _find_entry(user, key) >= 0


@kernel
def slot_of_entry(entry: Record, items: np.ndarray, index: np.ndarray) -> int:
    if items[entry.slot].key != entry.key or not items[entry.slot].users:
        entry.slot = find_slot(items, index, entry.key)
    return integer(entry.slot)


@kernel
def note_visit(user: Record, dated: int, time: int, interval: float) -> None:
    """`usual_gap` is the mean logarithm of the seconds between the user's posts."""
    if user.events and time > user.habit.time:
        gap = np.log2(np.float32(time - user.habit.time))
        user.usual_gap += (gap - user.usual_gap) / min(user.events, _GAP_MEMORY)
    elif not user.events:
        user.usual_gap = _FIRST_GAP
    user.posts = 1 if not user.events else user.posts + (dated != user.last_post)
    if integer(dated / interval) != integer(user.last_post / interval):
        user.run = 0
    user.last_post, user.last_seen = dated, max(user.last_seen, time)


@kernel
def remember(user: Record, shelf: Record, key: int, time: int, interval: float, use: Record) -> None:
    """Make the item the latest of the history, and tell `use` what was known of it before."""
    place = _find_entry(user, key)
    is_new = place < 0 and not surely_used_earlier(user, shelf, key)
    # An item that has left the history was last used before this entry was.
    known = user.history[place if place >= 0 else _OLDEST_AT_RISK].habit
    use.gap = NEVER if is_new else np.float32(max(time - known.time, 0))
    # Or one person could be any number of users, by being forgotten in between.
    use.new_to_user = is_new and not user.forgotten_before
    use.in_history, use.could_repeat = place >= 0, user.lengths[Section.HISTORY] >= _ITEMS_BEFORE_REPEATS
    use.user_is_new, use.in_first_post = user.events == 0, user.posts == 1 and use.new_to_user
    is_in_run = place >= max(user.lengths[Section.HISTORY] - integer(user.run), 0)
    entry = _move_to_end(user, place) if place >= 0 else _append(user, shelf, key)

    # Habits remember only the latest intervals. For backfill that is older, the run stands in.
    use.new_in_interval = _practise(entry.habit, time, interval) and not is_in_run
    use.user_new_in_interval = _practise(user.habit, time, interval) and not user.run
    user.run = min(user.run + (not is_in_run), HISTORY)
    use.echo = _is_echoed(entry.habit) or (place < 0 and use.gap < HOUR)
    entry.slot = use.slot
    entry.count += 1
    user.events += 1
    user.repeat_rate += (np.float32(not is_new) - user.repeat_rate) / min(user.events, _RATE_MEMORY)


@kernel
def note_predecessors(user: Record, items: np.ndarray, index: np.ndarray, use: Record) -> None:
    """The items before the latest, but for those that the user only echoes."""
    for back in range(PREDECESSORS):
        place = user.lengths[Section.HISTORY] - 2 - back
        leads = place >= 0 and not _is_echoed(user.history[place].habit)
        use.predecessors[back] = slot_of_entry(user.history[place], items, index) if leads else 0


@kernel
def _is_echoed(habit: Record) -> bool:
    return bool(habit.counts[HOURS] > _ECHO_IN_AN_HOUR or habit.counts[DAYS] > _ECHO_IN_A_DAY)


@kernel
def _find_entry(user: Record, key: int) -> int:
    for place in range(user.lengths[Section.HISTORY] - 1, -1, -1):
        if user.history[place].key == key:
            return place
    return -1


@kernel
def _practise(habit: Record, time: int, interval: float) -> bool:
    """Count a use, in any order of time. Returns whether it is the first in its interval.

    A late use counts in full for the hour and the day, so that backdating cannot hide an echo.
    """
    gap = time - integer(habit.time)
    for trend in range(OWN_TRENDS):
        kept, count = fade(np.float32(abs(gap)), OWN_RATES[trend]), habit.counts[trend]
        habit.counts[trend] = (
            count * kept + np.float32(1) if gap >= 0 else count + (1 if trend <= DAYS else kept)
        )

    ahead = integer(time / interval) - integer(habit.time / interval)
    habit.time = max(integer(habit.time), time)
    habit.intervals = integer(habit.intervals) << min(max(ahead, 0), 32)
    bit = 1 << min(max(-ahead, 0), 32)
    is_first = not habit.intervals & bit
    habit.intervals |= bit
    return is_first


@kernel
def _move_to_end(user: Record, place: int) -> Record:
    """The array has one place more than the longest history, which holds the entry meanwhile."""
    last = user.lengths[Section.HISTORY] - 1
    user.history[HISTORY] = user.history[place]
    for at in range(place, last):
        user.history[at] = user.history[at + 1]
    user.history[last] = user.history[HISTORY]
    return user.history[last]


@kernel
def _append(user: Record, shelf: Record, key: int) -> Record:
    if user.lengths[Section.HISTORY] == HISTORY:
        note_used(user, shelf, key)
        leaving = _least_missed(user)
        user.run -= leaving >= HISTORY - integer(user.run)
        _move_to_end(user, leaving)
    else:
        user.lengths[Section.HISTORY] += 1
    entry = user.history[user.lengths[Section.HISTORY] - 1]
    entry.key = key
    entry.count = entry.habit.time = entry.habit.intervals = 0
    for trend in range(OWN_TRENDS):
        entry.habit.counts[trend] = 0
    return entry


@kernel
def _least_missed(user: Record) -> int:
    """Of the oldest entries, the one with the fewest uses in the last years."""
    chosen, least = 0, np.inf
    for place in range(_OLDEST_AT_RISK):
        habit = user.history[place].habit
        count = habit.counts[YEARS] / (1 + (user.habit.time - habit.time) * OWN_RATES[YEARS])
        if count < least:
            chosen, least = place, count
    return chosen
