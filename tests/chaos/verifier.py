"""Compares what the workers say and have published with what was sent."""

import asyncio
from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from aiokafka import AIOKafkaConsumer

from tests.traffic import Published, bounds_of, consume

_decode = msgspec.json.Decoder(Published).decode


class Counts(NamedTuple):
    users: dict
    items: dict
    intervals: dict
    """(events, distinct users) by (item, start of the interval)."""


def count(events, interval):
    in_interval = defaultdict(list)
    for user, item, at in events:
        in_interval[item, at - at % interval].append(user)
    return Counts(
        Counter(user for user, _, _ in events),
        Counter(item for _, item, _ in events),
        {cell: (len(users), len(set(users))) for cell, users in in_interval.items()},
    )


def observe(fleet, worker, items):
    """Users from their last committed lists; items as this worker counts them."""
    last = {}
    consume(
        fleet.cluster, fleet.topics.recommendations, lambda record: last.update({record.key: record.value})
    )
    views = {item: worker.get(f"/api/v1/items/{quote(item, safe='')}") for item in items}
    return Counts(
        {user.decode(): _decode(value).events for user, value in last.items()},
        {item: view["events"] for item, view in views.items() if view},
        {
            (item, counts["start"]): (counts["events"], counts["users"])
            for item, view in views.items()
            for counts in (view["intervals"] if view else [])
            if counts["events"]
        },
    )


def differences(sent, seen):
    return [
        f"{kind} {key}: sent {ours.get(key)}, found {theirs.get(key)}"
        for kind, ours, theirs in zip(Counts._fields, sent, seen, strict=True)
        for key in ours.keys() | theirs.keys()
        if ours.get(key) != theirs.get(key)
    ]


def out_of_order(published):
    """Among (user, version) in the order of the topic, each list that does not outrank the one before."""
    latest, faults = {}, []
    for user, version in published:
        if version <= latest.get(user, 0):
            faults.append(f"user {user}: version {version} came after {latest[user]}")
        latest[user] = version
    return faults


def versions(fleet):
    """Of every list on the topic, aborted ones too."""
    ends = {at: end for at, (_, end) in bounds_of(fleet.cluster, fleet.topics.recommendations).items()}

    async def read():
        found = []
        async with AIOKafkaConsumer(
            bootstrap_servers=fleet.cluster.broker, auto_offset_reset="earliest"
        ) as reader:
            reader.assign(list(ends))
            while any([await reader.position(partition) < end for partition, end in ends.items()]):
                for records in (await reader.getmany(timeout_ms=100)).values():
                    found += ((record.key, _decode(record.value).version) for record in records)
        return found

    return asyncio.run(read())
