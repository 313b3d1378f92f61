"""A steady stream to do things under, and the check that all of it was learned once."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from urllib.parse import quote

from models.planted import plant
from streams.sending.send import send_posts
from streams.sending.settings import PaceSettings
from tests.running import eventually, fetch
from tests.traffic import events_of, published_events


@cache
def long_stream():
    return plant(posts=600_000, users=2000, text=False).posts


@contextmanager
def under_load(cluster):
    """Sends a thousand posts a second, and gives a list that holds their events once the block has ended."""
    stop, events = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send_posts, long_stream(), cluster, PaceSettings(rate=1000), stop=stop)
        try:
            yield events
            assert not sending.done(), sending.result()
        finally:
            stop.set()
        events += events_of(long_stream().take(slice(sending.result().records)))


def wait_for_progress(worker):
    def learned():
        return float(fetch(f"{worker.url}/metrics")[1].partition("\nterec_events_total ")[2].split()[0])

    before = learned()
    worker.wait_until(lambda: learned() > before + 1000)


def assert_exact(cluster, workers, events):
    eventually(lambda: published_events(cluster) == Counter(user for user, _, _ in events))
    for worker in workers:
        for item, count in Counter(item for _, item, _ in events).items():
            eventually(lambda: (worker.get(f"/api/v1/items/{quote(item)}") or {}).get("events") == count, 60)  # noqa: B023
