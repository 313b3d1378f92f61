"""What holds for every model of the stream protocol."""

import msgspec
import numpy as np
import pytest

from models.evaluation.contestants import READERS, STREAM_MODELS, replay
from models.evaluation.recall import Scoring
from models.evaluation.stream import NO_ITEM, Stream, Task
from models.planted import plant
from models.posts import Post, Posts
from models.settings import EngineSettings

POSTS = plant(posts=400, users=25, bursts=3, days=6).posts
SETTINGS = EngineSettings(k=5, interest_themes=6, context_themes=3, fit_iterations=5, max_items=1000)


def lists_of(model, posts=POSTS, published=False, **options):
    stream = Stream(posts)
    lists = np.concatenate(list(replay(model, Task(stream, SETTINGS, **options), published)))
    return [[stream.names[item] for item in row if item != NO_ITEM] for row in lists]


def with_other_items_from(post):
    """Other items, more of them and some never seen, but the same users, times and texts."""
    later = POSTS.take(slice(post, None))
    others = Posts.of([Post("", 0, ["python", f"unseen{row % 7}", "jazz"]) for row in range(len(later))])
    changed = msgspec.structs.replace(later, items=others.items, labels=others.labels)
    return Posts.concatenate([POSTS.take(slice(post)), changed])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((model, {}) for model in STREAM_MODELS),
        *((model, {"new": True}) for model in ("blend", "popular", "words", "wrmf")),
        *((model, {"half_typed": True}) for model in READERS),
        ("blend", {"published": True}),
    ],
    ids=str,
)
def test_no_list_depends_on_the_items_of_its_post_or_of_later_ones(model, options):
    original = lists_of(model, **options)
    # The first post of a slice, and one in the middle of another.
    for post in (48, 301):
        changed = lists_of(model, with_other_items_from(post), **options)
        assert changed[: post + 1] == original[: post + 1]
        assert changed[post + 1 :] != original[post + 1 :]


@pytest.mark.parametrize("model", STREAM_MODELS)
def test_new_lists_hold_distinct_known_items_that_the_user_has_not_used(model):
    used = {user: set() for user in POSTS.user}
    lists = lists_of(model, new=True)
    for row, (user, items) in enumerate(zip(POSTS.user, lists, strict=True)):
        assert len(set(items)) == len(items)
        assert set(items) <= set().union(*used.values()) - used[user]
        used[user].update(POSTS.items.take(slice(row, row + 1)).values)
    assert len(lists[-1]) == SETTINGS.k


@pytest.mark.parametrize("model", ["wrmf", "rmfx", "words", "blend"])
def test_learning_models_beat_popularity_where_interests_are_planted(model):
    stream = Stream(plant(posts=2500, users=24, items=64, bursts=1, days=10).posts)

    def recall(model):
        made = zip(replay(model, Task(stream, SETTINGS)), stream.slices, strict=True)
        places = np.concatenate([stream.places_in(*lists_and_posts) for lists_and_posts in made])
        return Scoring(stream, False).recall(places, SETTINGS.k).recall

    assert recall(model) > recall("popular") + 0.15


def test_a_published_list_was_made_after_the_users_last_post():
    posts = [Post("ann", time, ["tea"]) for time in range(20)]
    posts += [Post("bob", 20, ["rust"]), Post("ann", 21, ["tea"]), Post("bob", 22, ["rust"])]
    lists = lists_of("blend", Posts.of(posts), published=True)
    assert lists[0] == []
    assert lists[1:21] == [["tea"]] * 20
    assert set(lists[22]) == {"rust", "tea"}
