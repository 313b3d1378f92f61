import pytest

from models.durations import DAY
from models.planted import plant
from models.posts import Post, Posts
from tests.engines import NOW, StoredEngine, crowd, items, learn, offline, recall_of, replayed, rows_of

POSTS = plant(posts=2500, users=60, end=NOW, text=False).posts
YEAR_2099 = 4_070_908_800


def test_time_follows_the_events():
    assert offline(Post("ann", NOW, ["a"]), Post("bob", NOW + DAY, ["a"])).time == NOW + DAY
    assert offline(*crowd("a", 9), *crowd("b", 9, NOW + 400 * DAY)).time == NOW + 400 * DAY + 8


@pytest.mark.parametrize("time", [0, NOW + 900 * DAY, YEAR_2099])
@pytest.mark.parametrize("place", [0, 1, 1200])
def test_one_wrong_clock_changes_neither_time_nor_recall(time, place):
    rows, engine = rows_of(POSTS), offline()
    rows.insert(place, Post(rows[place].user, time, ["python"]))
    lists = replayed(engine, Posts.of(rows), step=len(rows))
    del lists[place]
    clean = offline()
    assert recall_of(lists, POSTS) == pytest.approx(
        recall_of(replayed(clean, POSTS, len(rows)), POSTS), abs=0.01
    )
    assert engine.time == clean.time


def test_one_user_cannot_walk_the_clock_forward():
    engine = offline(*crowd("a", 9), *(Post("fast", NOW + 60 * step, ["b"]) for step in range(5000)))
    assert engine.time < NOW + 3600


def test_a_post_from_the_future_shows_at_once_and_does_not_freeze_the_history():
    engine = offline(*crowd("a", 9), Post("ann", YEAR_2099, ["future"]))
    assert items(engine, "ann")[0] == "future"
    learn(engine, *crowd("a", 9, NOW + 9 * DAY), Post("ann", NOW + 9 * DAY, ["present"]))
    assert items(engine, "ann")[0] == "present"


def test_old_history_teaches_without_trending():
    engine = offline(*crowd("live", 5))
    learn(engine, *(Post(f"u{at}", NOW - 900 * DAY + at, ["tea", "scones"]) for at in range(200)))
    assert items(engine, None)[0] == "live" and engine.time == NOW + 4
    assert engine.item("tea").related[0].item == "scones" and "tea" in items(engine, "u0")


@pytest.mark.parametrize("ahead", [23 * 3600, 365 * 86_400])
@pytest.mark.parametrize("followed", [False, True])
def test_a_leap_by_a_few_users_stands_only_if_the_stream_follows(ahead, followed):
    engine = offline(*crowd("a", 100), *crowd("misdated", 4, NOW + ahead))
    assert engine.time > NOW + ahead
    resumed = NOW + 200 + ahead * followed
    learn(engine, *crowd("b", 100, resumed))
    assert engine.time == resumed + 99
    # Nor does history that is sent afterwards undo it.
    learn(engine, *crowd("c", 100, NOW + 100))
    assert engine.time == resumed + 99


@pytest.mark.parametrize("step", [1, 3 * 3600])
def test_any_run_of_wrong_times_is_undone_once_the_stream_outnumbers_it(step):
    wrong = [Post(f"u{at}", NOW + 3000 * DAY + step * at, ["misdated"]) for at in range(500)]
    engine = offline(*crowd("a", 100), *wrong, *crowd("b", 600, NOW + 200))
    assert engine.time == NOW + 799 and items(engine, None)[0] == "b"


def test_another_workers_late_uses_do_not_undo_a_leap():
    sender, receiver = StoredEngine(), StoredEngine()
    learn(receiver, *crowd("a", 9), *crowd("b", 9, NOW + DAY // 2))
    learn(sender, *crowd("c", 200, NOW + 10))
    for update in sender.checkpoint():
        receiver.add_item_update(update)
    assert receiver.time == NOW + DAY // 2 + 8
