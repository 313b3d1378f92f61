from collections import Counter

import pytest

from tests.traffic import events_of


def test_a_user_has_their_count_history_and_interests(site, planted):
    name = planted.users[1]
    used = Counter(item for user, item, _ in events_of(planted.posts) if user == name)
    user = site.user(name).json
    assert user["events"] == used.total()
    assert {entry["item"]: entry["count"] for entry in user["history"]} == used
    assert 0 < user["own_interest"] < 1 and user["interests"]


def test_an_item_has_its_counts_and_related_items(site, planted):
    uses = [user for user, item, _ in events_of(planted.posts) if item == "python"]
    item = site.item("Python").json
    assert (item["label"], item["events"]) == ("Python", len(uses))
    assert sum(interval["events"] for interval in item["intervals"]) == len(uses)
    community = dict(zip(planted.names, planted.item_community, strict=True))
    assert community["python"] in [community.get(entry["item"]) for entry in item["related"][:3]]


def test_trends_and_themes_have_a_point_for_each_interval(site):
    trends, themes = site.get("trending", k=3).json, site.get("themes").json
    assert [len(entry["curve"]) for entry in trends["popular"]] == [len(trends["starts"])] * 3
    assert {len(theme["curve"]) for theme in themes["interests"] + themes["moments"]} == {
        len(themes["starts"])
    }


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_probes_and_metrics_answer(site, path):
    reply = site.request("GET", path)
    assert reply.status == 200
    assert (b"terec_events_total" in reply.content) == (path == "/metrics")
