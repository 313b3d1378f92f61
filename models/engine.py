"""The engine: posts in, lists out. The worker and `terec evaluate` both call it.

It is for one thread, except where a method says otherwise.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from models import describing, views
from models.actions import carry_out
from models.batching import Batch, batch_of, parts_of
from models.blend.lessons import LESSON, YARDSTICKS
from models.items.side import ItemSide, ItemSnapshot
from models.items.updates import ItemUpdate
from models.learning import learn_batch
from models.listing import NO_DRAFT, Lister
from models.lists import Lists, Query
from models.memory import one_record
from models.packing import unpack
from models.posts import Posts
from models.ranking.answering import named
from models.ranking.before import Replay
from models.ranking.records import POOL, Answers, Scorer
from models.settings import EngineSettings
from models.state import State
from models.tcam.job import RefitJob
from models.tcam.themes import Themes
from models.terec.update import Terec
from models.users.cache import UserCache
from models.users.publishing import Publishing
from models.users.store import FetchRows
from models.words.tokens import tokenise

__all__ = ["Changes", "Engine", "FetchRows", "ItemSnapshot"]

_RESERVOIR_KEY = b"reservoir"


class Changes(NamedTuple):
    rows: list[tuple[bytes, bytes | None]]
    """None deletes the row."""
    item_updates: list[bytes]


class Engine:
    """Without `fetch_rows` it is offline: it owns every shard, and makes no item updates."""

    def __init__(
        self,
        settings: EngineSettings,
        fetch_rows: FetchRows | None = None,
        snapshot: ItemSnapshot | None = None,
    ) -> None:
        self.settings = settings
        self.side = ItemSide(settings, snapshot)
        self._fetch_rows = fetch_rows
        # For each open shard, its reservoir's count as last stored.
        self._shards = {} if fetch_rows else dict.fromkeys(range(settings.shards), 0)
        self._cache = UserCache(settings, fetch_rows, self._shards)
        self._terec = Terec.of(settings)
        self._pool, self._lesson = one_record(POOL), one_record(LESSON)
        self._places = np.zeros(self.side.table.capacity, np.int16)
        self._publishing = Publishing(settings, self._cache, self.side)
        self._lister = Lister(settings, self.side.table, self._cache, self._publishing, self._state)
        self._no_replay = Replay(self._lister.served, NO_DRAFT, Answers.empty(0, 1), False)

    # Learning

    def learn(self, posts: Posts) -> np.ndarray:
        """Rank first, learn second, in the order given. The users' shards must be open.

        Returns whether each row would have hidden more than a user may.
        """
        refused = np.zeros(len(posts), bool)
        for rows in parts_of(posts, self._cache, self.side.table):
            refused[rows] = self._learn(posts.take(rows), self._no_replay).refused
        return refused

    def _learn(self, posts: Posts, replay: Replay) -> Batch:
        batch = batch_of(posts, self._cache, self.side)
        learn_batch(self._state(), batch, self._lister.served, replay)
        changed = batch.user[batch.changed]
        self._cache.changed[changed] = True
        self._publishing.make_due(changed)
        self._tell_item_side(posts, batch)
        return batch

    def _tell_item_side(self, posts: Posts, batch: Batch) -> None:
        uses = batch.uses.take(np.flatnonzero(batch.uses["slot"]))
        self.side.add_to_window(uses)
        self.side.finish_arrivals()
        if self._fetch_rows:
            self.side.outbox.add_uses(uses, batch.tokens)
        for shard, update in carry_out(posts, batch.user, self._cache) if posts.action.any() else ():
            self.side.add_update(update)
            if self._fetch_rows:
                self.side.outbox.add(shard, update)

    def replay(
        self,
        posts: Posts,
        model: str | None = None,
        k: int | None = None,
        new: bool = False,
        drafts: np.ndarray | None = None,
    ) -> Lists:
        """Learn just as `learn` does, and return the list before each row, made from `drafts` if given."""
        request = self._lister.request(Query(k, model, new=new))
        is_like_a_lesson = request.scorer == Scorer.BLEND and request.k == self.settings.k
        is_like_a_lesson &= not new and drafts is None
        parts = [self._lister.none(request.k)]
        for rows in parts_of(posts, self._cache, self.side.table):
            part = posts.take(rows)
            texts = tokenise(part.text if drafts is None else drafts[rows])
            answers = Answers.empty(len(part), request.k)
            self._learn(part, Replay(request, texts, answers, is_like_a_lesson))
            parts.append(named(answers, part.user, self.side.table))
        lists = Lists.concatenate(parts[1:] or parts)
        begins = np.append(True, (posts.user[1:] != posts.user[:-1]) | (posts.time[1:] != posts.time[:-1]))
        return lists if begins.all() else lists.take(np.flatnonzero(begins)[begins.cumsum() - 1])

    def recall(self) -> dict[str, tuple[int, int]]:
        """Predictions and hits since this object was made, estimated from the posts that were ranked."""
        models, predictions = (self.settings.model, *YARDSTICKS), int(self._lesson["predictions"])
        totals = zip(models, self._lesson["hits"].tolist(), strict=True)
        return {model: (predictions, hits) for model, hits in totals}

    @property
    def time(self) -> int:
        return self.side.time

    # Lists

    @property
    def awaiting_lists(self) -> int:
        return self._publishing.due_count

    def take_lists(self) -> Lists:
        """A new list for each user who has changed, and for some whose list the trends have changed."""
        return Lists.concatenate([self.take_due_lists(), self.take_stale_lists()])

    def take_stale_lists(self) -> Lists:
        return self._lister.take_stale()

    def take_due_lists(self, shard: int | None = None, most: int | None = None) -> Lists:
        """Only for users who have changed: all of them, those of one shard, or the first so many."""
        return self._lister.take_due(shard, most)

    def trending_list(self) -> Lists:
        return self.recommend(None, Query())

    def recommend(self, user: str | None, query: Query) -> Lists:
        """One fresh list. An unknown user gets what is trending, which the blend weighs for a newcomer."""
        return self._lister.fresh(user, query)

    # Views

    def user(self, name: str) -> views.UserView | None:
        slots = self._cache.find(name)
        user, shelf = self._cache.users[slots[0]], self._cache.shelves[slots[0]]
        is_blank = self._cache.are_blank(slots)[0]
        return None if is_blank else describing.describe_user(self.side, name, user, shelf)

    def user_factors(self, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Whether each user has any events, and TeRec's factors of each."""
        users, slots = self._cache.users, self._cache.load_in_groups(names)
        known, factors = zip(
            *((users["events"][part] > 0, users["factors"][part]) for part in slots), strict=True
        )
        return np.concatenate(known), np.concatenate(factors)

    def active_users(self, count: int) -> list[str]:
        """Of the users in memory, those seen last."""
        return self._cache.seen_last(count)

    def item(self, name: str) -> views.ItemView | None:
        slot = int(self.side.table.slots_of([name])[0])
        return describing.describe_item(self.side, slot) if self.side.table.items["events"][slot] else None

    def trends(self, k: int) -> views.Trends:
        return describing.describe_trends(self.side, self.recommend(None, Query(k, "trending")))

    def themes(self) -> views.ThemesView:
        return describing.describe_themes(self.side)

    def blocked(self) -> list[str]:
        return sorted(self.side.table.blocked)

    # The user side, shard by shard

    def open_shard(self, shard: int) -> None:
        self.close_shard(shard)
        row = self._fetch_rows(shard, [_RESERVOIR_KEY])[0] if self._fetch_rows else None
        self._shards[shard] = int.from_bytes(row or b"", "little")
        self._terec.reservoirs.restore(shard, self._shards[shard])

    def close_shard(self, shard: int) -> None:
        """Changes that were not taken are lost, though the item side keeps what it counted."""
        self._shards.pop(shard, None)
        self._cache.drop_shard(shard)
        self._publishing.drop_shard(shard)
        self.side.outbox.take(shard)

    def take_changes(self, shard: int) -> Changes:
        rows, offered = self._cache.take_rows(shard), int(self._terec.reservoirs.offered[shard])
        if offered != self._shards.get(shard, offered):
            self._shards[shard] = offered
            rows.append((_RESERVOIR_KEY, offered.to_bytes(8, "little")))
        return Changes(rows, self.side.outbox.take(shard))

    @property
    def crowded(self) -> bool:
        """So much has changed that a checkpoint is due."""
        return self._cache.crowded

    def mark_stored(self, shard: int) -> None:
        """The shard's changes that were taken are in storage, so memory need not hold them any longer."""
        self._cache.mark_stored(shard)

    def review(self, shard: int, rows: list[tuple[bytes, bytes]]) -> None:
        """Among a shard's stored rows, expire idle users, and renew lists that hold a blocked item."""
        if shard in self._shards:
            self._publishing.review.stored(rows)

    @property
    def blocks(self) -> int:
        """A digest of the blocked items; 0 if there are none."""
        return self.side.blocks

    # The item side

    def add_item_update(self, update: bytes, sent_at: int = 0) -> None:
        """Given the sender's stream time, uses in our future wait until our posts reach them, or `settle`."""
        self.side.add_update(unpack(update, ItemUpdate), sent_at)

    @property
    def waiting_uses(self) -> int:
        return len(self.side.inbox)

    def settle(self) -> None:
        self.side.settle()

    def begin_snapshot(self) -> Callable[[], ItemSnapshot]:
        """Copy the item side. After `settle`, another thread may do it while only lists are made.

        What it returns does the rest, in any thread and at any time.
        """
        return self.side.begin_snapshot()

    def snapshot(self) -> ItemSnapshot:
        return self.begin_snapshot()()

    @property
    def refit_due(self) -> bool:
        return self.side.refits.due

    def begin_refit(self) -> Callable[[], RefitJob]:
        """Quick. What it returns does the rest, in any thread and at any time."""
        return self.side.begin_refit()

    def refit_job(self) -> RefitJob:
        return self.begin_refit()()

    def prepare_themes(self, themes: Themes) -> Callable[[], None]:
        """The slow part of installing, for any thread. The engine's own then calls what it returns."""
        laid_out = self.side.lay_out(themes)
        laid_out.summaries()
        return partial(self.side.install, laid_out)

    def install_themes(self, themes: Themes) -> None:
        self.side.install(self.side.lay_out(themes))

    def refit_if_due(self) -> None:
        """In this thread, which suits a replay and not a worker."""
        if self.refit_due:
            self.install_themes(self.refit_job().run())

    def _state(self) -> State:
        side, scratch = self.side, (self._pool, self._lesson, self._places)
        return State(
            side.table.catalog,
            side.serving,
            side.words,
            side.network,
            self._cache.users,
            self._cache.shelves,
            self._terec,
            *scratch,
        )
