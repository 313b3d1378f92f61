import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.lists import Query
from models.planted import plant
from models.posts import Action, Post, Posts
from models.settings import MODELS, EngineSettings
from tests.engines import NOW, StoredEngine, crowd, items, learn, offline, rows_of

POSTS = plant(posts=900, users=80, end=NOW).posts


def scores(engine):
    return np.concatenate([engine.recommend(user, Query()).score for user in POSTS.user[-20:]])


@pytest.mark.parametrize("step", [3, 137])
def test_batches_do_not_matter(step):
    whole, cut = offline(), offline()
    whole.learn(POSTS)
    for start in range(0, len(POSTS), step):
        cut.learn(POSTS.take(slice(start, start + step)))
    assert np.array_equal(scores(whole), scores(cut))


def test_a_post_may_come_as_a_record_for_each_item():
    posts = [Post(post.user, post.time, post.items) for post in rows_of(POSTS)]
    events = Posts.of([Post(post.user, post.time, [item]) for post in posts for item in post.items])
    whole, split = offline(*posts), offline()
    for start in range(0, len(events), 50):
        split.learn(events.take(slice(start, start + 50)))
    assert np.array_equal(scores(whole), scores(split))
    assert whole.recall() == split.recall()


def test_the_rows_of_a_post_share_the_list_made_before_it():
    lists = offline(*crowd("old", 2)).replay(Posts.of([Post("ann", NOW + 5, [item]) for item in "abc"]))
    assert [lists.items_of(row) for row in range(3)] == [["old"]] * 3


def test_the_size_of_the_user_cache_does_not_matter():
    roomy, tight = offline(), offline(cached_users=6)
    roomy.learn(POSTS), tight.learn(POSTS)
    assert np.array_equal(scores(roomy), scores(tight))
    assert set(tight.take_lists().user) == set(POSTS.user)


def test_the_seed_decides_every_random_choice():
    engines = [offline(seed=seed) for seed in (1, 1, 2)]
    for engine in engines:
        engine.learn(POSTS)
    first, again, other = map(scores, engines)
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_post_with_more_items_than_the_table_holds_is_counted_for_its_user():
    engine = offline(Post("ann", NOW, [f"tag{number}" for number in range(1000)]), max_items=16)
    assert engine.user("ann").events == 1000
    assert len(items(engine, "bob", k=1000)) == 16


@pytest.mark.parametrize("query", [Query(k=0), Query(k=1001), Query(model="oracle")])
def test_an_impossible_query_is_refused(query):
    with pytest.raises(ValueError, match="must be"):
        offline().recommend("ann", query)


def test_a_setting_out_of_range_is_refused_by_its_flag():
    with pytest.raises(ValueError, match="--max-items must be between"):
        EngineSettings(max_items=0)


def test_only_some_settings_shape_the_state():
    assert EngineSettings(model="terec", k=3, max_items=500).shape() == EngineSettings().shape()
    assert EngineSettings(shards=4).shape() != EngineSettings().shape()


_NAMES = st.lists(st.integers(0, 400).map("é{}".format), max_size=40, unique=True)
_POSTS = st.builds(
    Post,
    user=st.sampled_from("abcdefg"),
    time=st.sampled_from([-(2**40), 0, 1, NOW, NOW + 50, NOW + 10**6, 2**32, 2**62]),
    items=_NAMES,
    shown=_NAMES,
    text=st.text(max_size=20),
    id=st.integers(0, 3),
    action=st.sampled_from([Action.USE] * 12 + list(Action)),
)


@settings(max_examples=25)
@given(st.lists(st.lists(_POSTS, max_size=12), max_size=5), st.sampled_from(MODELS))
def test_any_posts_leave_sound_lists(batches, model):
    engine, other = (StoredEngine(owned, max_items=30, cached_users=4, model=model) for owned in (None, []))
    for posts in batches:
        learn(engine, *posts)
        engine.refit_if_due()
        lists = engine.take_lists()
        for row in range(len(lists.user)):
            offered = lists.items_of(row)
            assert len(set(offered)) == len(offered) and all(map(engine.item, offered))
            assert not set(offered) & set(engine.blocked()) and np.isfinite(lists.score[row]).all()
        for update in engine.checkpoint():
            other.add_item_update(update)
        engine.user("a"), engine.trends(5), engine.themes()
    assert other.blocked() == engine.blocked()
