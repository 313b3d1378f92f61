"""The two compiled passes of an EM iteration.

No posterior is stored. Each is a cell's ratio C[u, t, v] / P(v | u, t) times two parameters, so the
pass over items only gathers ratio × parameter, and each M-step multiplies by the other parameter.
"""

from typing import NamedTuple

import numpy as np

from models.compiled import inlined_kernel, integer, kernel
from models.lanes import WIDTH, Lanes, load, spread, store, total
from models.prefetching import prefetch_line
from models.tcam.cuboid import Cuboid
from models.tcam.settings import TcamSettings
from models.tcam.vectors import add_scaled, dot, padded

# Users come in no order, so their rows are fetched from memory this many cells ahead.
_AHEAD = 8
# So many cells are weighed and then gathered, while their rows are still at hand.
_RUN = 32
_USUAL_WIDTHS = padded(TcamSettings.interest_themes), padded(TcamSettings.context_themes)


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
    sides, gathered = (interest, context), (for_interest, for_context)
    widths = len(interest.totals), len(context.totals)
    if widths == _USUAL_WIDTHS:
        # A copy whose loops over topics have constant lengths, which makes it a sixth faster.
        _visit(cuboid, terms, sides, gathered, _USUAL_WIDTHS, items, learn_topics)
    else:
        _visit(cuboid, terms, sides, gathered, widths, items, learn_topics)


@inlined_kernel
def _visit(
    cuboid: Cuboid,
    terms: Terms,
    sides: tuple[Side, Side],
    gathered: tuple[Gathered, Gathered],
    widths: tuple[int, int],
    items: tuple[int, int],
    learn_topics: bool,
) -> None:
    (interest, context), (for_interest, for_context) = sides, gathered
    end = cuboid.item_starts[items[1]]
    for first in range(cuboid.item_starts[items[0]], end, _RUN):
        # Unsigned, to spare numba's test for a negative index.
        cells = range(np.uint64(first), np.uint64(min(first + _RUN, end)))
        # Two loops, so that the processor need not wait for one cell's division to get on with the next.
        for cell in cells:
            _prefetch_user(interest.mixtures, widths[0], cuboid, cell)
            probability = _probability(cuboid, terms, sides, widths, cell)
            terms.context_ratio[cell] = cuboid.score[cell] / probability
        for cell in cells:
            _prefetch_user(for_interest.for_mixtures, widths[0], cuboid, cell)
            user, interval, item = _place(cuboid, cell)
            ratio, mixing = terms.context_ratio[cell], terms.mixing[user]
            terms.context_ratio[cell] = context_ratio = ratio * (np.float32(1) - mixing)
            _gather(interest, for_interest, widths[0], user, item, ratio * mixing)
            _gather(context, for_context, widths[1], interval, item, context_ratio)
            if learn_topics and integer(cell) + 1 == cuboid.item_starts[item + np.uint64(1)]:
                _update_item(interest, for_interest, widths[0], item, terms.item_prior[item])
                _update_item(context, for_context, widths[1], item, terms.item_prior[item])


@inlined_kernel
def _place(cuboid: Cuboid, cell: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    return np.uint64(cuboid.user[cell]), np.uint64(cuboid.interval[cell]), np.uint64(cuboid.item[cell])


@inlined_kernel
def _prefetch_user(rows: np.ndarray, width: int, cuboid: Cuboid, cell: int) -> None:
    user = np.uint64(cuboid.user[np.uint64(min(integer(cell) + _AHEAD, len(cuboid.user) - 1))])
    for at in range(0, width, WIDTH):
        prefetch_line(rows.ctypes.data + np.uint64(4 * (integer(user) * width + at)))


@inlined_kernel
def _probability(
    cuboid: Cuboid, terms: Terms, sides: tuple[Side, Side], widths: tuple[int, int], cell: int
) -> np.float32:
    """Eq. 1"""
    user, interval, item = _place(cuboid, cell)
    mixing = terms.mixing[user]
    rest = np.float32(1) - mixing
    by_interest = _by_topic(sides[0], widths[0], user, item) * mixing
    by_topics = by_interest + _by_topic(sides[1], widths[1], interval, item) * rest
    return np.float32(total(by_topics) + rest * terms.item_context[cell])


@inlined_kernel
def _by_topic(side: Side, width: int, row: np.uint64, item: np.uint64) -> Lanes:
    """The lanes add up to Eq. 2 or 12."""
    sums = spread(0)
    for at in range(0, width, WIDTH):
        sums += load(side.mixtures, (row, at)) * load(side.item_counts, (item, at))
    return sums


@inlined_kernel
def _gather(
    side: Side, gathered: Gathered, width: int, row: np.uint64, item: np.uint64, ratio: np.float32
) -> None:
    for_mixtures, for_item = gathered.for_mixtures, gathered.for_item
    for at in range(0, width, WIDTH):
        mixture, counts = load(side.mixtures, (row, at)), load(side.item_counts, (item, at))
        store(for_mixtures, (row, at), load(for_mixtures, (row, at)) + ratio * counts)
        store(for_item, at, load(for_item, at) + ratio * mixture)


@inlined_kernel
def _update_item(side: Side, gathered: Gathered, width: int, item: np.uint64, prior: float) -> None:
    for at in range(0, width, WIDTH):
        updated = load(side.item_counts, (item, at)) * load(gathered.for_item, at) + prior
        store(side.item_counts, (item, at), updated)
        store(gathered.totals, at, load(gathered.totals, at) + updated)
        store(gathered.for_item, at, 0)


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
