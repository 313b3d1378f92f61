"""Engines, and small streams, for the tests of the models."""

from itertools import pairwise

import numpy as np

from models.engine import Engine
from models.lists import REASONS, Lists, Query
from models.posts import Action, Post, Posts
from models.ranking.records import Answers
from models.settings import EngineSettings

NOW = 1_700_000_000


def settings_of(**settings):
    return EngineSettings(**{"max_items": 2000, "cached_users": 400, "fit_iterations": 10, **settings})


def offline(*posts, **settings):
    engine = Engine(settings_of(**settings))
    learn(engine, *posts)
    return engine


class StoredEngine(Engine):
    """An engine whose rows go to dictionaries, as a worker's go to RocksDB."""

    def __init__(self, owned=None, rows=None, snapshot=None, **settings):
        settings = settings_of(**settings)
        self.rows = rows or [{} for _ in range(settings.shards)]
        self.owned = range(settings.shards) if owned is None else owned
        super().__init__(settings, lambda shard, keys: list(map(self.rows[shard].get, keys)), snapshot)
        for shard in self.owned:
            self.open_shard(shard)

    def checkpoint(self):
        """Returns the item updates."""
        updates = []
        for shard in self.owned:
            changes = self.take_changes(shard)
            self.rows[shard] = {
                key: row for key, row in (self.rows[shard] | dict(changes.rows)).items() if row
            }
            updates += changes.item_updates
            self.mark_stored(shard)
        return updates

    def sweep(self):
        for shard in self.owned:
            self.review(shard, list(self.rows[shard].items()))


def learn(engine, *posts):
    engine.learn(Posts.of(posts))


def act(action, user="", *items, time=NOW):
    return Post(user, time, items, action=Action[action.upper()])


def crowd(item, users, time=NOW, prefix="fan"):
    """So many users use the item, a second apart."""
    return [Post(f"{prefix}-{item}-{number}", time + number, [item]) for number in range(users)]


def items(engine, user, **query):
    return engine.recommend(user, Query(**query)).items_of(0)


def reasons(engine, user, **query):
    lists = engine.recommend(user, Query(**query))
    return dict(zip(lists.items_of(0), (REASONS[reason] for reason in lists.reason[0]), strict=False))


def lists_of(rows, users=None):
    """`Lists` that hold these rows of (item, label, score, reason)."""
    answers = Answers.empty(len(rows), max(map(len, rows), default=0) + 1)
    names, labels = [], []
    for row, entries in enumerate(rows):
        answers.length[row] = len(entries)
        for rank, (item, label, score, reason) in enumerate(entries):
            answers.slot[row, rank], answers.score[row, rank] = len(names), score
            answers.reason[row, rank] = reason
            names, labels = [*names, item], [*labels, label]
    return Lists(np.array(users or [""] * len(rows), object), *answers, names, labels)


def published(engine):
    lists = engine.take_lists()
    return {user: lists.items_of(row) for row, user in enumerate(lists.user)} | dict.fromkeys(lists.gone)


def replayed(engine, posts, step=500, **options):
    """The list before each post, with refits on the way."""
    lists = []
    for start in range(0, len(posts), step):
        part = engine.replay(posts.take(slice(start, start + step)), **options)
        lists += map(part.items_of, range(len(part.user)))
        engine.refit_if_due()
    return lists


def recall_of(lists, posts):
    """Of the events after the first fifth."""
    rows = np.arange(len(posts)).repeat(posts.items.lengths)
    hits = [item in lists[row] for row, item in zip(rows, posts.items.values, strict=True)]
    return np.mean(hits[len(hits) // 5 :])


def rows_of(posts):
    starts = posts.items.starts
    return [
        Post(posts.user[row], int(posts.time[row]), list(posts.items.values[start:end]), text=posts.text[row])
        for row, (start, end) in enumerate(pairwise(starts))
    ]
