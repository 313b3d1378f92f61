"""All that a worker knows apart from its users: items, words, themes and the ranker."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from models.blend.network import NETWORK, new_network
from models.compiled import integer, kernel
from models.items import migrating
from models.items.clock import END_OF_TIME
from models.items.counting import count_words
from models.items.inbox import Arrival, Inbox, count_arrivals
from models.items.interval_budget import IntervalBudget
from models.items.intervals import ALL_ITEMS, look_up
from models.items.records import USE
from models.items.table import ItemTable, TableSnapshot
from models.items.updates import VECTORS, ItemUpdate, Outbox, Uses, renumber
from models.keys import item_keys
from models.memory import one_record
from models.settings import EngineSettings
from models.tcam.context import release
from models.tcam.installing import assign_slots, lay_out
from models.tcam.job import RefitJob
from models.tcam.refits import Refits, RefitState
from models.tcam.serving import Serving
from models.tcam.settings import Variant
from models.tcam.summary import ThemeSummary, summarise
from models.tcam.themes import NO_THEMES, Themes
from models.tcam.weighting import Audience
from models.words import snapshot as words_snapshot
from models.words.tables import MOST_TAGS, Words, name_items, new_words
from models.words.tokens import Tokens

_SUMMARY_ITEMS = 30
# Room is made for the interval counts of all uses that are counted together, at the cost of older ones.
_COUNTED_AT_ONCE, _MOST_IN_A_BATCH = 8192, 16_384
# Meeting another worker's vectors halfway cannot overshoot, however many workers there are.
_TOWARDS_OTHERS = 0.5


class ItemSnapshot(NamedTuple):
    table: TableSnapshot
    network: bytes
    words: words_snapshot.WordsSnapshot
    refits: RefitState
    version: int = 1
    """The latest format version in which the meaning of any of these changed."""


class LaidOutThemes(NamedTuple):
    themes: Themes
    serving: Serving
    summaries: Callable[[], list[ThemeSummary]]


class ItemSide:
    def __init__(self, settings: EngineSettings, snapshot: ItemSnapshot | None) -> None:
        self._settings = settings
        self.table = ItemTable(settings, snapshot.table if snapshot else None, self)
        self.interval_budget = IntervalBudget(self.table)
        self.inbox, self.outbox = Inbox(), Outbox(self.table)
        capacity = self.table.capacity
        self.words = words_snapshot.restore(snapshot.words, capacity) if snapshot else new_words(capacity)
        self.network = one_record(NETWORK, snapshot.network) if snapshot else new_network(settings.seed)
        if snapshot and snapshot.version == 1:
            migrating.from_version_1(self.table, self.network)
        variant = Variant.behind(settings.model)
        self.refits = Refits(settings, variant, settings.seed, snapshot.refits if snapshot else None)
        self._set_blocked_keys(item_keys(self.table.blocked).view(np.int64))
        self.install(self.lay_out(NO_THEMES))

    @property
    def time(self) -> int:
        return int(self.table.catalog.public["clock"]["now"])

    def add_update(self, update: ItemUpdate, sent_at: int = 0) -> None:
        """Given the sender's stream time, uses that lie in our future wait in the inbox."""
        if update.uses:
            self._receive(update.uses, sent_at)
        if update.forgotten_user is not None:
            self.settle()
            self.refits.forget(update.forgotten_user)
        if update.item is not None and update.blocked != (update.item in self.table.blocked):
            self.table.blocked ^= {update.item}
            self.table.mark_blocked(self.table.slots_of([update.item]), update.blocked)
            self._set_blocked_keys(
                np.setxor1d(self.blocked_keys, item_keys([update.item]).view(np.int64), True)
            )

    def settle(self, before: int = END_OF_TIME) -> None:
        """Count the uses that wait in the inbox: all, or those due before a time."""
        self._count(self.inbox.take(before))
        self.finish_arrivals()

    def take_arrivals(self, before: int) -> np.ndarray:
        """The uses for a batch to count between its posts. Of too many, the earliest are counted at once."""
        uses = self.inbox.take(before)
        self._count(uses[:-_MOST_IN_A_BATCH])
        return uses[-_MOST_IN_A_BATCH:]

    def finish_arrivals(self) -> None:
        """Words, vectors and the refit's window follow once all of an update's uses are counted."""
        for arrival in self.inbox.take_finished():
            self._mix_vectors(arrival)
            self.add_to_window(arrival.uses)
            if tokens := arrival.theirs.tokens:
                _count_texts(self.words, tokens, arrival.uses, np.empty(MOST_TAGS, np.int32))

    def add_to_window(self, uses: np.ndarray) -> None:
        """Keep counted uses for the next refit."""
        kept = np.flatnonzero((uses["slot"] > 0) & (uses["echo"] == 0))
        if len(kept):
            uses = uses.take(kept)
            keys = self.table.catalog.items["key"][uses["slot"]].view(np.uint64)
            users = uses["user"].astype(np.uint64)
            self.refits.add(users, uses["time"].astype(np.int64), keys, uses["rating"].copy(), self.time)

    def begin_refit(self) -> Callable[[], RefitJob]:
        return self.refits.begin_job(self.themes, self._count_audience)

    def lay_out(self, themes: Themes) -> LaidOutThemes:
        serving = lay_out(themes, self.table.capacity, self._settings)
        return LaidOutThemes(themes, serving, cache(lambda: summarise(themes, _SUMMARY_ITEMS)))

    def install(self, laid_out: LaidOutThemes) -> None:
        self.themes, self.serving, self.theme_summaries = laid_out
        slots = self.table.slots_of_keys(self.themes.item_keys)
        assign_slots(self.serving, np.where(slots > 0, slots, -1))

    def begin_snapshot(self) -> Callable[[], ItemSnapshot]:
        self.settle()
        copies = self.table.snapshot(), self.network.tobytes(), words_snapshot.save(self.words)
        refits = self.refits.begin_state()
        return lambda: ItemSnapshot(*copies, refits(), version=2)

    def before_drop(self) -> None:
        """The uses that wait in either box name their items by slot."""
        self.settle()
        self.outbox.seal_all()

    def on_drop(self, slots: np.ndarray) -> None:
        _release_slots(self.serving, slots)

    def on_admit(self, slots: np.ndarray, names: list[str]) -> None:
        name_items(self.words, slots, names)

    def _set_blocked_keys(self, keys: np.ndarray) -> None:
        self.blocked_keys, self.blocks = keys, int(np.bitwise_xor.reduce(keys)) % 2**63

    def _receive(self, theirs: Uses, sent_at: int) -> None:
        table = self.table
        slots = np.concatenate([np.zeros(1, np.int32), table.admit(theirs.names[1:], theirs.labels[1:])])
        renumber(theirs.records.view(USE), slots)
        self.inbox.add(theirs, slots, table.catalog.items["events"][slots] > 0, sent_at)
        self.settle(max(self.time + 1, self.inbox.overdue_before) if sent_at else END_OF_TIME)

    def _count(self, uses: np.ndarray) -> None:
        for first in range(0, len(uses), _COUNTED_AT_ONCE):
            part = uses[first : first + _COUNTED_AT_ONCE]
            self.interval_budget.make_room(len(part))
            count_arrivals(self.table.catalog, self.serving, part, END_OF_TIME)

    def _mix_vectors(self, arrival: Arrival) -> None:
        slots, trust = arrival.slots, np.where(arrival.is_known, _TOWARDS_OTHERS, 1).astype(np.float32)
        for field, vectors in zip(VECTORS, arrival.theirs.vectors, strict=True):
            ours = self.table.catalog.items[field]
            ours[slots] += (vectors - ours[slots]) * (trust * (slots > 0))[:, None]

    def _count_audience(self, keys: np.ndarray, intervals: np.ndarray) -> Audience:
        """It may run beside learning: a count that it then misses is taken from the window instead."""
        catalog = self.table.catalog
        return Audience(
            item_in_interval=look_up(catalog.intervals, keys, intervals)["users"].astype(np.int64),
            in_interval=look_up(catalog.intervals, np.array([ALL_ITEMS]), intervals)["users"].astype(
                np.int64
            ),
            item_overall=catalog.items["users"][self.table.slots_of_keys(keys)].astype(np.int64),
            overall=int(catalog.public["users"]),
        )


@kernel
def _count_texts(words: Words, tokens: Tokens, uses: np.ndarray, scratch: np.ndarray) -> None:
    first = 0
    for at in range(len(uses)):
        if at + 1 == len(uses) or uses[at + 1].row != uses[at].row:
            count_words(words, tokens, uses[first : at + 1], scratch)
            first = at + 1


@kernel
def _release_slots(serving: Serving, slots: np.ndarray) -> None:
    for slot in slots:
        release(serving, integer(slot))
