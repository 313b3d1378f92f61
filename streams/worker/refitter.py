"""Refitting TCAM in another process, so that events never wait for it. The owner of shard 0 does it."""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import cast

from models.tcam.job import RefitJob
from streams.state.snapshots import compress
from streams.worker import allocator
from streams.worker.context import Context
from streams.worker.replica import Replica
from streams.worker.snapshotter import Snapshotter

_POLL_SECONDS = 0.25
# A replay makes refits fall due without pause. This leaves most of a core to others.
_REST_FACTOR = 2
# And this leaves nearly all of the worker's own time. It is of gathering the cells; installing takes as long.
_OWN_REST_FACTOR = 100


class RefitProcess:
    """Started when first needed, and again if it dies."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, job: RefitJob) -> tuple[bytes, float]:
        """The themes, compressed, and the seconds that they took."""
        self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _serve_parent)
        try:
            return await asyncio.wrap_future(self._pool.submit(_refit, job))
        except Exception:
            self.stop()
            raise

    def stop(self) -> None:
        if self._pool is not None:
            for process in multiprocessing.active_children():
                process.kill()
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None


async def keep_refitting(
    context: Context, process: RefitProcess, replica: Replica, snapshotter: Snapshotter
) -> None:
    engine, monitor = replica.engine, context.monitor
    job, own_seconds = None, 0.0
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if engine.refit_due:
            job, own_seconds = await asyncio.to_thread(_timed, engine.begin_refit())
        if job is None:
            continue
        try:
            content, seconds = await process.run(job)
        except Exception as error:
            monitor.refit_failed(error)
            await asyncio.sleep(5)
            continue
        job = None
        await replica.install_themes(content, await snapshotter.save_themes(content, seconds))
        monitor.refitted(seconds)
        await asyncio.sleep(max(seconds * _REST_FACTOR, own_seconds * _OWN_REST_FACTOR))


def _timed(gather: Callable[[], RefitJob]) -> tuple[RefitJob, float]:
    started = time.thread_time()
    return gather(), time.thread_time() - started


def _refit(job: RefitJob) -> tuple[bytes, float]:
    started = time.monotonic()
    return bytes(compress(job.run())), time.monotonic() - started


def _serve_parent() -> None:
    """Yield the processor to the worker, leave Ctrl-C to it, and never outlive it."""
    os.nice(10)
    allocator.configure()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        cast(BaseProcess, multiprocessing.parent_process()).join()
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
