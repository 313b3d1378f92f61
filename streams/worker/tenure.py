"""A worker's hold on one assignment: restore it, serve it, and hand it over."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack

from aiokafka import TopicPartition
from aiokafka.structs import OffsetAndMetadata

from streams.adapter.feed import Feed
from streams.adapter.writer import Writer, open_writer
from streams.cluster.topics import ensure_topics
from streams.state.changelog import restore_rows
from streams.state.layout import lost_state, open_layout
from streams.state.log import Log, open_log
from streams.state.snapshots import Manifests
from streams.worker.context import Context
from streams.worker.convoy import Convoy
from streams.worker.housekeeping import keep_house
from streams.worker.intake import Intake
from streams.worker.learner import Learner
from streams.worker.receiving import Receiver
from streams.worker.refitter import RefitProcess, keep_refitting
from streams.worker.relay import Relay
from streams.worker.replica import Replica
from streams.worker.shard import Shard
from streams.worker.snapshotter import Snapshotter
from streams.worker.sources import find_starts, register_sources

logger = logging.getLogger(__name__)


class Tenure:
    """Used once. After any error the worker makes a new one, which trusts only what Kafka has committed."""

    receiver: Receiver
    intake: Intake
    learner: Learner

    def __init__(
        self, context: Context, feed: Feed, assigned: set[TopicPartition], replica: Replica | None
    ) -> None:
        self._context, self.feed = context, feed
        self._sources = [partition for partition in assigned if partition.topic != context.topics.shards]
        self._owned = sorted(
            partition.partition for partition in assigned if partition.topic == context.topics.shards
        )
        # The others' posts come from a reader, so it must never wait for them.
        self._convoy = Convoy([] if self._sources else context.shards_ahead())
        self._snapshotter: Snapshotter | None = None
        self._final_snapshot = False
        self.shards: dict[int, Shard] = {}
        self.replica = replica
        self.serving = False
        self.uncommitted = False
        """Whether the engine may hold something that Kafka does not."""

    async def run(self, refit_process: RefitProcess) -> None:
        async with AsyncExitStack() as resources:
            started = time.monotonic()
            manifests, replica = await self._restore(resources)
            self._announce(time.monotonic() - started)
            await self._serve(manifests, replica, refit_process)

    def finish(self, *, snapshot: bool) -> None:
        """Make `run` return after a last checkpoint."""
        self._final_snapshot = snapshot
        self.learner.finish()

    async def _restore(self, resources: AsyncExitStack) -> tuple[Manifests, Replica]:
        context, cluster = self._context, self._context.settings.cluster
        context.topic_ids = await asyncio.to_thread(
            ensure_topics, cluster, context.shard_count, context.inputs
        )
        await self._prove_membership()
        writers, snapshots_writer = await self._fence(resources)
        writer = await resources.enter_async_context(open_writer(cluster))
        async with open_log(cluster) as log:
            manifests = await open_layout(log, writer, context.topics, context.layout())
            await register_sources(context, log, writer, manifests)
            async with asyncio.TaskGroup() as tasks:
                for number, shard_writer in writers.items():
                    tasks.create_task(self._restore_shard(number, shard_writer))
            replica = self.replica = self.replica or await Replica.load(context, log, manifests)
            await replica.catch_up(log, manifests, self.shards.values())
            # In this order: all input before the starts is then learned, or lies before the ends.
            starts = await find_starts(context, self.feed, log, self._sources, manifests)
            ends = await self._shard_ends(log)

        self.uncommitted = True
        for number in self._owned:
            replica.engine.open_shard(number)
        if snapshots_writer is not None:
            self._snapshotter = Snapshotter(context, snapshots_writer, replica, manifests.items)
        relay = Relay(context, self.feed, list(self.shards.values()), ends, self._convoy)
        self.learner = Learner(context, replica, self.shards, relay, self._snapshotter)
        self.receiver = Receiver(context, self.feed, starts)
        self.intake = Intake(context, self.feed, writer, self.receiver, self.learner)
        return manifests, replica

    async def _prove_membership(self) -> None:
        """Or a worker that wakes from a freeze would fence its shards' new owners, and take them back."""
        if self._owned:
            partition = TopicPartition(self._context.topics.shards, self._owned[0])
            committed = await self.feed.committed([partition])
            await self.feed.commit({partition: committed.get(partition, OffsetAndMetadata(0, ""))})

    async def _fence(self, resources: AsyncExitStack) -> tuple[dict[int, Writer], Writer | None]:
        """From here on, no former owner can add to the shards' topics, and their ends are final."""
        cluster = self._context.settings.cluster

        async def fence(name: str) -> Writer:
            return await resources.enter_async_context(open_writer(cluster, f"{cluster.app_id}.{name}"))

        async with asyncio.TaskGroup() as tasks:
            shards = {number: tasks.create_task(fence(f"shard-{number}")) for number in self._owned}
            snapshots = await fence("snapshots") if 0 in shards else None
        return {number: task.result() for number, task in shards.items()}, snapshots

    async def _restore_shard(self, number: int, writer: Writer) -> None:
        context, topic = self._context, self._context.topics.changelog
        async with open_log(context.settings.cluster) as log:
            changelog = TopicPartition(topic, number)
            checkpoint, records = await restore_rows(log, context.rows, changelog, context.topic_ids[topic])
        context.monitor.metrics.restored.inc(records)
        self.shards[number] = Shard(context, number, writer, checkpoint)

    async def _shard_ends(self, log: Log) -> dict[TopicPartition, int]:
        bounds = await log.bounds(shard.input for shard in self.shards.values())
        for partition, (start, end) in bounds.items():
            offset = self.shards[partition.partition].state.offset
            if not start <= offset <= end:
                raise lost_state(
                    f"{partition.topic} partition {partition.partition} no longer has offset {offset}"
                )
        return {partition: end for partition, (_, end) in bounds.items()}

    def _announce(self, seconds: float) -> None:
        monitor = self._context.monitor
        monitor.serving(self._owned, seconds, lambda: self.intake.lag() + self.learner.relay.lag())
        self.serving = True
        if self._owned:
            shards = ", ".join(map(str, self._owned))
            logger.info(
                "Serving shards %s of %d, restored in %.1f s.", shards, self._context.shard_count, seconds
            )
        else:
            logger.info("Standing by: there are more workers than shards.")

    async def _serve(self, manifests: Manifests, replica: Replica, refit_process: RefitProcess) -> None:
        context, snapshotter = self._context, self._snapshotter
        jobs = [
            *self.learner.checkpoints.senders(),
            self.intake.run(),
            self.intake.keep_committing(),
            replica.follow(manifests, self._owned, self._convoy),
            keep_house(context, self.feed, self.shards, snapshotter),
            self.feed.raise_failure(),
        ]
        if snapshotter is not None:
            jobs += [snapshotter.run(), keep_refitting(context, refit_process, replica, snapshotter)]
        async with asyncio.TaskGroup() as tasks:
            beside = [tasks.create_task(job) for job in jobs]
            await self.learner.run()
            self.serving = self.uncommitted = False
            for number in self._owned:
                replica.engine.close_shard(number)
            await self.intake.commit()
            if snapshotter is not None and self._final_snapshot:
                await snapshotter.save_now()
            for task in beside:
                task.cancel()
