"""How long users wait when a worker starts, stops or dies."""

import shutil
import signal
import time
from collections.abc import Callable

from benchmarks.rig import Rig, learn, open_rig, status
from benchmarks.workloads import generated
from tests.running import eventually


def failover(rig: Rig, users: int) -> None:
    cluster = rig.new_cluster()
    with rig.workers(cluster, 3) as workers:
        learn(cluster, workers, generated(5 * users, users))
        witness = workers.pop()
        for victim, fault in zip(workers, (signal.SIGTERM, signal.SIGKILL), strict=True):
            started = time.perf_counter()
            victim.process.send_signal(fault)
            victim.process.wait()
            eventually(lambda: not status(witness)["unserved_shards"])
            print(
                f"{users:,} users, served again after {fault.name}: {time.perf_counter() - started:.1f} s",
                flush=True,
            )


def restart(rig: Rig, users: int) -> None:
    cluster = rig.new_cluster()
    with rig.workers(cluster) as [worker]:
        learn(cluster, [worker], generated(users, users))
        worker.stop()
        print(f"{users:,} users, ready from its disk: {_timed(worker.start):.1f} s", flush=True)
        worker.stop()
        shutil.rmtree(worker.data_dir)
        seconds = _timed(worker.start)
        records, restoring = map(
            worker.metric, ("terec_restored_records_total", "terec_restore_duration_seconds_sum")
        )
        print(f"{users:,} users, ready from Kafka: {seconds:.1f} s, {records / restoring:,.0f} records/s")


def _timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


if __name__ == "__main__":
    with open_rig() as rig:
        failover(rig, 100_000)
        restart(rig, 1_000_000)
