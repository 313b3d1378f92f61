"""Topic to topic, with default settings, beside the plain Faust app on the same broker and input."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rig import open_rig
from benchmarks.workloads import Workload, generated, real_events, real_posts


def rows(data: Path) -> Iterator[tuple[str, Workload, Workload]]:
    """Each row's name, our input and the peer's."""
    yield "congress-timelines", *[real_events(data)] * 2
    # The plain app knows one item a record, and no text: it gets the same events in that form.
    yield "congress-2020-text, 5 times", real_posts(data), real_events(data, "congress-2020")
    yield "generated, 5 million events, 500 users", *[generated(5_000_000, users=500)] * 2
    yield "generated, 2 million events, a million users", *[generated(2_000_000, users=1_000_000)] * 2


def main(data: Path) -> None:
    with open_rig() as rig:
        # The broker's first minutes go into compiling itself.
        rig.run_workers(generated(300_000, users=500))
        for name, our_input, peer_input in rows(data):
            plain, ours = rig.run_plain_faust(peer_input), rig.run_workers(our_input)
            print(
                f"{name}: {ours.events_per_second:,.0f} events/s, plain Faust {plain:,.0f}: "
                f"{ours.events_per_second / plain:.1f}×; {ours.cpu_per_million:.1f} CPU s per million, "
                f"{ours.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
