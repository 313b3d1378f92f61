"""Where EM starts: from nothing, or from the last fit's themes."""

import numpy as np

from models.numbering import positions
from models.tcam.em import Fit, Topics
from models.tcam.themes import Themes

# Drawing a number for every item and topic would take longer than a refit's iterations.
_NOISE_ROWS = 509
# At least this share of each item is up for any topic to take, so that items can change topics.
_LOOSENED = 0.05


def start_cold(fit: Fit, random: np.random.Generator) -> None:
    """Every topic is popularity with noise, and each time-oriented one leans to a stretch of time."""
    _spread_evenly(fit, fit.item_scores, random)
    fit.interest.begin(1 / fit.interest.count)
    if count := fit.context.count:
        volume = np.bincount(fit.cuboid.interval, fit.cuboid.score)
        stretch = ((volume.cumsum() - volume / 2) / volume.sum() * count).astype(int)
        fit.context.begin(0.5 / count + 0.5 * (stretch[:, None] == np.arange(count)))


def start_warm(fit: Fit, previous: Themes, random: np.random.Generator) -> None:
    """Items and intervals keep what they had; what is new about an item may go to any topic."""
    item = positions(previous.item_keys, fit.cuboid.item_keys)[previous.entry_items()]
    kept = item >= 0
    item, theme = item[kept], previous.entry_theme[kept]
    count = previous.entry_probability[kept] * previous.totals[theme]
    explained = np.bincount(item, count, len(fit.item_scores)).astype(np.float32)
    _spread_evenly(fit, np.maximum(fit.item_scores - explained, _LOOSENED * fit.item_scores), random)

    of_interest = theme < previous.interest_count
    fit.interest.item_counts[item[of_interest], theme[of_interest]] += count[of_interest]
    fit.interest.begin(1 / fit.interest.count)
    if fit.context.count:
        of_context = ~of_interest
        fit.context.item_counts[item[of_context], theme[of_context] - fit.interest.count] += count[of_context]
        fit.context.begin(_known_mixtures(fit, previous))


def _spread_evenly(fit: Fit, scores: np.ndarray, random: np.random.Generator) -> None:
    usual = fit.settings.usual_mixing
    _spread(fit.interest, usual * scores, random)
    _spread(fit.context, (1 - usual) * scores, random)


def _spread(topics: Topics, scores: np.ndarray, random: np.random.Generator) -> None:
    counts = topics.side.item_counts
    noise = random.standard_normal((min(_NOISE_ROWS, len(counts)), counts.shape[1]), np.float32) ** 2 + 0.01
    np.take(noise / max(topics.count, 1), np.arange(len(counts)) % len(noise), 0, counts, mode="clip")
    counts *= scores[:, None]


def _known_mixtures(fit: Fit, previous: Themes) -> np.ndarray:
    known = positions(fit.cuboid.intervals, previous.intervals)
    # The last one was still running, so it starts afresh too.
    complete = (known >= 0) & (known < len(previous.intervals) - 1)
    return np.where(complete[:, None], previous.context_mixtures[known], 1 / fit.context.count)
