"""A worker's life: check, start, serve until told to stop, and leave in good order."""

import asyncio
import gc
import logging
import resource
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvloop
from aiokafka.errors import KafkaError

from models.warm_up import warm_up
from streams.adapter.app import BatchApp
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from streams.reading.records import RecordReader
from streams.state.data_dir import claim_folder
from streams.state.layout import check_layout, layout_of
from streams.state.log import open_log
from streams.state.rows import Rows
from streams.state.snapshots import read_manifests
from streams.web import server
from streams.worker import allocator, failures
from streams.worker.app import add_agents, new_app
from streams.worker.assignor import Assignor
from streams.worker.context import Context
from streams.worker.documents import documents_of
from streams.worker.monitor import Monitor
from streams.worker.service import Service
from streams.worker.settings import Settings
from streams.worker.supervisor import Supervisor

logger = logging.getLogger(__name__)

_SLOW_START_SECONDS = 4


def run_worker(settings: Settings) -> None:
    topic_ids = ensure_topics(settings.cluster, settings.engine.shards, settings.worker.source)
    _allow_open_files()
    allocator.configure()
    # While another thread computes, the event loop waits this long for the GIL after each system call.
    sys.setswitchinterval(0.0005)
    with claim_folder(settings.worker.data_dir, settings.cluster.app_id) as folder:
        try:
            asyncio.run(_refuse_unusable_state(settings, topic_ids))
            _load_kernels(settings)
            uvloop.run(_run(settings, folder, topic_ids))
        except (KafkaError, OSError) as error:
            raise failures.final(error) from None


def _allow_open_files() -> None:
    """Each shard has its own connections and database, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


async def _refuse_unusable_state(settings: Settings, topic_ids: dict[str, str]) -> None:
    """Before joining the group, so that a worker with a wrong setting disturbs no other."""
    topics = Topics(settings.cluster.app_id)
    async with open_log(settings.cluster) as log:
        layout = (await read_manifests(log, topics.snapshots)).layout
    if layout is not None:
        check_layout(layout, layout_of(topics, settings.engine.shape(), topic_ids))


def _load_kernels(settings: Settings) -> None:
    """Before joining the group too: compiling in the middle of a batch would miss heartbeats."""
    message = "Loading the models. The first start compiles them, which takes a minute or two."
    notice = threading.Timer(_SLOW_START_SECONDS, logger.info, [message])
    notice.start()
    try:
        documents_of(warm_up(settings.engine), settings.engine.model, [0])
    finally:
        notice.cancel()
    # Each full collection would walk all of numba. The warm-up's engines must not be frozen with it.
    gc.collect()
    gc.freeze()


async def _run(settings: Settings, folder: Path, topic_ids: dict[str, str]) -> None:
    asyncio.get_running_loop().set_exception_handler(failures.report_stray)
    app, table = new_app(settings, folder)
    topics, reader = Topics(settings.cluster.app_id), RecordReader(settings.reading)
    rows = Rows(table)
    assignor = Assignor(topics.shards, settings.worker.readers, rows.held(settings.engine.shards))
    context = Context(settings, topics, reader, rows, Monitor(settings), topic_ids, assignor.shards_ahead)
    supervisor = Supervisor(context, app)
    app.use_assignor(assignor)
    add_agents(app, context, supervisor)
    service = Service(context, assignor, supervisor)
    web = await server.start(service, settings.web)
    context.monitor.url = assignor.url = web.url
    logger.info("Listening on %s.", web.url)
    try:
        await _serve(app, supervisor, service)
    finally:
        supervisor.close()
        await service.submitter.close()
        await web.stop()


async def _serve(app: BatchApp, supervisor: Supervisor, service: Service) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    faust = asyncio.create_task(app.run_until_crashed())
    endings: list[asyncio.Future[Any]] = [asyncio.create_task(stop.wait()), faust, supervisor.fatal]
    await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    await supervisor.stop(last_worker=not service.peer_urls())
    await app.leave_group()
    if supervisor.fatal.done():
        raise supervisor.fatal.result()
    if faust.done():
        raise faust.result()
    logger.info("Stopped.")
