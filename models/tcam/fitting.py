"""A batch fit to all of a file's posts, with the names of its users and items."""

from typing import NamedTuple

import numpy as np

from models.numbering import number, number_names
from models.posts import Action, Posts
from models.tcam.cuboid import Cells
from models.tcam.job import RefitJob
from models.tcam.settings import TcamSettings, Variant
from models.tcam.themes import Themes


class LabelledCells(NamedTuple):
    """The keys in `cells` index the names."""

    cells: Cells
    users: np.ndarray
    items: np.ndarray
    labels: np.ndarray


class LabelledFit(NamedTuple):
    users: np.ndarray
    mixing: np.ndarray
    """λ of each of `users`."""
    interests: np.ndarray
    """θ of each of `users`."""
    items: np.ndarray
    """By item key."""
    labels: np.ndarray
    """By item key."""
    themes: Themes


def fit_posts(posts: Posts, settings: TcamSettings, variant: Variant, seed: int) -> LabelledFit:
    """Unlike the worker's refits, this has no window. Raises ValueError if there is nothing to fit."""
    cells, users, items, labels = label_cells(posts, settings.interval)
    if not cells.size:
        raise ValueError("There is no event with a positive weight to fit: check the file and its columns.")
    fit = RefitJob(cells, settings, variant, seed).fit()
    themes = Themes.of(fit, variant)
    return LabelledFit(
        users[fit.cuboid.user_keys], fit.terms.mixing, fit.interest.mixtures(), items, labels, themes
    )


def label_cells(posts: Posts, interval: float) -> LabelledCells:
    """Leaves out what the worker would not show: users' forgotten events, and items that end up blocked."""
    user, users = number_names(posts.user)
    item, items = number_names(posts.items.values)
    row = posts.items.rows
    action = posts.action[row]

    forgets = np.flatnonzero(posts.action == Action.FORGET)
    is_remembered = np.arange(len(posts)) > _latest(user[forgets], forgets, len(users))[user]
    is_remembered &= posts.time > _latest(user[forgets], posts.time[forgets], len(users))[user]
    blocks, unblocks = (np.flatnonzero(action == wanted) for wanted in (Action.BLOCK, Action.UNBLOCK))
    blocked = _latest(item[blocks], blocks, len(items)) > _latest(item[unblocks], unblocks, len(items))
    kept = (action == Action.USE) & is_remembered[row] & ~blocked[item]

    events = Cells.of_events(user[row], posts.time[row] // interval, item, posts.weight[row])
    cells = events.take(np.flatnonzero(kept & events.are_rated())).merged()
    return LabelledCells(cells, users, items, posts.labels.values[number(item)[1]])


def _latest(owners: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    latest = np.full(count, np.iinfo(np.int64).min)
    np.maximum.at(latest, owners, places)
    return latest
