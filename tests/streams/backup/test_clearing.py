import asyncio

import pytest

from models.users.row_keys import marker, user_key
from streams.backup.clearing import discard, keeping_markers, reset
from streams.backup.forgotten import Markers
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from tests.traffic import produce, records_of


def test_markers_survive_a_reset_that_is_interrupted_after_the_topics_are_deleted(cluster, tmp_path):
    topics, row = Topics(cluster.app_id), (user_key("ann"), marker(1_700_000_000))
    ensure_topics(cluster, shards=2)
    produce(cluster, [row], topics.changelog, partitioner=lambda *_: 1)

    async def interrupted():
        async with keeping_markers(cluster, tmp_path, Markers()):
            discard(cluster, topics.owned)
            raise ConnectionError

    with pytest.raises(ConnectionError):
        asyncio.run(interrupted())
    assert asyncio.run(reset(cluster, tmp_path, shards=None)) == 1
    assert [(record.key, record.value) for record in records_of(cluster, topics.changelog)] == [row]
    assert not list(tmp_path.rglob("*.backup"))
