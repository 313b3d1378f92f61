"""Rank and learn without Kafka, beside River: python -m benchmarks.rank_and_learn DATA

Both make a list before every post and then learn the post. River's BiasedMF ranks the 100 commonest items;
the blend ranks its own candidates, and its time includes TCAM's refits. Times are CPU time on one core.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from river.reco import BiasedMF

from benchmarks.accuracy import markdown
from models.engine import Engine
from models.posts import Posts
from models.settings import EngineSettings
from models.warm_up import warm_up
from streams.reading.files import read_file
from streams.reading.settings import FileSettings

BATCH = 1024
RIVER_POSTS = 10_000
RIVER_ITEMS = 100


def engine_rate(posts: Posts, ranks_every_post: bool) -> float:
    engine, started = Engine(EngineSettings()), time.process_time()
    for first in range(0, len(posts), BATCH):
        batch = posts.take(slice(first, first + BATCH))
        if ranks_every_post:
            engine.replay(batch)
            engine.refit_if_due()
        else:
            engine.learn(batch)
    return len(posts.items.values) / (time.process_time() - started)


def river_rate(posts: Posts) -> float:
    candidates = {item for item, _ in Counter(posts.items.values).most_common(RIVER_ITEMS)}
    model, starts, started = BiasedMF(seed=0), posts.items.starts, time.process_time()
    for row, user in enumerate(posts.user):
        model.rank(user, candidates)
        for item in posts.items.values[starts[row] : starts[row + 1]]:
            model.learn_one(user, item, 1.0)
    return len(posts.items.values) / (time.process_time() - started)


def main(data: str) -> None:
    warm_up(EngineSettings())
    rows = [["Events per second", "blend, rank and learn", "blend, learn only", "River", "Ratio"]]
    for path in sorted(Path(data).glob("*.csv.gz")):
        posts = read_file(path, FileSettings())
        rates = (
            engine_rate(posts, True),
            engine_rate(posts, False),
            river_rate(posts.take(slice(RIVER_POSTS))),
        )
        rows.append([path.name, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[2]:.1f}"])
    print(markdown(rows))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
