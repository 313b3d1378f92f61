"""Live recall of one worker and of three, beside that of the engine alone, which is what `evaluate` runs."""

import sys
from pathlib import Path

from benchmarks import workloads
from benchmarks.rig import Rig, learn, open_rig, status
from models.engine import Engine
from models.settings import EngineSettings
from streams.reading.files import read_file
from streams.reading.settings import FileSettings
from tests.chaos.producer import Producer
from tests.running import eventually
from tests.traffic import events_of

_PACED_EVENTS_PER_SECOND = 10_000


def offline(file: Path) -> float:
    posts, engine = read_file(file, FileSettings()), Engine(EngineSettings())
    for start in range(0, len(posts), 256):
        engine.learn(posts.take(slice(start, start + 256)))
        engine.refit_if_due()
    predictions, hits = engine.recall()["blend"]
    return hits / predictions


def live(rig: Rig, file: Path, count: int, *, paced: bool) -> float:
    cluster = rig.new_cluster()
    with rig.workers(cluster, count) as workers:
        if paced:
            events = events_of(read_file(file, FileSettings()))
            with Producer(cluster) as producer:
                producer.send(events, len(events) / _PACED_EVENTS_PER_SECOND)
                producer.wait()
            eventually(lambda: status(workers[0])["events"] == len(events))
        else:
            learn(cluster, workers, workloads.real_events(file.parent, file.name.split(".")[0]))
        return status(workers[0])["recall"]["blend"]["recall"]


def main(data: Path) -> None:
    with open_rig() as rig:
        for name in ("congress-2020", "congress-timelines", "stocknet"):
            file = data / f"{name}.csv.gz"
            alone, one = offline(file), live(rig, file, 1, paced=False)
            backlog, paced = (live(rig, file, 3, paced=paced) for paced in (False, True))
            print(
                f"{name}: engine {alone:.3f}; one {one:.3f} ({one / alone - 1:+.1%}); three, backlog "
                f"{backlog:.3f} ({backlog / one - 1:+.1%}), paced {paced:.3f} ({paced / one - 1:+.1%})",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
