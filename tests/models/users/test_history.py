from models.posts import Post
from models.users.records import HIDDEN, HISTORY
from tests.engines import NOW, act, items, learn, offline

TAGS = [f"tag{number}" for number in range(400)]


def test_items_past_the_history_still_count_as_used():
    engine = offline(
        Post("bob", NOW, ["other"]), *(Post("ann", NOW + at, [tag]) for at, tag in enumerate(TAGS))
    )
    assert len(engine.user("ann").history) == HISTORY
    assert items(engine, "ann", k=1000, new=True) == ["other"]
    learn(engine, Post("ann", NOW + 999, ["tag0"]))
    assert engine.item("tag0").users == 1


def test_a_favourite_outlasts_items_used_once():
    favourite = [Post("ann", NOW + at, ["favourite"]) for at in range(9)]
    engine = offline(*favourite, *(Post("ann", NOW + 9 + at, [tag]) for at, tag in enumerate(TAGS)))
    assert engine.user("ann").history[-1].item == "favourite"


def test_a_post_delivered_twice_counts_once():
    posts = [Post("ann", NOW + at, ["a"], id=at + 1) for at in range(50)]
    engine = offline(*posts, *posts, Post("bob", NOW, ["a"], id=1))
    assert (engine.user("ann").events, engine.item("a").events) == (50, 51)


def test_the_item_hidden_longest_ago_makes_room():
    engine = offline(Post("bob", NOW, TAGS), act("hide", "ann", *TAGS), act("hide", "ann", TAGS[-2]))
    assert {hidden.item for hidden in engine.user("ann").hidden} == set(TAGS[-HIDDEN:])
