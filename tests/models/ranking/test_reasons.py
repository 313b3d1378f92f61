import pytest

from models.durations import HOUR
from models.planted import plant
from models.posts import Post, Posts
from tests.engines import NOW, crowd, learn, offline, reasons

PLANTED = plant(posts=6000, users=100, bursts=2, end=NOW)


@pytest.fixture(scope="module")
def engine():
    steady = [Post(f"reader{hour}", NOW - (700 - hour) * HOUR, ["weather"]) for hour in range(700)]
    pairs = [
        Post(f"guest{at}", NOW - 600 * HOUR, ["tea", "scones"], text="kettle whistling") for at in range(9)
    ]
    posts = Posts.concatenate([PLANTED.posts, Posts.of(steady + pairs)])
    engine = offline(interest_themes=12)
    engine.learn(posts.take(posts.time.argsort(kind="stable")))
    engine.refit_if_due()
    learn(engine, *crowd("quake", 15), Post("ann", NOW + 20, ["tea"]))
    return engine


def test_each_planted_cause_is_given_as_the_reason(engine):
    given = reasons(engine, "ann", k=1000)
    expected = {"tea": "used-before", "scones": "follows-yours", "quake": "bursting", "weather": "trending"}
    assert {item: given[item] for item in expected} == expected
    assert reasons(engine, "bob", text="the kettle is whistling")["scones"] == "matches-draft"


def test_an_item_with_nothing_to_speak_for_it_claims_nothing(engine):
    assert reasons(engine, None, prefix="scone") == {"scones": "used-by-others"}


@pytest.mark.parametrize("model", ["blend", "ttcam", "terec"])
def test_items_that_match_interests_are_mostly_of_the_users_community(engine, model):
    community = dict(zip(PLANTED.names, PLANTED.item_community, strict=True))
    matches = [
        community.get(item) == own
        for user, own in zip(PLANTED.users, PLANTED.community, strict=True)
        for item, reason in reasons(engine, user, model=model, new=True).items()
        if reason == "matches-interests"
    ]
    assert len(matches) > 20 and sum(matches) > 0.5 * len(matches)


def test_used_before_is_said_of_used_items_only(engine):
    for user in PLANTED.users[:30]:
        used = set(PLANTED.posts.take(PLANTED.posts.user == user).items.values)
        assert {
            item for item, reason in reasons(engine, user, k=50).items() if reason == "used-before"
        } <= used
