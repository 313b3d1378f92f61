"""TCAM's holdout protocol (section 5.3.1): Precision, NDCG and F1 at k, over folds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from models.evaluation.holdout_bptf import train_bptf
from models.evaluation.holdout_scans import train_bprmf, train_popular
from models.evaluation.holdout_split import Fold, Ranker, split
from models.evaluation.holdout_topics import train_tcam, train_time_topics, train_user_topics
from models.posts import Posts
from models.tcam.fitting import label_cells
from models.tcam.settings import TcamSettings, Variant

_TRAINERS: dict[str, Callable[[Fold, TcamSettings, int], Ranker]] = {
    **{variant.value: partial(train_tcam, variant=variant) for variant in Variant},
    "ut": train_user_topics,
    "tt": train_time_topics,
    "bprmf": train_bprmf,
    "bptf": train_bptf,
    "popular": train_popular,
}
HOLDOUT_MODELS = tuple(_TRAINERS)


class HoldoutResult(NamedTuple):
    """Each measure is [fold, k]: column j is its mean over the fold's queries, for lists of j + 1 items."""

    model: str
    precision: np.ndarray
    ndcg: np.ndarray
    f1: np.ndarray
    train_seconds: float
    """For one fold."""


class Holdout:
    def __init__(self, posts: Posts, settings: TcamSettings, seed: int, folds: int = 5) -> None:
        """Raises ValueError if the posts are too few to split."""
        self._settings, self._seed = settings, seed
        cells = label_cells(posts, settings.interval).cells
        self.folds = list(split(cells, folds, seed)) if cells.size else []
        if not self.folds or not all(fold.training.size and len(fold.test_item) for fold in self.folds):
            raise ValueError(f"There are too few events for {folds} folds: use a longer file.")

    def score(
        self, model: str, k: int, timer: Callable[[], float], on_fold: Callable[[], object] | None = None
    ) -> HoldoutResult:
        """`bprmf` raises ImportError without the `implicit` library."""
        measures, seconds = [], []
        for fold in self.folds:
            started = timer()
            rank = _TRAINERS[model](fold, self._settings, self._seed)
            seconds.append(timer() - started)
            measures.append(measure(rank(fold.queries, k), fold))
            if on_fold:
                on_fold()
        precision, ndcg, f1 = np.stack(measures, axis=1)
        # The median, because the first fold may include compiling.
        return HoldoutResult(model, precision, ndcg, f1, float(np.median(seconds)))


def measure(lists: np.ndarray, fold: Fold) -> np.ndarray:
    """[(precision, NDCG, F1), k]"""
    queries, k = lists.shape
    hits = np.zeros((queries, k))
    tested, rank = np.nonzero(lists[fold.test_query] == fold.test_item[:, None])
    hits[fold.test_query[tested], rank] = 1
    lengths, relevant = np.arange(1, k + 1), np.bincount(fold.test_query)[:, None]
    gains = 1 / np.log2(lengths + 1)
    found = hits.cumsum(1)
    ndcg = (hits * gains).cumsum(1) / gains.cumsum()[np.minimum(lengths, relevant) - 1]
    means: np.ndarray = np.mean([found / lengths, ndcg, 2 * found / (lengths + relevant)], axis=1)
    return means
