"""Writes posts to the events topic, and knows how many of them Kafka has."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from kafka import KafkaProducer, TopicPartition

from models.posts import Posts
from streams.cluster import clients
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_events_topic
from streams.sending import batches
from streams.sending.encoding import records_of

_BATCH_BYTES = 512 * 1024
_PATIENCE_SECONDS = 120
"""How long Kafka may be away before we give up. Until then, retries neither lose nor double a record."""
_hash = lru_cache(maxsize=2**18)(clients.hash_of_key)
"""A user's records then join those that Java and Python producers send."""


class NotDeliveredError(Exception):
    """Kafka refused a batch or did not answer. The message is the name of its error."""


class EventProducer:
    def __init__(self, producer: KafkaProducer, topic: str, partitions: int, most_bytes: int) -> None:
        self._producer, self._topic = producer, topic
        self._partitions, self._most_bytes = partitions, most_bytes
        self._futures: list[Any] = []
        self.confirmed = 0
        """Kafka has all of the first this many posts."""
        self.in_doubt = 0
        """And it may have some of this many more."""

    def send(self, posts: Posts) -> None:
        """Keyed by user. First confirms the posts before, which travelled while these were encoded."""
        keys = np.fromiter(map(str.encode, posts.user), object, len(posts))
        values = np.fromiter(records_of(posts), object, len(posts))
        partitions = np.fromiter(map(_hash, keys), np.int64, len(posts)) % self._partitions
        self.confirm()
        self.in_doubt = len(posts)
        for number in np.unique(partitions).tolist():
            rows, partition = partitions == number, TopicPartition(self._topic, number)
            self._futures += batches.enqueue(
                self._producer, partition, keys[rows].tolist(), values[rows].tolist(), self._most_bytes
            )

    def confirm(self) -> None:
        """Waits for every acknowledgement."""
        for future in self._futures:
            _check(future)
        self.confirmed, self.in_doubt, self._futures = self.confirmed + self.in_doubt, 0, []


@contextmanager
def event_producer(cluster: ClusterSettings) -> Iterator[EventProducer]:
    """Creates the topic if no worker has yet."""
    topic = Topics(cluster.app_id).events
    partitions = ensure_events_topic(cluster)
    with clients.explaining_errors(cluster), clients.admin(cluster) as admin:
        most_bytes = int(describe(admin, [topic])[topic].settings.get("max.message.bytes", _BATCH_BYTES))
    producer = clients.producer(
        cluster,
        enable_idempotence=True,
        acks="all",
        metrics_enabled=False,
        delivery_timeout_ms=_PATIENCE_SECONDS * 1000,
    )
    try:
        with clients.explaining_errors(cluster):
            producer.partitions_for(topic)
        yield EventProducer(producer, topic, partitions, min(most_bytes, _BATCH_BYTES))
    finally:
        producer.close(timeout=0)


def _check(future: Any) -> None:
    if not future.wait(2 * _PATIENCE_SECONDS):
        raise NotDeliveredError("KafkaTimeoutError")
    if future.failed():
        raise NotDeliveredError(type(future.exception).__name__)
    # kafka-python reports a failed batch as a success that holds the error of each record.
    *_, error_of_record = future.value
    if error_of_record:
        raise NotDeliveredError(type(error_of_record(0)).__name__)
