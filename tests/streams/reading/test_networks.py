import json

import pytest

from tests.streams.reading.samples import (
    ISO,
    RETWEETS,
    bluesky_commit,
    enveloped,
    jetstream,
    spider_weibo,
    status,
    tweet,
    tweet_v2,
    weibo,
)
from tests.streams.reading.verdicts import NOW, TIME, events, is_skipped, read, rejection

LONG = {"full_text": "#Tea #Cake", "entities": {"hashtags": [{"text": "Tea"}, {"text": "Cake"}]}}
BIG_ID = "9007199254740993"
FULL = tweet_v2("Tea", "Cake", id="5", author="8")


def streamed(event, payload):
    return {"stream": ["public"], "event": event, "payload": json.dumps(payload)}


POSTS = {
    "tweet": (tweet("Tea", "Cake", "TEA"), BIG_ID),
    "truncated tweet": (tweet("Te", extended_tweet=LONG), BIG_ID),
    "retweet": (tweet(retweeted_status=tweet(user="8", extended_tweet=LONG)), BIG_ID),
    "quote": (tweet("Tea", "Cake", quoted_status=tweet("Other")), BIG_ID),
    "search results": ({"statuses": [tweet("Tea", "Cake")], "search_metadata": {}}, BIG_ID),
    "v2 stream": ({"data": tweet_v2("Tea", "Cake"), "matching_rules": []}, "7"),
    "v2 page": ({"meta": {}, "data": [tweet_v2("Tea"), tweet_v2("Cake", id="82")]}, "7"),
    "v2 retweet": ({"data": tweet_v2("Te", referenced_tweets=RETWEETS), "includes": {"tweets": [FULL]}}, "7"),
    "v2 flattened retweet": (tweet_v2("Te", referenced_tweets=[FULL | {"type": "retweeted"}]), "7"),
    "v2 quote": (tweet_v2("Tea", "Cake", referenced_tweets=[tweet_v2("No") | {"type": "quoted"}]), "7"),
    "v2 long post": (tweet_v2("Tea", note_tweet={"text": "…", "entities": FULL["entities"]}), "7"),
    "v2 without entities": ({"data": tweet_v2(entities=None, text="#Tea and #Cake")}, "7"),
    "status": (status("Tea", "Cake"), "AbC7"),
    "unlisted status": (status("Tea", "Cake", visibility="unlisted"), "AbC7"),
    "reblog": (status(reblog=status("Tea", "Cake", created_at="2020-01-01T00:00:00Z")), "AbC7"),
    "streamed status": (streamed("update", status("Tea", "Cake", quote=status("No"))), "AbC7"),
    "jetstream": (jetstream(bluesky_commit("Tea", tags=["Cake"])), "did:plc:ann"),
    "wrapped jetstream": ({"$type": "message", "payload": bluesky_commit("Tea", "Cake") | {"did": "d"}}, "d"),
    "weibo": (weibo('好<a href="/?q=#x#">#Tea#</a><span>#Cake#</span>'), "7"),
    "weibo forward": (weibo("#No#", retweeted_status=weibo("#Tea##Cake#")), "7"),
    "weibo in Beijing time": (spider_weibo("好//@某人:#Tea# 和#Cake#"), "7"),
}
NOT_PUBLIC = {
    "protected tweet": tweet("Secret", protected=True),
    "retweet of one": tweet(retweeted_status=tweet("Secret", protected=True)),
    "v2 protected": {"data": tweet_v2("Secret"), "includes": {"users": [{"id": "7", "protected": True}]}},
    "v2 flattened protected": tweet_v2("Secret", author="7") | {"author": {"id": "7", "protected": True}},
    "direct": status("Secret", visibility="direct"),
    "followers only": streamed("update", status("Secret", visibility="private")),
    "unknown visibility": status("Secret", visibility="mutuals"),
    "private reblog": status(visibility="private", reblog=status("Secret")),
    "reblog of a private status": status(reblog=status("Secret", visibility="private")),
    "weibo for friends": weibo("#秘密#", visible={"type": 6}),
}
NOT_POSTS = [
    tweet(),
    {"delete": {"status": {"id": 81}}},
    {"limit": {"track": 5}},
    {"direct_message": {"text": "#Secret"}},
    {"id": "81", "action": "delete", "created_at": ISO, "reason": "protected"},
    {"data": [{"start": ISO, "tweet_count": 3}], "meta": {"total_tweet_count": 3}},
    {"meta": {"result_count": 0}},
    {
        "id": "1",
        "type": "mention",
        "created_at": ISO,
        "account": {"id": "1", "acct": "a"},
        "status": status("No"),
    },
    streamed("status.update", status("Edited")),
    streamed("delete", 81),
    {"error": "Too many requests", "status": 429},
    jetstream(bluesky_commit("No", collection="app.bsky.feed.like")),
    jetstream(bluesky_commit("No", operation="update")),
    {"did": "did:plc:ann", "time_us": 1, "kind": "identity", "identity": {}},
    {"_id": 1, "crawl_time": TIME, "content": "#评论#", "comment_user": {"_id": "7"}},
]


def full_size(message):
    return json.dumps(message).encode() + b" " * 2000


@pytest.mark.parametrize("wrap", [dict, full_size, enveloped])
@pytest.mark.parametrize(("message", "user"), POSTS.values(), ids=POSTS)
def test_a_post_gives_its_authors_hashtags_at_its_time(message, user, wrap):
    assert events(wrap(message)) == [(user, "tea", TIME), (user, "cake", TIME)]


@pytest.mark.parametrize("options", [{}, {"user_field": "id", "text_field": "id"}])
@pytest.mark.parametrize("message", NOT_PUBLIC.values(), ids=NOT_PUBLIC)
def test_a_post_that_is_not_public_is_skipped_whatever_the_options(message, options):
    assert is_skipped(message, **options) and is_skipped(full_size(message), **options)


BARE = {"id": "1", "text": "#x", "author_id": "7", "created_at": ISO}
LOCKED = {"users": [{"id": "7", "protected": True}]}


@pytest.mark.parametrize(
    ("message", "learned"),
    [
        ({"data": BARE, "private": True}, []),
        ({"data": [BARE], "Visibility": "direct"}, []),
        ({"data": BARE | {"private": True}, "meta": {}}, []),
        ({"data": [BARE | {"user": "ann", "is_private": True}], "meta": {}}, []),
        ({"data": [BARE], "includes": LOCKED, "collector": "a"}, []),
        ({"data": BARE, "private": False}, [("7", "x", TIME)]),
        ({"data": [BARE], "collector": "a"}, [("7", "x", TIME)]),
        ({"data": BARE, "matching_rules": [], "__twarc": {}}, [("7", "x", TIME)]),
        ({"data": BARE, "user": "ann", "item": "tea"}, [("ann", "tea", NOW)]),
    ],
)
def test_the_order_of_keys_changes_no_verdict(message, learned):
    assert events(message) == events(dict(reversed(message.items()))) == learned


@pytest.mark.parametrize("padding", ["", " " * 2000], ids=["short", "full size"])
@pytest.mark.parametrize("mark", ["private", "is_private", "protected", "visibility", "privacy"])
def test_a_tweet_that_a_collector_has_marked_as_private_is_skipped(mark, padding):
    public, private = ("public", "direct") if mark in ("visibility", "privacy") else (False, True)
    assert is_skipped(tweet("Secret") | {"source": padding, mark: private})
    assert len(events(tweet("Tea") | {"source": padding, mark: public})) == 1


def test_a_private_post_in_a_wrapper_of_ones_own_is_skipped():
    options = {"user_field": "seen.account.id", "item_field": "seen.tags.name"}
    wrapped = [{"seen": status("Secret", visibility="direct")}, {"seen": status("Tea")}]
    assert events(*wrapped, **options) == [("AbC7", "tea", NOW)]


@pytest.mark.parametrize("message", NOT_POSTS)
def test_other_messages_are_skipped(message):
    assert is_skipped(message)


def test_the_text_is_the_posts_words_alone():
    assert [text.split() for text in read(tweet("A"), status("A")).posts.text] == [
        ["Tea", "&", "code"],
        ["Tea", "time"],
    ]


def test_a_post_has_the_same_id_however_it_is_delivered():
    edit = tweet_v2("A", id="82", edit_history_tweet_ids=["81", "82"])
    assert len(set(read(tweet("A"), tweet_v2("A"), {"data": [edit]}).posts.id) - {0}) == 1


def test_options_apply_to_posts():
    posts = [tweet("Tea"), tweet("Thé", lang="fr")]
    assert events(*posts, user_field="user.screen_name", where=("lang=fr",)) == [("ann", "thé", TIME)]


def test_options_apply_to_the_status_in_a_streaming_message():
    assert events(streamed("update", status("Tea")), user_field="account.acct") == [
        ("ann@example.org", "tea", TIME)
    ]


def test_a_damaged_post_is_rejected_in_its_networks_name():
    assert "Mastodon" in rejection(status("Tea", tags="tea")).detail
    assert "author_id" in rejection({"data": {"id": "1", "text": "#Tea"}}).detail


def test_a_page_cannot_multiply_a_large_tweet():
    retweets = [tweet_v2(referenced_tweets=RETWEETS)] * 1000
    page = {"data": retweets, "includes": {"tweets": [tweet_v2("Tea", id="5", text="a" * 100_000)]}}
    assert rejection(page).reason == "over-limit"
