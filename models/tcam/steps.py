"""The two compiled passes of an EM iteration.

No posterior is stored. Each is a cell's ratio C[u, t, v] / P(v | u, t) times two parameters, so the
pass over items only gathers ratio × parameter, and each M-step multiplies by the other parameter.
"""

from typing import NamedTuple

import numpy as np

from models.compiled import inlined_kernel, integer, kernel
from models.lanes import WIDTH, Lanes, load, spread, store, total
from models.prefetching import prefetch
from models.tcam.cuboid import Cuboid
from models.tcam.vectors import add_scaled, dot

# Users come in no order, so their rows are fetched from memory this many cells ahead.
_AHEAD = 8


class Side(NamedTuple):
    """One term of Eq. 1: users with user-oriented topics, or intervals with time-oriented ones.

    Rows are padded for `vectors`; a mixture is zero there.
    """

    item_counts: np.ndarray
    """[item, topic]: φ before it is divided by `totals`, so that normalising it needs no pass."""
    totals: np.ndarray
    mixtures: np.ndarray
    """[user or interval, topic]: θ divided by `totals`. Its product with `item_counts` is Eq. 2 or 12."""
    mass: np.ndarray
    """How much of each user's or interval's score this term explains."""


class Gathered(NamedTuple):
    """What one thread gathers for one side."""

    for_mixtures: np.ndarray
    for_item: np.ndarray
    totals: np.ndarray


class Terms(NamedTuple):
    """What a cell's probability needs besides the two sides."""

    mixing: np.ndarray
    """λ of each user."""
    item_context: np.ndarray
    """ITCAM's P(v | θ't) of each cell; zero in TTCAM."""
    item_prior: np.ndarray
    context_ratio: np.ndarray
    """Written for each cell: times P(v | θ't), it is C[u, t, v] P(s = 0 | u, t, v)."""


@kernel
def visit_items(
    cuboid: Cuboid,
    terms: Terms,
    interest: Side,
    context: Side,
    for_interest: Gathered,
    for_context: Gathered,
    items: tuple[int, int],
    learn_topics: bool,
) -> None:
    """The E-step (Eq. 4 to 6, 13, 14) for a range of items, and the M-step of their φ (Eq. 9, 16)."""
    for item in range(*items):
        # Unsigned, to spare numba's test for a negative index.
        cells = range(np.uint64(cuboid.item_starts[item]), np.uint64(cuboid.item_starts[item + 1]))
        # Two loops, so that the processor need not wait for one cell's division to get on with the next.
        for cell in cells:
            prefetch(interest.mixtures[_coming_user(cuboid, cell)])
            terms.context_ratio[cell] = cuboid.score[cell] / _probability(
                cuboid, terms, interest, context, item, cell
            )
        for cell in cells:
            prefetch(for_interest.for_mixtures[_coming_user(cuboid, cell)])
            user, interval = np.uint64(cuboid.user[cell]), np.uint64(cuboid.interval[cell])
            ratio, mixing = terms.context_ratio[cell], terms.mixing[user]
            terms.context_ratio[cell] = ratio * (np.float32(1) - mixing)
            _gather(interest, for_interest, user, item, ratio * mixing)
            _gather(context, for_context, interval, item, terms.context_ratio[cell])
        if learn_topics:
            prior = terms.item_prior[item]
            _update_item(interest.item_counts[item], for_interest.for_item, for_interest.totals, prior)
            _update_item(context.item_counts[item], for_context.for_item, for_context.totals, prior)


@inlined_kernel
def _coming_user(cuboid: Cuboid, cell: int) -> np.uint64:
    return np.uint64(cuboid.user[np.uint64(min(integer(cell) + _AHEAD, len(cuboid.user) - 1))])


@inlined_kernel
def _probability(
    cuboid: Cuboid, terms: Terms, interest: Side, context: Side, item: int, cell: int
) -> np.float32:
    """Eq. 1"""
    user, interval = np.uint64(cuboid.user[cell]), np.uint64(cuboid.interval[cell])
    mixing = terms.mixing[user]
    rest = np.float32(1) - mixing
    by_topics = _by_topic(interest, user, item) * mixing + _by_topic(context, interval, item) * rest
    return np.float32(total(by_topics) + rest * terms.item_context[cell])


@inlined_kernel
def _by_topic(side: Side, row: np.uint64, item: int) -> Lanes:
    """The lanes add up to Eq. 2 or 12."""
    sums = spread(0)
    for at in range(0, len(side.totals), WIDTH):
        sums += load(side.mixtures, (row, at)) * load(side.item_counts, (item, at))
    return sums


@inlined_kernel
def _gather(side: Side, gathered: Gathered, row: np.uint64, item: int, ratio: np.float32) -> None:
    for_mixtures, for_item = gathered.for_mixtures, gathered.for_item
    for at in range(0, len(side.totals), WIDTH):
        store(
            for_mixtures,
            (row, at),
            load(for_mixtures, (row, at)) + ratio * load(side.item_counts, (item, at)),
        )
        store(for_item, at, load(for_item, at) + ratio * load(side.mixtures, (row, at)))


@kernel
def _update_item(counts: np.ndarray, gathered: np.ndarray, totals: np.ndarray, prior: float) -> None:
    for at in range(0, len(counts), WIDTH):
        updated = load(counts, at) * load(gathered, at) + prior
        store(counts, at, updated)
        store(totals, at, load(totals, at) + updated)
        store(gathered, at, 0)


@kernel
def update_mixtures(
    side: Side, gathered: np.ndarray, prior: np.ndarray, per_total: np.ndarray, rows: tuple[int, int]
) -> None:
    """The M-step of θ (Eq. 8, 15) for a range of rows. `gathered` is [thread, row, topic], and is cleared."""
    strength = np.float32(0)
    for topic in range(len(prior)):
        strength += prior[topic]
    for row in range(*rows):
        mixture, sums = side.mixtures[row], gathered[0, row]
        for thread in range(1, len(gathered)):
            add_scaled(sums, 1.0, gathered[thread, row])
            for at in range(0, len(mixture), WIDTH):
                store(gathered, (thread, row, at), 0)
        side.mass[row] = dot(mixture, sums)
        scale = 1 / (side.mass[row] + strength)
        for at in range(0, len(mixture), WIDTH):
            counts = load(mixture, at) * load(sums, at) + load(prior, at)
            store(mixture, at, counts * scale * load(per_total, at))
            store(sums, at, 0)


@kernel
def cell_contexts(cuboid: Cuboid, context: Side, contexts: np.ndarray) -> None:
    """Eq. 12 for each cell."""
    for cell in range(len(contexts)):
        contexts[cell] = dot(context.mixtures[cuboid.interval[cell]], context.item_counts[cuboid.item[cell]])


@kernel
def add_interest_curves(cuboid: Cuboid, terms: Terms, interest: Side, curves: np.ndarray) -> None:
    """Sum C[u, t, v] P(z | u, t, v) (Eq. 6) by interval."""
    for cell in range(len(cuboid.score)):
        mixing = terms.mixing[cuboid.user[cell]]
        ratio = terms.context_ratio[cell] * mixing / (np.float32(1) - mixing)
        curve, counts = curves[cuboid.interval[cell]], interest.item_counts[cuboid.item[cell]]
        mixture = interest.mixtures[cuboid.user[cell]]
        for at in range(0, len(curve), WIDTH):
            store(curve, at, load(curve, at) + ratio * load(mixture, at) * load(counts, at))
