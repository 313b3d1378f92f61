"""Reading a private name that an upgrade has removed fails in any worker test. Setting one would not."""

import asyncio

import faust
import pytest
import uvloop
from aiokafka import AIOKafkaConsumer
from aiokafka.conn import create_conn
from aiokafka.consumer.fetcher import READ_COMMITTED, OffsetResetStrategy, PartitionRecords
from aiokafka.errors import KafkaConnectionError, KafkaError, MessageSizeTooLargeError
from aiokafka.protocol.metadata import MetadataRequest
from faust.stores.rocksdb import Store
from faust.transport.drivers import aiokafka as driver

from streams.adapter import headers
from streams.adapter.writer import open_writer
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from tests.traffic import records_of


def test_the_consumer_still_takes_the_settings_that_faust_cannot_pass(cluster):
    async def check():
        consumer = AIOKafkaConsumer(bootstrap_servers=cluster.broker, group_id=cluster.app_id)
        consumer._isolation_level, consumer._auto_offset_reset = "read_committed", "none"
        consumer._fetch_max_wait_ms, consumer._max_poll_interval_ms = 51, 7000
        async with consumer:
            fetcher = consumer._fetcher
            assert fetcher._isolation_level == READ_COMMITTED
            assert fetcher._default_reset_strategy == OffsetResetStrategy.NONE
            assert (fetcher._fetch_max_wait_ms, consumer._coordinator._max_poll_interval) == (51, 7)
            assert fetcher._prefetch_backoff > 0

    asyncio.run(check())


@pytest.mark.parametrize(
    ("caller", "name"),
    [
        (headers._unpack_strictly, "_consumer_record"),
        (headers._unpack_strictly, "_contains_abort_marker"),
        (driver.ThreadDelegateConsumer.__init__, "_new_consumer_thread"),
        (faust.App.transport.fget, "_new_transport"),
        (Store._open_for_partition, "rocksdb_options"),
    ],
)
def test_what_we_replace_is_still_used(caller, name):
    assert name in caller.__code__.co_names


def test_a_request_on_a_socket_that_has_just_been_lost_is_an_error_that_kafka_s_clients_retry(cluster):
    async def check():
        host, port = cluster.broker.split(":")
        connection = await create_conn(host, int(port))
        connection._writer.transport.abort()
        await asyncio.sleep(0)
        with pytest.raises(KafkaConnectionError):
            await connection.send(MetadataRequest([]))

    uvloop.run(check())


def test_an_empty_control_batch_is_no_abort_marker():
    assert PartitionRecords._contains_abort_marker(None, iter(())) is False


def test_a_transaction_with_a_refused_batch_and_a_fenced_one_commit_nothing(cluster):
    topic = Topics(cluster.app_id).recommendations
    ensure_topics(cluster, shards=2)

    async def write():
        async with open_writer(cluster, topic) as first:
            await first.send(topic, 0, [(b"fits", b"")])
            await first.send(topic, 1, [(b"too large", bytes(2_000_000))])
            with pytest.raises(MessageSizeTooLargeError):
                await first.commit()
        async with open_writer(cluster, topic) as former:
            await former.send(topic, 0, [(b"fenced", b"")])
            await former.flush()
            async with open_writer(cluster, topic) as current:
                await current.send(topic, 0, [(b"current", b"")])
                await current.commit()
            with pytest.raises(KafkaError):
                await former.commit()

    asyncio.run(write())
    assert [record.key for record in records_of(cluster, topic)] == [b"current"]
