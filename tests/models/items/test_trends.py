import numpy as np
import pytest

from models.items.records import HALF_LIVES, USE_TRENDS
from models.lists import Query
from models.planted import plant
from models.posts import Post
from tests.engines import NOW, act, crowd, items, learn, offline


def test_trends_are_decayed_counts_in_which_repeats_are_damped():
    times, users = NOW + np.arange(60) * 60, np.random.default_rng(0).integers(0, 40, 60)
    engine = offline(*(Post(str(user), int(time), ["a"]) for user, time in zip(users, times, strict=True)))
    half_lives, expected = HALF_LIVES[:USE_TRENDS, None], 0
    for user in set(users):
        own = times[users == user]
        weights = 1 - 0.5 ** (3 * np.diff(own, prepend=-np.inf) / half_lives)
        expected += (weights * 0.5 ** ((times[-1] - own) / half_lives)).sum(axis=1)
    assert engine.side.table.items[1]["recent"]["counts"][:USE_TRENDS] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("model", ["blend", "terec", "ttcam", "trending"])
def test_a_hundred_thousand_repeats_move_others_no_more_than_a_few(model):
    posts, results = plant(posts=1000, users=40, end=NOW).posts, []
    for repeats in 10, 100_000:
        engine = offline(model=model)
        engine.learn(posts)
        learn(
            engine, *(Post("spammer", NOW + at // 1000, ["spam"], text="buy python") for at in range(repeats))
        )
        engine.install_themes(engine.refit_job().run())
        assert engine.item("spam").events == repeats
        results.append([engine.recommend(user, Query(text="python")).items_of(0) for user in posts.user[:30]])
    assert np.mean([len(set(few) & set(many)) for few, many in zip(*results, strict=True)]) > 9.8


def test_where_nobody_repeats_a_user_is_not_offered_their_own_items():
    films = [
        Post(f"u{user}", NOW + 50 * film + user, [f"film{film}"]) for film in range(30) for user in range(20)
    ]
    engine = offline(*films, Post("critic", NOW + 1500, ["unseen"]))
    for model in "trending", "terec", "blend":
        assert items(engine, "u0", model=model)[0] == "unseen"


@pytest.mark.parametrize("trick", ["postdating", "cycling", "forgetting"])
def test_damping_is_not_got_around(trick):
    ahead = [Post("spammer", NOW + 80_000, ["spam"])] * (trick == "postdating")
    engine = offline(*crowd("spam", 2), *crowd("news", 12), *ahead)
    for at in range(1, 41):
        others = [f"filler{number}" for number in range(200)] * (trick == "cycling")
        learn(engine, Post("spammer", NOW + 2 * at, [*others, "spam"]))
        learn(engine, *[act("forget", "spammer", time=NOW + 2 * at)] * (trick == "forgetting"))
    assert engine.item("spam").users == 3
    if trick != "forgetting":
        assert items(engine, None, model="trending")[0] == "news"


def test_one_user_cannot_take_over_related_items_or_pass_for_a_stream_without_repeats():
    engine = offline(*(Post(f"u{at}", NOW, ["tea", "scones"]) for at in range(12)))
    learn(engine, *(Post("maker", NOW + at, [f"made{at}"]) for at in range(300)))
    assert "tea" in items(engine, "u0", model="trending")
    learn(engine, *(Post("spammer", NOW + at, ["tea", f"junk{at}"]) for at in range(300)))
    assert engine.item("tea").related[0].item == "scones"


@pytest.mark.parametrize("model", ["blend", "terec", "ttcam", "trending"])
@pytest.mark.parametrize("shared", [7, 30])
def test_one_users_junk_does_not_fill_the_lists_of_a_young_stream(model, shared):
    engine = offline(*(post for number in range(shared) for post in crowd(f"tag{number}", 2)), model=model)
    learn(engine, *(Post("spammer", NOW + at, [f"junk{at}"]) for at in range(300)))
    for number in range(shared):
        assert sum(item.startswith("junk") for item in items(engine, f"fan-tag{number}-0")) <= 3
