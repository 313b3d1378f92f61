"""The Threshold Algorithm (Algorithm 1): exactly the items that a full scan would rank first."""

import numpy as np

from models.compiled import integer, kernel
from models.selecting import keep_best
from models.tcam.query import sparse_dot
from models.tcam.serving import Serving, SortedLists, Table

# Scores are compared as float32, so an unseen item could round up to a tie with the threshold.
_ROUNDING = 1 + 1e-6
_DESCENT = 0.6


@kernel
def top_items(serving: Serving, banned: np.ndarray, slots: np.ndarray, scores: np.ndarray) -> int:
    """Fill `slots` and `scores` with the best items for the latest query, and return how many there are.

    Of equal scores, the lower slot comes first. Where the paper takes one item at a time from a queue
    of lists, each round here takes from every list the items that add more than a falling cut-off.
    """
    if len(slots) == 0:
        return 0
    table, lists, weights = serving.table, serving.lists, serving.query.weights
    _begin(lists, weights, len(serving.query.interests))
    count, cutoff = _offer_fresh(serving, banned, slots, scores), np.inf
    while True:
        threshold = largest = 0.0
        for index, weight in enumerate(lists.weights):
            head, end = lists.heads[index], lists.starts[index + 1]
            while head < end and weight * lists.probability[head] >= cutoff:
                row, head = lists.row[head], head + 1
                slot = table.slot_of_row[row]
                if lists.seen[row] != lists.seen[0] and slot >= 0 and not banned[slot]:
                    lists.seen[row] = lists.seen[0]
                    count = keep_best(slots, scores, count, slot, np.float32(_score(table, weights, row)))
            lists.heads[index] = head
            if head < end:
                threshold += weight * lists.probability[head]  # Eq. 23
                largest = max(largest, weight * lists.probability[head])
        if not threshold > 0 or (count == len(slots) and scores[-1] > threshold * _ROUNDING):
            return int(count)
        cutoff = largest * _DESCENT


@kernel
def _begin(lists: SortedLists, weights: np.ndarray, interest_count: int) -> None:
    """Priors give every theme some weight, and a hundred lists would keep the threshold high for long.

    So the weight that all themes of a kind have in common goes to the one list of their sums.
    """
    lists.seen[0] += 1
    for index in range(len(lists.heads)):
        lists.heads[index] = lists.starts[index]
    themes = len(weights) - 1
    lists.weights[themes] = weights[themes]
    for first, last, sums in ((0, interest_count, themes + 1), (interest_count, themes, themes + 2)):
        common = 1.0
        for theme in range(first, last):
            common = min(common, weights[theme])
        for theme in range(first, last):
            lists.weights[theme] = weights[theme] - common
        lists.weights[sums] = common


@kernel
def _offer_fresh(serving: Serving, banned: np.ndarray, slots: np.ndarray, scores: np.ndarray) -> int:
    """The items that the running interval counts one by one are few, and in no sorted list."""
    table, contexts, weight, count = (
        serving.table,
        serving.contexts,
        serving.query.asked[0].fresh,
        integer(0),
    )
    for place, slot in enumerate(contexts.fresh_slots):
        if weight > 0 and slot >= 0 and not banned[slot]:
            row = table.row_of_slot[slot]
            serving.lists.seen[row] = serving.lists.seen[0]
            score = _score(table, serving.query.weights, row) + weight * contexts.fresh_counts[place]
            count = keep_best(slots, scores, count, slot, np.float32(score))
    return count


@kernel
def _score(table: Table, weights: np.ndarray, row: int) -> float:
    """Eq. 22"""
    entries = slice(table.starts[row], table.starts[row + 1])
    score: float = weights[-1] * table.popularity[row]
    return score + sparse_dot(weights, table.theme[entries], table.probability[entries])
