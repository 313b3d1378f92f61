"""Rows in any order, as whole posts in the order of time."""

import numpy as np

from models.posts import Posts, Ragged, starts_of


def whole_posts(rows: Posts) -> Posts:
    """Joins the rows that one user has at one time. Ties keep the order of their first rows.

    Rows that differ in weight or action cannot share a row, and stay side by side instead.
    """
    moment = _first_alike(rows.time, _codes(rows.user))
    post = _first_alike(moment, rows.weight, rows.action)
    order = np.lexsort((post, moment, rows.time))
    rows, post = rows.take(order), post[order]
    begins = np.diff(post, prepend=-1) != 0
    if begins.all():
        return rows
    owner = begins.cumsum() - 1
    heads = rows.take(begins)
    items, labels = _joined(owner, rows.items, rows.labels)
    (shown,) = _joined(owner, rows.shown)
    text = _joined_text(owner, rows.text)
    return Posts(heads.user, heads.time, items, labels, shown, text, heads.id, heads.weight, heads.action)


def _codes(names: np.ndarray) -> np.ndarray:
    """For each name, the index of its first occurrence."""
    first: dict[str, int] = {}
    return np.fromiter(map(first.setdefault, names, range(len(names))), np.int64, len(names))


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
    kept = _first_alike(owners, _codes(names.values)) == np.arange(len(owners))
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
