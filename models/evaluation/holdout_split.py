"""The folds of TCAM's protocol (section 5.3.1): each user's items in each interval, split at random."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from models.numbering import number
from models.tcam.cuboid import Cells


class Queries(NamedTuple):
    """The (user, interval) pairs that have held-out items, and the items that each may not be offered."""

    user: np.ndarray
    interval: np.ndarray
    excluded_from: np.ndarray
    excluded_to: np.ndarray
    excluded: np.ndarray


class Fold(NamedTuple):
    """Users, intervals and items are numbered from 0 over all folds."""

    training: Cells
    shape: tuple[int, int, int]
    queries: Queries
    test_query: np.ndarray
    test_item: np.ndarray


Ranker = Callable[[Queries, int], np.ndarray]
"""A trained model: the k best items for each query, padded with -1."""


def split(cells: Cells, count: int, seed: int) -> Iterator[Fold]:
    """Each cell is held out once. A query's training items are not offered to it, as they cannot be hits;
    if no user ever returns to an item, neither are that user's training items of other intervals.
    """
    random = np.random.default_rng(seed)
    cells = cells._replace(
        user=number(cells.user)[0].astype(np.int64),
        interval=np.unique(cells.interval, return_inverse=True)[1],
        item=number(cells.item)[0].astype(np.int64),
    )
    shape = int(cells.user.max()) + 1, int(cells.interval.max()) + 1, int(cells.item.max()) + 1
    cells = cells.take(np.lexsort((random.random(cells.size), cells.interval, cells.user)))
    group, firsts = number(cells.user * shape[1] + cells.interval)
    # Dealt out like cards from a random first fold, so that groups of under five are tested too.
    fold = (np.arange(cells.size) + random.integers(count, size=len(firsts))[group]) % count
    repeats = len(number(cells.user * shape[2] + cells.item)[1]) < cells.size
    scope = group if repeats else cells.user
    for held_out in (fold == index for index in range(count)):
        training, tested = cells.take(np.flatnonzero(~held_out)), np.flatnonzero(held_out)
        test_query, first_tested = number(group[tested])
        asking = tested[first_tested]
        queries = Queries(
            user=cells.user[asking],
            interval=cells.interval[asking],
            excluded_from=np.searchsorted(scope[~held_out], scope[asking], "left"),
            excluded_to=np.searchsorted(scope[~held_out], scope[asking], "right"),
            excluded=training.item,
        )
        yield Fold(training, shape, queries, test_query, cells.item[tested])
