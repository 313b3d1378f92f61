import asyncio
import weakref
from types import SimpleNamespace

import pytest
from kafka import TopicPartition

from models.settings import EngineSettings
from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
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


def test_a_discarded_engine_is_gone_once_the_next_is_loaded():
    context = SimpleNamespace(
        settings=SimpleNamespace(engine=EngineSettings(max_items=16, cached_users=4)),
        monitor=SimpleNamespace(engine_replaced=lambda: None),
        rows=SimpleNamespace(fetch=None),
    )
    first = weakref.ref(asyncio.run(Replica.load(context, None, Manifests())).engine)
    asyncio.run(Replica.load(context, None, Manifests()))
    assert first() is None
