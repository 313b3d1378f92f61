"""Other workers' uses, each of which waits until this worker's own posts have reached its time.

An item is often taken up within a few posts of its last use. Counted a whole update at a time, a replay's
uses would come either too late for that, or from the future.
"""

from dataclasses import dataclass

import numpy as np

from models.compiled import integer, kernel
from models.items.clock import overhear
from models.items.counting import count_use
from models.items.records import USE, Catalog
from models.items.updates import Uses, join_uses
from models.tcam.serving import Serving

_NO_USES = np.zeros(0, USE)
# Every batch looks at each arrival.
_MOST_ARRIVALS = 128


@dataclass
class Arrival:
    """One update's uses, in this worker's slots."""

    theirs: Uses
    slots: np.ndarray
    is_known: np.ndarray
    """Whether each of `slots` had any events when the update came."""
    shard: int
    due: np.ndarray
    """When each use is to be counted. It never falls, so that a shard's uses keep their order."""
    taken: int = 0

    @property
    def uses(self) -> np.ndarray:
        return self.theirs.records.view(USE)


class Inbox:
    def __init__(self) -> None:
        self._arrivals: list[Arrival] = []
        self._waiting = 0

    def __len__(self) -> int:
        return self._waiting

    @property
    def overdue_before(self) -> int:
        """If there are too many arrivals, a time that the oldest is wholly due before. Otherwise 0."""
        return int(self._arrivals[0].due[-1]) + 1 if len(self._arrivals) > _MOST_ARRIVALS else 0

    def add(self, theirs: Uses, slots: np.ndarray, is_known: np.ndarray, sent_at: int) -> None:
        """No use waits beyond `sent_at`, the sender's stream time, however it is dated."""
        uses = theirs.records.view(USE)
        shard = int(uses["shard"][0])
        before = [it.due[-1] for it in self._arrivals if it.shard == shard]
        due = np.minimum(uses["time"].astype(np.int64), sent_at).clip(max(before, default=0))
        self._arrivals.append(Arrival(theirs, slots, is_known, shard, np.maximum.accumulate(due)))
        self._waiting += len(due)

    def take(self, before: int) -> np.ndarray:
        """The uses that are due before that time, earliest first. The caller must count them."""
        parts, dues = [], []
        for arrival in self._arrivals:
            first, end = arrival.taken, int(arrival.due.searchsorted(before))
            if end > first:
                parts.append(arrival.uses[first:end])
                dues.append(arrival.due[first:end])
                arrival.taken = end
                self._waiting -= end - first
        if len(parts) < 2:
            return parts[0] if parts else _NO_USES
        return join_uses(parts).take(np.concatenate(dues).argsort(kind="stable"))

    def take_finished(self) -> list[Arrival]:
        finished = [it for it in self._arrivals if it.taken == len(it.due)]
        self._arrivals = [it for it in self._arrivals if it.taken < len(it.due)]
        return finished


@kernel
def count_arrivals(catalog: Catalog, serving: Serving, uses: np.ndarray, before: int) -> int:
    """Count the first uses, as far as they are dated before that time. Returns how many they were."""
    count = 0
    while count < len(uses) and uses[count].time < before:
        overhear(catalog.public.clock, uses[count].user, integer(uses[count].time))
        count_use(catalog, serving, uses[count])
        count += 1
    return count
