"""Records that cannot be used: each is copied to the rejected topic, with the reason."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import chain, starmap
from operator import attrgetter

from streams.adapter.consumer import Record
from streams.adapter.feed import Fetch
from streams.adapter.writer import Headers, Outgoing, Writer
from streams.cluster.layout import REJECTED_BYTES
from streams.reading.records import Reading
from streams.reading.rejections import Rejection, diagnosis
from streams.worker.context import Context
from streams.worker.status import RECENT_REJECTS, Reject

_ROOM_FOR_OUR_HEADERS = 16_000
# So many in a row, with nothing usable for so long, are taken for a wrong format or setting.
_UNUSABLE_RUN, _UNUSABLE_SECONDS = 3, 5


class Rejects:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._unsent: list[tuple[Fetch, list[Rejection]]] = []
        self._runs: dict[str, deque[Rejection]] = defaultdict(lambda: deque(maxlen=100))
        self._doubted_from: dict[str, float] = {}

    def add(self, fetch: Fetch, reading: Reading) -> None:
        self._context.monitor.skipped(reading.skipped)
        if reading.rejected:
            self._unsent.append((fetch, reading.rejected))
        self._diagnose(fetch.partition.topic, reading)
        self._diagnose_where()

    async def send(self, writer: Writer) -> None:
        unsent, self._unsent = self._unsent, []
        await writer.send(self._context.topics.rejected, 0, chain.from_iterable(starmap(_copies, unsent)))
        for fetch, rejections in unsent:
            topic, partition = fetch.partition
            latest = [
                Reject(time.time(), reason, detail, topic, partition, fetch.records[index].offset)
                for index, reason, detail, _ in rejections[-RECENT_REJECTS:]
            ]
            self._context.monitor.rejected(Counter(map(attrgetter("reason"), rejections)), latest)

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


def _copies(fetch: Fetch, rejections: list[Rejection]) -> Iterator[Outgoing]:
    topic, partition = fetch.partition
    source: Headers = [("terec-source-topic", topic.encode()), ("terec-source-partition", b"%d" % partition)]
    for index, reason, detail, _ in rejections:
        record = fetch.records[index]
        ours: Headers = [
            ("terec-reason", reason.encode()),
            ("terec-detail", detail.encode(errors="replace")),
            *source,
            ("terec-source-offset", b"%d" % record.offset),
        ]
        yield _copy(record, ours)


def _copy(record: Record, ours: Headers) -> Outgoing:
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
