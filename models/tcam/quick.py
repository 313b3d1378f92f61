"""The two terms of Eq. 1 as features for the blend: one EM step, on each item's leading themes only."""

import numpy as np

from models.compiled import kernel
from models.tcam.serving import LEADING, Serving


@kernel
def quick_terms(
    serving: Serving,
    history: np.ndarray,
    weights: np.ndarray,
    candidates: np.ndarray,
    interest: np.ndarray,
    context: np.ndarray,
) -> float:
    """Fill in P(v | θu) and the running P(v | θ't) for each candidate slot, and return λ."""
    rows, leading, contexts, counts = (
        serving.table.row_of_slot,
        serving.leading,
        serving.contexts,
        serving.query.counts,
    )
    priors, fitted = serving.priors, len(counts) > 0
    total, explained = _count_interests(serving, history, weights)
    per_interest, per_context = 1 / (explained + priors.mixture), 1 / (contexts.running[0].total + 1e-9)
    for index in range(len(candidates)):
        slot = np.uint64(candidates[index])
        row = np.uint64(rows[slot])
        by_interest, by_context = np.float32(0), contexts.fresh_counts[contexts.place_of_slot[slot]]
        if fitted:
            for rank in range(LEADING):
                by_interest += counts[leading.theme[row, rank]] * leading.probability[row, rank]
                later = LEADING + rank
                by_context += (
                    contexts.theme_counts[leading.theme[row, later]] * leading.probability[row, later]
                )
        interest[index], context[index] = by_interest * per_interest, by_context * per_context
    return (explained + priors.mixing * priors.usual_mixing) / (total + priors.mixing)


@kernel
def _count_interests(serving: Serving, history: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Returns the weight of the items that the fit knows, and the part of it that interests explain."""
    table, leading, counts, priors = serving.table, serving.leading, serving.query.counts, serving.priors
    for theme in range(len(counts)):
        counts[theme] = priors.mixture / len(counts)
    # The user is taken to give a quarter of their interest to each theme of an item that they used.
    odds = 4 * (1 - priors.usual_mixing) / priors.usual_mixing
    total = explained = 0.0
    for index in range(len(history)):
        row = table.row_of_slot[history[index]] if history[index] >= 0 else 0
        if row:
            by_interest = 0.0
            for rank in range(LEADING):
                by_interest += leading.probability[row, rank]
            ratio = weights[index] / (by_interest + odds * table.item_context[row])
            for rank in range(LEADING):
                counts[leading.theme[row, rank]] += ratio * leading.probability[row, rank]
            explained += ratio * by_interest
            total += weights[index]
    return total, explained
