import numpy as np
import pytest

from models.engine import ItemSnapshot
from models.lists import Query
from models.packing import pack, unpack
from models.planted import plant
from models.posts import Post
from models.users.row_keys import user_key
from tests.engines import NOW, StoredEngine, act, items, learn

POSTS = plant(posts=3000, users=30, end=NOW).posts


def busy_engine():
    """Its user `ann` has every section of a row in use."""
    engine = StoredEngine(reservoir_size=16)
    engine.learn(POSTS)
    tags = list(dict.fromkeys(POSTS.items.values))
    learn(
        engine,
        *(Post("ann", NOW + at, [tag], shown=tags[:3], id=at + 1) for at, tag in enumerate(tags[:200])),
    )
    learn(engine, act("hide", "ann", tags[199]))
    return engine


def test_a_restarted_engine_gives_the_same_lists_and_learns_the_same():
    first = busy_engine()
    first.checkpoint()
    snapshot = unpack(pack(first.snapshot()), ItemSnapshot)
    second = StoredEngine(rows=[dict(rows) for rows in first.rows], snapshot=snapshot, reservoir_size=16)
    first.install_themes(first.side.themes)
    for user in "ann", *POSTS.user[:10]:
        for query in Query(), Query(new=True), Query(model="terec"), Query(text=POSTS.text[0]):
            one, other = first.recommend(user, query), second.recommend(user, query)
            assert one.items_of(0) == other.items_of(0) and np.array_equal(one.score, other.score)
    for engine in first, second:
        learn(engine, *(Post("ann", NOW + 900 + at, ["python"], id=at + 190) for at in range(20)))
        engine.checkpoint()
    assert first.rows == second.rows and second.user("ann").events == 209


def test_a_row_means_the_same_to_a_worker_with_other_slots():
    first, second = StoredEngine(), StoredEngine()
    learn(first, Post("ann", NOW, ["a", "b"]))
    learn(second, Post("bob", NOW, ["z", "y", "b"]))
    for update in first.checkpoint():
        second.add_item_update(update)
    second.rows = first.rows
    assert [used.item for used in second.user("ann").history] == ["b", "a"]
    assert set(items(second, "ann", new=True)) == {"z", "y"}


def test_rows_are_small_and_only_changed_ones_are_taken():
    engine = busy_engine()
    engine.checkpoint()
    assert max(len(row) for rows in engine.rows for row in rows.values()) < 12_000
    learn(engine, Post("newcomer", NOW, ["python"]))
    rows = [row for shard in range(8) for _, row in engine.take_changes(shard).rows]
    assert len(rows) == 2 and sum(map(len, rows)) < 400


def test_a_user_whose_row_is_taken_but_not_yet_stored_is_not_lost():
    engine = StoredEngine(shards=1, cached_users=2)
    learn(engine, Post("ann", NOW, ["a"]))
    engine.take_changes(0)
    learn(engine, *(Post(f"user{number}", NOW, ["b"]) for number in range(5)))
    assert engine.user("ann").events == 1


def test_closing_a_shard_drops_what_was_not_stored():
    engine = StoredEngine(shards=1)
    learn(engine, Post("ann", NOW, ["a"]))
    engine.checkpoint()
    learn(engine, Post("ann", NOW + 1, ["b"]))
    engine.close_shard(0)
    assert engine.user("ann") is None and engine.awaiting_lists == 0
    engine.open_shard(0)
    assert engine.user("ann").events == 1 and engine.take_changes(0) == ([], [])


def test_a_damaged_row_is_an_error():
    engine = StoredEngine(shards=1, rows=[{user_key("ann"): b"\x01" * 300}])
    with pytest.raises(ValueError, match="damaged"):
        engine.user("ann")
