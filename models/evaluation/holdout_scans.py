"""Baselines that score every item: popularity in the interval, and BPRMF."""

from collections.abc import Callable

import numpy as np

from models.compiled import integer, kernel
from models.evaluation.holdout_split import Fold, Queries, Ranker
from models.numbering import grouping_order
from models.posts import Ragged, starts_of
from models.selecting import keep_best
from models.tcam.settings import TcamSettings

_SCORES_AT_ONCE = 2_000_000
BPR = {"factors": 64, "learning_rate": 0.02, "regularization": 0.005, "iterations": 100}


def train_popular(fold: Fold, settings: TcamSettings, seed: int) -> Ranker:
    """By an item's users in the interval; among equals, by its use overall."""
    cells, (_, intervals, items) = fold.training, fold.shape
    overall = (np.bincount(cells.item, minlength=items) / (cells.size + 1)).astype(np.float32)
    used = Ragged(
        starts_of(np.bincount(cells.interval, minlength=intervals)),
        cells.item[grouping_order(cells.interval)],
    )

    def score(_: np.ndarray, asked: np.ndarray) -> np.ndarray:
        scores, uses = np.tile(overall, (len(asked), 1)), used.take(asked)
        np.add.at(
            scores.ravel(), np.arange(len(asked)).repeat(uses.lengths) * items + uses.values, np.float32(1)
        )
        return scores

    return scanning(score, fold)


def train_bprmf(fold: Fold, settings: TcamSettings, seed: int) -> Ranker:
    """Rendle's matrix factorisation for ranking, from the optional `implicit` library."""
    from implicit.cpu.bpr import BayesianPersonalizedRanking
    from scipy.sparse import csr_matrix

    cells, (users, _, items) = fold.training, fold.shape
    # One thread, because implicit's threads race and a seed would not fix the result.
    model = BayesianPersonalizedRanking(**BPR, num_threads=1, random_state=seed)
    model.fit(csr_matrix((cells.uses, (cells.user, cells.item)), (users, items)), show_progress=False)
    return scanning(lambda asking, _: model.user_factors[asking] @ model.item_factors.T, fold)


def scanning(score: Callable[[np.ndarray, np.ndarray], np.ndarray], fold: Fold) -> Ranker:
    """`score` gives float32[query, item] for users and intervals. Only items seen in training are offered."""
    unseen = np.flatnonzero(np.bincount(fold.training.item, minlength=fold.shape[2]) == 0)

    def rank(queries: Queries, k: int) -> np.ndarray:
        lists = np.full((len(queries.user), k), -1, np.int32)
        step = 1 + _SCORES_AT_ONCE // fold.shape[2]
        for first in range(0, len(lists), step):
            scores = score(queries.user[first : first + step], queries.interval[first : first + step])
            scores[:, unseen] = -np.inf
            _pick_best(scores, queries, first, lists, np.empty(k, np.float32))
        return lists

    return rank


@kernel
def _pick_best(scores: np.ndarray, queries: Queries, first: int, lists: np.ndarray, best: np.ndarray) -> None:
    for row in range(len(scores)):
        query, count, bar = first + row, integer(0), -np.inf
        for item in queries.excluded[queries.excluded_from[query] : queries.excluded_to[query]]:
            scores[row, item] = -np.inf
        for item in range(scores.shape[1]):
            if scores[row, item] > bar:
                count = keep_best(lists[query], best, count, item, scores[row, item])
                bar = best[-1] if count == len(best) else bar
