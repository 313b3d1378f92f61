from collections import Counter

import numpy as np

from models.durations import DAY
from models.items.updates import LARGEST_UPDATE
from models.planted import plant
from models.posts import Post
from models.sharding import shards_of
from tests.engines import NOW, StoredEngine, act, items, learn, recall_of, replayed, rows_of

POSTS = plant(posts=4000, users=100, end=NOW).posts


def run_two_workers(step=40):
    """Returns them, and the list before each post."""
    engines, lists = [StoredEngine(range(first, 8, 2)) for first in (0, 1)], {}
    owner = shards_of(POSTS.user, 8) % 2
    for start in range(0, len(POSTS), step):
        for number, engine in enumerate(engines):
            rows = start + np.flatnonzero(owner[start : start + step] == number)
            made = engine.replay(POSTS.take(rows))
            lists |= {row: made.items_of(at) for at, row in enumerate(rows)}
            for update in engine.checkpoint():
                engines[1 - number].add_item_update(update)
    return engines, lists


def test_two_workers_count_exactly_and_rank_nearly_as_well_as_one():
    engines, lists = run_two_workers()
    events = [(item, post.time // DAY * DAY, post.user) for post in rows_of(POSTS) for item in post.items]
    uses, users = Counter(event[:2] for event in events), Counter(event[:2] for event in set(events))
    for engine in engines:
        views = list(map(engine.item, set(POSTS.items.values)))
        assert {view.item: view.events for view in views} == Counter(POSTS.items.values)
        counted = {(view.item, part.start): part for view in views for part in view.intervals if part.events}
        assert {cell: (part.events, part.users) for cell, part in counted.items()} == {
            cell: (uses[cell], users[cell]) for cell in uses
        }
    assert recall_of(lists, POSTS) > 0.97 * recall_of(replayed(StoredEngine(), POSTS), POSTS)


def test_words_related_items_and_blocks_reach_other_workers():
    sender, receiver = StoredEngine(), StoredEngine([])
    sender.learn(POSTS.take(slice(0, 500)))
    learn(sender, *(Post(f"u{at}", NOW, ["tea", "scones"], text="kettle whistling") for at in range(3)))
    learn(sender, act("block", "", "unseen"))
    for update in sender.checkpoint():
        receiver.add_item_update(update)
    assert set(items(receiver, None, k=2, text="the kettle is whistling")) == {"tea", "scones"}
    assert receiver.item("tea").related[0].item == "scones"
    assert (receiver.blocked(), receiver.blocks) == (["unseen"], sender.blocks)


def test_updates_stay_small_and_survive_the_reuse_of_their_slots():
    sender, receiver = StoredEngine(shards=1, max_items=3000), StoredEngine([], max_items=9000)
    names = [f"{number:0400}" for number in range(8000)]
    learn(sender, *(Post("ann", NOW + at, names[at : at + 100]) for at in range(0, 8000, 100)))
    for update in sender.checkpoint():
        assert len(update) < LARGEST_UPDATE
        receiver.add_item_update(update)
    assert all(receiver.item(name).events == 1 for name in names[::50])
