"""Records that cannot be used: each is copied to the rejected topic, with the reason."""

import time
from collections import defaultdict, deque

from streams.adapter.consumer import Record
from streams.adapter.feed import Fetch
from streams.adapter.writer import Headers, Writer
from streams.cluster.layout import REJECTED_BYTES
from streams.reading.records import Reading
from streams.reading.rejections import Rejection
from streams.worker.context import Context
from streams.worker.status import Reject

_HEADER_PREFIX = "terec-"
_ROOM_FOR_OUR_HEADERS = 16_000
# So many in a row, with nothing usable between them, are taken for a wrong format or setting.
_UNUSABLE_RUN = 3


class Rejects:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._unsent: list[tuple[Record, Reject]] = []
        self._runs: dict[str, deque[Rejection]] = defaultdict(lambda: deque(maxlen=100))

    def add(self, fetch: Fetch, reading: Reading) -> None:
        topic, partition = fetch.partition
        self._context.monitor.skipped(reading.skipped)
        for rejection in reading.rejected:
            record = fetch.records[rejection.index]
            reject = Reject(time.time(), rejection.reason, rejection.detail, topic, partition, record.offset)
            self._unsent.append((record, reject))
        self._diagnose(topic, reading)
        self._diagnose_where()

    async def send(self, writer: Writer) -> None:
        unsent, self._unsent = self._unsent, []
        await writer.send(self._context.topics.rejected, 0, [_copy(*pair) for pair in unsent])
        self._context.monitor.rejected([reject for _, reject in unsent])

    def _diagnose(self, topic: str, reading: Reading) -> None:
        run, monitor = self._runs[topic], self._context.monitor
        if len(reading.posts):
            run.clear()
            monitor.solved(f"unusable {topic}")
        elif reading.rejected:
            run.extend(reading.rejected)
            if len(run) >= _UNUSABLE_RUN:
                diagnosis = self._context.reader.diagnosis(list(run))
                monitor.problem(f"unusable {topic}", f"No recent record of {topic} can be used. {diagnosis}")

    def _diagnose_where(self) -> None:
        if diagnosis := self._context.reader.where.diagnosis():
            self._context.monitor.problem("where", f"--where has left out every record so far. {diagnosis}")
        else:
            self._context.monitor.solved("where")


def _copy(record: Record, reject: Reject) -> tuple[bytes | None, bytes | None, Headers]:
    ours = {
        "reason": reject.reason,
        "detail": reject.detail,
        "source-topic": reject.topic,
        "source-partition": reject.partition,
        "source-offset": reject.offset,
    }
    key, value = record.key, record.value
    # A record that is sent again and refused again gets only its latest reason.
    theirs = [header for header in record.headers if not header[0].startswith(_HEADER_PREFIX)]
    size = (
        len(key or b"") + len(value or b"") + sum(len(name) + len(text or b"") + 8 for name, text in theirs)
    )
    if size > REJECTED_BYTES - _ROOM_FOR_OUR_HEADERS:
        # A copy that the broker refused would stop the stream. The headers still say where the original is.
        key, value, theirs, ours["omitted-bytes"] = None, b"", [], size
    added = [(_HEADER_PREFIX + name, str(text).encode(errors="replace")) for name, text in ours.items()]
    return key, value, theirs + added
