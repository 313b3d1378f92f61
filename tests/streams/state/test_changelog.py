import asyncio

import pytest
from aiokafka import TopicPartition

from models.packing import pack
from streams.adapter.app import BatchApp
from streams.adapter.writer import open_writer
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from streams.state.changelog import restore_rows
from streams.state.format import CHECKPOINT_KEY, Checkpoint
from streams.state.log import open_log
from streams.state.rows import DamagedCopyError, Rows


@pytest.fixture
def changelog(cluster, tmp_path):
    """`await changelog(...)` commits rows, restores the table from them, and tells how many it read."""
    topic = Topics(cluster.app_id).changelog
    ensure_topics(cluster, shards=1)

    async def restore(rows, *changes, deletions=0, commit=True, topic_id="first"):
        async with open_writer(cluster, "owner-" + topic) as writer:
            if changes:
                await writer.send(
                    topic, 0, [*changes, (CHECKPOINT_KEY, pack(Checkpoint(deletions=deletions)))]
                )
            await (writer.commit() if commit else writer.flush())
        async with open_writer(cluster, "owner-" + topic), open_log(cluster) as log:
            return (await restore_rows(log, rows, TopicPartition(topic, 0), topic_id))[1]

    def run(scenario):
        async def with_rows():
            app = BatchApp("test", datadir=tmp_path, store="rocksdb://", loop=asyncio.get_running_loop())
            await scenario(Rows(app.Table("rows")), restore)

        asyncio.run(with_rows())

    return run


def test_only_committed_rows_are_restored_and_each_is_read_once(changelog):
    async def scenario(rows, restore):
        assert await restore(rows, (b"a", b"1"), (b"b", b"1")) == 3
        assert await restore(rows, (b"a", b"aborted"), commit=False) == 0
        assert await restore(rows, (b"b", None), deletions=1) == 2
        assert rows.scan(0, b"", 10) == [(b"a", b"1")]

    changelog(scenario)


def test_a_copy_that_missed_a_tombstone_or_is_of_another_topic_is_rebuilt(changelog):
    async def scenario(rows, restore):
        await restore(rows, (b"a", b"1"))
        for change in ({"deletions": 1}, {"deletions": 1, "topic_id": "second"}):
            rows.write(0, [(b"gone", b"1")])
            await restore(rows, (b"a", b"2"), **change)
            assert rows.scan(0, b"", 10) == [(b"a", b"2")]

    changelog(scenario)


def test_a_damaged_copy_is_rebuilt(changelog, tmp_path):
    async def scenario(rows, restore):
        await restore(rows, (b"a", b"1"))
        rows.close(0)
        [current] = tmp_path.rglob("CURRENT")
        current.write_bytes(b"nonsense")
        # Each time: the deleted copy must never be taken for an empty shard.
        for use in (lambda: rows.fetch(0, [b"a"]), lambda: rows.fetch(0, [b"a"]), rows.raise_failure):
            with pytest.raises(DamagedCopyError):
                use()
        await restore(rows)
        assert rows.fetch(0, [b"a"]) == [b"1"]

    changelog(scenario)
