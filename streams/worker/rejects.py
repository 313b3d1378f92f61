"""Records that cannot be used: each is copied to the rejected topic, with the reason."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from streams.adapter.consumer import Record
from streams.adapter.writer import PATIENCE_SECONDS, Headers, Outgoing, Writer
from streams.cluster.layout import REJECTED_BYTES
from streams.reading.records import Reading
from streams.reading.rejections import Rejection, diagnosis
from streams.worker.context import Context
from streams.worker.status import RECENT_REJECTS, Reject

_ROOM_FOR_OUR_HEADERS = 16_000
# So many in a row, with nothing usable for so long, are taken for a wrong format or setting.
_UNUSABLE_RUN, _UNUSABLE_SECONDS = 3, 5


class _Rejected(NamedTuple):
    topic: str
    partition: int
    record: Record
    reason: str
    detail: str


class Rejects:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._unsent: list[_Rejected] = []
        self._runs: dict[str, deque[Rejection]] = defaultdict(lambda: deque(maxlen=100))
        self._doubted_from: dict[str, float] = {}

    def add(self, topic: str, partitions: np.ndarray, records: list[Record], reading: Reading) -> None:
        """`partitions` has the partition of each record."""
        self._context.monitor.metrics.skipped.inc(reading.skipped)
        self._unsent += (
            _Rejected(topic, int(partitions[index]), records[index], reason, detail)
            for index, reason, detail, _ in reading.rejected
        )
        self._diagnose(topic, reading)
        self._diagnose_where()

    async def send(self, writer: Writer) -> None:
        """Returns once Kafka has the copies."""
        unsent, self._unsent = self._unsent, []
        if not unsent:
            return
        async with asyncio.timeout(PATIENCE_SECONDS):
            await writer.send(self._context.topics.rejected, 0, map(_copy, unsent))
            await writer.flush()
        latest = [
            Reject(time.time(), reason, detail, topic, partition, record.offset)
            for topic, partition, record, reason, detail in unsent[-RECENT_REJECTS:]
        ]
        self._context.monitor.rejected(Counter(map(attrgetter("reason"), unsent)), latest)

    def _diagnose(self, topic: str, reading: Reading) -> None:
        run, monitor = self._runs[topic], self._context.monitor
        if len(reading.posts):
            run.clear()
            self._doubted_from[topic] = time.monotonic() + _UNUSABLE_SECONDS
            monitor.solved(f"unusable {topic}")
        elif reading.rejected:
            run.extend(reading.rejected)
            if len(run) >= _UNUSABLE_RUN and time.monotonic() > self._doubted_from.get(topic, 0):
                cure = diagnosis(run)
                monitor.problem(f"unusable {topic}", f"No recent record of {topic} can be used. {cure}")

    def _diagnose_where(self) -> None:
        if cure := self._context.reader.where.diagnosis():
            self._context.monitor.problem("where", f"--where has left out every record so far. {cure}")
        else:
            self._context.monitor.solved("where")


def _copy(rejected: _Rejected) -> Outgoing:
    topic, partition, record, reason, detail = rejected
    ours: Headers = [
        ("terec-reason", reason.encode()),
        ("terec-detail", detail.encode(errors="replace")),
        ("terec-source-topic", topic.encode()),
        ("terec-source-partition", b"%d" % partition),
        ("terec-source-offset", b"%d" % record.offset),
    ]
    size = len(record.key or b"") + len(record.value or b"")
    theirs: Headers = []
    for name, text in record.headers:
        # A record that is sent again and refused again gets only its latest reason.
        if not name.startswith("terec-"):
            theirs.append((name, text))
            size += len(name) + len(text or b"") + 8
    if size > REJECTED_BYTES - _ROOM_FOR_OUR_HEADERS:
        # A copy that the broker refused would stop the stream. The headers still say where the original is.
        return None, b"", [*ours, ("terec-omitted-bytes", b"%d" % size)]
    return record.key, record.value, theirs + ours
