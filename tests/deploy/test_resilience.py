"""What an operator does to a running system, or suffers: each must lose nothing and double nothing."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from streams.cluster import clients
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.doctor.checks import examine
from streams.local_kafka.broker import Broker
from streams.processes import free_port
from tests.load import assert_exact, long_stream, under_load, wait_for_progress
from tests.running import eventually, fetch

pytestmark = pytest.mark.long


def start_cluster(folder, size):
    ports = tuple(free_port() for _ in range(size))
    shared = {"controller_ports": ports, "cluster_id": Broker(folder).cluster_id}
    brokers = [Broker(folder / str(node), node=node, **shared) for node in range(size)]
    # None is ready until a majority has elected a controller.
    for broker in brokers:
        broker.launch()
    for broker in brokers:
        broker.wait_until_started()
    return brokers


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
                    fetch(f"{url}/api/v1/recommendations?user={user}")[0] for user in long_stream().user[:4]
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
