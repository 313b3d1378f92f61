"""Runs side by side, under one progress bar. Threads will do, because kernels release the interpreter."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from rich.progress import TaskProgressColumn

from streams.evaluation.plan import Run
from streams.terminal import progress_bar

Outcome = TypeVar("Outcome")
Advance = Callable[[float], None]
"""Told each share of a run that is done."""

_MOST_THREADS = 4
"""Each run holds a model of its own in memory."""


def run_all(runs: Sequence[Run], work: Callable[[Run, Advance], Outcome]) -> list[Outcome]:
    ended = threading.Event()
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with progress_bar("{task.description}", TaskProgressColumn()) as bar, ThreadPoolExecutor(threads) as pool:
        overall = bar.add_task("Evaluating", total=len(runs))

        def watched(run: Run) -> Outcome:
            task = bar.add_task(f"  {run.model} {run.lists.removeprefix('fresh')}", total=1)

            def advance(share: float) -> None:
                if ended.is_set():
                    raise CancelledError
                bar.advance(task, share)
                bar.advance(overall, share)

            outcome = work(run, advance)
            bar.remove_task(task)
            return outcome

        try:
            return list(pool.map(watched, runs))
        finally:
            # After Ctrl-C or a failure, the other runs stop at their next step.
            ended.set()
