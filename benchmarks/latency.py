"""From producing an event to consuming its list, at half the worker's capacity, beside a bare round trip."""

import asyncio
import gc
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
import numpy as np
from aiokafka import AIOKafkaConsumer, TopicPartition

from benchmarks import workloads
from benchmarks.rig import learn, open_rig, status
from models.sharding import shards_of
from streams.adapter.writer import open_writer
from streams.cluster.layout import EVENTS_PARTITIONS, Topics
from streams.cluster.settings import ClusterSettings
from tests.traffic import Published, record_of, write

_TICK = 0.01
_HISTORY = 100_000
"""Learned beforehand: a new worker ranks every post to train its ranker, and has less capacity."""
_PROBE = "probe"
_decode = msgspec.json.Decoder(Published).decode


async def measure(cluster: ClusterSettings, records: workloads.Records, rate: float) -> dict[str, np.ndarray]:
    """One user among the load posts at every tick. A list that counts n events answers the first n."""
    topics, per_tick = Topics(cluster.app_id), max(1, int(rate * _TICK))
    lists = TopicPartition(topics.recommendations, int(shards_of([_PROBE], 8)[0]))
    routes = {
        "bare round trip": (TopicPartition(topics.rejected, 0), "read_uncommitted"),
        "read_uncommitted": (lists, "read_uncommitted"),
        "read_committed": (lists, "read_committed"),
    }
    sent: list[float] = []
    seen: dict[str, list[float]] = {name: [] for name in routes}
    async with AsyncExitStack() as clients:
        writer = await clients.enter_async_context(open_writer(cluster))
        for name, (partition, isolation) in routes.items():
            consumer = AIOKafkaConsumer(bootstrap_servers=cluster.broker, isolation_level=isolation)
            await clients.enter_async_context(consumer)
            consumer.assign([partition])
            await consumer.position(partition)
            clients.callback(asyncio.create_task(_listen(consumer, seen[name])).cancel)
        started = time.perf_counter()
        for tick, first in enumerate(range(0, len(records), per_tick)):
            await asyncio.sleep(started + tick * _TICK - time.perf_counter())
            load = records[first : first + per_tick]
            probe = record_of((_PROBE, "ping", msgspec.json.decode(load[-1][1])["time"]))
            sent.append(time.perf_counter())
            await write(writer, topics.events, EVENTS_PARTITIONS, [*load, probe])
            await writer.send(topics.rejected, 0, [(probe[0], msgspec.json.encode(Published(0, len(sent))))])
        while min(map(len, seen.values())) < len(sent):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return {name: (np.array(times) - sent) * 1000 for name, times in seen.items()}


async def _listen(consumer: AIOKafkaConsumer, seen: list[float]) -> None:
    key = _PROBE.encode()
    while True:
        for records in (await consumer.getmany(timeout_ms=1000)).values():
            for record in records:
                if record.key == key:
                    seen += [time.perf_counter()] * (_decode(record.value).events - len(seen))


def main(data: Path) -> None:
    workload = records, _ = workloads.real_events(data)
    # A collection that walked all those records would show as latency.
    gc.freeze()
    with open_rig() as rig:
        capacity = rig.run_workers(workload).events_per_second
        for rate in (capacity / 2, capacity / 4, capacity / 10, 1000, 100):
            cluster = rig.new_cluster()
            with rig.workers(cluster) as [worker]:
                learn(cluster, [worker], (records[:_HISTORY], _HISTORY))
                refits = status(worker)["refits"]
                delays = asyncio.run(measure(cluster, records[_HISTORY:][: int(rate * 20)], rate))
                figures = (
                    f"{name} {np.median(ms):.0f} / {np.percentile(ms, 99):.0f}" for name, ms in delays.items()
                )
                refits = status(worker)["refits"] - refits
            print(
                f"{rate:,.0f} events/s, {refits} refits, median / p99 in ms: {', '.join(figures)}", flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
