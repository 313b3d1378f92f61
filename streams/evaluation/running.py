"""Runs side by side, under one progress bar. Threads will do, because kernels release the interpreter."""

import gc
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from rich.progress import TaskProgressColumn

from models.evaluation.contestants import BASELINES
from streams.evaluation.plan import Run
from streams.terminal import progress_bar

Outcome = TypeVar("Outcome")
Advance = Callable[[float], None]
"""Told each share of a run that is done."""

_CORES = os.cpu_count() or 1
_MOST_THREADS = 4
"""Each run holds a model of its own in memory."""


class Refitter(ThreadPoolExecutor):
    """Threads for the refits that runs will soon wait for."""

    _latest: Sequence[Future[Any]] = ()

    def submit(self, work: Callable[..., Outcome], /, *arguments: Any, **named: Any) -> Future[Outcome]:
        self._latest = [future := super().submit(work, *arguments, **named)]
        return future

    def give_way(self) -> None:
        """For a run that refits nothing. On two cores it would take one from a refit or from its run."""
        if _CORES <= 2:
            wait(self._latest)


def run_all(runs: Sequence[Run], work: Callable[[Run, Advance], Outcome]) -> list[Outcome]:
    ended, has_discarded = threading.Event(), threading.Event()
    threads = min(_CORES, _MOST_THREADS)
    with progress_bar("{task.description}", TaskProgressColumn()) as bar, ThreadPoolExecutor(threads) as pool:
        overall = bar.add_task("Evaluating", total=len(runs))

        def watched(run: Run) -> Outcome:
            # An ended run's engine is in reference cycles. Collecting takes 0.1 s, so only before another.
            if has_discarded.is_set() and run.model not in BASELINES:
                gc.collect()
            task = bar.add_task(f"  {run.model} {run.lists.removeprefix('fresh')}", total=1)

            def advance(share: float) -> None:
                if ended.is_set():
                    raise CancelledError
                bar.advance(task, share)
                bar.advance(overall, share)

            outcome = work(run, advance)
            has_discarded.set()
            bar.remove_task(task)
            return outcome

        try:
            return list(pool.map(watched, runs))
        finally:
            # After Ctrl-C or a failure, the other runs stop at their next step.
            ended.set()
