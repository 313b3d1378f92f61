"""The stream's time: what the latest few distinct users agree on, so that no one clock can move it far."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.durations import DAY, HOUR, MINUTE

LATEST_TIME = 2**32 - 1
END_OF_TIME = LATEST_TIME + 1
_WITNESSES = 5
_QUORUM = 3
# How far ahead of the median witness an event is taken at its word.
_TRUST = 10 * MINUTE
_TRUST_WITHOUT_QUORUM = 7 * DAY
_BELIEVABLE = 30 * DAY
# A step this long is a leap. It is undone if ever more posts go on from where the stream was than have
# borne it out. The next leap takes its place on trial, unless that is small beside it.
_LEAP = 2 * HOUR
_POSTS_TO_UNDO = 16
_SMALL_BESIDE = 16

CLOCK = np.dtype(
    [
        ("now", "i8"),
        ("setback", "i8"),
        ("heard", "i8"),
        ("leapt_from", "u4"),
        ("leap", "u4"),
        ("support", "i8"),
        ("dissent", "i8"),
        ("dissenter", "i8"),
        ("users", "i8", _WITNESSES),
        ("times", "i8", _WITNESSES),
    ]
)
"""Before a quorum or after a leap, `now` may prove wrong and go back. `setback` is the sum of such steps."""


@kernel
def witness(clock: Record, user: int, time: int) -> None:
    """Hear a user say what time it is."""
    if clock.leap:
        _try_leap(clock, user, time)
    if clock.heard >= _QUORUM and time < clock.now - DAY:
        return
    place = 0
    while place < min(clock.heard, _WITNESSES) and clock.users[place] != user:
        place += 1
    if place == min(clock.heard, _WITNESSES):
        place = clock.heard % _WITNESSES
        clock.heard += 1
    clock.users[place], clock.times[place] = user, time

    median = _median(clock)
    trust = _TRUST if clock.heard >= _QUORUM else _TRUST_WITHOUT_QUORUM
    if clock.heard < _QUORUM and clock.now > median + trust:
        _set_back(clock, median)
    now = max(clock.now, median, time if time <= median + trust else 0)
    if clock.heard > _QUORUM and now - clock.now > max(_LEAP, clock.leap // _SMALL_BESIDE):
        clock.leapt_from, clock.leap, clock.support, clock.dissent = clock.now, now - clock.now, 0, 0
    clock.now = now


@kernel
def overhear(clock: Record, user: int, time: int) -> None:
    """Hear another worker's user. Their word may be late, so it only tells against an unbelievable leap."""
    if time >= clock.now - _TRUST or clock.leap > _BELIEVABLE or clock.heard < _QUORUM:
        witness(clock, user, time)


@kernel
def trend_time(clock: Record, time: int) -> int:
    """When an event counts for everyone: never in the future, on a scale that never goes back."""
    moment: int = min(time, clock.now) + clock.setback
    return moment


@kernel
def own_time(clock: Record, time: int) -> int:
    """When an event counts for its own user, who may be the first to post after a long silence."""
    return time if time <= clock.now + _BELIEVABLE else clock.now


@kernel
def is_old_history(clock: Record, time: int) -> bool:
    return bool(time < clock.now - _BELIEVABLE)


@kernel
def _try_leap(clock: Record, user: int, time: int) -> None:
    """The users of one producer with a wrong clock can make a quorum; the rest of the stream says so."""
    if time > integer(clock.leapt_from) + clock.leap // 2:
        clock.support += 1
    elif time >= clock.leapt_from and user != clock.dissenter:
        clock.dissent, clock.dissenter = clock.dissent + 1, user
    if clock.dissent >= _POSTS_TO_UNDO + clock.support:
        _set_back(clock, time)
        clock.leap = 0
        for place in range(_WITNESSES):
            clock.times[place] = min(clock.times[place], time)


@kernel
def _set_back(clock: Record, time: int) -> None:
    clock.setback += clock.now - time
    clock.now = time


@kernel
def _median(clock: Record) -> int:
    """Of two, the earlier: a time in the past does less harm than one in the future."""
    count = min(clock.heard, _WITNESSES)
    needed = count // 2 + 1 if count >= _QUORUM else 1
    median = LATEST_TIME
    for place in range(count):
        not_later = 0
        for other in range(count):
            not_later += clock.times[other] <= clock.times[place]
        if not_later >= needed:
            median = min(median, clock.times[place])
    return median
