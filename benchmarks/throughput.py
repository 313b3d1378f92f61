"""Topic to topic, with default settings, beside the plain Faust app on the same broker and input."""

import sys
from pathlib import Path

from benchmarks import workloads
from benchmarks.rig import open_rig


def main(data: Path) -> None:
    rows = {
        "congress-timelines": lambda: workloads.real_events(data),
        "congress-2020-text, 5 times": lambda: workloads.real_posts(data),
        "generated, 5 million events, 500 users": lambda: workloads.generated(5_000_000, users=500),
        "generated, 2 million events, a million users": lambda: workloads.generated(
            2_000_000, users=1_000_000
        ),
    }
    with open_rig() as rig:
        # The broker's first minutes go into compiling itself.
        rig.run_workers(workloads.generated(300_000, users=500))
        for name, make in rows.items():
            workload = records, events = make()
            if "text" in name:
                # The plain app knows one item a record, and no text: it gets the same events in that form.
                workload = workloads.real_events(data, "congress-2020")
            plain, ours = rig.run_plain_faust(workload), rig.run_workers((records, events))
            print(
                f"{name}: {ours.events_per_second:,.0f} events/s, plain Faust {plain:,.0f}: "
                f"{ours.events_per_second / plain:.1f}×; {ours.cpu_per_million:.1f} CPU s per million, "
                f"{ours.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
