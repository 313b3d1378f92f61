"""One EM for all four variants. It finds the posterior mode under the priors of `TcamSettings`."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from models.tcam.cuboid import Cuboid
from models.tcam.settings import TcamSettings
from models.tcam.steps import (
    Gathered,
    Side,
    Terms,
    add_interest_curves,
    cell_contexts,
    update_mixtures,
    visit_items,
)
from models.tcam.vectors import padded, zero_rows

Each = Callable[[Callable[..., None], Iterable[tuple[Any, ...]]], None]
"""Calls a kernel with each tuple of arguments."""


class Topics:
    """The topics of one term of Eq. 1, and the mixture of them that each user or interval has."""

    def __init__(self, count: int, rows: int, items: int, settings: TcamSettings) -> None:
        width, threads = padded(count), settings.fit_threads
        self.count = count
        self.side = Side(zero_rows(items, width), zero_rows(width), zero_rows(rows, width), zero_rows(rows))
        self.item_counts = self.side.item_counts[:, :count]
        self.totals = self.side.totals[:count]
        self._prior = zero_rows(width)
        self._prior[:count] = settings.mixture_prior / max(count, 1)
        self._for_mixtures = zero_rows(threads, rows, width)
        self._for_items, self._totals = zero_rows(threads, width), zero_rows(threads, width)
        self.gathered = list(map(Gathered, self._for_mixtures, self._for_items, self._totals))
        self._shares = list(pairwise(rows * thread // threads for thread in range(threads + 1)))

    def begin(self, mixtures: np.ndarray | float) -> None:
        """Call once `item_counts` holds the starting point."""
        self.side.totals[:] = 1
        self.totals[:] = np.einsum("ij->j", self.item_counts)
        self.side.mixtures[:, : self.count] = mixtures / self.totals

    def mixtures(self) -> np.ndarray:
        """θ, or θ'."""
        mixtures: np.ndarray = self.side.mixtures[:, : self.count] * self.totals
        return mixtures

    def maximise(self, learn_topics: bool, each: Each) -> None:
        if learn_topics:
            np.add.reduce(self._totals, out=self.side.totals)
        self._totals[:] = self._for_items[:] = 0
        shared = self.side, self._for_mixtures, self._prior, 1 / self.side.totals
        each(update_mixtures, ((*shared, rows) for rows in self._shares))


class ItemContexts:
    """ITCAM's θ't: a distribution over items for each interval, kept for the pairs that occur."""

    def __init__(self, cuboid: Cuboid, item_prior: np.ndarray) -> None:
        self._pair, firsts = cuboid.pairs()
        self.item, self.interval = cuboid.item[firsts], cuboid.interval[firsts]
        self._prior, self._strength = item_prior[self.item], item_prior.sum()
        self.maximise(cuboid.score)

    def maximise(self, explained: np.ndarray) -> None:
        """Eq. 10, from the part of each cell's score that the context explains."""
        self.counts = np.bincount(self._pair, explained)
        self.totals = np.bincount(self.interval, self.counts) + self._strength

    def of_cells(self) -> np.ndarray:
        probabilities: np.ndarray = ((self.counts + self._prior) / self.totals[self.interval])[self._pair]
        return probabilities


class Fit:
    """A cuboid and the parameters Ψ that are being fitted to it. `starts` sets their first values."""

    def __init__(self, cuboid: Cuboid, item_based: bool, settings: TcamSettings) -> None:
        users, intervals, items = len(cuboid.user_keys), len(cuboid.intervals), len(cuboid.item_keys)
        self.cuboid, self.settings = cuboid, settings
        self.item_scores = cuboid.item_sums(cuboid.score)
        self.popularity = self.item_scores / self.item_scores.sum()
        self.interest = Topics(settings.interest_themes, users, items, settings)
        self.context = Topics(0 if item_based else settings.context_themes, intervals, items, settings)
        self.terms = Terms(
            mixing=np.full(users, settings.usual_mixing, np.float32),
            item_context=np.zeros_like(cuboid.score),
            item_prior=self.popularity * np.float32(settings.theme_prior),
            context_ratio=np.zeros_like(cuboid.score),
        )
        self.item_contexts = ItemContexts(cuboid, self.terms.item_prior) if item_based else None
        self.learns_context = True
        self._user_scores = np.bincount(cuboid.user, cuboid.score)
        self._item_ranges = _even_ranges(cuboid.item_starts, settings.fit_threads)

    def iterate(self, iterations: int, learn_topics: bool = True) -> None:
        """Without `learn_topics`, only θ, θ' and λ move: users and intervals are folded in."""
        with ThreadPoolExecutor(self.settings.fit_threads) as pool:
            each = partial(_in_parallel, pool)
            for _ in range(iterations):
                self._expect(learn_topics, each)
                self._maximise(learn_topics, each)

    def typical_contexts(self) -> np.ndarray:
        """Each item's P(v | θ't), averaged over its uses."""
        contexts = np.empty_like(self.cuboid.score)
        cell_contexts(self.cuboid, self.context.side, contexts)
        contexts += self.terms.item_context
        typical: np.ndarray = self.cuboid.item_sums(contexts * self.cuboid.score) / self.item_scores
        return typical

    def context_mass(self) -> np.ndarray:
        """The score that the context explains in each interval."""
        if contexts := self.item_contexts:
            return np.bincount(contexts.interval, contexts.counts).astype(np.float32)
        return self.context.side.mass.copy()

    def interest_curves(self) -> np.ndarray:
        """[interval, topic]: the score that each user-oriented topic explains."""
        curves = np.zeros((len(self.cuboid.intervals), len(self.interest.side.totals)), np.float32)
        add_interest_curves(self.cuboid, self.terms, self.interest.side, curves)
        return curves[:, : self.interest.count].copy()

    def _expect(self, learn_topics: bool, each: Each) -> None:
        if self.item_contexts:
            self.terms.item_context[:] = self.item_contexts.of_cells()
        shared = self.cuboid, self.terms, self.interest.side, self.context.side
        shares = zip(self.interest.gathered, self.context.gathered, self._item_ranges, strict=True)
        each(visit_items, ((*shared, *own, learn_topics) for own in shares))

    def _maximise(self, learn_topics: bool, each: Each) -> None:
        self.interest.maximise(learn_topics, each)
        if not self.item_contexts:
            self.context.maximise(learn_topics, _in_turn)
        elif self.learns_context:
            self.item_contexts.maximise(self.terms.context_ratio * self.terms.item_context)
        # Eq. 11
        strength, usual = self.settings.mixing_prior, self.settings.usual_mixing
        mixing = (self.interest.side.mass + strength * usual) / (self._user_scores + strength)
        self.terms.mixing[:] = np.minimum(mixing, 1 - 1e-6)


def _in_turn(step: Callable[..., None], shares: Iterable[tuple[Any, ...]]) -> None:
    for arguments in shares:
        step(*arguments)


def _in_parallel(
    pool: ThreadPoolExecutor, step: Callable[..., None], shares: Iterable[tuple[Any, ...]]
) -> None:
    """The calling thread takes the first share, so a fit on one thread starts no other."""
    own, *others = shares
    running = [pool.submit(step, *arguments) for arguments in others]
    step(*own)
    for other in running:
        other.result()


def _even_ranges(item_starts: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Ranges of items that take equally long; an item costs about as much as two of its cells."""
    work = item_starts + 2 * np.arange(len(item_starts))
    return list(pairwise(np.searchsorted(work, np.linspace(0, work[-1], count + 1)).tolist()))
