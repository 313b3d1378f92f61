import numpy as np
import pytest

from models.durations import DAY
from models.engine import Engine, ItemSnapshot
from models.items import intervals
from models.items.records import INTERVAL_CELL
from models.keys import item_keys
from models.packing import pack, pack_in_pieces, unpack
from models.planted import plant
from models.posts import Post
from tests.engines import NOW, act, crowd, items, learn, offline, settings_of


def flood(engine, count):
    learn(engine, *(Post(f"u{at % 50}", NOW + 100 + at, [f"new{at}"]) for at in range(count)))


def test_endless_new_items_push_out_the_coldest_only():
    engine = offline(*crowd("popular", 30), Post("ann", NOW, ["rare", "popular"]), max_items=64)
    flood(engine, 1000)
    assert engine.item("popular").events == 31 and engine.item("rare") is None
    assert engine.item("popular").related == []
    offered = items(engine, "ann", k=1000)
    assert 48 <= len(offered) <= 64 and all(map(engine.item, offered))


def test_an_item_that_was_dropped_returns_to_its_users_and_stays_blocked():
    engine = offline(Post("ann", NOW, ["rare", "spam"]), act("block", "", "spam"), max_items=64)
    flood(engine, 200)
    learn(engine, Post("bob", NOW + 400, ["spam", "rare"]))
    assert "rare" not in items(engine, "ann", k=100, new=True) and "rare" in items(engine, "ann", k=100)
    assert "spam" not in items(engine, "bob", k=100)


def test_interval_counts_are_bounded_and_the_latest_stay_exact():
    engine, tags = offline(), [f"tag{number}" for number in range(1000)]
    learn(engine, *(Post(f"u{day}", NOW + day * DAY, tags) for day in range(150)))
    assert engine.side.table.catalog.intervals.nbytes < 10_000_000
    assert [part.events for part in engine.item("tag7").intervals[-50:]] == [1] * 50


def test_a_snapshot_grows_with_the_items_in_use_and_opens_under_any_limit():
    engine = offline(max_items=100_000)
    flood(engine, 100)
    packed = pack(engine.snapshot())
    assert pack(unpack(b"".join(pack_in_pieces(engine.snapshot())), ItemSnapshot)) == packed
    assert len(packed) < 150_000
    smaller = Engine(settings_of(max_items=16), snapshot=unpack(packed, ItemSnapshot))
    assert items(smaller, None, k=100) == items(engine, None, k=100)


def test_no_text_is_kept():
    engine = offline(Post("ann", NOW, ["a"], text="a confidential sentence"))
    assert b"confidential" not in pack(engine.snapshot())


def test_a_full_table_gives_the_same_lists_however_the_stream_is_cut():
    posts = plant(posts=1200, users=40, items=400, end=NOW, text=False).posts
    runs = []
    for step in 1, 7, 1200:
        engine = offline(max_items=64)
        parts = [engine.replay(posts.take(slice(at, at + step))) for at in range(0, len(posts), step)]
        runs.append([part.items_of(row) for part in parts for row in range(len(part.user))])
        assert engine.side.table.catalog.public["births"] > 200
    assert runs[0] == runs[1] == runs[2]


def test_what_is_left_after_many_drops_is_still_found_by_key():
    engine = offline(max_items=300)
    flood(engine, 3000)
    table = engine.side.table
    names = [f"new{at}" for at in range(3000)]
    assert table.slots_of_keys(item_keys(names)).tolist() == table.slots_of(names).tolist()
    assert 280 < np.count_nonzero(table.catalog.by_key) <= 300


@pytest.mark.parametrize("days", [1, 60])
def test_the_cells_that_a_sweep_leaves_are_whole_and_the_nearest(days):
    random, cells = np.random.default_rng(days), np.zeros(5000, INTERVAL_CELL)
    cells["key"], cells["interval"] = random.integers(1, 2**62, 5000), random.integers(0, days, 5000)
    cells["events"] = 1
    table = intervals.table_of(cells, len(cells))
    intervals.drop_farthest(table, now=days, count=2000, start=0)
    found = intervals.look_up(table, cells["key"], cells["interval"])
    kept = found["key"] != 0
    assert kept.sum() == np.count_nonzero(table["key"]) == 3000 and (found[kept] == cells[kept]).all()
    assert kept[cells["interval"] > days // 2].all()
