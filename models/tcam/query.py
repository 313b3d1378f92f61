"""A query q = (u, t) of section 4.1, for a user who is known only by their history."""

import numpy as np

from models.compiled import kernel
from models.tcam.serving import Serving

NOW = np.iinfo(np.int64).max
_FOLD_IN_STEPS = 3


@kernel
def ask(serving: Serving, slots: np.ndarray, weights: np.ndarray, interval: int) -> float:
    """Fold a user in from the items they used, and how much; aim the query at an interval or `NOW`.

    Returns λ.
    """
    interests, mixing = serving.query.interests, serving.priors.usual_mixing
    for theme in range(len(interests)):
        interests[theme] = 1 / len(interests)
    for _ in range(_FOLD_IN_STEPS):
        mixing = _fold_in_step(serving, slots, weights, mixing)
    aim(serving, mixing, interval)
    return mixing


@kernel
def aim(serving: Serving, mixing: float, interval: int) -> None:
    """Make ϑq from `query.interests`, λ and an interval. One without events is answered as the one before."""
    query, contexts, smoothing = serving.query, serving.contexts, serving.table.smoothing
    asked, first = query.asked[0], len(query.interests)
    asked.fresh, asked.interest_smoothed = 0.0, 0.0
    for theme in range(first):
        query.weights[theme] = mixing * query.interests[theme]
        asked.interest_smoothed += query.weights[theme] * smoothing[theme]

    is_running = len(contexts.intervals) == 0 or interval > contexts.intervals[-1]
    if is_running:
        asked.fresh = (1 - mixing) / (contexts.running[0].total + 1e-9)
    index = 0 if is_running else _index_of(contexts.intervals, interval)
    smoothed = asked.interest_smoothed
    for theme in range(first, len(smoothing)):
        if is_running:
            query.weights[theme] = asked.fresh * contexts.theme_counts[theme]
        elif contexts.mixtures.shape[1]:
            query.weights[theme] = (1 - mixing) * contexts.mixtures[index, theme - first]
        else:
            query.weights[theme] = (1 - mixing) * (theme - first == index)
        smoothed += query.weights[theme] * smoothing[theme]
    query.weights[-1] = smoothed


@kernel
def terms(serving: Serving, slot: int) -> tuple[float, float]:
    """The two terms of Eq. 1 under the latest query: λ P(v | θu) and (1 − λ) P(v | θ't)."""
    table, weights, asked = serving.table, serving.query.weights, serving.query.asked[0]
    row = table.row_of_slot[slot]
    first, middle, last = table.starts[row], table.context_starts[row], table.starts[row + 1]
    interest = sparse_dot(weights, table.theme[first:middle], table.probability[first:middle])
    context = sparse_dot(weights, table.theme[middle:last], table.probability[middle:last])
    context += asked.fresh * serving.contexts.fresh_counts[serving.contexts.place_of_slot[slot]]
    popularity, smoothed = table.popularity[row], asked.interest_smoothed
    return interest + smoothed * popularity, context + (weights[-1] - smoothed) * popularity


@kernel
def sparse_dot(weights: np.ndarray, themes: np.ndarray, probabilities: np.ndarray) -> float:
    total = 0.0
    for entry in range(len(themes)):
        total += weights[themes[entry]] * probabilities[entry]
    return total


@kernel
def _index_of(intervals: np.ndarray, interval: int) -> int:
    low, high = 0, len(intervals)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if intervals[middle] <= interval else (low, middle)
    return low


@kernel
def _fold_in_step(serving: Serving, slots: np.ndarray, weights: np.ndarray, mixing: float) -> float:
    """Eq. 4 to 6, 8 and 11 for one user. Items that the fit did not see say nothing about them."""
    table, interests, counts = serving.table, serving.query.interests, serving.query.counts
    smoothed = 0.0
    for theme in range(len(interests)):
        smoothed += interests[theme] * table.smoothing[theme]
        counts[theme] = 0

    total = explained = for_popularity = 0.0
    for index in range(len(slots)):
        row = table.row_of_slot[slots[index]] if slots[index] >= 0 else 0
        if row == 0:
            continue
        entries = range(table.starts[row], table.context_starts[row])
        by_interest = smoothed * table.popularity[row]
        for entry in entries:
            by_interest += interests[table.theme[entry]] * table.probability[entry]
        ratio = weights[index] * mixing / (mixing * by_interest + (1 - mixing) * table.item_context[row])
        for entry in entries:
            counts[table.theme[entry]] += ratio * table.probability[entry]
        for_popularity += ratio * table.popularity[row]
        explained += ratio * by_interest
        total += weights[index]

    priors = serving.priors
    for theme in range(len(interests)):
        count = interests[theme] * (counts[theme] + for_popularity * table.smoothing[theme])
        interests[theme] = (count + priors.mixture / len(interests)) / (explained + priors.mixture)
    return (explained + priors.mixing * priors.usual_mixing) / (total + priors.mixing)
