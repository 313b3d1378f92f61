"""Hands kafka-python's producer whole batches, which costs a fortieth of a `send` for each record.

The producer still numbers, sends and retries them, so they are as idempotent as any others. Every
private name of kafka-python that sending relies on is in this file.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from kafka import KafkaProducer, TopicPartition
from kafka.producer.producer_batch import ProducerBatch
from kafka.record.memory_records import MemoryRecordsBuilder

_FORMAT, _LZ4, _UNSET = 2, 3, -1
_BATCH_OVERHEAD, _RECORD_OVERHEAD = 61, 21
_NO_LIMIT = 2**31 - 1


class _FilledRecords(MemoryRecordsBuilder):  # type: ignore[misc]
    """kafka-python's holder of a batch, around aiokafka's compiled builder."""

    def __init__(self, keys: Sequence[bytes], values: Sequence[bytes]) -> None:
        # A size of 0 makes it full, so that it goes out at once and nothing is added to it.
        super().__init__(_FORMAT, _LZ4, batch_size=0)
        self._builder = DefaultRecordBatchBuilder(_FORMAT, _LZ4, 0, _UNSET, _UNSET, _UNSET, _NO_LIMIT)
        now = int(time.time() * 1000)
        appended = map(self._builder.append, range(len(keys)), repeat(now), keys, values, repeat([]))
        self._next_offset = sum(map(bool, appended))

    def set_producer_state(
        self, producer_id: int, epoch: int, sequence: int, _is_transactional: bool
    ) -> None:
        self._builder.set_producer_state(producer_id, epoch, sequence)
        self._producer_id, self._producer_epoch, self._base_sequence = producer_id, epoch, sequence


def enqueue(
    producer: KafkaProducer,
    partition: TopicPartition,
    keys: Sequence[bytes],
    values: Sequence[bytes],
    most_bytes: int,
) -> list[Any]:
    """Returns a future for each batch that the records fill."""
    # It would split a batch that is too large and report on the halves only to their records' own futures.
    producer._sender._can_split = lambda *_: False
    batches = [
        ProducerBatch(partition, _FilledRecords(keys[part], values[part]))
        for part in _parts(keys, values, most_bytes)
    ]
    accumulator = producer._accumulator
    with accumulator._tp_lock(partition):
        for batch in batches:
            accumulator._incomplete.add(batch)
            accumulator._batches[partition].append(batch)
    producer._sender.wakeup()
    return [batch.produce_future for batch in batches]


def _parts(keys: Sequence[bytes], values: Sequence[bytes], most_bytes: int) -> Iterator[slice]:
    sizes = np.fromiter(map(len, keys), np.int64) + np.fromiter(map(len, values), np.int64) + _RECORD_OVERHEAD
    ends = sizes.cumsum()
    start = 0
    while start < len(ends):
        room = ends[start] - sizes[start] + most_bytes - _BATCH_OVERHEAD
        end = max(start + 1, int(ends.searchsorted(room, "right")))
        yield slice(start, end)
        start = end
