import numpy as np
import pytest

from models.packing import pack
from models.planted import DAY, plant


def test_the_same_seed_gives_the_same_stream():
    assert pack(plant(500, seed=1).posts) == pack(plant(500, seed=1).posts) != pack(plant(500, seed=2).posts)


def test_posts_are_in_order_and_one_per_user_and_time():
    posts = plant(5000, users=10, days=0.05, end=2_000_000_000).posts
    assert (np.diff(posts.time) >= 0).all()
    assert 2_000_000_000 - 0.05 * DAY <= posts.time[0] < posts.time[-1] <= 2_000_000_000
    assert len(set(zip(posts.user, posts.time, strict=True))) == 5000
    row = np.arange(5000).repeat(posts.items.lengths)
    assert len(set(zip(row, posts.items.values, strict=True))) == len(row)


def test_posts_follow_the_planted_truth():
    planted = plant(30_000, users=30, items=2000, bursts=25)
    posts = planted.posts
    assert len(set(planted.names)) == len(planted.names)
    index = {name: number for number, name in enumerate([*planted.names])}
    item = np.array([index[name] for name in posts.items.values[posts.items.starts[:-1]]])
    author = np.array([[*planted.users].index(user) for user in posts.user])
    own = planted.item_community[item] >= 0
    assert (planted.item_community[item] == planted.community[author])[own].all()
    assert (posts.time >= planted.burst_start[planted.item_burst[item]])[~own].all()
    assert np.bincount(author, own) / np.bincount(author) == pytest.approx(planted.own_share, abs=0.07)


def test_a_stream_too_dense_to_exist_is_refused():
    with pytest.raises(ValueError, match="more users"):
        plant(100_000, users=1, days=1)
