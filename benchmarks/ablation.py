"""What each part of the blend adds: python -m benchmarks.ablation DATA_DIR [STREAM...]

Each stream is replayed without one part at a time. The table is printed.
Unless streams are named, it is written into docs/accuracy.md too.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import PLAIN, figure, markdown, write_table
from models.blend.inputs import Feature
from models.blend.network import mute
from models.engine import Engine
from models.evaluation.recall import Scoring
from models.evaluation.replays import fresh
from models.evaluation.stream import Stream, Task
from models.ranking.records import Source
from models.settings import EngineSettings
from streams.reading.files import read_file
from streams.reading.settings import FileSettings


class Part(NamedTuple):
    features: tuple[str, ...]
    """The beginnings of their names."""
    sources: tuple[Source, ...] = ()


PARTS = {
    "Own history": Part(("OWN", "USED")),
    "Trends": Part(("SHARE", "TAKERS", "NEWCOMERS"), (Source.TRENDS,)),
    "Item's age and users": Part(("SINCE", "ANNIVERSARY", "USERS", "LOYALTY")),
    "Successors": Part(("FOLLOWS",), (Source.SUCCESSORS,)),
    "TeRec": Part(("TEREC",), (Source.TEREC,)),
    "TCAM": Part((), (Source.THEMES,)),
    "Peers": Part(("PEERS",)),
    "Leanings": Part((), (Source.LEANINGS,)),
    "User's traits": Part(("IDLE", "EVENTS", "BUSY", "REPEATER", "TRAFFIC", "IS_NEW", "GAP", "PER_POST")),
}


def recall_without(part: Part, stream: Stream) -> float:
    task = Task(stream, EngineSettings())
    engine = Engine(task.settings)
    for feature in Feature:
        if feature.name.startswith(part.features):
            mute(engine.side.network, feature)
    engine.side.network["unused_sources"][list(part.sources)] = True
    places = list(map(stream.places_in, fresh(task, engine), stream.slices))
    return Scoring(stream, new=False).recall(np.concatenate(places), task.settings.k).recall


def main(data: str, *names: str) -> None:
    rows = [["Without"], ["Nothing"], *([part] for part in PARTS)]
    for name in names or PLAIN:
        stream = Stream(read_file(Path(data) / f"{name}.csv.gz", FileSettings()))
        whole = recall_without(Part(()), stream)
        changes = [
            f"{recall_without(part, stream) - whole:+.4f}".replace("0.", ".") for part in PARTS.values()
        ]
        for row, cell in zip(rows, [name, figure(whole), *changes], strict=True):
            row.append(cell)
    if names:
        print(markdown(rows))
    else:
        write_table("ablation", markdown(rows))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
