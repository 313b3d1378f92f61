import numpy as np

from models.lists import Query
from models.planted import plant
from models.posts import Post
from models.terec.update import sample_negatives, sample_positives
from tests.engines import NOW, crowd, learn, offline


def ratings(engine, user):
    lists = engine.recommend(user, Query(k=1000, model="terec"))
    return dict(zip(lists.items_of(0), lists.score[0], strict=False))


def samples(engine, name, sample):
    state, (slot,) = engine._state(), engine._cache.find(name)
    drawn = [sample(state, state.users[slot], bits) for bits in range(300)]
    return list(engine.side.table.names[np.concatenate(drawn)])


def test_positives_are_the_new_item_and_the_users_events_in_the_reservoir():
    def positives(state, user, bits):
        count = sample_positives(state.terec, state.catalog.items, state.catalog.by_key, user, 0, bits)
        return state.terec.positives[: count - 1].copy()

    engine = offline(
        *(Post("ann", NOW + at, [item]) for at, item in enumerate("aaab")), shards=1, reservoir_size=16
    )
    drawn = samples(engine, "ann", positives)
    assert set(drawn) == {"a", "b"} and 2 < drawn.count("a") / drawn.count("b") < 4.5
    learn(engine, *crowd("other", 400))
    assert samples(engine, "ann", positives) == []


def test_negatives_are_unused_and_either_popular_now_or_highly_rated():
    def negatives(state, user, bits):
        slots, catalog = state.terec.negatives, state.catalog
        return slots[: sample_negatives(slots, catalog.items, catalog.public, user, bits)].copy()

    others = [f"tag{number}" for number in range(30)]
    engine = offline(Post("bob", NOW, others), Post("ann", NOW, ["own"]), *crowd("popular", 200))
    drawn, rated = samples(engine, "ann", negatives), ratings(engine, "ann")
    assert "own" not in drawn and drawn.count("popular") > 200
    assert np.mean([rated[item] for item in drawn if item in others]) > np.quantile(
        [rated[item] for item in others], 0.7
    )


def test_users_rate_their_own_communitys_unused_items_higher():
    planted, engine = plant(posts=8000, users=100, text=False), offline()
    engine.learn(planted.posts)
    community, gaps = dict(zip(planted.names, planted.item_community, strict=True)), []
    for user, own in zip(planted.users[:30], planted.community, strict=False):
        used = {entry.item for entry in engine.user(user).history}
        rated = {item: rating for item, rating in ratings(engine, user).items() if item not in used}
        by_side = [
            [rating for item, rating in rated.items() if (community[item] == own) == side] for side in (1, 0)
        ]
        gaps += [np.mean(by_side[0]) - np.mean(by_side[1])] if by_side[0] else []
    assert np.mean(np.array(gaps) > 0) > 0.8


def test_what_was_shown_and_passed_over_falls_even_if_nothing_was_taken():
    for taken in ["own"], []:
        plain, shown = (offline(*crowd("a", 9), *crowd("b", 9), Post("ann", NOW, ["own"])) for _ in range(2))
        learn(plain, Post("ann", NOW + 20, taken))
        learn(shown, Post("ann", NOW + 20, taken, shown=["own", "a"][not taken :]))
        before, after = ratings(plain, "ann"), ratings(shown, "ann")
        assert after["a"] - after["own"] < before["a"] - before["own"] - 0.005


def test_an_echo_moves_no_factors_whatever_was_shown():
    others = [post for item in "abc" for post in crowd(item, 3)]
    engine = offline(*others, *(Post("ann", NOW + 10 + at, ["own"]) for at in range(9)))
    before = engine.side.table.items["factors"].copy()
    learn(engine, *(Post("ann", NOW + 20 + at, ["own"], shown=[item]) for at, item in enumerate("abc")))
    assert (engine.side.table.items["factors"] == before).all()
