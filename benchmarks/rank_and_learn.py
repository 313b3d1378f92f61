"""Rank and learn without Kafka, beside River: python -m benchmarks.rank_and_learn DATA [STREAM...]

Both make a list before every post and then learn the post. River's BiasedMF ranks the 100 commonest items;
the blend ranks its own candidates, and its time includes TCAM's refits. Times are CPU time on one core.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from river.reco import BiasedMF

from benchmarks.accuracy import PLAIN, markdown
from models.engine import Engine
from models.posts import Posts
from models.settings import EngineSettings
from models.warm_up import warm_up
from streams.reading.files import read_file
from streams.reading.settings import FileSettings

BATCH = 1024
RIVER_POSTS = 10_000
RIVER_ITEMS = 100


def engine_rates(posts: Posts) -> tuple[float, float]:
    """With TCAM's refits, and without the fitting that a worker leaves to another process."""
    engine, started, fitting = Engine(EngineSettings()), time.process_time(), 0.0
    for batch in _batches(posts):
        engine.replay(batch)
        if engine.refit_due:
            job, fit_started = engine.refit_job(), time.process_time()
            themes = job.run()
            fitting += time.process_time() - fit_started
            engine.install_themes(themes)
    events, seconds = len(posts.items.values), time.process_time() - started
    return events / seconds, events / (seconds - fitting)


def learning_rate(posts: Posts) -> float:
    engine, started = Engine(EngineSettings()), time.process_time()
    for batch in _batches(posts):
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


def _batches(posts: Posts) -> Iterator[Posts]:
    return (posts.take(slice(first, first + BATCH)) for first in range(0, len(posts), BATCH))


def main(data: str, *names: str) -> None:
    warm_up(EngineSettings())
    rows = [["Events per second", "Rank and learn", "Without fitting", "Learn only", "River"]]
    for path in [Path(data, f"{name}.csv.gz") for name in names or PLAIN]:
        posts = read_file(path, FileSettings())
        ours, river = engine_rates(posts), river_rate(posts.take(slice(RIVER_POSTS)))
        compared = (f"{rate:,.0f} ({rate / river:.1f}×)" for rate in ours)
        rows.append([path.name, *compared, f"{learning_rate(posts):,.0f}", f"{river:,.0f}"])
    print(markdown(rows))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
