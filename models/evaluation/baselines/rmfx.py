"""RMFX (Diaz-Aviles, Drumond, Schmidt-Thieme and Nejdl, 2012): ranking factors learned from a reservoir.

The reservoir is Vitter's, a uniform sample of the whole past. A step takes one of its events and 59 other
items, picks one of those with a chance inverse to its distance in score, and descends the pair's hinge loss.
"""

from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.evaluation.baselines.factors import Factors, initial_factors, periodically
from models.evaluation.baselines.rules import at_its_best
from models.evaluation.stream import SlicedLists, Task
from models.keys import below, chance, draw

DIMENSIONS = 32
STEP = 0.05
REGULARISATION = 0.05
STEPS_PER_EVENT = 4
NEGATIVES = 59
GROWTH = 0.005
CAPACITIES = (10_000, 2_000, 50_000)
"""Settings to choose between: the size of the reservoir."""


class _Sample(NamedTuple):
    user: np.ndarray
    item: np.ndarray
    items: np.ndarray
    """The distinct ones."""
    pairs: np.ndarray
    """Sorted `user << 32 | item`."""


def rmfx(task: Task) -> SlicedLists:
    return at_its_best(task, [_with_capacity(task, size) for size in CAPACITIES])


def _with_capacity(task: Task, capacity: int) -> SlicedLists:
    stream, seed = task.stream, task.settings.seed
    user_factors, item_factors = initial_factors(task, DIMENSIONS, 0.1)
    reservoir, random, seen = np.arange(capacity), np.random.default_rng(seed), 0

    def train(end: int) -> Factors:
        nonlocal seen
        arrivals = np.arange(max(seen, capacity), max(end, capacity))
        places = random.integers(0, arrivals + 1)
        reservoir[places[places < capacity]] = arrivals[places < capacity]
        user, item = stream.event_user[reservoir[:end]], stream.items.values[reservoir[:end]]
        sample = _Sample(
            user, item, np.flatnonzero(np.bincount(item)).astype(np.int32), np.sort(user << 32 | item)
        )
        _descend(user_factors, item_factors, sample, draw(seed, end), (end - seen) * STEPS_PER_EVENT)
        seen = end
        known = user_factors[: user.max() + 1] * (np.bincount(user) > 0)[:, None]
        return Factors(known, item_factors[sample.items], sample.items)

    return periodically(task, train, GROWTH)


@kernel
def _descend(users: np.ndarray, items: np.ndarray, sample: _Sample, seed: int, steps: int) -> None:
    for step in range(steps):
        bits = draw(seed, step)
        event = below(bits, len(sample.user))
        user, liked = sample.user[event], sample.item[event]
        other = _informative_negative(users[user], items, liked, sample.items, bits)
        place = min(np.searchsorted(sample.pairs, user << 32 | other), len(sample.pairs) - 1)
        if sample.pairs[place] != user << 32 | other:
            _hinge_step(users[user], items[liked], items[other])


@kernel
def _informative_negative(
    user: np.ndarray, items: np.ndarray, liked: int, among: np.ndarray, seed: int
) -> int:
    """A weighted choice in one pass: each draw takes over with its share of the weight so far."""
    score, chosen, total = _dot(user, items[liked]), liked, 0.0
    for turn in range(NEGATIVES):
        item = among[below(draw(seed, 2 * turn), len(among))]
        if item != liked:
            weight = 1 / (float(abs(score - _dot(user, items[item]))) + 1e-6)
            total += weight
            if chance(draw(seed, 2 * turn + 1)) * total < weight:
                chosen = item
    return chosen


@kernel
def _hinge_step(user: np.ndarray, liked: np.ndarray, other: np.ndarray) -> None:
    pull = STEP * (_dot(user, liked) - _dot(user, other) < 1)
    kept = 1 - STEP * REGULARISATION
    for dimension in range(DIMENSIONS):
        taste = user[dimension]
        user[dimension] = kept * taste + pull * (liked[dimension] - other[dimension])
        liked[dimension] = kept * liked[dimension] + pull * taste
        other[dimension] = kept * other[dimension] - pull * taste


@kernel
def _dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    product = np.float32(0)
    for dimension in range(DIMENSIONS):
        product += left[dimension] * right[dimension]
    return product
