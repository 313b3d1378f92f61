from models.durations import DAY, HOUR
from models.posts import Post
from models.users.row_keys import user_key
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


def test_a_long_list_is_refreshed_when_one_of_its_items_changes():
    engine = offline(*(Post("ann", NOW, [f"tag{number}"]) for number in range(900)), k=1000)
    learn(engine, Post("bob", NOW, ["tag0"]))
    engine.take_lists()
    learn(engine, *crowd("news", 8, NOW + HOUR))
    assert "news" in published(engine)["bob"]


def test_a_long_published_list_has_the_items_of_a_fresh_one():
    popular = [post for number in range(60) for post in crowd(f"tag{number}", 3)]
    rare = [Post(f"other{number}", NOW + 5, [f"rare{number}"]) for number in range(200)]
    engine = offline(*popular, *rare, Post("ann", NOW + 5, ["tag0"]), k=60, model="trending")
    assert set(published(engine)["ann"]) == {f"tag{number}" for number in range(60)}


def test_lists_stay_due_for_users_who_leave_the_cache():
    engine, users = StoredEngine(cached_users=4, refresh_budget=0), [f"user{number}" for number in range(30)]
    learn(engine, *(Post(user, NOW, ["a"]) for user in users * 2))
    taken = [user for most in (3, 20, None) for user in engine.take_due_lists(most=most).user]
    assert sorted(taken) == sorted(users) and engine.awaiting_lists == 0
