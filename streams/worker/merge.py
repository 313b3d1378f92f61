"""Several partitions read as one stream, roughly in time order, and each strictly in its own order.

Without this, a backlog would be learned a partition at a time, each running through the same months.
"""

import asyncio
from contextlib import suppress
from functools import cached_property

import numpy as np
from aiokafka import TopicPartition

from streams.adapter.feed import Feed
from streams.worker.batches import SourcedPosts

ROUND_POSTS = 4096


class Buffer:
    """The posts that have been fetched from one partition and not yet taken."""

    def __init__(self, offset: int) -> None:
        self.fetched = offset
        """The next offset to fetch."""
        self._batch: SourcedPosts | None = None
        self._offsets = np.empty(0, np.int64)

    @property
    def resume_offset(self) -> int:
        """Where to read from so that no post that is still here is lost."""
        return int(self._offsets[0]) if len(self) else self.fetched

    @cached_property
    def order(self) -> np.ndarray:
        """The posts' times, made to rise."""
        assert self._batch is not None
        return rising_times(self._batch.posts.time)

    def add(self, batch: SourcedPosts, offsets: np.ndarray) -> None:
        self._batch = SourcedPosts.concatenate([self._batch, batch]) if self._batch else batch
        self._offsets = np.concatenate([self._offsets, offsets])
        self.__dict__.pop("order", None)

    def take(self, count: int) -> tuple[SourcedPosts, np.ndarray]:
        batch, order = self._batch, self.order
        assert batch is not None
        self._offsets, self.order = self._offsets[count:], order[count:]
        if count == len(batch):
            self._batch = None
            return batch, order
        self._batch = batch.take(slice(count, None))
        return batch.take(slice(count)), order[:count]

    def __len__(self) -> int:
        return len(self._offsets)


class Merge:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._arrived = asyncio.Event()
        self.buffers: dict[TopicPartition, Buffer] = {}

    def open(self, partition: TopicPartition, offset: int, end: int) -> None:
        self.buffers[partition] = Buffer(offset)
        self._feed.start(partition, offset, end)

    def add(
        self, partition: TopicPartition, batch: SourcedPosts | None, offsets: np.ndarray, fetched: int
    ) -> None:
        """`offsets` are those of the records that the posts came from; `fetched` is the next to fetch."""
        buffer = self.buffers[partition]
        if batch:
            buffer.add(batch, offsets)
        buffer.fetched = fetched
        self._arrived.set()

    def take(self) -> SourcedPosts | None:
        """The next round of posts, or None if it has yet to arrive."""
        self._arrived.clear()
        unfinished = [
            buffer
            for partition, buffer in self.buffers.items()
            if self._feed.has_more(partition, buffer.fetched)
        ]
        ready = [buffer for buffer in self.buffers.values() if len(buffer)]
        # Only here are more posts asked for, so a consumer that is held up stops the fetching. Unless
        # there is a backlog, they are not asked for ahead, or they would wait here for a whole round.
        if not ready or any(len(buffer) == 0 for buffer in unfinished):
            self._refill()
            return None
        # What an unfinished buffer has yet to fetch may be earlier than anything past its last post.
        counts = earliest([buffer.order for buffer in ready], [buffer.order[-1] for buffer in unfinished])
        taken = [buffer.take(count) for buffer, count in zip(ready, counts, strict=True) if count]
        if unfinished:
            self._refill()
        parts, orders = zip(*taken, strict=True)
        merged = SourcedPosts.concatenate(parts)
        return merged.take(np.concatenate(orders).argsort(kind="stable")) if len(parts) > 1 else merged

    async def wait(self, seconds: float) -> None:
        """Until something has arrived since the last `take`, at most."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._arrived.wait()

    def wake(self) -> None:
        self._arrived.set()

    def resume_offsets(self) -> dict[TopicPartition, int]:
        return {partition: buffer.resume_offset for partition, buffer in self.buffers.items()}

    def unfetched(self) -> int:
        return sum(
            max(0, self._feed.end(partition) - buffer.fetched) for partition, buffer in self.buffers.items()
        )

    def buffered(self) -> int:
        return sum(map(len, self.buffers.values()))

    def _refill(self) -> None:
        for partition, buffer in self.buffers.items():
            if len(buffer) < ROUND_POSTS:
                self._feed.ask(partition)


def rising_times(times: np.ndarray) -> np.ndarray:
    """Each time lowered to the least that follows it, so that a clock that is ahead holds nothing back."""
    smoothed = times.copy()
    # And a lone time from the past is raised to the one before, or it would pull all before it forward.
    np.maximum(times[1:], times[:-1], out=smoothed[1:])
    np.minimum(smoothed[:-1], np.maximum(times[:-1], times[1:]), out=smoothed[:-1])
    return np.minimum.accumulate(smoothed[::-1])[::-1]


def earliest(orders: list[np.ndarray], horizons: list[int]) -> list[int]:
    """How many posts of each buffer make up the earliest round that goes past no horizon."""
    if sum(map(len, orders)) > ROUND_POSTS:
        horizons = [*horizons, np.partition(np.concatenate(orders), ROUND_POSTS - 1)[ROUND_POSTS - 1]]
    if not horizons:
        return [len(order) for order in orders]
    # Many posts may share the last second, so the buffers that have them share the room that is left.
    before = [int(order.searchsorted(min(horizons), "left")) for order in orders]
    through = [int(order.searchsorted(min(horizons), "right")) for order in orders]
    tied = sum(through) - sum(before)
    share = min(1.0, (ROUND_POSTS - sum(before)) / tied)
    return [low + int(np.ceil((high - low) * share)) for low, high in zip(before, through, strict=True)]
