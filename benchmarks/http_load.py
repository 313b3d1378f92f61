"""How long a fresh list takes over HTTP: on an idle worker, and on one that ingests at half its capacity."""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from random import Random

import msgspec
import numpy as np

from benchmarks import workloads
from benchmarks.requesting import REQUESTS_PER_SECOND, bare_server, delays_of
from benchmarks.rig import learn, open_rig, status
from streams.adapter.writer import open_writer
from streams.cluster.layout import EVENTS_PARTITIONS, Topics
from streams.cluster.settings import ClusterSettings
from streams.reading import hashtags
from tests.running import Worker, eventually
from tests.traffic import write

_SECONDS = 20
_SETTLING_SECONDS = 5
"""For the refit and the snapshot that follow a backlog."""
_TICK = 0.01


def requests_for(records: workloads.Records) -> list[bytes]:
    """For the users of a sample of records, with the words of the post as the draft if it has some."""
    posts = (
        msgspec.json.decode(value)
        for _, value in Random(0).choices(records, k=REQUESTS_PER_SECOND * _SECONDS)
    )
    return [
        msgspec.json.encode({"user": post["user"], "text": hashtags.split(post.get("text", ""))[1]})
        for post in posts
    ]


def report(name: str, worker: Worker, requests: list[bytes]) -> None:
    before, started = status(worker)["events"], time.perf_counter()
    delays, after = delays_of(worker.port, requests), status(worker)
    rate = (after["events"] - before) / (time.perf_counter() - started)
    _print(f"{name} ({rate:,.0f} events/s, {after['lag']:,} waiting at the end)", delays)


def _print(name: str, delays: np.ndarray) -> None:
    median, p99, worst = np.percentile(delays, [50, 99, 100])
    print(f"{name}: median {median:.2f} ms, p99 {p99:.2f} ms, worst {worst:.1f} ms", flush=True)


@contextmanager
def ingesting(
    cluster: ClusterSettings, worker: Worker, records: workloads.Records, rate: float
) -> Iterator[None]:
    """From a process of its own, which cannot hold up the one that times requests."""
    before = status(worker)["events"]
    feeder = get_context("spawn").Process(target=_feed, args=(cluster, records, rate))
    feeder.start()
    try:
        eventually(lambda: status(worker)["events"] > before)
        yield
    finally:
        feeder.kill()


def _feed(cluster: ClusterSettings, records: workloads.Records, rate: float) -> None:
    async def feed() -> None:
        per_tick = max(1, round(rate * _TICK))
        async with open_writer(cluster) as writer:
            started = time.perf_counter()
            for first in range(0, len(records), per_tick):
                await asyncio.sleep(started + first / rate - time.perf_counter())
                await write(
                    writer,
                    Topics(cluster.app_id).events,
                    EVENTS_PARTITIONS,
                    records[first : first + per_tick],
                )
            await writer.flush()

    asyncio.run(feed())


def continuation(records: workloads.Records, count: int) -> workloads.Records:
    """`count` more records: the stream again and again, ten to a second, so that none is in the future."""
    posts = [msgspec.json.decode(value) for _, value in records]
    return [
        (records[at][0], msgspec.json.encode(posts[at] | {"time": posts[-1]["time"] + 1 + number // 10}))
        for number, at in zip(range(count), cycle(range(len(posts))))
    ]


def main(data: Path) -> None:
    streams = {
        "congress-timelines": workloads.real_events(data),
        "congress-2020-text": workloads.real_posts(data, 2),
    }
    with open_rig() as rig:
        for name, (records, events) in streams.items():
            cluster, requests = rig.new_cluster(), requests_for(records)
            with rig.workers(cluster) as [worker]:
                half = (
                    learn(cluster, [worker], (records, events)).events_per_second / 2 * len(records) / events
                )
                more = continuation(records, int(half * (_SECONDS + 2)))
                time.sleep(_SETTLING_SECONDS)
                with bare_server() as port:
                    _print("A server with no model", delays_of(port, requests))
                report(f"{name}, idle", worker, requests)
                with ingesting(cluster, worker, more, half):
                    report(f"{name}, at half capacity", worker, requests)
            with rig.workers(cluster, 2) as workers:
                eventually(lambda: status(workers[0])["lag"] == 0)
                time.sleep(_SETTLING_SECONDS)
                report(f"{name}, idle, half of them passed to a second worker", workers[0], requests)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
