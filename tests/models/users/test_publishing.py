from models.durations import DAY, HOUR
from models.forgetting import user_key
from models.posts import Post
from tests.engines import NOW, StoredEngine, act, crowd, learn, offline, published


def test_each_changed_user_gets_one_list():
    engine = offline(Post("ann", NOW, ["a"]), Post("bob", NOW, ["b"]), Post("ann", NOW + 1, ["a"]))
    assert engine.awaiting_lists == 2
    lists = engine.take_lists()
    assert dict(zip(lists.user, lists.events, strict=True)) == {"ann": 2, "bob": 1}
    assert published(engine) == {}


def test_lists_are_refreshed_within_the_budget_when_trends_change_them():
    engine = offline(*crowd("old", 20), refresh_budget=5)
    engine.take_lists()
    learn(engine, *crowd("news", 8, NOW + HOUR))
    refreshed = {user: offered for user, offered in published(engine).items() if "old" in user}
    assert len(refreshed) == 5 and all("news" in offered for offered in refreshed.values())


def test_a_list_that_would_hold_the_same_items_is_not_published_again():
    engine = offline(*crowd("old", 20))
    engine.take_lists()
    learn(engine, *crowd("old", 5, NOW + HOUR, prefix="late"))
    assert all(user.startswith("late") for user in published(engine))


def test_a_block_corrects_published_lists_whether_their_users_are_stored_or_not():
    engine = StoredEngine(cached_users=4, k=1, refresh_budget=0)
    learn(engine, *crowd("spam", 10), *(Post("ann", NOW + at, ["fine"]) for at in range(4)))
    holders = {user for user, offered in published(engine).items() if offered == ["spam"]}
    engine.checkpoint()
    learn(engine, *crowd("spam", 10, prefix="unsaved"))
    holders |= {user for user, offered in published(engine).items() if offered == ["spam"]}
    assert engine.blocks == 0 and len(holders) == 20

    learn(engine, act("block", "", "spam"))
    engine.sweep()
    assert engine.blocks != 0 and published(engine) == {user: ["fine"] for user in holders}
    engine.checkpoint(), engine.sweep()
    assert published(engine) == {}


def test_idle_users_expire_unless_they_have_come_back():
    engine = StoredEngine(shards=1, user_expiry=10 * DAY, cached_users=4, refresh_budget=0)
    learn(engine, Post("idle", NOW, ["a"]), Post("back", NOW, ["a"]))
    engine.take_lists(), engine.checkpoint()
    learn(engine, *crowd("b", 6, NOW + 11 * DAY), Post("back", NOW + 11 * DAY, ["a"]))
    engine.take_lists(), engine.sweep()
    assert published(engine) == {"idle": None}
    engine.checkpoint()
    assert user_key("idle") not in engine.rows[0] and engine.user("back").events == 2
