"""A batch fit's parameters as tables with names in them."""

import numpy as np

from models.columns import Columns, by_column, numbered_names
from models.tcam.fitting import LabelledFit


def tcam_tables(fit: LabelledFit, interval: float) -> dict[str, Columns]:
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
