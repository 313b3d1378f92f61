import asyncio

from streams.adapter.writer import open_writer
from streams.backup.reading import until_settled
from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from streams.state.log import open_log


def test_a_backup_waits_for_a_checkpoint_that_readers_cannot_see_yet(cluster):
    topic = Topics(cluster.app_id).changelog
    ensure_topics(cluster, shards=1)

    async def check(admin):
        async with open_log(cluster) as log, open_writer(cluster, topic) as writer:
            await writer.send(topic, 0, [(b"key", b"row")])
            await writer.flush()
            settled = asyncio.create_task(until_settled(log, admin, topic))
            await asyncio.wait([settled], timeout=0.5)
            assert not settled.done()
            await writer.commit()
            await asyncio.wait_for(settled, 30)

    with clients.admin(cluster) as admin:
        asyncio.run(check(admin))
