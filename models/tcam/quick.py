"""A quick P(v | θu), by which the blend explains its lists: one EM step, on each item's leading themes."""

import numpy as np

from models.compiled import inlined_kernel
from models.tcam.serving import LEADING, Serving


@inlined_kernel
def fold_in_quickly(serving: Serving, history: np.ndarray, weights: np.ndarray) -> float:
    """Leave a user's θ, not yet normalised, in `query.counts`. Returns its sum."""
    table, leading, counts, priors = serving.table, serving.leading, serving.query.counts, serving.priors
    for theme in range(len(counts)):
        counts[theme] = priors.mixture / len(counts)
    # The user is taken to give a quarter of their interest to each theme of an item that they used.
    odds = 4 * (1 - priors.usual_mixing) / priors.usual_mixing
    total = priors.mixture
    for index in range(len(history)):
        row = table.row_of_slot[history[index]]
        if row:
            by_interest = 0.0
            for rank in range(LEADING):
                by_interest += leading.probability[row, rank]
            ratio = weights[index] / (by_interest + odds * table.item_context[row])
            for rank in range(LEADING):
                counts[leading.theme[row, rank]] += ratio * leading.probability[row, rank]
            total += ratio * by_interest
    return total


@inlined_kernel
def quick_interest(serving: Serving, slot: int) -> float:
    """For the user who was folded in last, and still to be divided by the sum of their θ."""
    leading, row, interest = serving.leading, serving.table.row_of_slot[slot], 0.0
    for rank in range(LEADING if row else 0):
        interest += serving.query.counts[leading.theme[row, rank]] * leading.probability[row, rank]
    return interest
