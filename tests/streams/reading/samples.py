"""Invented messages in the shape of each network's, all posted at TIME."""

ISO = "2023-11-14T22:13:20.000Z"


def tweet(*tags, user="9007199254740993", protected=False, **fields):
    return {
        "created_at": "Tue Nov 14 22:13:20 +0000 2023",
        "id": 81,
        "id_str": "81",
        "text": "Tea &amp; code " + " ".join(f"#{tag}" for tag in tags) + " https://t.co/x",
        "lang": "en",
        "user": {"id": float(user), "id_str": user, "screen_name": "ann", "protected": protected},
        "entities": {"hashtags": [{"text": tag, "indices": [0, 1]} for tag in tags]},
    } | fields


def tweet_v2(*tags, id="81", author="7", **fields):
    entities = {"hashtags": [{"tag": tag} for tag in tags], "cashtags": [{"tag": "ACME"}]}
    return {"id": id, "author_id": author, "created_at": ISO, "text": "Hello", "entities": entities} | fields


def status(*tags, **fields):
    links = " ".join(f'<a href="https://example.org/tags/{tag}">#<span>{tag}</span></a>' for tag in tags)
    return {
        "id": "81",
        "created_at": ISO,
        "edited_at": "2023-12-01T00:00:00.000Z",
        "visibility": "public",
        "content": f"<p>Tea<br>time</p><p>{links}</p>",
        "account": {"id": "AbC7", "acct": "ann@example.org"},
        "tags": [{"name": tag.lower()} for tag in tags],
        "reblog": None,
    } | fields


def bluesky_commit(*tags, collection="app.bsky.feed.post", operation="create", **record):
    features = [{"$type": "app.bsky.richtext.facet#tag", "tag": tag} for tag in tags]
    features.append({"$type": "app.bsky.richtext.facet#link", "uri": "https://example.org/#top"})
    record = {"text": "Hello", "createdAt": ISO, "facets": [{"features": features}]} | record
    return {"operation": operation, "collection": collection, "rkey": "3k81", "record": record}


def jetstream(commit):
    return {"did": "did:plc:ann", "time_us": 1_700_000_032_000_000, "kind": "commit", "commit": commit}


def weibo(text, **fields):
    return {
        "id": "81",
        "mid": "81",
        "created_at": "Wed Nov 15 06:13:20 +0800 2023",
        "visible": {"type": 0},
        "user": {"id": 7},
        "text": text,
    } | fields


def spider_weibo(content):
    return {
        "_id": "81",
        "mblogid": "Lq",
        "created_at": "2023-11-15 06:13:20",
        "user": {"_id": "7"},
        "content": content,
    }


def change(op, row):
    return {"before": None, "after": row, "source": {"table": "likes"}, "op": op, "ts_ms": 1_700_000_009_000}


def enveloped(payload):
    return {"schema": {"type": "struct", "fields": [{"field": "user", "type": "string"}]}, "payload": payload}


RETWEETS = [{"type": "retweeted", "id": "5"}]
ONE_OF_EACH = [
    {"user": "ann", "item": "Python", "time": 1_700_000_000},
    {
        "user": 42,
        "items": ["#Go", "rust"],
        "time": "13/11/2023 10:00 PM",
        "shown": ["c"],
        "weight": 2,
        "id": "p",
    },
    {"user": "ann", "text": "Hi #Tea #茶 话# https://example.org/#no example.org/#no"},
    {"user": "ann", "action": "hide", "item": "rust"},
    {"userId": 7, "movieId": 8, "timestamp": "Tue, 14 Nov 2023 22:13:20 GMT"},
    tweet("Tea", retweeted_status=tweet(extended_tweet={"full_text": "#Long", "entities": {"hashtags": []}})),
    {
        "data": [tweet_v2("Cut", referenced_tweets=RETWEETS)],
        "includes": {"tweets": [tweet_v2("Full", id="5")]},
    },
    tweet_v2("Tea"),
    status("Tea", reblog=status("Coffee")),
    {"stream": ["public"], "event": "update", "payload": '{"id": "1", "content": "#a"}'},
    jetstream(bluesky_commit("Tea")),
    weibo("<a>#喝茶#</a>"),
    spider_weibo("#喝茶#"),
    enveloped(change("c", {"user_id": 7, "hashtag": "tea"})),
]
