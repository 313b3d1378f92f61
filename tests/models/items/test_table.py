from models.durations import DAY
from models.engine import Engine, ItemSnapshot
from models.packing import pack, pack_in_pieces, unpack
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
