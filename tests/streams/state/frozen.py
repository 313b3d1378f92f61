"""Stored state in a file, record for record. `python -m tests.streams.state.frozen` makes this version's.

Make it once, when a format version is released, and never again: it stands for the state of its users.
"""

import asyncio
import gzip
import tempfile
import time
from collections import Counter
from pathlib import Path

import msgspec

from models.packing import pack, unpack
from models.planted import plant
from streams.adapter.writer import open_writer
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_topics
from streams.local_kafka.broker import Broker
from streams.sending.send import send_posts
from streams.state.format import LAYOUT_KEY, VERSION, Layout
from streams.state.log import open_log
from tests.running import Worker
from tests.traffic import events_of, last_lists, produce, published_events

SHARDS = 2
FLAGS = ("--shards", SHARDS)
END = 1_700_000_000
STATE_TOPICS = ("shards", "changelog", "item-updates", "snapshots")
ACTIONS = [
    {"user": "gone", "item": "python", "time": END},
    {"user": "gone", "action": "forget", "time": END},
    {"user": "picky", "id": "p1", "items": ["python", "spam"], "shown": ["rust"], "time": END},
    {"user": "picky", "action": "hide", "item": "hiking", "time": END},
    {"action": "block", "item": "spam", "time": END},
]


def path_of(version):
    return Path(__file__).with_name(f"version-{version}.msgpack.gz")


def thaw(version, cluster):
    """Write the state into a new app id's topics. Returns the counts of users and items that it holds."""
    frozen = msgspec.msgpack.decode(gzip.decompress(path_of(version).read_bytes()))
    topic_ids = ensure_topics(cluster, SHARDS)

    async def write():
        async with open_writer(cluster) as writer:
            for name, partition, records in frozen["partitions"]:
                topic, at_offsets = f"{cluster.app_id}.{name}", []
                for offset, key, value in records:
                    if name == "snapshots" and key == LAYOUT_KEY:
                        ids = {
                            f"{cluster.app_id}.{it}": topic_ids[f"{cluster.app_id}.{it}"]
                            for it in STATE_TOPICS
                        }
                        value = pack(msgspec.structs.replace(unpack(value, Layout), topic_ids=ids))
                    # Repeating a record where transaction markers lay keeps the offsets as they were.
                    at_offsets += (at_offsets[-1:] or [(key, value)]) * (offset - len(at_offsets))
                    at_offsets.append((key, value))
                await writer.send(topic, partition, at_offsets)
            await writer.flush()

    asyncio.run(write())
    return frozen["users"], frozen["items"]


def freeze(folder, cluster):
    posts = plant(posts=300, users=12, items=24, bursts=2, days=5, end=END).posts
    events = [*events_of(posts), ("picky", "python", END), ("picky", "spam", END)]
    worker = Worker(folder, cluster, *FLAGS)
    worker.wait_until_ready()
    send_posts(posts, cluster)
    worker.wait_until(lambda: worker.metric("terec_refits_total") and worker.metric("terec_snapshot_bytes"))
    # These come after the snapshot, so the state needs its item updates too.
    produce(cluster, [(b"", msgspec.json.encode(action)) for action in ACTIONS])
    users = Counter(user for user, _, _ in events)
    worker.wait_until(lambda: published_events(cluster) == users and "gone" in last_lists(cluster))
    time.sleep(0.5)
    worker.kill()
    items = Counter([*(item for _, item, _ in events), "python"])
    frozen = {"users": users, "items": items, "partitions": asyncio.run(_partitions(cluster))}
    path_of(VERSION).write_bytes(gzip.compress(msgspec.msgpack.encode(frozen), mtime=0))


async def _partitions(cluster):
    found = []
    async with open_log(cluster) as log:
        for name in STATE_TOPICS:
            bounds = await log.bounds(await log.partitions(f"{cluster.app_id}.{name}"))
            for at, (start, end) in bounds.items():
                batches = [records async for _, records in log.read({at: start}, {at: end})]
                records = [(it.offset, it.key, it.value) for batch in batches for it in batch]
                found.append((name, at.partition, records))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Broker(Path(scratch) / "kafka") as broker:
        freeze(Path(scratch), ClusterSettings(broker=broker.address, app_id="frozen"))
