"""Memory and disk as users and items keep coming: `make soak`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median

import psutil

from benchmarks.rig import learn, megabytes, open_rig
from tests.traffic import record_of

STEP = 1_000_000


def newcomers(first: int, count: int) -> list[tuple[bytes, bytes]]:
    """Each event has a new user, and every other one a new item."""
    return [
        record_of(
            (
                f"user{number}",
                f"new{number}" if number % 2 else f"tag{number % 1000}",
                1_600_000_000 + number // 10,
            )
        )
        for number in range(first, first + count)
    ]


@contextmanager
def watching_memory(process: psutil.Process) -> Iterator[list[float]]:
    samples: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            # The refit's process may end between being found and being asked.
            with suppress(psutil.NoSuchProcess):
                samples.append(megabytes(process))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def main(users: int) -> None:
    with open_rig() as rig, rig.workers(cluster := rig.new_cluster()) as [worker]:
        process = psutil.Process(worker.process.pid)
        for first in range(0, users, STEP):
            with watching_memory(process) as samples:
                run = learn(cluster, [worker], (newcomers(first, STEP), STEP))
            disk = sum(path.stat().st_size for path in worker.data_dir.rglob("*.sst")) / 2**20
            print(
                f"{first + STEP:,} users: {median(samples):.0f} MB resident, at most {max(samples):.0f}; "
                f"{disk:.0f} MB on disk, {run.cpu_per_million:.0f} CPU s per million",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
