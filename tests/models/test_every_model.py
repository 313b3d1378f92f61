"""The contract that each model keeps."""

import numpy as np
import pytest

from models.lists import Query
from models.planted import plant
from models.posts import Post, Posts
from models.settings import MODELS
from models.tcam.query import terms
from models.users.records import HIDDEN
from tests.engines import NOW, act, crowd, items, learn, offline, published, recall_of, replayed, rows_of

POSTS = plant(posts=2000, users=60, end=NOW).posts
USER = POSTS.user[-1]


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


@pytest.fixture
def engine(model):
    engine = offline(model=model)
    engine.learn(POSTS.take(slice(0, 1800)))
    engine.refit_if_due()
    engine.learn(POSTS.take(slice(1800, None)))
    return engine


def test_an_empty_engine_gives_empty_lists(model):
    engine = offline(model=model)
    assert items(engine, "ann") == items(engine, None, text="hello", prefix="a") == []
    assert published(engine) == {}
    assert len(engine.replay(Posts.of([])).user) == 0


def test_the_first_event_is_enough_for_a_list(model):
    engine = offline(Post("ann", NOW, ["python"], ["Python"]), model=model)
    assert published(engine) == {"ann": ["python"]}
    assert engine.recommend("bob", Query()).labels_of(0)[0] == "Python"


@pytest.mark.parametrize("k", [1, 10, 100, 1000])
def test_a_list_has_k_distinct_items_whenever_k_exist_best_first(engine, k):
    lists = engine.recommend(USER, Query(k))
    assert len(set(lists.items_of(0))) == lists.length[0] == min(k, len(set(POSTS.items.values)))
    scores = lists.score[0, : lists.length[0]]
    assert np.isfinite(scores).all() and (np.diff(scores) <= 0).all()


def test_filters_apply_before_the_cut(engine):
    known, used = set(POSTS.items.values), set(POSTS.take(POSTS.user == USER).items.values)
    top = items(engine, USER, k=50)
    without = items(engine, USER, exclude=top)
    assert len(without) == 10 and not set(without) & set(top)
    assert set(items(engine, USER, k=1000, new=True)) == known - used
    for prefix in "c", "py", max(known, key=len)[:10], "no such tag":
        assert set(items(engine, USER, k=1000, prefix=prefix)) == {
            tag for tag in known if tag.startswith(prefix)
        }


def test_hidden_and_blocked_items_are_never_offered(engine):
    hidden, blocked = items(engine, USER)[:2]
    learn(engine, act("hide", USER, hidden), act("block", "", blocked))
    assert not {hidden, blocked} & set(items(engine, USER, k=1000) + published(engine)[USER])
    assert blocked not in items(engine, None, k=1000) and hidden in items(engine, None, k=1000)
    learn(engine, act("unhide", USER, hidden), act("unblock", "", blocked))
    assert {hidden, blocked} <= set(items(engine, USER))


def test_thousands_of_hidden_and_used_items_leave_a_full_list_and_tcams_very_best(model):
    random, tags = np.random.default_rng(0), np.array([f"tag{number}" for number in range(5000)], object)
    # The likelier a tag, the earlier it comes. Each has two users or more, so none is rationed.
    rounds = [random.permutation(tags[:end]) for end in (5000, 5000, 4500, 4500, 4400)]
    uses = np.concatenate(rounds).reshape(-1, 100)
    # With repeats, or the stream would be taken for one in which used items are never wanted.
    posts = [Post(f"u{at}", NOW + at, list(its)) for at, part in enumerate(uses) for its in (part, part[:20])]
    engine = offline(*posts, model=model, max_items=6000, fit_iterations=2)
    engine.install_themes(engine.refit_job().run())
    hidden, used = list(tags[:HIDDEN]), list(tags[HIDDEN:4500])
    learn(engine, Post("ann", NOW + 900, used), act("hide", "ann", *hidden, time=NOW + 900))

    for new, allowed in (False, tags[HIDDEN:]), (True, tags[4500:]):
        assert set(items(engine, "ann", k=1000, new=new)) == set(allowed)
        lists = engine.recommend("ann", Query(new=new))
        assert lists.length[0] == 10 and set(lists.items_of(0)) <= set(allowed)
        if "tcam" in model:
            scan = [
                sum(terms(engine.side.serving, int(slot))) for slot in engine.side.table.slots_of(allowed)
            ]
            assert lists.score[0] == pytest.approx(sorted(scan, reverse=True)[:10], rel=1e-5)


def test_an_item_needs_min_users_before_others_see_it(model):
    engine = offline(*crowd("public", 3), *crowd("secret", 2), model=model, min_users=3)
    assert items(engine, "fan-public-0", k=100) == items(engine, None, prefix="") == ["public"]
    assert items(engine, None, prefix="sec") == [] and "secret" in items(engine, "fan-secret-0")
    learn(engine, Post("third", NOW + 9, ["secret"]))
    assert "secret" in items(engine, "fan-public-0")


def test_no_list_depends_on_its_own_post_or_a_later_one(model):
    rows, cut = rows_of(POSTS)[:900], 700
    other = [Post(post.user, post.time, [f"changed{at % 5}"], text=post.text) for at, post in enumerate(rows)]
    first = replayed(offline(model=model), Posts.of(rows), step=300)
    second = replayed(offline(model=model), Posts.of(rows[:cut] + other[cut:]), step=300)
    assert first[: cut + 1] == second[: cut + 1]
    assert first[cut + 1 :] != second[cut + 1 :]


def test_asking_changes_nothing_that_is_learned(model):
    quiet, asked = offline(model=model), offline(model=model)
    for start in range(0, 600, 100):
        part = POSTS.take(slice(start, start + 100))
        quiet.learn(part), asked.replay(part, k=30, new=True)
        asked.take_lists(), asked.recommend(USER, Query(text="about python", prefix="p"))
    assert np.array_equal(quiet.recommend(USER, Query()).score, asked.recommend(USER, Query()).score)
    assert quiet.recall() == asked.recall()


def test_live_recall_is_that_of_the_lists(model):
    engine = offline(model=model)
    lists = replayed(engine, POSTS)
    hits = sum(
        len(set(post.items) & set(offered)) for post, offered in zip(rows_of(POSTS), lists, strict=True)
    )
    assert engine.recall()[model] == (len(POSTS.items.values), hits)


def test_it_finds_what_was_planted(model):
    """Ten of its 260 items at random would score 0.04."""
    least = {"blend": 0.5, "trending": 0.2}.get(model, 0.33)
    assert recall_of(replayed(offline(model=model), POSTS, step=200), POSTS) > least
