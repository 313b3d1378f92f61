"""A batch fit's parameters as tables with names in them."""

import numpy as np

from models.tcam.fitting import LabelledFit

Table = dict[str, np.ndarray]
"""Columns of equal length. `value` is the parameter, and the others say whose it is."""


def by_column(matrix: np.ndarray, column: str, names: np.ndarray, **rows: np.ndarray) -> Table:
    """A matrix with one entry to a row. `names` are those of its columns, and `rows` describe its rows."""
    owners = {name: values.repeat(len(names)) for name, values in rows.items()}
    return {**owners, column: np.tile(names, len(matrix)), "value": matrix.ravel()}


def numbered_names(kind: str, count: int) -> np.ndarray:
    return np.array([f"{kind}-{number}" for number in range(count)], object)


def tcam_tables(fit: LabelledFit, interval: float) -> dict[str, Table]:
    """An item that a theme does not list has the probability `smoothing` × `popularity` in it."""
    themes = fit.themes
    interests = numbered_names("interest", themes.interest_count)
    contexts = numbered_names("context", len(themes.totals) - themes.interest_count)
    names, starts = np.concatenate([interests, contexts]), (themes.intervals * interval).astype(np.int64)
    items, labels = fit.items[themes.item_keys], fit.labels[themes.item_keys]
    item, theme, probability = themes.ranked_entries()
    if themes.variant.item_based:
        context = {"interval": starts, "theme": contexts, "value": np.ones(len(starts), np.float32)}
    else:
        context = by_column(themes.context_mixtures, "theme", contexts, interval=starts)
    return {
        "phi": {"theme": names[theme], "item": items[item], "label": labels[item], "value": probability},
        "lambda": {"user": fit.users, "value": fit.mixing},
        "context": context,
        "smoothing": {"theme": names, "value": themes.smoothing},
        "popularity": {"item": items, "label": labels, "value": themes.popularity},
        "theta": by_column(fit.interests, "theme", interests, user=fit.users),
    }
