"""Reading records whose header names are not UTF-8. Importing this module applies the repair.

Kafka takes such a record, and aiokafka raises on it at every attempt, which would stop the stream.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record import default_records, memory_records


class _Fetched:
    """aiokafka's compiled reader, and the bytes that it reads."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        records = memory_records.MemoryRecords(content)
        self.has_next, self.next_batch = records.has_next, records.next_batch
        self.size_in_bytes = records.size_in_bytes


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _LenientBytes(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _LenientBatch(default_records._DefaultRecordBatchPy):  # type: ignore[misc]
    def _maybe_uncompress(self) -> None:
        super()._maybe_uncompress()
        self._buffer: bytearray = _LenientBytes(self._buffer)


def _unpack_records(partition: fetcher.PartitionRecords) -> Iterator[Any]:
    aborted = list(partition._aborted_transactions)
    try:
        yield from _unpack_strictly(partition)
    except UnicodeDecodeError:
        # The whole fetch again, in pure Python. What has been delivered is skipped by its offset.
        partition._records = memory_records._MemoryRecordsPy(partition._records.content)
        partition._aborted_transactions, partition._aborted_producers = aborted, set()
        delivered = partition.next_fetch_offset
        yield from (record for record in _unpack_strictly(partition) if record.offset >= delivered)


_unpack_strictly = fetcher.PartitionRecords._unpack_records
fetcher.PartitionRecords._unpack_records = _unpack_records
fetcher.MemoryRecords = _Fetched
memory_records.DefaultRecordBatch = _LenientBatch
