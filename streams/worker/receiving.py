"""The first agent's work: from whatever producers sent to posts, which wait in the merge for intake."""

from itertools import chain, pairwise, starmap
from operator import attrgetter

import numpy as np
from aiokafka import TopicPartition

from models.posts import starts_of
from streams.adapter.consumer import Record
from streams.adapter.feed import Feed, Fetch
from streams.worker.batches import SourcedPosts, positions, source_id
from streams.worker.context import Context
from streams.worker.merge import ROUND_POSTS, Merge
from streams.worker.rejects import Rejects
from streams.worker.slicing import Slicer
from streams.worker.sources import Start


class Receiver:
    def __init__(self, context: Context, feed: Feed, starts: dict[TopicPartition, Start]) -> None:
        self._context, self._feed = context, feed
        self._slicer = Slicer(context.pace)
        self.merge, self.rejects = Merge(feed), Rejects(context)
        for partition, start in starts.items():
            self.merge.open(partition, *start)

    def accept(self, fetches: list[Fetch]) -> None:
        """Those of one topic are read together, since each reading costs as much as a hundred records."""
        records = list(chain.from_iterable(fetch.records for fetch in fetches))
        with self._slicer.timing(len(records)):
            self._read(fetches, records)
        # A poll is read in one go, and only under a backlog is it full.
        self._feed.records_per_poll = min(ROUND_POSTS, self._slicer.size())

    def _read(self, fetches: list[Fetch], records: list[Record]) -> None:
        context, topic = self._context, fetches[0].partition.topic
        timestamps = [record.timestamp or 0 for record in records]
        reading = context.reader.read(
            list(map(attrgetter("value"), records)), timestamps, actions=topic == context.topics.events
        )
        counts, origin = np.array([len(fetch.records) for fetch in fetches]), reading.origin
        numbers = np.array([fetch.partition.partition for fetch in fetches])
        self.rejects.add(topic, numbers.repeat(counts), records, reading)

        offsets = np.fromiter(map(attrgetter("offset"), records), np.int64, len(records))[origin]
        sources = np.array([source_id(context.topic_ids[topic], number) for number in numbers.tolist()])
        produced = np.array(timestamps, np.int64)[origin]
        batch = SourcedPosts(
            reading.posts, sources.repeat(counts)[origin], positions(offsets, origin), produced
        )
        ends = origin.searchsorted(starts_of(counts)).tolist()
        for fetch, rows in zip(fetches, starmap(slice, pairwise(ends)), strict=True):
            self.merge.add(fetch.partition, batch.take(rows), offsets[rows], fetch.next_offset)
