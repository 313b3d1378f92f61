"""The best of a few timings, which is the one least disturbed by compiling and by other programs."""

import time
import timeit
from collections.abc import Callable


def best_seconds(
    work: Callable[[], object], rounds: int = 4, clock: Callable[[], float] = time.perf_counter
) -> float:
    # timeit would turn the collector off, which the product leaves on.
    return min(timeit.repeat(work, "import gc; gc.enable()", clock, rounds, number=1))
