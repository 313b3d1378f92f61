import numpy as np
import pytest

from models.durations import DAY
from models.items.intervals import ALL_ITEMS, look_up
from models.posts import Post, Posts
from models.users.records import FILTER_WORDS, HIDDEN, HISTORY, Section
from tests.engines import NOW, StoredEngine, act, crowd, items, learn, offline, reasons

TAGS = [f"tag{number}" for number in range(400)]


def test_items_past_the_history_still_count_as_used():
    engine = offline(
        Post("bob", NOW, ["other"]), *(Post("ann", NOW + at, [tag]) for at, tag in enumerate(TAGS))
    )
    assert len(engine.user("ann").history) == HISTORY
    assert items(engine, "ann", k=1000, new=True) == ["other"]
    learn(engine, Post("ann", NOW + 999, ["tag0"]))
    assert engine.item("tag0").users == 1


def test_a_favourite_outlasts_items_used_once():
    favourite = [Post("ann", NOW + at, ["favourite"]) for at in range(9)]
    engine = offline(*favourite, *(Post("ann", NOW + 9 + at, [tag]) for at, tag in enumerate(TAGS)))
    assert engine.user("ann").history[-1].item == "favourite"


def test_a_post_delivered_twice_counts_once():
    posts = [Post("ann", NOW + at, ["a"], id=at + 1) for at in range(50)]
    engine = offline(*posts, *posts, Post("bob", NOW, ["a"], id=1))
    assert (engine.user("ann").events, engine.item("a").events) == (50, 51)


def test_hidden_items_stay_hidden_in_storage_and_past_the_limit():
    tags, engine = (
        [f"tag{number}" for number in range(HIDDEN + 3)],
        StoredEngine(max_items=9000, cached_users=2),
    )
    posts = Posts.of([Post("bob", NOW, tags), act("hide", "ann", *tags), act("hide", "ann", tags[0])])
    assert engine.learn(posts).tolist() == [False, True, False]
    engine.checkpoint()
    learn(engine, *(act("hide", f"u{at}", tags[-1]) for at in range(5)))
    for model in "blend", "terec", "ttcam", "trending":
        assert set(items(engine, "ann", model=model)) == set(tags[HIDDEN:])
    learn(engine, act("unhide", "ann", tags[7]), act("hide", "ann", tags[-1]))
    assert set(items(engine, "ann")) == {tags[7], *tags[HIDDEN:-1]}


def test_only_used_items_are_left_out_for_a_user_with_thousands():
    tags, engine = [f"tag{number}" for number in range(4000)], StoredEngine(max_items=9000, cached_users=2)
    learn(engine, Post("bob", NOW, tags), Post("ann", NOW, tags[:3001]), Post("ann", NOW + 1, tags[:900]))
    engine.checkpoint()
    learn(engine, *crowd(tags[0], 5))
    assert set(items(engine, "ann", k=1000, new=True)) == set(tags[3001:])


def test_a_row_without_fingerprints_goes_by_its_filter():
    engine = offline(Post("bob", NOW, ["other"]), Post("ann", NOW, TAGS[:300]))
    engine._cache.users["lengths"][engine._cache.load(["ann"])[0], Section.EARLIER] = FILTER_WORDS
    learn(engine, Post("ann", NOW + 1, TAGS[300:]))
    assert items(engine, "ann", k=1000, new=True) == ["other"]


@pytest.mark.parametrize("order", [1, -1])
def test_backfill_counts_a_user_once_in_each_old_interval(order):
    old = [Post("ann", NOW - day * DAY + at, ["a", f"b{at % 2}"]) for day in (50, 49, 48) for at in range(6)]
    engine = offline(Post("ann", NOW, ["a", "b0"]), *old[::order])
    for item, events in ("a", 6), ("b0", 3), ("b1", 3):
        counts = [(part.events, part.users) for part in engine.item(item).intervals if part.events]
        assert counts[:3] == [(events, 1)] * 3
    totals = look_up(engine.side.table.catalog.intervals, np.array([ALL_ITEMS]), np.array([NOW // DAY - 50]))
    assert (totals["events"], totals["users"]) == (12, 1)


def test_a_user_who_is_busy_in_one_interval_still_counts_once_for_each_item():
    kept = [f"kept{number}" for number in range(28)]
    engine = offline(*(Post("ann", NOW - day * DAY, kept) for day in (3, 2, 1)))
    learn(engine, *(Post("ann", NOW, [f"passing{number}"]) for number in range(120)), Post("ann", NOW, kept))
    assert [engine.item(item).intervals[-1].users for item in kept] == [1] * len(kept)


def test_a_long_history_takes_no_unused_item_for_a_used_one():
    engine = offline(*(Post("ann", NOW + n, [f"tag{n}"]) for n in range(3000)), max_items=5000)
    assert engine.side.table.items["users"][1:].tolist() == [1] * 3000
    learn(engine, *(Post(user, NOW + 3000, [f"other{n}"]) for n in range(200) for user in ("bob", "cat")))
    assert "used-before" not in reasons(engine, "ann", prefix="other", k=200).values()
