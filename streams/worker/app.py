"""The Faust app: two agents, one table, and the consumer group that shares them out."""

import asyncio
from pathlib import Path
from typing import Any

from aiokafka import TopicPartition
from faust.types import TP, StreamT, TableT
from mode import CrashingSupervisor

from streams.adapter.app import BatchApp, Delivery
from streams.cluster.clients import faust_credentials
from streams.cluster.layout import Topics
from streams.worker.context import Context
from streams.worker.settings import Settings
from streams.worker.supervisor import Supervisor


def new_app(settings: Settings, folder: Path) -> tuple[BatchApp, TableT[bytes, bytes]]:
    cluster, session = settings.cluster, settings.worker.session_timeout
    app = BatchApp(
        cluster.app_id,
        loop=asyncio.get_running_loop(),
        broker=[f"kafka://{server}" for server in cluster.servers],
        broker_credentials=faust_credentials(cluster),
        broker_client_id=cluster.app_id,
        broker_session_timeout=session,
        broker_request_timeout=max(30, 2 * session),
        broker_rebalance_timeout=max(10, session),
        # Heartbeats are also how a worker hears of a rebalance.
        broker_heartbeat_interval=min(0.5, session / 3),
        consumer_metadata_max_age_ms=30_000,
        datadir=folder,
        tabledir=folder / "tables",
        store="rocksdb://",
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        stream_wait_empty=False,
        agent_supervisor=CrashingSupervisor,
    )
    changelog = app.topic(Topics(cluster.app_id).changelog)
    return app, app.Table("rows", partitions=settings.engine.shards, changelog_topic=changelog)


def add_agents(app: BatchApp, context: Context, supervisor: Supervisor) -> None:
    @app.agent(app.batches(*context.inputs))
    async def intake(stream: StreamT[Delivery]) -> None:
        async for delivery in stream:
            supervisor.deliver(delivery, lambda tenure, fetches: tenure.receiver.accept(fetches))

    @app.agent(app.batches(context.topics.shards))
    async def learner(stream: StreamT[Delivery]) -> None:
        async for delivery in stream:
            supervisor.deliver(delivery, lambda tenure, fetches: tenure.learner.relay.accept(fetches))

    async def revoked(*_: Any, **__: Any) -> None:
        await supervisor.hand_over()

    async def assigned(_: BatchApp, partitions: set[TP], **__: Any) -> None:
        await supervisor.hand_over()
        supervisor.take_up({TopicPartition(*partition) for partition in partitions})

    app.on_partitions_revoked.connect(revoked)
    app.on_partitions_assigned.connect(assigned)  # type: ignore[arg-type]
