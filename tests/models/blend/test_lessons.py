import pytest

from models.planted import plant
from models.posts import Post
from tests.engines import NOW, crowd, items, learn, offline, rows_of


def test_a_mature_ranker_samples_posts_and_live_recall_stays_unbiased():
    posts, engine = plant(posts=16_000, text=False).posts, offline()
    engine.side.network["lessons"] = start = 40_000
    lists = engine.replay(posts)
    hits = sum(len(set(post.items) & set(lists.items_of(row))) for row, post in enumerate(rows_of(posts)))
    predictions, estimated = engine.recall()["blend"]
    assert engine.side.network["lessons"] - start < len(posts) / 5
    assert predictions == pytest.approx(len(posts.items.values), rel=0.08)
    assert estimated / predictions == pytest.approx(hits / len(posts.items.values), abs=0.03)


def test_a_few_users_cannot_fill_lists_with_tags_that_they_make_up():
    planted, engine = plant(posts=6000, users=100, items=60, end=NOW, text=False), offline()
    engine.learn(planted.posts)
    learn(engine, *(Post(f"puppet{at}", NOW, [f"junk{at}"]) for at in range(12)))
    for user in None, *planted.users[:5]:
        assert sum(item.startswith("junk") for item in items(engine, user)) <= 3


def test_the_yardsticks_are_trending_and_the_users_latest_items():
    engine = offline(*crowd("popular", 20), Post("ann", NOW + 30, ["mine"]), k=1)
    before = engine.recall()
    learn(engine, Post("ann", NOW + 40, ["mine"]), Post("new", NOW + 50, ["popular"]))
    gained = {model: hits - before[model][1] for model, (_, hits) in engine.recall().items()}
    assert (gained["trending"], gained["most-recent"]) == (1, 2)


def test_what_a_user_keeps_passing_over_leaves_their_list_only():
    engine = offline()
    engine.learn(plant(posts=2000, users=50, end=NOW).posts)
    learn(engine, Post("ann", NOW, ["mine"]), Post("bob", NOW, ["mine"]))
    ignored = items(engine, "ann", new=True)[0]
    learn(engine, *(Post("ann", NOW + at, shown=[ignored]) for at in range(1, 9)))
    assert ignored not in items(engine, "ann") and ignored in items(engine, "bob")
    learn(engine, Post("ann", NOW + 20, [ignored], shown=[ignored]))
    assert ignored in items(engine, "ann", k=2)
