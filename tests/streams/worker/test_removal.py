"""Forgetting, expiry and blocking, as a consumer of the topics sees them."""

import shutil

import msgspec

from models.durations import DAY
from streams.cluster.layout import Topics
from tests.traffic import last_lists, produce, records_of

START = 1_700_000_000


def send(cluster, *events):
    # One key, so that they stay in order.
    produce(cluster, [(b"key", msgspec.json.encode({"time": START, **event})) for event in events])


def items(made):
    return [entry["item"] for entry in made["items"]]


def test_a_forgotten_user_leaves_no_row_and_stays_gone_when_their_events_come_again(cluster, start_worker):
    worker = start_worker(cluster, "--session-timeout", "2")
    history = [{"user": "secretive", "item": "python"}, {"user": "bob", "item": "rust"}]
    send(cluster, *history)
    worker.wait_until(lambda: len(last_lists(cluster)) == 2)
    send(cluster, {"user": "secretive", "action": "forget", "time": START + 1})
    worker.wait_until(lambda: last_lists(cluster)["secretive"] is None)

    worker.kill()
    shutil.rmtree(worker.data_dir)
    send(cluster, *history)
    worker.start()
    worker.wait_until(lambda: last_lists(cluster)["bob"]["events"] == 2)
    assert last_lists(cluster)["secretive"] is None
    assert worker.get("/api/v1/users/secretive") is None
    rows = {record.key: record.value for record in records_of(cluster, Topics(cluster.app_id).changelog)}
    assert not [key for key, value in rows.items() if value and b"secretive" in key + value]
    assert [key for key, value in rows.items() if value and b"bob" in key + value]


def test_a_block_corrects_published_lists_and_idle_users_expire(cluster, start_worker):
    worker = start_worker(cluster, "--user-expiry", "10s", "--cached-users", "2")
    users = [f"user{number}" for number in range(40)]
    send(cluster, *({"user": user, "items": ["spam", "python"]} for user in users))
    worker.wait_until(lambda: len(last_lists(cluster)) == len(users))
    assert all("spam" in items(made) for made in last_lists(cluster).values())

    send(cluster, {"action": "block", "item": "spam"})
    worker.wait_until(lambda: all(items(made) == ["python"] for made in last_lists(cluster).values()))

    send(cluster, *({"user": f"later{number}", "item": "rust", "time": START + DAY} for number in range(200)))
    worker.wait_until(lambda: not any(map(last_lists(cluster).get, users)))
    assert last_lists(cluster)["later0"]["events"] == 1
