"""`terec send` beside a plain kafka-python loop: whole commands, on the same file and broker."""

import csv
import gzip
import json
import resource
import subprocess
import sys
import time
from pathlib import Path

from kafka import KafkaProducer

PLAIN = "--plain-loop"


def plain_loop(path: str, broker: str, topic: str) -> None:
    producer = KafkaProducer(bootstrap_servers=broker, linger_ms=20, batch_size=256 * 1024)
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            producer.send(topic, json.dumps(row | {"time": int(row["time"])}).encode(), row["user"].encode())
    producer.close()


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds by the wall, and of CPU."""
    started, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main(data: Path) -> None:
    # Imported here, so that the plain loop's process does not pay for them.
    from benchmarks.rig import open_rig
    from streams.cluster.layout import Topics
    from streams.processes import TEREC
    from tests.running import flags
    from tests.traffic import bounds_of

    path = str(data / "congress-timelines.csv.gz")
    rates = []
    with open_rig() as rig:
        for name in ("A plain kafka-python loop", "terec send"):
            cluster = rig.new_cluster()
            topic = Topics(cluster.app_id).events
            plain = [sys.executable, "-m", __spec__.name, PLAIN, path, cluster.broker, topic]
            seconds, cpu = timed([*TEREC, "send", path, *flags(cluster)] if rates else plain)
            records = sum(end for _, end in bounds_of(cluster, topic).values())
            rates.append(records / seconds)
            print(f"{name}: {records:,} records, {rates[-1]:,.0f} a second, {cpu:.1f} CPU s", flush=True)
    print(f"terec send is {rates[1] / rates[0]:.1f}× as fast")


if __name__ == "__main__":
    if sys.argv[1] == PLAIN:
        plain_loop(*sys.argv[2:])
    else:
        main(Path(sys.argv[1]))
