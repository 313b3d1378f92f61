"""A broker and its workers, seen only from outside: as processes, over HTTP and on topics."""

import random
from contextlib import ExitStack

from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_events_topic
from streams.local_kafka.broker import Broker
from tests.chaos import disks
from tests.chaos.producer import Producer
from tests.running import Worker, eventually

QUICK_CLEANER = {"log.cleaner.backoff.ms": 200, "log.retention.check.interval.ms": 500}


class Fleet:
    def __init__(self, folder, seed, flags=(), size=3, own_disks=False):
        self.random = random.Random(seed)
        self._folder, self._flags, self._size = folder, flags, size
        self.broker = Broker(folder / "kafka", properties=QUICK_CLEANER)
        self.cluster = ClusterSettings(broker=self.broker.address, app_id="chaos")
        self.topics = Topics(self.cluster.app_id)
        self.producer = Producer(self.cluster)
        self.workers = []
        self._own_disks, self._mounts = own_disks, ExitStack()

    def __enter__(self):
        self.broker.start()
        ensure_events_topic(self.cluster)
        # One first, so that the kernels are compiled once.
        self.add_worker().wait_until_ready()
        while len(self.workers) < self._size:
            self.add_worker()
        self.settle()
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
        self.broker.kill()
        self._mounts.close()

    def add_worker(self):
        data_dir = (
            self._mounts.enter_context(disks.mounted(self._folder)) / "data" if self._own_disks else None
        )
        self.workers.append(worker := Worker(self._folder, self.cluster, *self._flags, data_dir=data_dir))
        return worker

    def any_worker(self):
        return self.random.choice(self.workers)

    def own_status(self, worker):
        workers = (worker.get("/api/v1/status") or {}).get("workers", [])
        return next((status for status in workers if status["url"] == worker.url), {})

    def leader(self):
        """The worker that refits and saves snapshots."""
        return eventually(
            lambda: next((it for it in self.workers if 0 in self.own_status(it).get("shards", [])), None)
        )

    def settle(self, *, drained=False):
        """Wait until every worker serves its share. A worker that has exited by itself is a failure."""

        def settled():
            for worker in self.workers:
                assert worker.process.poll() is None, f"A worker has exited:\n{worker.log}"
            status = self.workers[0].get("/api/v1/status")
            serving = status and [it for it in status["workers"] if it["state"] == "serving"]
            return (
                serving
                and len(serving) == len(self.workers)
                and not status["unserved_shards"]
                and not (drained and status["lag"])
            )

        eventually(settled)
