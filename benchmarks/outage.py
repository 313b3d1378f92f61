"""A worker's memory, files and threads while its broker is slow, frozen, and gone for a day: `make outage`.

The day is simulated: libfaketime lets us move the worker's clocks on, a few seconds at a time.
"""

import json
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import Request, urlopen

import psutil

from benchmarks.rig import Rig, learn, status
from models.durations import DAY, HOUR
from streams.cluster.settings import ClusterSettings
from streams.local_kafka.broker import Broker
from tests.load import assert_exact
from tests.running import Worker, fetch
from tests.traffic import produce, record_of

Event = tuple[str, str, int]

_USERS, _ITEMS, _START = 20_000, 500, 1_700_000_000
_WARM_UP, _BACKLOG = 200_000, 600_000
_POSTERS = 4
_SLOW_SECONDS, _SLOW_CYCLE, _AWAKE_SHARE = 20, 2, 0.05
_FROZEN_SECONDS = 70
"""Past the minute after which a worker gives up what it has not committed."""
_DAY_IN_SECONDS, _CLOCK_STEP = 60, 6
# The worker's clock ends a day ahead of the broker's.
_ANY_TIMESTAMP = {"log.message.timestamp.after.max.ms": 2**62}


class Clock:
    """How far a process that has `variables` is ahead of the real time."""

    def __init__(self, path: Path) -> None:
        library = next(Path("/usr/lib").glob("**/faketime/libfaketime.so.1"), None)
        if library is None:
            sys.exit("This needs libfaketime: on Debian, `apt-get install libfaketime`.")
        self._path = path
        self.variables = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(path),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DISABLE_SHM": "1",
        }
        self.set(0)

    def set(self, seconds: int) -> None:
        (draft := self._path.with_suffix(".new")).write_text(f"+{seconds}")
        draft.replace(self._path)


def stream(first: int, count: int) -> list[Event]:
    numbers = range(first, first + count)
    return [
        (f"user{number % _USERS}", f"tag{number**2 % 9973 % _ITEMS}", _START + number) for number in numbers
    ]


@contextmanager
def posting(worker: Worker) -> Iterator[list[Event]]:
    """Clients that send each post, with its id, until it is accepted. Gives the list of those posts."""
    stop, accepted = threading.Event(), []

    def keep_posting(user: str) -> None:
        number, headers = 0, {"Content-Type": "application/json"}
        while True:
            body = json.dumps({"user": user, "item": "posted", "time": _START + number, "id": number})
            request = Request(f"{worker.url}/api/v1/events?wait=false", body.encode(), headers)
            with suppress(OSError), urlopen(request, timeout=30):
                accepted.append((user, "posted", _START + number))
                number += 1
                if stop.is_set():
                    return
            time.sleep(0.05)

    threads = [
        threading.Thread(target=keep_posting, args=[f"poster{at}"], daemon=True) for at in range(_POSTERS)
    ]
    for thread in threads:
        thread.start()
    yield accepted
    stop.set()
    for thread in threads:
        thread.join()


def report(moment: str, worker: Worker) -> None:
    process, now = psutil.Process(worker.process.pid), status(worker)
    print(
        f"{moment:24} {process.memory_info().rss >> 20:4} MB {process.num_fds():4} files "
        f"{process.num_threads():3} threads {now['events']:10,} learned "
        f"{worker.metric('terec_restarts_total'):7,.0f} retries  {now['workers'][0]['state']}",
        flush=True,
    )


def slow_down(broker: Broker, worker: Worker) -> None:
    for second in range(_SLOW_CYCLE, _SLOW_SECONDS + 1, _SLOW_CYCLE):
        broker.process.send_signal(signal.SIGCONT)
        time.sleep(_SLOW_CYCLE * _AWAKE_SHARE)
        broker.process.send_signal(signal.SIGSTOP)
        time.sleep(_SLOW_CYCLE * (1 - _AWAKE_SHARE))
        if second % 4 == 0:
            report(f"slow for {second} s", worker)


def stay_frozen(worker: Worker) -> None:
    for second in (_FROZEN_SECONDS // 2, _FROZEN_SECONDS):
        time.sleep(_FROZEN_SECONDS // 2)
        report(f"frozen for {second} s", worker)


def pass_a_day(clock: Clock, worker: Worker) -> None:
    started = time.monotonic()
    for second in range(_CLOCK_STEP, DAY + 1, _CLOCK_STEP):
        time.sleep(max(0, started + second / DAY * _DAY_IN_SECONDS - time.monotonic()))
        clock.set(second)
        # A sleeping worker does not notice its clock move, so this wakes it.
        fetch(f"{worker.url}/healthz")
        if second % (4 * HOUR) == 0:
            report(f"gone for {second // HOUR} hours", worker)


def run(broker: Broker, cluster: ClusterSettings, worker: Worker, clock: Clock) -> None:
    warm_up, backlog = stream(0, _WARM_UP), stream(_WARM_UP, _BACKLOG)
    learn(cluster, [worker], (list(map(record_of, warm_up)), len(warm_up)))
    report("at the start", worker)
    with posting(worker) as posted:
        produce(cluster, list(map(record_of, backlog)), transactional=True)
        slow_down(broker, worker)
        stay_frozen(worker)
        broker.kill()
        pass_a_day(clock, worker)
        broker.start()
    assert_exact(cluster, [worker], events := warm_up + backlog + posted)
    report("caught up", worker)
    print(f"Every count is exact: {len(events):,} events, {len(posted):,} of them over HTTP.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clock = Clock(folder / "clock")
        with Broker(folder / "kafka", properties=_ANY_TIMESTAMP) as broker:
            worker = Worker(folder, cluster := Rig(folder, broker).new_cluster(), env=clock.variables)
            try:
                worker.wait_until_ready()
                run(broker, cluster, worker, clock)
            finally:
                print("\nThe worker's log:", worker.log, sep="\n")
                worker.kill()


if __name__ == "__main__":
    main()
