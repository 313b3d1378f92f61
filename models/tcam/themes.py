"""What a fit leaves for serving: its topics, which users see as themes, and nothing about any one user."""

from typing import NamedTuple

import numpy as np

from models.numbering import grouping_order
from models.posts import starts_of
from models.tcam.em import Fit, Topics
from models.tcam.settings import Variant

# An entry is kept if it holds this share of its item's score, or this much of one event.
_LEAST_SHARE = 0.04
_LEAST_COUNT = 0.1
_MOST_ENTRIES_PER_CELL = 3


class Themes(NamedTuple):
    """φ and φ' as one sparse table (Eq. 21): interest themes first, then context themes.

    In ITCAM each interval is a context theme. P(v | theme) is the item's entry, if it has one, plus
    the theme's `smoothing` times the item's `popularity`.
    """

    variant: Variant
    interest_count: int
    item_keys: np.ndarray
    popularity: np.ndarray
    item_context: np.ndarray
    """Each item's typical P(v | θ't) in the intervals in which it was used."""
    entry_starts: np.ndarray
    entry_theme: np.ndarray
    """Ascending within an item."""
    entry_probability: np.ndarray
    totals: np.ndarray
    """The score that each theme explains, with its prior."""
    smoothing: np.ndarray
    intervals: np.ndarray
    """Those of the window, ascending, as time // the interval's length."""
    context_mixtures: np.ndarray
    """θ' as [interval, context theme]; without columns in ITCAM."""
    context_mass: np.ndarray
    """The score that the context explains in each interval."""
    interest_curves: np.ndarray
    """[interval, interest theme]: the score that the theme explains."""
    cold_cells: int
    """The size of the last fit that started from nothing."""
    warm_starts: int
    """How many fits since then have started from the one before."""

    @classmethod
    def of(cls, fit: Fit, variant: Variant, started_from: "Themes | None" = None) -> "Themes":
        item, theme, count = _entries(fit)
        context_totals = fit.item_contexts.totals if fit.item_contexts else fit.context.totals
        totals = np.concatenate([fit.interest.totals, context_totals], dtype=np.float32)
        # What the prior and the dropped entries held is shared out by popularity.
        smoothed = np.maximum(totals - np.bincount(theme, count, len(totals)), fit.settings.theme_prior)
        return cls(
            variant=variant,
            interest_count=fit.interest.count,
            item_keys=fit.cuboid.item_keys,
            popularity=fit.popularity,
            item_context=fit.typical_contexts(),
            entry_starts=starts_of(np.bincount(item, minlength=len(fit.popularity))).astype(np.int32),
            entry_theme=theme.astype(np.uint16),
            entry_probability=count / totals[theme],
            totals=totals,
            smoothing=(smoothed / totals).astype(np.float32),
            intervals=fit.cuboid.intervals,
            context_mixtures=fit.context.mixtures(),
            context_mass=fit.context_mass(),
            interest_curves=fit.interest_curves(),
            cold_cells=started_from.cold_cells if started_from else len(fit.cuboid.score),
            warm_starts=started_from.warm_starts + 1 if started_from else 0,
        )

    def ranked_entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The item, the theme and P(v | theme) of each entry: by theme, and its likeliest items first."""
        items, themes = self.entry_items(), self.entry_theme
        probabilities = self.entry_probability + self.smoothing[themes] * self.popularity[items]
        order = np.lexsort((-probabilities, themes))
        return items[order], themes[order], probabilities[order]

    def entry_items(self) -> np.ndarray:
        return np.arange(len(self.item_keys), dtype=np.int32).repeat(np.diff(self.entry_starts))


def _entries(fit: Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The item, theme and count of each entry that is worth keeping, by item."""
    parts = [_topic_entries(fit, fit.interest, 0), _topic_entries(fit, fit.context, fit.interest.count)]
    if contexts := fit.item_contexts:
        by_time = grouping_order(contexts.interval)
        counts = contexts.counts.astype(np.float32)
        parts.append(
            (contexts.item[by_time], fit.interest.count + contexts.interval[by_time], counts[by_time])
        )
    item, theme, count = map(np.concatenate, zip(*parts, strict=True))
    order = grouping_order(item)
    room = _MOST_ENTRIES_PER_CELL * max(fit.settings.window_cells, len(fit.cuboid.score))
    if (excess := len(count) - room) > 0:
        order = order[count[order] >= np.partition(count, excess)[excess]][:room]
    return item[order], theme[order], count[order]


def _topic_entries(fit: Fit, topics: Topics, first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # With its padding, which holds only the prior: whole rows are compared much faster.
    prior, counts = fit.terms.item_prior, topics.side.item_counts
    least = prior + np.minimum(_LEAST_SHARE * fit.item_scores, _LEAST_COUNT)
    kept = np.flatnonzero(counts > least[:, None])
    item = kept // max(counts.shape[1], 1)
    return item, first + kept - item * counts.shape[1], counts.take(kept) - prior[item]


_NONE = np.empty(0, np.float32)
NO_THEMES = Themes(
    variant=Variant.TTCAM,
    interest_count=0,
    item_keys=np.empty(0, np.uint64),
    popularity=_NONE,
    item_context=_NONE,
    entry_starts=np.zeros(1, np.int32),
    entry_theme=np.empty(0, np.uint16),
    entry_probability=_NONE,
    totals=_NONE,
    smoothing=_NONE,
    intervals=np.empty(0, np.int64),
    context_mixtures=_NONE.reshape(0, 0),
    context_mass=_NONE,
    interest_curves=_NONE.reshape(0, 0),
    cold_cells=0,
    warm_starts=0,
)
