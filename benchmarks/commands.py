"""Whole commands, from the start of the process, with warm caches."""

import subprocess
import sys
import time
from pathlib import Path

from streams.processes import TEREC, free_port
from tests.running import terec


def seconds(*arguments: object, runs: int) -> float:
    """The median."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        terec(*arguments)
        times.append(time.perf_counter() - started)
    return sorted(times)[runs // 2]


def demo_seconds() -> float:
    """Until it prints the page's address."""
    started = time.perf_counter()
    command = [*TEREC, "demo", "--port", str(free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as demo:
        assert any("http://" in line for line in demo.stdout)
        ready = time.perf_counter() - started
        demo.terminate()
    return ready


if __name__ == "__main__":
    timelines = Path(sys.argv[1]) / "congress-timelines.csv.gz"
    print(f"terec --help: {seconds('--help', runs=9):.2f} s")
    print(f"terec demo, ready: {demo_seconds():.1f} s")
    print(f"terec evaluate: {seconds('evaluate', timelines, runs=3):.1f} s")
