"""Compiling, or loading from the cache, every kernel that a worker can reach."""

from dataclasses import replace

from models.engine import Engine, ItemSnapshot
from models.items.intervals import drop_farthest
from models.lists import Lists, Query
from models.packing import pack, unpack
from models.posts import Action, Post, Posts
from models.settings import EngineSettings
from models.tcam.themes import Themes


def warm_up(settings: EngineSettings) -> Lists:
    """A worker that compiled later would miss its heartbeats. Tiny limits make every path run.

    Returns a list, for the kernels of whoever reads lists.
    """
    settings = replace(settings, shards=1, max_items=16, cached_users=4, k=3, fit_iterations=2)
    first, second = (Engine(settings, lambda _, keys: [None] * len(keys)) for _ in range(2))
    first.open_shard(0)
    for _ in range(2):
        first.learn(_posts())
        first.install_themes(unpack(pack(first.refit_job().run()), Themes))
        first.take_lists()
    first.learn(
        Posts.of([Post("", 0, ["tag0"], action=Action.BLOCK), Post("user1", 0, action=Action.FORGET)])
    )
    changes = first.take_changes(0)
    first.review(0, [(key, row) for key, row in changes.rows if row])
    for update in changes.item_updates:
        second.add_item_update(update)
    drop_farthest(second.side.table.catalog.intervals.copy(), now=0, count=1, start=0)
    Engine(settings, snapshot=unpack(pack(second.snapshot()), ItemSnapshot))

    first.user("user0"), first.item("tag19"), first.trends(3), first.themes(), first.active_users(1)
    return first.recommend("user0", Query(text="some words", prefix="tag", exclude=["tag1"]))


def _posts() -> Posts:
    return Posts.of(
        [Post(f"user{at % 7}", 3600 * at, [f"tag{at % 20}"], text="some words") for at in range(40)]
    )
