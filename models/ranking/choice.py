"""The cut: the best k candidates, each with the reason why it is there."""

import numpy as np

from models.compiled import Record, kernel
from models.items.records import Catalog
from models.items.trends import BURSTING, burstiness, is_on_a_board
from models.lists import Reason
from models.ranking.records import Answers, Feature, Scorer
from models.tcam.threshold import offer as keep_best
from models.words.matching import RELATIVE

# On the scales of the blend's features.
_MATCHES_DRAFT = 0.3
_OFTEN_FOLLOWS = 1.3
_LIKELY_BY_THEME = 0.8
_HIGH_RATING = 0.5


@kernel
def choose(pool: Record, scores: np.ndarray, k: int) -> None:
    """Of equal scores, the earlier candidate wins."""
    best, best_scores, count = pool.best[:k], pool.best_scores[:k], np.int64(0)
    least = np.float32(-np.inf)
    for at in range(pool.count):
        if scores[at] > least:
            count = keep_best(best, best_scores, count, at, scores[at])
            least = best_scores[k - 1] if count == k else least
    pool.best_count = count


@kernel
def write_answer(answers: Answers, row: int, pool: Record, catalog: Catalog, user: Record) -> None:
    answers.events[row], answers.time[row] = user.events, catalog.public.clock.now
    answers.length[row] = pool.best_count
    for rank in range(pool.best_count):
        at = np.int64(pool.best[rank])
        answers.slot[row, rank], answers.score[row, rank] = pool.slots[at], pool.best_scores[rank]
        answers.reason[row, rank] = _reason(pool, at, catalog.items[pool.slots[at]], catalog.public)


@kernel
def _reason(pool: Record, at: int, item: Record, public: Record) -> int:
    """The most telling of the reasons that are true, among those that the model went by."""
    features, is_blend = pool.features, pool.scorer == Scorer.BLEND
    if is_blend and pool.has_draft and features[RELATIVE, at] > _MATCHES_DRAFT:
        return Reason.MATCHES_DRAFT.value
    if at < pool.own_count and pool.scorer != Scorer.TRENDING:
        return Reason.USED_BEFORE.value
    if pool.scorer == Scorer.TEREC and pool.scores[at] > 0:
        return Reason.MATCHES_INTERESTS.value
    if (
        pool.scorer == Scorer.TCAM
        and features[Feature.THEME_INTEREST, at] > features[Feature.THEME_CONTEXT, at]
    ):
        return Reason.MATCHES_INTERESTS.value
    if burstiness(public, item) >= BURSTING:
        return Reason.BURSTING.value
    if (
        is_blend
        and max(features[Feature.FOLLOWS_LAST, at], features[Feature.FOLLOWS_RECENT, at]) > _OFTEN_FOLLOWS
    ):
        return Reason.FOLLOWS_YOURS.value
    if is_blend and pool.liked_count and features[Feature.THEME_INTEREST, at] > _LIKELY_BY_THEME:
        return Reason.MATCHES_INTERESTS.value
    if is_on_a_board(public, item, np.int64(pool.slots[at])):
        return Reason.TRENDING.value
    if is_blend and pool.liked_count and features[Feature.TEREC, at] > _HIGH_RATING:
        return Reason.MATCHES_INTERESTS.value
    return Reason.USED_BEFORE.value if at < pool.own_count else Reason.USED_BY_OTHERS.value
