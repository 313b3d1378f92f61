"""The records that the worker's benchmarks send: real streams, and generated ones of any size."""

import gzip
from pathlib import Path

import msgspec
import numpy as np

from models.planted import plant
from streams.reading.files import read_file
from streams.reading.settings import FileSettings
from tests.traffic import events_of, record_of

Records = list[tuple[bytes, bytes]]
Workload = tuple[Records, int]
"""The records, and how many events they hold."""


def real_events(data: Path, name: str = "congress-timelines") -> Workload:
    events = events_of(read_file(data / f"{name}.csv.gz", FileSettings()))
    return list(map(record_of, events)), len(events)


def real_posts(data: Path, repeats: int = 5) -> Workload:
    """congress-2020-text, each repeat moved on to follow the one before."""
    with gzip.open(data / "congress-2020-text.jsonl.gz") as file:
        posts = list(map(msgspec.json.decode, file))
    span = posts[-1]["time"] - posts[0]["time"] + 1
    records = [
        (post["user"].encode(), msgspec.json.encode({**post, "time": post["time"] + repeat * span}))
        for repeat in range(repeats)
        for post in posts
    ]
    return records, repeats * sum(len(post["items"]) for post in posts)


def generated(events: int, users: int, items: int = 20_000, days: float = 30) -> Workload:
    """Every user is equally active and takes part, so that a million users means a million rows."""
    posts = plant(int(events / 1.3), users=1000, items=items, days=days, text=False).posts
    rows = events_of(posts)[:events]
    authors = np.random.default_rng(0).permutation(len(rows)) % users
    records = [
        record_of((f"user{who}", item, at)) for who, (_, item, at) in zip(authors.tolist(), rows, strict=True)
    ]
    return records, len(records)
