import pytest

from tests.running import eventually
from tests.traffic import last_lists


def test_the_next_request_reflects_a_post(site):
    for count in range(1, 11):
        site.send({"user": "eager", "text": f"again #Eagerness #step{count}"})
        assert site.user("eager").json["events"] == 2 * count
        assert site.item("#EAGERNESS").json["events"] == count
        assert site.items(user="eager", prefix=f"step{count}") == [f"step{count}"]


def test_one_event_needs_no_array_and_a_number_is_a_user(site):
    assert site.post("events", {"user": 42, "item": 7}).json == {"accepted": 1, "skipped": 0, "learned": True}
    assert site.get("recommendations", user="42").json["events"] == 1
    assert site.post("recommendations", {"user": 42}).json["events"] == 1


def test_a_post_without_hashtags_is_said_to_be_skipped(site):
    assert site.post("events", {"user": "terse", "text": "no tags"}).json["skipped"] == 1


def test_a_client_need_not_wait_until_its_events_are_learned(site):
    reply = site.post("events?wait=false", {"user": "hasty", "item": "haste"})
    assert (reply.status, reply.json["learned"]) == (202, False)
    assert eventually(lambda: site.user("hasty").json.get("events")) == 1


def test_an_unusable_event_is_named_and_none_of_its_array_is_sent(site):
    reply = site.post(
        "events", [{"user": "picky", "item": "a"}, {"user": "picky", "item": "b", "time": "soon"}]
    )
    assert reply.fault == (422, "[1].time")
    site.send({"user": "picky", "item": "c"})
    assert site.user("picky").json["events"] == 1


@pytest.mark.parametrize(
    "name", ["a/b//c/", "../up", "50% %2F?#&+", "line\nbreak", "{braces}", "null", "مريم", "😀"]
)
def test_an_id_may_hold_any_character(site, name):
    site.send({"user": name, "item": name})
    assert site.user(name).json["user"] == name
    assert site.item(name).json["label"] == name
    assert site.get("recommendations", user=name).json["events"] == 1


def test_a_hidden_item_leaves_that_users_list_until_unhidden(site):
    site.send({"user": "shy", "item": "Embarrassing"}, {"user": "bold", "item": "Embarrassing"})
    site.send({"user": "shy", "action": "hide", "item": "embarrassing"})
    assert "embarrassing" not in site.items(user="shy", k=1000)
    assert "embarrassing" in site.items(user="bold")
    assert [entry["item"] for entry in site.user("shy").json["hidden"]] == ["embarrassing"]

    site.send({"user": "shy", "action": "unhide", "item": "embarrassing"})
    assert "embarrassing" in site.items(user="shy")


def test_a_forgotten_user_leaves_the_api_and_the_topic(site, site_cluster):
    site.send({"user": "leaver", "item": "farewell"})
    assert "leaver" in site.get("users").json["users"]
    eventually(lambda: last_lists(site_cluster).get("leaver"))

    assert site.forget("leaver").status == 200
    assert site.user("leaver").status == 404
    assert "leaver" not in site.get("users").json["users"]
    eventually(lambda: last_lists(site_cluster)["leaver"] is None)


def test_a_block_takes_effect_at_once_and_corrects_published_lists(site, site_cluster):
    def published():
        return [entry["item"] for entry in last_lists(site_cluster).get("spammer", {"items": []})["items"]]

    site.send({"user": "spammer", "item": "spam"})
    eventually(lambda: "spam" in published())

    site.send({"action": "block", "item": "#Spam"})
    assert site.items(user="spammer", prefix="spam") == []
    assert site.item("spam").json["blocked"]
    assert site.get("blocked").json == {"items": ["spam"]}
    eventually(lambda: "spam" not in published())

    site.send({"action": "unblock", "item": "spam"})
    assert site.items(user="spammer", prefix="spam") == ["spam"]


@pytest.mark.parametrize("mark", [{"visibility": "direct"}, {"protected": True}, {"private": True}])
def test_a_private_post_is_skipped(site, mark):
    public = {"user": "discreet", "text": "#weather", "visibility": "public", "protected": False}
    reply = site.post("events", [{"user": "discreet", "text": "#diagnosis", **mark}, public])
    assert reply.json == {"accepted": 2, "skipped": 1, "learned": True}
    assert (site.item("diagnosis").status, site.item("weather").status) == (404, 200)
