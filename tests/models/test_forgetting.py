from models.posts import Post
from models.users import row_keys
from tests.engines import NOW, StoredEngine, act, learn, published

POSTS = [Post("ann", NOW + at, [item]) for at, item in enumerate("abc")]
KEY = row_keys.user_key("ann")


def row_of_ann(engine):
    engine.checkpoint()
    return engine.rows[0].get(KEY)


def test_a_forgotten_user_leaves_only_a_marker_and_a_tombstone():
    engine = one_shard()
    learn(engine, *POSTS)
    assert row_keys.user_of(KEY, row_of_ann(engine)) == "ann"
    learn(engine, act("forget", "ann", time=NOW + 9))
    assert published(engine) == {"ann": None} and engine.user("ann") is None
    row = row_of_ann(engine)
    assert row == row_keys.marker(NOW + 9) and row_keys.is_marker(KEY, row)
    assert row_keys.user_of(KEY, row) is None and engine.active_users(5) == []


def test_they_stay_gone_through_a_restart_and_a_replay_but_may_return():
    first = one_shard()
    learn(first, *POSTS, act("forget", "ann", time=NOW))
    first.checkpoint()
    second = one_shard(first.rows)
    learn(second, *POSTS, act("hide", "ann", "a"))
    assert second.user("ann") is None and published(second) == {}
    learn(second, Post("ann", NOW + 60, ["d"]))
    assert [used.item for used in second.user("ann").history] == ["d"]


def test_they_leave_the_refit_window_of_every_worker():
    engine, other = one_shard(), one_shard()
    learn(engine, *POSTS, Post("bob", NOW, ["z"]), act("forget", "ann"))
    for update in engine.checkpoint():
        other.add_item_update(update)
    assert len(engine.refit_job().run().item_keys) == len(other.refit_job().run().item_keys) == 1


def test_a_marker_overrides_only_rows_from_before_it():
    engine = one_shard()
    learn(engine, *POSTS)
    before = row_of_ann(engine)
    learn(engine, act("forget", "ann", time=NOW + 9), Post("ann", NOW + 60, ["d"]))
    after = row_of_ann(engine)
    assert (row_keys.forgotten_at(KEY, before), row_keys.forgotten_at(KEY, after)) == (None, NOW + 9)
    assert row_keys.with_marker(KEY, before, NOW + 9) == row_keys.marker(NOW + 9)
    assert row_keys.with_marker(KEY, after, NOW + 9) == after


def one_shard(rows=None):
    return StoredEngine(rows=rows, shards=1)


def test_what_they_post_afterwards_stays_in_the_window_although_it_is_in_the_same_batch():
    engine = one_shard()
    learn(engine, *POSTS, act("forget", "ann", time=NOW + 9), Post("ann", NOW + 60, ["d"]))
    assert len(engine.refit_job().run().item_keys) == 1
