"""Whatever Kafka has lost, and whatever does not fit the stored state, is named."""

from kafka import TopicPartition

from streams.cluster import clients
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_events_topic
from tests.running import eventually, flags, terec
from tests.traffic import produce, published_events, record_of


def send(cluster, user, count):
    records = [record_of((user, "python", 1_700_000_000 + second)) for second in range(count)]
    produce(cluster, records, partitioner=lambda *_: 0)


def delete(cluster, topic):
    with clients.admin(cluster) as admin:
        admin.delete_topics([topic])


def problems(worker):
    return " ".join(worker.get("/api/v1/status")["problems"])


def test_lost_input_is_reported_and_lost_state_is_refused(cluster, start_worker, tmp_path):
    topics = Topics(cluster.app_id)
    ensure_events_topic(cluster)
    send(cluster, "before", 2)
    worker = start_worker(cluster, "--from", "latest")
    send(cluster, "ann", 3)
    worker.wait_until(lambda: published_events(cluster) == {"ann": 3})
    assert worker.stop() == 0

    send(cluster, "bob", 10)
    with clients.admin(cluster) as admin:
        admin.delete_records({TopicPartition(topics.events, 0): 9})
    worker.start()
    worker.wait_until(lambda: published_events(cluster) == {"ann": 3, "bob": 6})
    assert f"Offsets 5 to 8 of {topics.events} partition 0" in problems(worker)

    delete(cluster, topics.events)
    with clients.admin(cluster) as admin:
        eventually(lambda: describe(admin, [topics.events]))
    worker.wait_until(lambda: "deleted and made again" in problems(worker))
    send(cluster, "ann", 2)
    worker.wait_until(lambda: published_events(cluster) == {"ann": 5, "bob": 6})
    assert worker.stop() == 0

    def refusal(*settings):
        result = terec("worker", *flags(cluster), "--data-dir", tmp_path, *settings, check=False)
        assert result.returncode == 1
        assert "Traceback" not in result.stderr
        return result.stderr

    assert "--interval" in refusal("--interval", "7m")
    assert "--session-timeout" in refusal("--session-timeout", "0.5")
    assert "--shards 8" in refusal("--shards", "4")
    delete(cluster, topics.changelog)
    assert f"{topics.changelog} has been deleted and made again" in refusal()
