"""Which users' lists are due on the topic: those who changed, went stale, expired or hold a blocked item."""

from collections.abc import Iterator

import numpy as np

from models.compiled import kernel
from models.durations import HOUR, MINUTE
from models.items.side import ItemSide
from models.ranking.records import Answers
from models.settings import EngineSettings
from models.users.cache import UserCache
from models.users.filters import add_key
from models.users.records import SIGNATURE_WORDS, WEEKS
from models.users.review import Review
from models.users.rows import is_blank

_FRESH_FOR = MINUTE
_REFRESHES_PER_USE = 16
_PATIENCE = HOUR

_LISTING = np.dtype(
    [*((name, "i8") for name in ("load", "uses", "time", "last_seen", "digest")), ("activity", "f8")]
)
"""The moment of a cached user's last list, how busy they were, and a digest of the list's items."""


class Publishing:
    def __init__(self, settings: EngineSettings, cache: UserCache, side: ItemSide) -> None:
        self._is_due = np.zeros(len(cache.users), bool)
        self._departed: dict[str, int] = {}
        """Users who left the cache while their lists were due, each with their shard."""
        cache.before_leaving = self._note_leaving
        self._settings, self._cache, self._side = settings, cache, side
        self._public = side.table.catalog.public
        self._listings = np.zeros(len(cache.users), _LISTING)
        self._uses_at_refresh = int(self._public["uses"])
        self.review = Review(settings.user_expiry, cache, side, self.make_due)

    @property
    def due_count(self) -> int:
        return int(np.count_nonzero(self._is_due)) + len(self._departed)

    def make_due(self, slots: np.ndarray) -> None:
        self._is_due[slots] = True

    def take_due(self, shard: int | None, most: int | None) -> Iterator[np.ndarray]:
        """Slots, in groups that each hold until the next is asked for."""
        self.review.memory()
        due = self._is_due.nonzero()[0]
        shards = self._cache.shards[due]
        # Shard after shard, so that each has its lists at once, and sends them in one request.
        slots = due[shards.argsort(kind="stable") if shard is None else shards == shard][:most]
        self._is_due[slots] = False
        for name in self._cache.names[slots] if self._departed else ():
            self._departed.pop(name, None)
        if len(slots):
            yield slots
        names = [name for name, its in self._departed.items() if shard in (None, its)]
        names = names[: most and most - len(slots)]
        for name in names:
            del self._departed[name]
        yield from self._cache.load_in_groups(names)

    def take_stale(self) -> np.ndarray:
        """Slots of the users whose lists have missed most, weighed by how soon they are likely to post."""
        uses = int(self._public["uses"])
        budget = min(self._settings.refresh_budget, _REFRESHES_PER_USE * (uses - self._uses_at_refresh))
        self._uses_at_refresh = uses
        slots, needs = np.empty(len(self._listings), np.int64), np.empty(len(self._listings))
        count = (
            _find_stale(self._listings, self._cache.first_load, uses, self._side.time, slots, needs)
            if budget
            else 0
        )
        return slots[np.argpartition(-needs[:count], budget)[:budget]] if count > budget else slots[:count]

    def note_lists(self, slots: np.ndarray, answers: Answers) -> tuple[np.ndarray, np.ndarray]:
        """Returns which users are gone, and which have other items than in their last list."""
        cache, gone, differs = self._cache, np.empty(len(slots), bool), np.empty(len(slots), bool)
        moment = cache.loads, int(self._public["uses"]), self._side.time
        _note_listings(self._listings, cache.users, slots, moment, gone)
        items, blocks = self._side.table.catalog.items, self._side.blocks
        _sign(self._listings, cache.users, slots, items, answers, blocks, differs)
        cache.changed[slots[differs & ~gone]] = True
        return gone, differs

    def drop_shard(self, shard: int) -> None:
        """After the cache has dropped it."""
        self._departed = {name: its for name, its in self._departed.items() if its != shard}

    def _note_leaving(self, slots: np.ndarray) -> None:
        due = slots[self._is_due[slots]]
        self._is_due[due] = False
        self._departed.update(zip(self._cache.names[due], self._cache.shards[due].tolist(), strict=True))


@kernel
def _find_stale(
    listings: np.ndarray, first_load: np.ndarray, uses: int, now: int, slots: np.ndarray, needs: np.ndarray
) -> int:
    count = 0
    for slot in range(len(listings)):
        listing = listings[slot]
        if 0 < first_load[slot] <= listing.load and listing.uses < uses and listing.time + _FRESH_FOR <= now:
            eagerness = listing.activity / (_PATIENCE + max(now - listing.last_seen, 0))
            slots[count], needs[count] = slot, (uses - listing.uses) * np.sqrt(eagerness)
            count += 1
    return count


@kernel
def _note_listings(
    listings: np.ndarray, users: np.ndarray, slots: np.ndarray, moment: tuple[int, int, int], gone: np.ndarray
) -> None:
    for row, slot in enumerate(slots):
        user, listing = users[slot], listings[slot]
        gone[row] = is_blank(user)
        listing.load, listing.uses, listing.time = moment
        listing.load *= not gone[row]
        listing.last_seen, listing.activity = user.last_seen, user.habit.counts[WEEKS]


@kernel
def _sign(
    listings: np.ndarray,
    users: np.ndarray,
    slots: np.ndarray,
    items: np.ndarray,
    answers: Answers,
    blocks: int,
    differs: np.ndarray,
) -> None:
    """The signature of a long list is too full to tell it from another, so the digest is compared too."""
    for row, slot in enumerate(slots):
        user, listing, before, after, digest = users[slot], listings[slot], 0, 0, 0
        for word in range(SIGNATURE_WORDS):
            before, user.signature[word] = before * 31 + user.signature[word], 0
        for rank in range(answers.length[row]):
            add_key(user.signature, items[answers.slot[row, rank]].key)
            digest ^= items[answers.slot[row, rank]].key
        for word in range(SIGNATURE_WORDS):
            after = after * 31 + user.signature[word]
        differs[row] = before != after or digest != listing.digest
        listing.digest, user.listed_blocks = digest, blocks
