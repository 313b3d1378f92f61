"""Themes laid out for queries, with the engine's slots as the names of items."""

from typing import NamedTuple

import numpy as np

FRESH_ITEMS = 128
LEADING = 2
EXTRA_LISTS = 3


class Table(NamedTuple):
    """The entries of `Themes` by item. Row 0 stands for every item that the fit did not see."""

    row_of_slot: np.ndarray
    slot_of_row: np.ndarray
    """-1 if the engine has dropped the item."""
    starts: np.ndarray
    context_starts: np.ndarray
    """Where a row's entries for context themes begin."""
    theme: np.ndarray
    probability: np.ndarray
    popularity: np.ndarray
    item_context: np.ndarray
    average_interest: np.ndarray
    """P(v | θ) for the mixture of all users together."""
    smoothing: np.ndarray


class Leading(NamedTuple):
    """[row, rank]: each item's few largest entries for interest themes."""

    theme: np.ndarray
    probability: np.ndarray


class SortedLists(NamedTuple):
    """The sorted lists of section 4.2, one for each theme, and three more.

    Those hold popularity, the sum of all interest themes and the sum of all context themes.
    """

    starts: np.ndarray
    row: np.ndarray
    probability: np.ndarray
    weights: np.ndarray
    heads: np.ndarray
    seen: np.ndarray
    """The number of the query that last scored each row; that of the latest query is in row 0."""


class Contexts(NamedTuple):
    """θ't of the window's intervals, and of the running one as counts that every event adds to."""

    intervals: np.ndarray
    mixtures: np.ndarray
    theme_counts: np.ndarray
    """Indexed like all themes; zero for interest themes."""
    place_of_slot: np.ndarray
    """Items that the themes do not explain are counted one by one. Place 0 stands for all others."""
    fresh_slots: np.ndarray
    fresh_counts: np.ndarray
    fresh_claims: np.ndarray
    """A count, plus that of the item whose place was taken: the least claim gives way (Space-Saving)."""
    running: np.ndarray
    """One `RUNNING` record."""


RUNNING = np.dtype([("interval", "i8"), ("total", "f8")])


class QueryVector(NamedTuple):
    """The latest query."""

    interests: np.ndarray
    """θu"""
    counts: np.ndarray
    weights: np.ndarray
    """ϑq of Eq. 22, by theme, and last the weight of popularity."""
    asked: np.ndarray
    """One `ASKED` record."""


ASKED = np.dtype([("fresh", "f8"), ("interest_smoothed", "f8")])


class Priors(NamedTuple):
    interval: float
    usual_mixing: float
    mixing: float
    mixture: float


class Serving(NamedTuple):
    table: Table
    leading: Leading
    lists: SortedLists
    contexts: Contexts
    query: QueryVector
    priors: Priors
