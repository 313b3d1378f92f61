from hypothesis import example, given
from hypothesis import strategies as st

from models.posts import Post
from models.users.store import ShardStore
from tests.engines import NOW, StoredEngine, learn

KEY = b"key"
STEPS = st.lists(st.sampled_from(["save", "delete", "take", "write", "mark", "look"]), max_size=12)


@given(STEPS, st.tuples(st.integers(0, 12), st.integers(0, 12)))
@example(["save", "take", "mark", "look"], (0, 3))
@example(["save", "take", "mark", "look"], (0, 0))
def test_a_row_that_is_read_ahead_never_hides_a_newer_one(steps, moments):
    disk, taken, latest = {KEY: b"first"}, [], b"first"
    store = ShardStore(0, lambda _, keys: list(map(disk.get, keys)))
    fetched_at, delivered_at = sorted(moments)
    with store.reading_ahead([KEY]) as read:
        for number, step in enumerate([*steps, "look"]):
            if number == fetched_at:
                fetched = [disk.get(KEY)]
            if number == delivered_at:
                read(lambda *_, fetched=fetched: fetched)
            if step in ("save", "delete"):
                latest = b"%d" % number if step == "save" else b""
                store.save([KEY], [latest or None])
            elif step == "take":
                taken = store.take() or taken
            elif step == "look":
                assert store.newest([KEY]) == [latest]
            else:
                disk.update(taken)
                if step == "mark":
                    store.mark_stored()


def test_users_who_were_read_ahead_are_learned_without_storage():
    users = [f"user{number}" for number in range(20)]
    before = StoredEngine()
    learn(before, *(Post(user, NOW, ["a"]) for user in users))
    before.checkpoint()
    engine = StoredEngine()
    with engine.reading_ahead(users) as reads:
        for read in reads:
            read(lambda shard, keys: list(map(before.rows[shard].get, keys)))
        learn(engine, *(Post(user, NOW + 1, ["b"]) for user in users))
    assert [engine.user(user).events for user in users] == [2] * len(users)
