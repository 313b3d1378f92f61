import asyncio
from types import SimpleNamespace

import pytest

from models.lists import REASONS
from models.posts import Post
from models.settings import MODELS
from streams.reading.settings import ReadingSettings
from streams.web.calls import Call
from streams.web.lists import post_list
from streams.web.requests import ListRequest
from streams.worker.slicing import Pace
from tests.engines import NOW, StoredEngine, act, learn, lists_of
from tests.traffic import records_of


@pytest.mark.parametrize("model", MODELS)
def test_every_model_gives_k_items_best_first(site, planted, model):
    fresh = site.get("recommendations", user=planted.users[0], k=7, model=model).json
    scores = [entry["score"] for entry in fresh["items"]]
    assert len({entry["item"] for entry in fresh["items"]}) == 7
    assert scores == sorted(scores, reverse=True)
    assert {entry["reason"] for entry in fresh["items"]} <= set(REASONS)
    assert fresh["model"] == ("ttcam" if "tcam" in model else model)
    assert fresh["events"] == site.user(planted.users[0]).json["events"]
    assert not fresh["degraded"]


def test_an_unknown_user_gets_what_is_trending_and_stays_unknown(site):
    fresh = site.get("recommendations", user="stranger").json
    assert (fresh["user"], fresh["events"]) == ("stranger", 0)
    assert [entry["item"] for entry in fresh["items"]] == site.items() != []
    assert site.user("stranger").fault == (404, "user")


def test_empty_parameters_are_as_if_left_out(site):
    reply = site.request("GET", "/api/v1/recommendations?user=&k=&model=&prefix=&exclude=&new=")
    assert len(reply.json["items"]) == 10


def test_filters_apply_before_the_cut(site, planted):
    user = planted.users[30]
    first = site.items(user=user)
    rest = site.get("recommendations", user=user, exclude=[f"#{item.upper()}" for item in first]).json[
        "items"
    ]
    assert len(rest) == 10
    assert not {entry["item"] for entry in rest} & set(first)

    used = {entry["item"] for entry in site.user(user).json["history"]}
    new = site.items(user=user, new=True, k=30)
    assert len(new) == 30
    assert used & set(first) and not used & set(new)


def test_a_prefix_completes_over_all_known_tags(site, planted):
    known = {item for item in planted.posts.items.values if item.startswith("cli")}
    assert {"climate", "climbing"} <= known
    assert set(site.items(user=planted.users[0], prefix="#Cli", k=100)) == known


def test_a_tag_that_is_being_completed_is_offered_even_when_whole(site):
    assert "climate" in site.items(text="on #climate", prefix="climate")
    assert "climate" not in site.items(text="on #climate and #cli", prefix="cli")


def test_the_list_follows_the_draft_and_leaves_out_its_tags(site, planted):
    user = planted.users[0]
    assert "astronomy" not in site.items(user=user, k=3)
    assert "astronomy" in site.items(user=user, k=3, text="my telescope and a distant galaxy")
    assert "astronomy" not in site.items(user=user, text="my telescope and a distant galaxy #Astronomy")


def test_a_draft_is_neither_logged_nor_stored(site, site_cluster):
    site.send({"user": "diarist", "item": "diary"})
    site.items(user="diarist", text="confidential #confidential")
    assert site.post("recommendations", {"text": "confidential", "k": 0}).status == 400
    # A client that counts characters for bytes leaves the draft's tail to be read as the next request.
    site.request("POST", "/api/v1/recommendations", {"text": "confidential"}, {"Content-Length": "5"})
    site.send({"user": "diarist", "item": "diary2"})

    assert "confidential" not in site.worker.log
    for topic in ("events", "changelog", "item-updates", "recommendations"):
        values = [
            record.value or b"" for record in records_of(site_cluster, f"{site_cluster.app_id}.{topic}")
        ]
        assert values and not any(b"confidential" in value for value in values)


@pytest.mark.parametrize(("kept", "expected"), [(["a1", "b1", "a2", "a3", "a4"], ["a1", "a4"]), (None, [])])
def test_a_restoring_worker_filters_the_last_trending_list(kept, expected):
    last = kept and lists_of([[(item, item, 0.5, 0) for item in kept]])
    before = StoredEngine(shards=1)
    learn(before, Post("ann", NOW, [f"tag{number}" for number in range(200)]), act("hide", "ann", "a3"))
    before.checkpoint()
    restoring = SimpleNamespace(
        engine=None,
        last_trending=last,
        settings=SimpleNamespace(reading=ReadingSettings()),
        rows=SimpleNamespace(peek=lambda shard, key: before.rows[shard][key]),
        pace=Pace(bool),
        shard_of=lambda user: 0,
        owns=lambda shard: False,
        owner_url=lambda shard: None,
        peer_urls=list,
    )
    request = ListRequest("ann", k=2, prefix="A", exclude=["a2"])
    fresh = asyncio.run(post_list(Call(restoring, None, None), request))
    assert fresh.degraded and [entry.item for entry in fresh.items] == expected
