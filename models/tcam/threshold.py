"""The Threshold Algorithm (Algorithm 1): exactly the items that a full scan would rank first."""

import numpy as np

from models.compiled import kernel
from models.tcam.query import terms
from models.tcam.serving import Serving

# Scores are compared as float32, so an unseen item could round up to a tie with the threshold.
_ROUNDING = 1 + 1e-6
_DESCENT = 0.5


@kernel
def top_items(serving: Serving, banned: np.ndarray, slots: np.ndarray, scores: np.ndarray) -> int:
    """Fill `slots` and `scores` with the best items for the latest query, and return how many there are.

    Of equal scores, the lower slot comes first. Where the paper takes one item at a time from a queue
    of lists, each round here takes from every list the items that add more than a falling cut-off.
    """
    if len(slots) == 0:
        return 0
    lists, weights, contexts = serving.lists, serving.query.weights, serving.contexts
    lists.seen[0] += 1
    stamp, count = lists.seen[0], np.int64(0)
    if serving.query.asked[0].fresh > 0:
        for slot in contexts.fresh_slots:
            if slot >= 0 and not banned[slot]:
                lists.seen[serving.table.row_of_slot[slot]] = stamp
                interest, context = terms(serving, slot)
                count = offer(slots, scores, count, slot, np.float32(interest + context))

    for theme in range(len(weights)):
        lists.heads[theme] = lists.starts[theme]
    cutoff = np.inf
    while True:
        threshold = largest = 0.0
        for theme in range(len(weights)):
            head, end = lists.heads[theme], lists.starts[theme + 1]
            while head < end and weights[theme] * lists.probability[head] >= cutoff:
                row = lists.row[head]
                slot = serving.table.slot_of_row[row]
                if lists.seen[row] != stamp and slot >= 0 and not banned[slot]:
                    lists.seen[row] = stamp
                    interest, context = terms(serving, slot)
                    count = offer(slots, scores, count, slot, np.float32(interest + context))
                head += 1
            lists.heads[theme] = head
            if head < end:
                # Eq. 23
                threshold += weights[theme] * lists.probability[head]
                largest = max(largest, weights[theme] * lists.probability[head])
        if not threshold > 1e-30 or (count == len(slots) and scores[-1] > threshold * _ROUNDING):
            return int(count)
        cutoff = largest * _DESCENT


@kernel
def offer(slots: np.ndarray, scores: np.ndarray, count: np.int64, slot: int, score: np.float32) -> np.int64:
    """Insert an item among the `count` best so far, if it belongs there. Returns their new number."""
    at = count
    while at > 0 and (score > scores[at - 1] or (score == scores[at - 1] and slot < slots[at - 1])):
        if at < len(slots):
            slots[at], scores[at] = slots[at - 1], scores[at - 1]
        at -= 1
    if at < len(slots):
        slots[at], scores[at] = slot, score
    return count + 1 if count < len(slots) else count
