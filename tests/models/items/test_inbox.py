import pytest

from models.durations import DAY, HOUR
from models.engine import Engine
from models.posts import Post, Posts
from tests.engines import NOW, StoredEngine, act, crowd, items, learn, settings_of


def behind(*posts, **settings):
    """An engine that has been sent these posts by one that is ahead of it."""
    sender, receiver = StoredEngine(), StoredEngine(**settings)
    learn(sender, *crowd("start", 5, NOW - HOUR), *posts)
    for update in sender.checkpoint():
        receiver.add_item_update(update, sender.time)
    return receiver


def test_each_post_is_ranked_on_what_others_did_before_it_and_on_nothing_later():
    engine = behind(*crowd("morning", 9, NOW), *crowd("evening", 9, NOW + 9 * HOUR))
    posts = [Post(f"u{hour}", NOW + hour * HOUR, [f"own{hour}"]) for hour in (0, 1, 10)]
    lists = engine.replay(Posts.of(posts), model="trending")
    seen = [{"morning", "evening"}.intersection(lists.items_of(row)) for row in range(3)]
    assert seen == [set(), {"morning"}, {"morning", "evening"}]
    assert (engine.waiting_uses, engine.item("evening").events) == (0, 9)


def test_a_wrong_date_holds_back_no_use_for_long():
    engine = behind(Post("ann", NOW + 900 * DAY, ["a"]), *crowd("a", 50))
    learn(engine, Post("bob", NOW + 60, ["b"]))
    assert engine.item("a").events == 51


def test_a_snapshot_holds_the_uses_that_were_waiting():
    engine = behind(*crowd("a", 9))
    assert engine.waiting_uses == 14 and not items(engine, None)
    assert Engine(settings_of(), snapshot=engine.snapshot()).item("a").events == 9


def test_waiting_uses_are_counted_before_any_item_is_dropped():
    engine = behind(*crowd("a", 9), max_items=16)
    learn(engine, *(Post("bob", NOW - DAY + at, [f"new{at}"]) for at in range(40)))
    assert engine.item("a").events == 9


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_forget_reaches_the_uses_that_were_waiting(forgotten):
    engine = behind(Post("ann", NOW, ["private"]), *[act("forget", "ann")] * forgotten)
    engine.settle()
    assert len(engine.refit_job().run().item_keys) == 2 - forgotten


def test_small_updates_do_not_pile_up():
    sender, receiver = StoredEngine(shards=1), StoredEngine([])
    for at in range(400):
        learn(sender, Post(f"u{at}", NOW + HOUR * at, ["a"]))
        receiver.add_item_update(*sender.checkpoint(), sender.time)
    assert 0 < receiver.waiting_uses <= 128 and receiver.item("a").events == 400 - receiver.waiting_uses


def test_a_batch_that_passes_very_many_uses_counts_them_all():
    engine = behind(*(Post(f"u{at}", NOW + at, [f"tag{it}" for it in range(100)]) for at in range(200)))
    learn(engine, Post("late", NOW + DAY, ["b"]))
    assert (engine.waiting_uses, engine.item("tag0").events) == (0, 200)
