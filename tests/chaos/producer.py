"""The input of a chaos run: sent in portions, paced or all at once, whatever happens to the broker."""

import asyncio
import threading
from contextlib import AsyncExitStack

from streams.adapter.writer import open_writer
from streams.cluster.layout import EVENTS_PARTITIONS, Topics
from tests.traffic import record_of, write

_TICK = 0.05


class Producer:
    def __init__(self, cluster):
        self._cluster = cluster
        self._loop = asyncio.new_event_loop()
        self._turn = asyncio.Lock()
        self._open = AsyncExitStack()
        self._portions = []

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        # An idempotent producer retries through an outage, and doubles nothing.
        self._writer = self._call(self._open.enter_async_context(open_writer(self._cluster))).result()
        return self

    def __exit__(self, *_):
        self._call(self._open.aclose()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def send(self, events, seconds=0):
        """In the background, after all earlier portions, spread over `seconds`."""
        self._portions.append(self._call(self._send(events, seconds)))

    def wait(self):
        while self._portions:
            self._portions.pop().result()

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _send(self, events, seconds):
        step = len(events) // max(1, int(seconds / _TICK)) + 1
        topic = Topics(self._cluster.app_id).events
        async with self._turn:
            for start in range(0, len(events), step):
                await write(
                    self._writer, topic, EVENTS_PARTITIONS, map(record_of, events[start : start + step])
                )
                await self._writer.flush()
                await asyncio.sleep(_TICK)
