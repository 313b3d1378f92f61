"""Records that Kafka takes and that few producers make."""

import asyncio

from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_events_topic
from tests.traffic import published_events, record_of, records_of


class Latin1(str):
    def encode(self, *_):
        return super().encode("latin-1")


def test_no_timestamp_or_header_name_stops_the_stream_or_is_skipped(cluster, start_worker):
    topics, (_, event) = Topics(cluster.app_id), record_of(("ann", "python", 1_700_000_000))
    odd = [(Latin1("clé"), b"kept")]
    batches = [
        [(-1, event, [])],
        [(None, event, [])],
        [(None, event, []), (None, event, odd), (None, b"{", odd)],
    ]

    async def send():
        async with AIOKafkaProducer(bootstrap_servers=cluster.broker) as producer:
            for records in batches:
                batch = producer.create_batch()
                batch._builder = _DefaultRecordBatchBuilderPy(2, 0, 0, -1, -1, 0, 10_000)
                for timestamp, value, headers in records:
                    batch.append(timestamp=timestamp, key=None, value=value, headers=headers)
                await (await producer.send_batch(batch, topics.events, partition=0))

    ensure_events_topic(cluster)
    asyncio.run(send())
    worker = start_worker(cluster)
    worker.wait_until(lambda: published_events(cluster) == {"ann": 4})
    [rejected] = worker.wait_until(lambda: records_of(cluster, topics.rejected))
    assert (rejected.value, rejected.headers[0]) == (b"{", ("cl\ufffd", b"kept"))
