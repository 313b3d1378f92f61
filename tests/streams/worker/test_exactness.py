"""Every event counts once, however it arrives and whatever happens to the worker."""

import random
import shutil
import time
from collections import Counter
from urllib.parse import quote

import pytest
from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from models.planted import plant
from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_events_topic, ensure_topics
from streams.worker.batches import source_id
from tests.running import eventually
from tests.traffic import (
    by_key,
    consumer_of,
    events_of,
    last_lists,
    passed_on,
    produce,
    published_events,
    record_of,
    records_of,
)

EVENTS = events_of(plant(posts=60_000, users=400, text=False).posts)
RECORDS = list(map(record_of, EVENTS))


def expect(cluster, worker, events):
    users = Counter(user for user, _, _ in events)
    worker.wait_until(lambda: sum(published_events(cluster).values()) >= len(events))
    assert published_events(cluster) == users
    for item, count in Counter(item for _, item, _ in events).most_common(3):
        assert worker.get(f"/api/v1/items/{quote(item)}")["events"] == count
    assert worker.get(f"/api/v1/users/{events[0][0]}")["events"] == users[events[0][0]]


def set_offsets(cluster, offsets):
    """Through a consumer, which waits for a new broker to have a coordinator."""
    topic = Topics(cluster.app_id).events
    with consumer_of(cluster, group_id=cluster.app_id) as consumer:
        consumer.commit(
            {TopicPartition(topic, n): OffsetAndMetadata(at, "", -1) for n, at in offsets.items()}
        )


def anywhere(key, partitions, choose=random.Random(0).randrange):  # noqa: B008
    return choose(partitions)


def test_counts_survive_a_kill_a_lost_disk_and_a_replay(cluster, start_worker):
    third, topics = len(RECORDS) // 3, Topics(cluster.app_id)
    ensure_events_topic(cluster)
    produce(cluster, [(None, value) for _, value in RECORDS[:third]], partitioner=anywhere)
    worker = start_worker(cluster, "--session-timeout", "2")
    worker.wait_until(lambda: records_of(cluster, topics.recommendations))
    produce(cluster, RECORDS[third : 2 * third], partitioner=by_key)
    worker.kill()
    worker.start()
    expect(cluster, worker, EVENTS[: 2 * third])
    before = last_lists(cluster)

    assert worker.stop() == 0
    shutil.rmtree(worker.data_dir)
    set_offsets(cluster, dict.fromkeys(range(6), 0))
    produce(cluster, RECORDS[2 * third :])
    worker.start()
    expect(cluster, worker, EVENTS)
    after = last_lists(cluster)
    assert all(
        after[user]["version"] > made["version"] for user, made in before.items() if after[user] != made
    )

    assert worker.stop() == 0
    worker.start()
    assert worker.metric("terec_restored_records_total") == 0
    expect(cluster, worker, EVENTS)


@pytest.mark.parametrize("passed", [10_000, 40_000], ids=["a-little", "a-backlog"])
def test_what_another_reader_passed_on_comes_first_and_no_offset_outruns_a_checkpoint(
    cluster, start_worker, passed
):
    topics, read, total = Topics(cluster.app_id), passed - 2000, passed + 15_000
    source = source_id(ensure_topics(cluster, shards=1)[topics.events], 0)
    produce(cluster, RECORDS[:total], partitioner=lambda *_: 0)
    parts = [range(first, first + 100) for first in range(0, passed, 100)]
    produce(
        cluster, [(b"", passed_on([EVENTS[n] for n in part], source, part)) for part in parts], topics.shards
    )
    set_offsets(cluster, {0: read})
    worker = start_worker(cluster, "--shards", 1, "--checkpoint-every", 5, "--session-timeout", 2)
    eventually(lambda: worker.get("/api/v1/status")["lag"] == 0)
    time.sleep(1.5)  # Intake tries to commit every second.
    worker.kill()
    worker.start()
    expect(cluster, worker, EVENTS[:total])


@pytest.mark.parametrize("model", ["terec", "ttcam", "trending"])
def test_each_model_makes_the_lists_from_a_topic_with_one_partition(cluster, start_worker, model):
    with clients.admin(cluster) as admin:
        admin.create_topics({Topics(cluster.app_id).events: {"num_partitions": 1, "replication_factor": 1}})
    worker = start_worker(cluster, "--model", model)
    produce(cluster, RECORDS[:5000])
    if model == "ttcam":
        worker.wait_until(lambda: worker.metric("terec_refits_total"))
    produce(cluster, RECORDS[5000:6000])
    expect(cluster, worker, EVENTS[:6000])
    made = last_lists(cluster)[EVENTS[5999][0]]
    assert (made["model"], len(made["items"])) == (model, 10)
    trending = eventually(lambda: records_of(cluster, Topics(cluster.app_id).trending))[-1]
    assert trending.key == b"trending"
    assert b'"reason"' in trending.value
