"""The bounded table of items: their names, their slots, and which of them give way to new ones."""

from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple, Protocol

import numpy as np

from models.compiled import kernel
from models.items import intervals
from models.items.counting import set_blocked, standing
from models.items.index import add_slots, find_slots, remove_slots
from models.items.records import INTERVAL_CELL, ITEM, LONG_TREND, PUBLIC, Catalog, Withheld
from models.items.successors import drop_successors
from models.items.trends import board_score
from models.keys import item_keys
from models.memory import aligned_zeros, as_bytes, one_record
from models.settings import EngineSettings

_DROPPED_AT_ONCE = 1 / 32
# Slots beyond the limit, for the post that crosses it: nothing is dropped until that post has been ranked.
_MOST_SPARE_SLOTS = 1000


class TableSnapshot(NamedTuple):
    names: np.ndarray
    labels: np.ndarray
    items: np.ndarray
    interval_cells: np.ndarray
    public: bytes
    blocked: list[str]


class Keeper(Protocol):
    """Whoever else keeps something by slot."""

    def before_drop(self) -> None:
        """Some slots are about to be chosen and emptied."""

    def on_drop(self, slots: np.ndarray) -> None: ...

    def on_admit(self, slots: np.ndarray, names: list[str]) -> None: ...


class ItemTable:
    def __init__(self, settings: EngineSettings, snapshot: TableSnapshot | None, keeper: Keeper) -> None:
        self._spare = min(settings.max_items // 4, _MOST_SPARE_SLOTS)
        self.capacity = max(1 + settings.max_items + self._spare, len(snapshot.names) if snapshot else 0)
        self.names = np.full(self.capacity, "", object)
        self.labels = self.names.copy()
        self.initials = np.zeros(self.capacity, "S8")
        self.blocked: set[str] = set()
        cells = snapshot.interval_cells.view(INTERVAL_CELL) if snapshot else np.zeros(0, INTERVAL_CELL)
        self.catalog = Catalog(
            items=aligned_zeros(self.capacity, ITEM),
            by_key=np.zeros(2 << self.capacity.bit_length(), np.int32),
            withheld=np.full(self.capacity, Withheld.FROM_ALL, np.uint8),
            warmth=np.zeros(self.capacity),
            intervals=intervals.table_of(cells, len(cells)),
            public=one_record(PUBLIC, snapshot.public if snapshot else b""),
            min_users=settings.min_users,
            interval=float(settings.interval),
        )
        self._slots: dict[str, int] = {}
        self._free = np.arange(1, self.capacity, dtype=np.int32)
        self._keeper = keeper
        if snapshot:
            self._restore(snapshot)

    @property
    def end(self) -> int:
        return max(1, int(self.catalog.public["end"]))

    @property
    def limit(self) -> int:
        """The slots that may stay filled between posts."""
        return self.capacity - self._spare

    @property
    def items(self) -> np.ndarray:
        return self.catalog.items[: self.end]

    def slots_of(self, names: Iterable[str]) -> np.ndarray:
        """0 for a name that is not in the table."""
        return np.fromiter(map(self._slots.get, names, repeat(0)), np.int32)

    def slots_of_keys(self, keys: np.ndarray) -> np.ndarray:
        slots = np.empty(len(keys), np.int32)
        find_slots(self.catalog.items, self.catalog.by_key, keys.astype(np.int64), slots)
        return slots

    def count_fitting(self, names: np.ndarray) -> int:
        """How many of these, from the first, can be admitted without going over the limit."""
        room = max(len(self._free) - self._spare, 0)
        if len(names) <= room:
            return len(names)
        missing = np.flatnonzero(self.slots_of(names.tolist()) == 0)[::-1]
        firsts = sorted(dict(zip(names[missing].tolist(), missing.tolist(), strict=True)).values())
        return firsts[room] if len(firsts) > room else len(names)

    def trim(self) -> None:
        if len(self._free) < self._spare:
            self._drop_coldest(self._spare - len(self._free), spared=np.zeros(0, np.int32))

    def admit(self, names: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The slots of these items, made where missing; 0 for those past what the whole table holds."""
        slots = self.slots_of(names.tolist())
        if not slots.all():
            missing = np.flatnonzero(slots == 0)
            missing_names = names[missing].tolist()
            first_labels = dict(zip(reversed(missing_names), labels[missing[::-1]].tolist(), strict=True))
            new = list(dict.fromkeys(missing_names))
            if len(new) > len(self._free):
                self._drop_coldest(len(new) - len(self._free), spared=slots)
            self._add(new[: len(self._free)], first_labels)
            slots[missing] = self.slots_of(missing_names)
        return slots

    def mark_blocked(self, slots: np.ndarray, blocked: bool) -> None:
        set_blocked(self.catalog, slots, blocked)

    def snapshot(self) -> TableSnapshot:
        return TableSnapshot(
            names=self.names[: self.end].copy(),
            labels=self.labels[: self.end].copy(),
            items=self.items.view(np.uint8).copy(),
            interval_cells=intervals.filled(self.catalog.intervals, self.catalog.public).view(np.uint8),
            public=self.catalog.public.tobytes(),
            blocked=sorted(self.blocked),
        )

    def _restore(self, snapshot: TableSnapshot) -> None:
        self.blocked = set(snapshot.blocked)
        self.items.view(np.uint8)[:] = snapshot.items
        self.labels[: self.end] = snapshot.labels
        slots = np.flatnonzero(self.items["key"]).astype(np.int32)
        self._name(slots, snapshot.names[slots].tolist())
        self._free = np.setdiff1d(self._free, slots, assume_unique=True)
        _judge(self.catalog, slots)

    def _add(self, names: list[str], labels: dict[str, str]) -> None:
        slots, self._free = self._free[: len(names)], self._free[len(names) :]
        self.catalog.public["end"] = max(self.end, int(slots.max(initial=0)) + 1)
        self.catalog.items["key"][slots] = item_keys(names).view(np.int64)
        self.labels[slots] = [name if labels[name] == name else labels[name] for name in names]
        self._name(slots, names)
        if self.blocked:
            self.mark_blocked(self.slots_of(self.blocked.intersection(names)), True)
        self._keeper.on_admit(slots, names)

    def _name(self, slots: np.ndarray, names: list[str]) -> None:
        self.names[slots] = names
        self.initials[slots] = [name[:8].encode() for name in names]
        self._slots.update(zip(names, slots.tolist(), strict=True))
        add_slots(self.catalog.items, self.catalog.by_key, slots)

    def _drop_coldest(self, needed: int, spared: np.ndarray) -> None:
        """Many go at once, because every link to them has to be found."""
        self._keeper.before_drop()
        warmth = self.catalog.warmth.copy()
        warmth[0] = warmth[self._free] = warmth[spared] = np.inf
        slots = _lowest(warmth, max(needed, int(self.capacity * _DROPPED_AT_ONCE)))
        self._keeper.on_drop(slots)
        for name in self.names[slots].tolist():
            del self._slots[name]
        self.names[slots] = self.labels[slots] = ""
        self._free = np.concatenate([self._free, slots])
        _empty(self.catalog, slots)


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of so many finite values at most, in order. Of equal values, the first go."""
    bound = np.partition(values, count)[count] if count < len(values) else np.inf
    is_chosen = values < bound
    if bound < np.inf:
        is_chosen[np.flatnonzero(values == bound)[: count - np.count_nonzero(is_chosen)]] = True
    return np.flatnonzero(is_chosen).astype(np.int32)


def _empty(catalog: Catalog, slots: np.ndarray) -> None:
    items, public = catalog.items, catalog.public
    dropped = np.zeros(len(items), bool)
    dropped[slots] = True
    remove_slots(items, catalog.by_key, slots)
    as_bytes(items)[slots] = 0
    catalog.withheld[slots], catalog.warmth[slots] = Withheld.FROM_ALL, 0
    drop_successors(items, dropped)
    public["latest"][dropped[public["latest"]]] = 0
    gaps = dropped[public["boards"]]
    public["boards"][gaps] = public["board_scores"][gaps] = 0
    public["board_floors"][:] = 0


@kernel
def _judge(catalog: Catalog, slots: np.ndarray) -> None:
    for slot in slots:
        catalog.withheld[slot] = standing(catalog.items[slot], catalog.min_users)
        catalog.warmth[slot] = board_score(catalog.items[slot], LONG_TREND)
