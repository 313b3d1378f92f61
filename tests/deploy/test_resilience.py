"""What an operator does to a running system, or suffers: each must lose nothing and double nothing."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from models.planted import plant
from streams.cluster import clients
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import Topics, describe
from streams.doctor.checks import examine
from streams.local_kafka.broker import start_cluster
from streams.sending.send import send_posts
from tests.running import eventually, fetch
from tests.traffic import events_of, published_events

pytestmark = pytest.mark.long

POSTS = plant(posts=600_000, users=2000, text=False).posts


@contextmanager
def under_load(cluster):
    """Sends a thousand posts a second, and gives a list that holds their events once the block has ended."""
    stop, events = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send_posts, POSTS, cluster, rate=1000, stop=stop)
        try:
            yield events
            assert not sending.done(), sending.result()
        finally:
            stop.set()
        events += events_of(POSTS.take(slice(sending.result().records)))


def wait_for_progress(worker):
    def learned():
        return float(fetch(f"{worker.url}/metrics")[1].partition("\nterec_events_total ")[2].split()[0])

    before = learned()
    worker.wait_until(lambda: learned() > before + 1000)


def assert_exact(cluster, workers, events):
    eventually(lambda: published_events(cluster) == Counter(user for user, _, _ in events))
    for worker in workers:
        for item, count in Counter(item for _, item, _ in events).items():
            eventually(lambda: (worker.get(f"/api/v1/items/{item}") or {}).get("events") == count, 60)  # noqa: B023


def test_a_rolling_restart_under_load_loses_nothing_and_the_other_worker_keeps_answering(
    cluster, start_worker
):
    workers = [start_worker(cluster), start_worker(cluster)]
    statuses = Counter()
    with under_load(cluster) as events, ThreadPoolExecutor(1) as pool:
        for restarted, other in (workers, workers[::-1]):
            wait_for_progress(other)

            def restart(worker=restarted):
                assert worker.stop() == 0
                worker.start()
                wait_for_progress(worker)

            restarting = pool.submit(restart)

            def asked_until_done(url=other.url, restarting=restarting):
                statuses.update(
                    fetch(f"{url}/api/v1/recommendations?user={user}")[0] for user in POSTS.user[:4]
                )
                return restarting.done()

            eventually(asked_until_done)
            restarting.result()
    assert_exact(cluster, workers, events)
    assert list(statuses) == [200]


@pytest.fixture
def brokers(tmp_path):
    brokers = start_cluster(tmp_path, 3)
    yield brokers
    for broker in brokers:
        broker.kill()


def test_killing_each_of_three_brokers_in_turn_mid_stream_loses_nothing(brokers, start_worker):
    cluster = ClusterSettings(broker=",".join(broker.address for broker in brokers))
    names = Topics(cluster.app_id)
    worker = start_worker(cluster)
    with clients.admin(cluster) as admin:
        topics = describe(admin, [names.events, *names.owned]).values()
    assert {(topic.copies, topic.settings["min.insync.replicas"]) for topic in topics} == {(3, "2")}

    def levels():
        return {finding.level for finding in examine(cluster, None, ())}

    with under_load(cluster) as events:
        for broker in brokers:
            eventually(lambda: levels() == {"ok"})
            wait_for_progress(worker)
            broker.kill()
            eventually(lambda: levels() == {"ok", "warning"})
            wait_for_progress(worker)
            if broker is not brokers[-1]:
                broker.start()
    assert_exact(cluster, [worker], events)
