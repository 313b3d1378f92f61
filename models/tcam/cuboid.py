"""The rating cuboid C (Definition 3): who used what in which interval, and how much."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.numbering import grouping_order, number, scramble
from models.posts import starts_of

# What one user can add to a fit is capped, however often they post and whatever weight they claim.
MOST_REPEATS = 3
MOST_RATING = 5
MOST_PER_INTERVAL = 300
# Smaller scores would underflow float32 in products.
_LEAST_SCORE = 1e-6


class Cells(NamedTuple):
    """Cells named by keys, oldest first. Until they are merged, a cell may appear several times."""

    user: np.ndarray
    interval: np.ndarray
    item: np.ndarray
    uses: np.ndarray
    rating: np.ndarray
    """The mean weight of the uses."""

    @classmethod
    def of_events(
        cls, users: np.ndarray, intervals: np.ndarray, items: np.ndarray, weights: np.ndarray
    ) -> "Cells":
        return cls(
            users.astype(np.uint64),
            intervals.astype(np.int64),
            items.astype(np.uint64),
            np.ones(len(users), np.float32),
            weights.astype(np.float32),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Cells"]) -> "Cells":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.user)

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(*(column[rows] for column in self))

    def are_rated(self) -> np.ndarray:
        """A mixture cannot learn from a rating of zero or less."""
        rated: np.ndarray = (self.rating > 0) & np.isfinite(self.rating)
        return rated

    def merged(self) -> "Cells":
        cell, firsts = number(self._visits() + self.item)
        uses = np.bincount(cell, self.uses)
        rating = np.bincount(cell, self.rating.astype(np.float64) * self.uses) / uses
        return self.take(firsts)._replace(uses=uses.astype(np.float32), rating=rating.astype(np.float32))

    def scores(self) -> np.ndarray:
        """C[u, t, v]: uses times rating. The median rating counts 1, so that priors suit any scale."""
        ratings = np.minimum(self.rating / np.median(self.rating.astype(np.float64)), MOST_RATING)
        scores: np.ndarray = np.minimum(self.uses, MOST_REPEATS) * ratings
        visit, _ = number(self._visits())
        scores *= (MOST_PER_INTERVAL / np.maximum(np.bincount(visit, scores), MOST_PER_INTERVAL))[visit]
        return scores

    def _visits(self) -> np.ndarray:
        """A key for each (user, interval)."""
        keys: np.ndarray = scramble(scramble(self.user) + self.interval.view(np.uint64))
        return keys


NO_CELLS = Cells.of_events(*[np.empty(0)] * 4)


class Cuboid(NamedTuple):
    """Cells named by dense numbers and grouped by item, which is the order in which EM visits them."""

    user: np.ndarray
    interval: np.ndarray
    item: np.ndarray
    score: np.ndarray
    item_starts: np.ndarray
    user_keys: np.ndarray
    intervals: np.ndarray
    """Ascending."""
    item_keys: np.ndarray

    @classmethod
    def of(cls, cells: Cells, scores: np.ndarray) -> "Cuboid":
        """From merged cells."""
        user, first_of_user = number(cells.user)
        item, first_of_item = number(cells.item)
        interval, first_of_interval = number(cells.interval)
        intervals, rank = np.unique(cells.interval[first_of_interval], return_inverse=True)
        order = grouping_order(item)
        return cls(
            user=user[order],
            interval=rank.astype(np.int32)[interval[order]],
            item=item[order],
            score=np.maximum(scores[order], _LEAST_SCORE, dtype=np.float32),
            item_starts=starts_of(np.bincount(item)),
            user_keys=cells.user[first_of_user],
            intervals=intervals,
            item_keys=cells.item[first_of_item],
        )

    def item_sums(self, of_cells: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_cells, self.item_starts[:-1])

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's (item, interval) pair, and a cell of each pair."""
        return number(self.item.astype(np.int64) << 32 | self.interval)
