import asyncio

from aiokafka import AIOKafkaConsumer, TopicPartition

from streams.adapter.feed import Feed
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_events_topic


def test_the_broker_holds_a_request_for_long_only_while_the_feed_is_read(cluster):
    ensure_events_topic(cluster)
    partition = TopicPartition(Topics(cluster.app_id).events, 0)

    async def waits():
        async with AIOKafkaConsumer(bootstrap_servers=cluster.broker) as consumer:
            consumer.assign([partition])
            feed, found = Feed(consumer), []
            for step in (lambda: None, lambda: feed.start(partition, 0, 0), feed.close):
                await asyncio.sleep(0)
                step()
                consumer._fetcher._get_actions_per_node(consumer._subscription.subscription.assignment)
                found.append(consumer._fetcher._fetch_max_wait_ms)
            return found

    assert asyncio.run(waits()) == [20, 250, 20]
