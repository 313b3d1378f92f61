"""A broker of the benchmark's own, and timed runs of workers and of the plain Faust app on it."""

import logging
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.workloads import Workload
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_topics
from streams.local_kafka.broker import Broker
from streams.processes import Child
from tests.running import Worker, environment, eventually
from tests.traffic import bounds_of, produce

_PLAIN_SECONDS = 10


class Run(NamedTuple):
    events_per_second: float
    cpu_per_million: float
    """Seconds, in the workers themselves. A refit's process and the broker are not counted."""
    megabytes: float
    """Resident at the end, in the largest worker with its refit process."""


class Rig:
    def __init__(self, folder: Path, broker: Broker) -> None:
        self.folder, self.broker = folder, broker

    def new_cluster(self) -> ClusterSettings:
        cluster = ClusterSettings(broker=self.broker.address, app_id=f"bench-{uuid.uuid4().hex[:8]}")
        ensure_topics(cluster, shards=8)
        return cluster

    @contextmanager
    def workers(self, cluster: ClusterSettings, count: int = 1) -> Iterator[list[Worker]]:
        """With default settings, each serving its share."""
        with ExitStack() as running:
            workers = [Worker(self.folder, cluster) for _ in range(count)]
            for worker in workers:
                running.callback(worker.kill)
                worker.wait_until_ready()
            eventually(lambda: [it["state"] for it in status(workers[0])["workers"]] == ["serving"] * count)
            yield workers

    def run_workers(self, workload: Workload, count: int = 1) -> Run:
        cluster = self.new_cluster()
        with self.workers(cluster, count) as workers:
            return learn(cluster, workers, workload)

    def run_plain_faust(self, workload: Workload) -> float:
        """Events a second, over ten seconds of its backlog, once it has started."""
        cluster = self.new_cluster()
        produce(cluster, workload[0][:200_000])
        settings = {"PLAIN_APP_ID": cluster.app_id, "PLAIN_BROKER": cluster.broker}
        variables = environment(**settings, PLAIN_DATA_DIR=str(self.folder / cluster.app_id))

        def lists() -> int:
            return sum(end for _, end in bounds_of(cluster, Topics(cluster.app_id).recommendations).values())

        with (self.folder / "plain.log").open("ab") as log:
            app = Child(
                [sys.executable, Path(__file__).with_name("plain_faust.py"), "worker"], log, variables
            )
        try:
            eventually(lambda: lists() > 2000)
            before, started = lists(), time.perf_counter()
            time.sleep(_PLAIN_SECONDS)
            return (lists() - before) / (time.perf_counter() - started)
        finally:
            app.stop(patience=0)


@contextmanager
def open_rig() -> Iterator[Rig]:
    # A topic that has just been made has no leader for a moment, which aiokafka logs and gets over.
    logging.getLogger("aiokafka").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder) / "kafka") as broker:
        yield Rig(Path(folder), broker)


def learn(cluster: ClusterSettings, workers: list[Worker], workload: Workload) -> Run:
    """From the moment a backlog is released until its last list is committed."""
    records, events = workload
    processes = [psutil.Process(worker.process.pid) for worker in workers]
    target = status(workers[0])["events"] + events
    # In one transaction, so that the workers see nothing until it commits, and producing is not timed.
    produce(cluster, records, transactional=True)
    started, cpu = time.perf_counter(), _cpu(processes)
    eventually(lambda: status(workers[0])["events"] >= target, timeout=3600)
    seconds = time.perf_counter() - started
    return Run(events / seconds, (_cpu(processes) - cpu) / events * 1e6, max(map(megabytes, processes)))


def status(worker: Worker) -> dict:
    return worker.wait_until(lambda: worker.get("/api/v1/status"))


def megabytes(process: psutil.Process) -> float:
    """A child counts only with the pages that it does not share."""
    private = sum(child.memory_full_info().uss for child in process.children())
    return (process.memory_info().rss + private) / 2**20


def _cpu(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
