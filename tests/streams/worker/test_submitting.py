import asyncio
from contextlib import asynccontextmanager

import pytest

from streams.adapter.writer import open_producer
from streams.cluster.connection import UnreachableError
from streams.cluster.topics import ensure_events_topic
from streams.worker import submitting


def test_a_request_that_fails_late_leaves_the_next_producer_open(cluster, monkeypatch):
    ensure_events_topic(cluster)
    opened = []

    @asynccontextmanager
    async def counted(cluster):
        async with open_producer(cluster) as producer:
            opened.append(producer)
            yield producer

    async def check():
        submitter, resumed = submitting.Submitter(cluster), asyncio.Event()
        too_large = [(b"ann", bytes(2_000_000))]
        [(partition, _)] = await submitter.submit([(b"ann", b"first")])
        send = opened[0].send

        async def send_late(*record):
            opened[0].send = send
            await resumed.wait()
            return await send(*record)

        opened[0].send = send_late
        late, early = (asyncio.create_task(submitter.submit(too_large)) for _ in range(2))
        with pytest.raises(UnreachableError):
            await early
        assert await submitter.submit([(b"ann", b"second")]) == [(partition, 1)]
        resumed.set()
        with pytest.raises(UnreachableError):
            await late
        assert await submitter.submit([(b"ann", b"third")]) == [(partition, 2)]
        await submitter.close()

    monkeypatch.setattr(submitting, "open_producer", counted)
    asyncio.run(check())
    assert len(opened) == 2
