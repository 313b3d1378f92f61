"""Lists from user and item factors that are brought up to date now and then."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.evaluation.baselines.fairness import barred_items, copy_allowed
from models.evaluation.stream import SlicedLists, Task


class Factors(NamedTuple):
    users: np.ndarray
    """A row for each user so far; of zeros if nothing is known of them."""
    items: np.ndarray
    """A row for each of `offered`."""
    offered: np.ndarray


def periodically(task: Task, train: Callable[[int], Factors], growth: float) -> SlicedLists:
    """`train(n)` learns from the first n events. It is called when they have grown by `growth`."""
    stream, barred = task.stream, barred_items(task)
    factors, trained = None, 0
    rankings: dict[int, np.ndarray] = {}
    for posts in stream.slices:
        events = stream.events_of(posts).start
        if events > trained * (1 + growth):
            factors, trained, rankings = train(events), events, {}
        lists = task.empty_lists(posts)
        for row, user in enumerate(stream.user[posts].tolist()):
            if factors and user not in rankings:
                rankings[user] = _ranking(factors, user, barred.depth)
            if factors:
                copy_allowed(rankings[user], barred, posts.start + row, lists[row])
        yield lists


def initial_factors(task: Task, dimensions: int, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """For users and for items, from separate generators: how many there will be must change nothing."""
    counts = len(task.stream.users), len(task.stream.names)
    generators = np.random.default_rng(task.settings.seed).spawn(2)
    users, items = (
        random.normal(0, scale, (count, dimensions)).astype(np.float32)
        for random, count in zip(generators, counts, strict=True)
    )
    return users, items


def _ranking(factors: Factors, user: int, depth: int) -> np.ndarray:
    if user >= len(factors.users) or not factors.users[user].any():
        return factors.offered[:0]
    scores = factors.items @ factors.users[user]
    # Ties go to the older item, whatever the depth.
    best = np.flatnonzero(scores >= np.partition(scores, -min(depth, len(scores)))[-min(depth, len(scores))])
    ranking: np.ndarray = factors.offered[best[np.argsort(-scores[best], kind="stable")[:depth]]]
    return ranking
