"""How the cost of an event changes with users, items, elapsed time and workers."""

from benchmarks.rig import open_rig
from benchmarks.workloads import generated

EVENTS = 1_000_000
ROWS = {
    "100,000 users, 20,000 items, 30 days": ({}, 1),
    "ten times the users": ({"users": 1_000_000}, 1),
    "ten times the items": ({"items": 200_000}, 1),
    "ten times the days": ({"days": 300}, 1),
    "two workers": ({}, 2),
}


def main() -> None:
    with open_rig() as rig:
        base = None
        for name, (changes, workers) in ROWS.items():
            run = rig.run_workers(generated(EVENTS, **{"users": 100_000, **changes}), workers)
            base = base or run.cpu_per_million
            print(
                f"{name}: {run.cpu_per_million:.1f} CPU s per million ({run.cpu_per_million / base:.2f}×), "
                f"{run.events_per_second:,.0f} events/s, {run.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
