"""The users who are in memory."""

from collections.abc import Callable, Container, Iterator
from itertools import repeat

import numpy as np

from models.memory import SparseRecords, aligned_zeros, as_bytes
from models.settings import EngineSettings
from models.sharding import rows_by_shard, shards_of
from models.users.records import HEADER, SHELF, UNSHELVED, USER
from models.users.row_keys import MARKER_SIZE, USER_PREFIX, user_key
from models.users.rows import find_blank, pack_users, unpack_users
from models.users.store import FetchRows, ShardStore

NOBODY = 0
"""The slot of a user who stays blank."""
_LEAVING_AT_ONCE = 1 / 4
_CROWDED_ROWS = 30_000
_CROWDED_BYTES = 32 * 2**20
_KEY = np.dtype([("prefix", f"S{len(USER_PREFIX)}"), ("identity", "<i8"), ("rest", "<i8")])


class UserCache:
    """A changed user who leaves the cache waits as a row, so the cache never depends on a checkpoint."""

    def __init__(
        self, settings: EngineSettings, fetch_rows: FetchRows | None, open_shards: Container[int]
    ) -> None:
        size = settings.cached_users + 1
        self.users = aligned_zeros(size, USER)
        self._shelves = SparseRecords(size, SHELF)
        self.shelves = self._shelves.records
        self.names = np.full(size, None, object)
        self.changed = np.zeros(size, bool)
        self.last_load = np.zeros(size, np.int64)
        """The number of the `load` that last asked for each slot; 0 if it is free."""
        self.first_load = np.zeros(size, np.int64)
        """The number of the `load` that brought each slot's user in."""
        self.loads = 0
        self.most_at_once = settings.cached_users // 2
        self.before_leaving: Callable[[np.ndarray], None] = lambda _: None
        self._open_shards = open_shards
        self._keys = np.full(size, None, object)
        self.shards = np.full(size, -1, np.int64)
        self._slots: dict[str, int] = {}
        self._free = np.arange(1, size)
        self._fetch_rows = fetch_rows
        self._stores = [ShardStore(shard, fetch_rows) for shard in range(settings.shards)]

    @property
    def crowded(self) -> bool:
        rows = sum(len(store.unsaved) for store in self._stores) + np.count_nonzero(self.changed)
        size = sum(store.unsaved_bytes for store in self._stores)
        return bool(rows >= _CROWDED_ROWS or size >= _CROWDED_BYTES)

    def load(self, names: list[str]) -> np.ndarray:
        """The slots of at most `most_at_once` distinct users. They hold until the next call."""
        slots = self._slots_of(names)
        self.loads += 1
        self.last_load[slots] = self.loads
        if np.count_nonzero(slots) < len(slots):
            missing = np.flatnonzero(slots == NOBODY)
            missing_names = [names[at] for at in missing.tolist()]
            self._bring_in(list(dict.fromkeys(missing_names)))
            slots[missing] = self._slots_of(missing_names)
        return slots

    def load_in_groups(self, names: list[str]) -> Iterator[np.ndarray]:
        """The slots of any number of users. Each group holds until the next is asked for."""
        starts = range(0, len(names), self.most_at_once)
        return (self.load(names[start : start + self.most_at_once]) for start in starts)

    def find(self, name: str | None) -> np.ndarray:
        """The slot of one user. A user of a shard that is not open is as unknown as no user."""
        if name and (name in self._slots or shards_of([name], len(self._stores))[0] in self._open_shards):
            return self.load([name])
        return np.array([NOBODY])

    def seen_last(self, count: int) -> list[str]:
        slots = self.held()
        slots = slots[~self.are_blank(slots)]
        order = np.argsort(self.users["last_seen"][slots], kind="stable")[::-1]
        names: list[str] = self.names[slots[order[:count]]].tolist()
        return names

    def held(self) -> np.ndarray:
        return np.flatnonzero(self.shards >= 0)

    def are_blank(self, slots: np.ndarray) -> np.ndarray:
        blank = np.empty(len(slots), bool)
        find_blank(self.users, slots, blank)
        return blank

    def wipe(self, slots: np.ndarray) -> None:
        """Remove all but the time before which events are dropped."""
        as_bytes(self.users)[slots, MARKER_SIZE : HEADER.itemsize] = 0
        self.changed[slots] = True
        for slot in slots.tolist():
            self._shelves.release(slot)

    def pending_rows(self) -> list[tuple[bytes, bytes]]:
        return [row for store in self._stores for row in store.pending()]

    def take_rows(self, shard: int) -> list[tuple[bytes, bytes | None]]:
        self._save(np.flatnonzero(self.changed & (self.shards == shard)), shard)
        return self._stores[shard].take()

    def mark_stored(self, shard: int) -> None:
        self._stores[shard].mark_stored()

    def drop_shard(self, shard: int) -> None:
        self._release(np.flatnonzero(self.shards == shard))
        self._stores[shard] = ShardStore(shard, self._fetch_rows)

    def _slots_of(self, names: list[str]) -> np.ndarray:
        return np.fromiter(map(self._slots.get, names, repeat(NOBODY)), np.int64, len(names))

    def _bring_in(self, names: list[str]) -> None:
        if len(names) > len(self._free):
            self._make_room(len(names) - len(self._free))
        keys = np.fromiter(map(user_key, names), object, len(names))
        shards, slots = shards_of(names, len(self._stores)), self._free[: len(names)]
        for shard, its in rows_by_shard(shards):
            unpack_users(self.users, self.shelves, slots[its], self._stores[shard].newest(keys[its].tolist()))
        self.users["identity"][slots] = np.frombuffer(b"".join(keys.tolist()), _KEY)["identity"]
        self.users["shelf"][slots] = slots
        self.users["shard"][slots] = self.shards[slots] = shards
        self.names[slots], self._keys[slots] = names, keys
        self.last_load[slots] = self.first_load[slots] = self.loads
        self._slots.update(zip(names, slots.tolist(), strict=True))
        self._free = self._free[len(names) :]

    def _make_room(self, needed: int) -> None:
        idle = np.flatnonzero((self.shards >= 0) & (self.last_load < self.loads))
        count = max(needed, int(len(self.users) * _LEAVING_AT_ONCE))
        leaving = np.sort(idle[np.argsort(self.last_load[idle], kind="stable")[:count]])
        changed = leaving[self.changed[leaving]]
        for shard, its in rows_by_shard(self.shards[changed]):
            self._save(changed[its], shard)
        self._release(leaving)

    def _save(self, slots: np.ndarray, shard: int) -> None:
        if len(slots):
            rows = pack_users(self.users, self.shelves, slots, self.names[slots].tolist())
            self._stores[shard].save(self._keys[slots].tolist(), rows)
            self.changed[slots] = False

    def _release(self, slots: np.ndarray) -> None:
        self.before_leaving(slots)
        for name in self.names[slots].tolist():
            del self._slots[name]
        for slot in slots[(self.users["lengths"][slots] > UNSHELVED).any(axis=1)].tolist():
            self._shelves.release(slot)
        self.names[slots] = self._keys[slots] = None
        self.shards[slots], self.changed[slots] = -1, False
        self.last_load[slots] = self.first_load[slots] = 0
        self._free = np.concatenate([self._free, slots])
