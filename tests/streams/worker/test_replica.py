import asyncio
from types import SimpleNamespace

import pytest
from kafka import TopicPartition

from streams.cluster import clients
from streams.cluster.topics import Topics, ensure_topics
from streams.state.format import Blob, Cursor, ItemsManifest
from streams.state.log import open_log
from streams.state.snapshots import Manifests, SupersededError
from streams.worker.replica import Replica
from tests.traffic import produce


def test_an_engine_that_slept_through_a_trim_is_not_kept(cluster):
    topics = Topics(cluster.app_id)
    ensure_topics(cluster, shards=1)
    produce(cluster, [(b"", b"an update that a snapshot covers")], topics.item_updates)
    with clients.admin(cluster) as admin:
        admin.delete_records({TopicPartition(topics.item_updates, 0): 1})
    manifests = Manifests(items=ItemsManifest(Blob(0, 1, 1), [Cursor(number=1, offset=1)]))

    async def catch_up(cursor):
        async with open_log(cluster) as log:
            await Replica(SimpleNamespace(topics=topics), None, [cursor]).catch_up(log, manifests, owned=[])

    asyncio.run(catch_up(Cursor(number=1, offset=1)))
    with pytest.raises(SupersededError):
        asyncio.run(catch_up(Cursor()))
