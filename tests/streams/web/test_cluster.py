"""Two workers with tokens."""

import signal
import uuid
from functools import partial

import pytest
from playwright.sync_api import expect

from models.sharding import shards_of
from models.users.records import HIDDEN
from streams.cluster.settings import ClusterSettings
from streams.web.api import INTERNAL, PUBLIC
from tests.http_client import Client
from tests.running import Worker, eventually, needs, terec

TOKENS = {"TEREC_ADMIN_TOKEN": "admin-secret", "TEREC_SERVING_TOKEN": "serving-secret"}
OPEN_TO_SERVING = {"/api/v1/recommendations", "/api/v1/events"}
EVERY_REQUEST = [(each.method, each.path.format(user="ann", item="tea")) for each in (*PUBLIC, *INTERNAL)]
EVERY_REQUEST += [("GET", path) for path in ("/", "/static/main.js", "/openapi.json")]


def names_like(stem):
    return [f"{stem}/{number}" for number in range(50)]


def shards_by_url(admin):
    return {worker["url"]: worker["shards"] for worker in admin.get("status").json["workers"]}


@pytest.fixture(scope="module")
def admins(broker, tmp_path_factory):
    cluster = ClusterSettings(broker=broker, app_id=f"test-{uuid.uuid4().hex[:10]}")
    folder = tmp_path_factory.mktemp("pair")
    # A long session, so that the frozen worker still owns its shards when it is asked for.
    start = partial(Worker, folder, cluster, "--session-timeout", "60", env=TOKENS)
    workers = [start()]
    try:
        workers[0].wait_until_ready()
        # The first worker keeps its copy of these rows when the second takes their shards.
        hides = [{"user": name, "action": "hide", "item": "island"} for name in names_like("averse")]
        Client(workers[0], "admin-secret").send(*hides)
        workers.append(start())
        workers[1].wait_until_ready()
        clients = [Client(worker, "admin-secret") for worker in workers]
        eventually(lambda: all(list(map(len, shards_by_url(one).values())) == [4, 4] for one in clients))
        clients[0].send({"user": "ann", "item": "tea"})
        yield clients
        assert not any("secret" in worker.log or "Traceback" in worker.log for worker in workers)
    finally:
        for worker in workers:
            worker.kill()


def user_of(admin, stem):
    """A name that this worker owns."""
    names = names_like(stem)
    owned = shards_by_url(admin)[admin.worker.url]
    return next(name for name, shard in zip(names, shards_of(names, 8), strict=True) if shard in owned)


@pytest.mark.parametrize("token", [None, "wrong"])
def test_without_a_token_only_probes_and_metrics_answer(admins, token):
    client = Client(admins[0].worker, token)
    assert {client.request(method, path, {}).status for method, path in EVERY_REQUEST} == {401}
    assert {client.request("GET", path).status for path in ("/healthz", "/readyz", "/metrics")} == {200}


def test_a_serving_token_can_only_ask_for_lists_and_post_events(admins):
    serving = Client(admins[0].worker, "serving-secret")
    statuses = {(method, path): serving.request(method, path, {}).status for method, path in EVERY_REQUEST}
    assert {path for (_, path), status in statuses.items() if status not in (401, 403)} == OPEN_TO_SERVING

    user = user_of(admins[1], "served")
    serving.send(
        {"user": user, "items": ["kept", "dropped"]}, {"user": user, "action": "hide", "item": "dropped"}
    )
    assert "kept" in serving.items(user=user) and "dropped" not in serving.items(user=user)


@pytest.mark.parametrize(
    "body",
    [
        b'{"user": "ann", "action": "forget"}',
        b'[{"user": "ann", "item": "tea"}, {"action": "block", "item": "tea"}]',
        b'{"action": "unblock", "item": "tea"}',
        b'{"user": "ann", "action": "use", "\\u0061ction": "forget"}',
    ],
)
def test_a_serving_token_cannot_forget_or_block_through_events(admins, body):
    status, field = Client(admins[0].worker, "serving-secret").post("events", body).fault
    assert status == 403 and field.endswith("action")
    assert admins[0].user("ann").json["events"] == 1


def test_a_write_through_any_worker_is_seen_by_the_next_request_to_any(admins):
    count = 0
    for owner in admins:
        user = user_of(owner, "roamer")
        for events, (writer, reader) in enumerate([admins, admins[::-1]] * 2, 1):
            writer.send({"user": user, "item": "roaming"})
            assert reader.item("roaming").json["events"] == (count := count + 1)
            assert reader.user(user).json["events"] == events
            assert reader.get("recommendations", user=user).json["events"] == events
        admins[0].send({"user": user, "action": "hide", "item": "roaming"})
        assert "roaming" not in admins[1].items(user=user)
        assert admins[1].forget(user).status == 200
        assert admins[0].user(user).status == 404


def test_a_block_is_seen_at_once_by_every_worker(admins):
    admins[0].send({"user": "bob", "item": "scam"})
    for writer, action, offered in ((admins[0], "block", []), (admins[1], "unblock", ["scam"])):
        writer.send({"action": action, "item": "scam"})
        assert [admin.items(prefix="scam") for admin in admins] == [offered] * 2


def test_status_covers_the_whole_cluster(admins):
    for admin in admins:
        admin.send({"user": user_of(admin, "counted"), "item": "tally"})
    status = admins[1].get("status").json
    each = [worker["events"] for worker in status["workers"]]
    assert len(each) == 2 and all(each) and status["events"] == sum(each)
    assert status["unserved_shards"] == status["problems"] == []


def test_a_hide_past_the_limit_is_refused_to_the_client_and_shown_to_the_operator(admins):
    user, tags = user_of(admins[1], "fussy"), [f"dull{number}" for number in range(HIDDEN)]
    hide = {"user": user, "action": "hide"}
    admins[0].send(*(hide | {"items": tags[at : at + 512]} for at in range(0, HIDDEN, 512)))
    events = [hide | {"item": tags[0]}, {"user": user, "item": "liked"}, hide | {"item": "tea"}]
    for admin in admins:
        reply = admin.post("events", events)
        assert reply.fault == (409, "[2].action") and "4,096" in reply.json["error"]
    assert admins[0].user(user).json["events"] == 2

    status = admins[0].get("status").json
    assert status["rejected"] == {"too-many-hidden": 2}
    last, first = status["recent_rejects"]
    assert last["partition"] >= 0 and last["offset"] == first["offset"] + len(events)
    admins[0].send(hide | {"action": "unhide", "item": tags[0]}, hide | {"item": "tea"})
    assert "tea" not in admins[0].items(user=user, k=100)


def test_commands_use_the_token(admins):
    port = ["--port", admins[0].worker.port]
    assert admins[1].worker.url in terec("status", *port, env=TOKENS).stdout
    refused = terec("status", *port, env={"TEREC_SERVING_TOKEN": "serving-secret"}, check=False)
    assert refused.returncode == 1 and "TEREC_ADMIN_TOKEN" in refused.stderr


@needs("chromium")
def test_the_page_takes_the_admin_token_as_its_password(admins, open_page):
    credentials = {"username": "anyone", "password": "admin-secret"}
    page = open_page(f"{admins[0].worker.url}/#/health", http_credentials=credentials)
    expect(page.locator(".worker")).to_have_count(2)


def test_a_frozen_owners_users_get_trending_items_until_it_wakes(admins):
    awake, frozen = admins
    user, averse = user_of(frozen, "stranded"), user_of(frozen, "averse")
    awake.send({"user": user, "item": "island"})
    frozen.worker.process.send_signal(signal.SIGSTOP)
    try:
        fresh = awake.get("recommendations", user=user, exclude="tea").json
        assert (fresh["degraded"], fresh["model"]) == (True, "trending")
        assert [entry["item"] for entry in fresh["items"]] == awake.items(exclude=["tea"]) != []
        others = awake.items(exclude=["island"])
        assert "island" in awake.items(user=user) and awake.items(user=averse) == others
        for_a_peer = awake.request("POST", "/internal/list", {"user": averse}).json
        assert for_a_peer["degraded"] and [entry["item"] for entry in for_a_peer["items"]] == others
        assert awake.post("events", {"user": user, "item": "raft"}).status == 202
        assert not awake.get("recommendations", user=user_of(awake, "unaffected")).json["degraded"]
        status = awake.get("status").json
        assert len(status["unserved_shards"]) == 4 and frozen.worker.url in status["problems"][0]
    finally:
        frozen.worker.process.send_signal(signal.SIGCONT)
    eventually(lambda: awake.get("recommendations", user=user).json["events"] == 2)
