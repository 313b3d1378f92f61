"""Keeping the few best of many scores."""

import numpy as np

from models.compiled import integer, kernel
from models.lanes import WIDTH, larger, load, lowest, smaller, spread, store, where_positive


@kernel
def keep_best(names: np.ndarray, scores: np.ndarray, count: int, name: int, score: np.float32) -> int:
    """Insert an entry among the `count` best so far, if it belongs there. Returns their new number.

    Of equal scores, the lower name wins.
    """
    at = count
    while at > 0 and (score > scores[at - 1] or (score == scores[at - 1] and name < names[at - 1])):
        if at < len(names):
            names[at], scores[at] = names[at - 1], scores[at - 1]
        at -= 1
    if at < len(names):
        names[at], scores[at] = name, score
    return count + 1 if count < len(names) else count


@kernel
def select_best(scores: np.ndarray, k: int, best: np.ndarray, best_scores: np.ndarray) -> int:
    """Put the places of the k highest scores first in `best`, in order, and say how many there are.

    `best` and `best_scores` are also working space, and are at least as long as `scores`.
    """
    bar, contenders = _bar(scores, k, best_scores), integer(0)
    # Nearly all are turned away here, without a branch; inserting one costs the processor a wrong guess.
    for at in range(len(scores)):
        best[np.uint64(contenders)] = at
        contenders += scores[at] >= bar
    count = integer(0)
    for at in best[:contenders]:
        count = keep_best(best[:k], best_scores[:k], count, integer(at), scores[at])
    return count


@kernel
def _bar(scores: np.ndarray, k: int, peaks: np.ndarray) -> np.float32:
    """A score that at least k reach: the kth highest among the peaks of some more than k groups."""
    groups = (k + k // 2 + WIDTH - 1) // WIDTH * WIDTH
    if len(scores) < 2 * groups:
        return np.float32(-np.inf)
    for first in range(0, groups, WIDTH):
        peak = load(scores, first)
        for at in range(first + groups, len(scores) - WIDTH + 1, groups):
            peak = larger(peak, load(scores, at))
        store(peaks, first, peak)
    bar = spread(np.inf)
    for first in range(0, groups, WIDTH):
        peak, higher = load(peaks, first), spread(0)
        for other in range(groups):
            higher += where_positive(peaks[other] - peak, 1)
        bar = smaller(bar, peak + where_positive(higher - (k - 1), np.inf))
    return np.float32(lowest(bar))
