"""Sends events to three workers through random faults, then checks every count: `make chaos`."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from models.durations import DAY
from models.planted import plant
from tests.chaos import verifier
from tests.chaos.faults import FAULTS, MissedError
from tests.chaos.fleet import Fleet
from tests.traffic import events_of

_PACED_SECONDS = 6


def run(folder, seed, faults, posts, users, kinds=tuple(FAULTS), flags=()):
    """Returns what is wrong, which should be nothing."""
    events = events_of(plant(posts, users, items=600, days=20, text=False, seed=seed).posts)
    portion = len(events) // faults + 1
    done = Counter()
    fleet = Fleet(folder, seed, ["--interval", str(DAY), *flags], own_disks="fill-disk" in kinds)
    with fleet, fleet.producer:
        waiting = []
        for number in range(faults):
            # Every kind has its turn before any has another.
            waiting = waiting or fleet.random.sample(kinds, len(kinds))
            kind, seconds = waiting.pop(), fleet.random.choice([0, _PACED_SECONDS])
            # These wait for something that only a flow of events brings about.
            if "-in-" in kind or kind in ("kill-the-refit", "fill-disk"):
                seconds = _PACED_SECONDS
            fleet.producer.send(events[number * portion : (number + 1) * portion], seconds)
            time.sleep(fleet.random.uniform(0.1, 1))
            started = time.monotonic()
            try:
                FAULTS[kind](fleet)
            except MissedError:
                kind = "missed"
            done[kind] += 1
            fleet.settle()
            manner = "paced" if seconds else "backlog"
            print(f"{number + 1:4} {kind:20} {manner:8} {time.monotonic() - started:5.1f} s", flush=True)
        # One more event from everybody, so that their lists come from the rows that survived.
        last = [(user, "thelastword", events[-1][2]) for user in {user for user, _, _ in events}]
        fleet.producer.send(last)
        fleet.producer.wait()
        wrong = _verify(fleet, verifier.count(events + last, DAY))
    print(f"{len(events) + len(last):,} events, {len(last):,} users, faults: {dict(done)}")
    return wrong


def _verify(fleet, sent):
    wrong = []
    for worker in fleet.workers:
        # Lag reaches 0 a moment before the last checkpoint is committed and has reached every worker.
        for _ in range(5):
            time.sleep(1)
            fleet.settle(drained=True)
            if not (found := verifier.differences(sent, verifier.observe(fleet, worker, sent.items))):
                break
        wrong += found
    return wrong + verifier.out_of_order(verifier.versions(fleet))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--posts", type=int, default=2_000_000)
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--kinds", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the logs and Kafka's data")
    arguments = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        wrong = run(arguments.pop("keep") or Path(folder), **arguments)
    print("\n".join(wrong[:20]) or "Every count is exact, and every user's versions rise.")
    sys.exit(f"{len(wrong)} differences." if wrong else 0)


if __name__ == "__main__":
    main()
