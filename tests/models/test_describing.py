import msgspec

from models.durations import DAY, HOUR
from models.planted import plant
from models.posts import Post
from models.views import IntervalCount, NamedItem, UsedItem
from tests.engines import NOW, act, crowd, learn, offline

TODAY = NOW // DAY * DAY


def test_a_user_is_shown_with_their_history_newest_first():
    posts = [Post("ann", NOW + at, [item], [item.upper()]) for at, item in enumerate("aba")]
    engine = offline(*posts, act("hide", "ann", "b"))
    view = engine.user("ann")
    assert view.history == [UsedItem("a", "A", 2, NOW + 2), UsedItem("b", "B", 1, NOW + 1)]
    assert (view.events, view.hidden, view.own_interest) == (3, [NamedItem("b", "B")], None)
    assert engine.user("bob") is engine.item("c") is None
    assert engine.active_users(5) == ["ann"]


def test_an_item_is_shown_with_its_events_and_distinct_users_by_interval():
    uses = [("ann", 0), ("ann", 0), ("bob", 0), ("ann", 2), ("ann", 0)]
    engine = offline(*(Post(user, TODAY + day * DAY + at, ["a"]) for at, (user, day) in enumerate(uses)))
    assert engine.item("a").intervals == [
        IntervalCount(TODAY, 4, 2),
        IntervalCount(TODAY + DAY, 0, 0),
        IntervalCount(TODAY + 2 * DAY, 1, 1),
    ]


def test_related_items_are_those_used_next_to_it():
    pairs = [("tea", "scones"), ("beer", "crisps")] * 10
    engine = offline(*(Post(f"u{at}", NOW + at, pair) for at, pair in enumerate(pairs)), *crowd("news", 50))
    assert [related.item for related in engine.item("tea").related] == ["scones"]
    assert [related.item for related in engine.item("crisps").related] == ["beer"]
    learn(engine, act("block", "", "scones"))
    assert engine.item("tea").related == []


def test_a_burst_is_told_from_steady_popularity():
    steady = [Post(f"u{hour}", NOW - (500 - hour) * HOUR, ["steady"]) for hour in range(500)]
    trends = offline(*steady, *crowd("quake", 12)).trends(5)
    assert [trend.item for trend in trends.bursting] == ["quake"]
    assert {trend.item: trend.curve[-2] for trend in trends.popular} == {"steady": 24, "quake": 0}


def test_chance_is_not_a_burst():
    planted = plant(posts=6000, bursts=4, end=NOW)
    engine, bursting = offline(), []
    for start in range(0, 6000, 100):
        engine.learn(planted.posts.take(slice(start, start + 100)))
        bursting += [trend.item for trend in engine.trends(20).bursting]
    of_bursts = set(planted.names[planted.item_burst >= 0])
    assert len(bursting) > 5 and sum(item in of_bursts for item in bursting) > 0.9 * len(bursting)


def test_themes_and_interests_appear_with_the_first_fit():
    planted, engine = plant(posts=2000, users=40, end=NOW), offline(interest_themes=8, context_themes=4)
    engine.learn(planted.posts)
    assert engine.themes().interests == []
    engine.refit_if_due()
    themes, user = engine.themes(), engine.user(planted.users[0])
    assert themes.interests and len(themes.moments[0].curve) == len(themes.starts)
    own = set(planted.labels[planted.item_community == planted.community[0]])
    assert 0 < user.own_interest < 1 and own & set(user.interests[0].labels)
    assert msgspec.json.decode(msgspec.json.encode(user))["user"] == planted.users[0]
