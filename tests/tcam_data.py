"""Small inputs for TCAM's tests, and its served tables written out in full."""

import numpy as np

from models.tcam.cuboid import Cells
from models.tcam.installing import serving_of
from models.tcam.settings import TcamSettings

SMALL = TcamSettings(interval=10, interest_themes=5, context_themes=3, fit_iterations=15, mixture_prior=1)


def random_cells(seed, events=600, users=25, intervals=6, items=40):
    random = np.random.default_rng(seed)
    user, interval = random.integers(users, size=events), random.integers(intervals, size=events)
    leaning = np.where(random.random(events) < 0.5, 7 * (user % 4), 5 * interval)
    item = (leaning + random.geometric(0.25, events)) % items
    return Cells.of_events(user, interval, item, random.integers(1, 6, events)).merged()


def served(themes, settings=SMALL, capacity=300):
    """Each item's slot is its key."""
    return serving_of(themes, themes.item_keys.astype(np.int32), capacity, settings)


def full_table(themes, capacity=300):
    """P(v | theme) as [theme, item key]."""
    table = np.zeros((len(themes.totals), capacity))
    table[:, themes.item_keys] = np.outer(themes.smoothing, themes.popularity)
    table[themes.entry_theme, themes.item_keys[themes.entry_items()]] += themes.entry_probability
    return table
