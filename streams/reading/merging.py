"""Rows in any order, as whole posts in the order of time."""

import numpy as np

from models.posts import Posts, Ragged, starts_of


def whole_posts(rows: Posts) -> Posts:
    """Joins the rows that one user has at one time. Ties keep the order of their first rows.

    Rows that differ in weight or action cannot share a row, and stay side by side instead.
    """
    moment = _first_named_alike(rows.time, rows.user)
    post = _first_alike(moment, rows.weight, rows.action)
    order = np.lexsort((post, moment, rows.time))
    if (np.diff(order) < 0).any():
        rows, post = rows.take(order), post[order]
    begins = np.diff(post, prepend=-1) != 0
    if begins.all():
        return rows
    owner = begins.cumsum() - 1
    items, labels = _joined(owner, rows.items, rows.labels)
    (shown,) = _joined(owner, rows.shown)
    text = _joined_text(owner, rows.text)
    heads = np.flatnonzero(begins)
    id_, weight, action = rows.id[heads], rows.weight[heads], rows.action[heads]
    return Posts(rows.user[heads], rows.time[heads], items, labels, shown, text, id_, weight, action)


def _first_named_alike(numbers: np.ndarray, names: np.ndarray) -> np.ndarray:
    """For each row, the index of the first row with its number, which has 32 bits, and its name."""
    first: dict[str, int] = {}
    codes = np.fromiter(map(first.setdefault, names, range(len(names))), np.int64, len(names))
    # One key, which is nearly in order if the numbers are, sorts several times faster than two.
    return _first_alike(numbers << 32 | codes)


def _first_alike(*columns: np.ndarray) -> np.ndarray:
    """For each row, the index of the first row that equals it in every column."""
    order = np.lexsort(columns[::-1])
    begins = np.ones(len(order), bool)
    begins[1:] = np.logical_or.reduce([np.diff(column[order]) != 0 for column in columns])
    first = np.empty_like(order)
    first[order] = order[begins][begins.cumsum() - 1]
    return first


def _joined(owner: np.ndarray, names: Ragged, *beside: Ragged) -> list[Ragged]:
    """The distinct names of each owner's rows, and the values that stand beside them."""
    owners = owner.repeat(names.lengths)
    kept = _first_named_alike(owners, names.values) == np.arange(len(owners))
    starts = starts_of(np.bincount(owners[kept], minlength=owner[-1] + 1))
    return [Ragged(starts, ragged.values[kept]) for ragged in (names, *beside)]


def _joined_text(owner: np.ndarray, texts: np.ndarray) -> np.ndarray:
    distinct: dict[int, dict[str, None]] = {}
    written = texts.astype(bool)
    for post, text in zip(owner[written].tolist(), texts[written], strict=True):
        distinct.setdefault(post, {})[text] = None
    joined = np.full(owner[-1] + 1, "", object)
    joined[list(distinct)] = [" ".join(parts) for parts in distinct.values()]
    return joined
