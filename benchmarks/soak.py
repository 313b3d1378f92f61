"""Memory and disk as users and items keep coming: `make soak`."""

import sys

import psutil

from benchmarks.rig import learn, open_rig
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


def main(users: int) -> None:
    with open_rig() as rig, rig.workers(cluster := rig.new_cluster()) as [worker]:
        process = psutil.Process(worker.process.pid)
        for first in range(0, users, STEP):
            run = learn(cluster, [worker], (newcomers(first, STEP), STEP))
            disk = sum(path.stat().st_size for path in worker.data_dir.rglob("*.sst")) / 2**20
            print(
                f"{first + STEP:,} users: {run.megabytes:.0f} MB resident, "
                f"{process.memory_info().rss >> 20} without the refit; "
                f"{disk:.0f} MB on disk, {run.events_per_second:,.0f} events/s",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
