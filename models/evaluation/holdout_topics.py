"""The topic models under the holdout protocol: TCAM's variants, and UT and TT as special cases of it."""

from dataclasses import replace

import numpy as np

from models.compiled import kernel
from models.evaluation.holdout_split import Fold, Queries, Ranker
from models.numbering import positions
from models.tcam.installing import serving_of
from models.tcam.job import RefitJob
from models.tcam.query import aim
from models.tcam.serving import Serving
from models.tcam.settings import TcamSettings, Variant
from models.tcam.themes import Themes
from models.tcam.threshold import top_items

BACKGROUND = 0.3
"""λB of UT and TT: the share of items that are drawn by overall popularity."""
MIXTURE_PRIOR = 2.0
"""Theirs, since the one that suits TCAM smooths them too much."""
_FIXED = 1e9


def train_tcam(fold: Fold, settings: TcamSettings, seed: int, variant: Variant) -> Ranker:
    return ranker_of(RefitJob(fold.training, settings, variant, seed), fold.shape[2])


def train_user_topics(fold: Fold, settings: TcamSettings, seed: int) -> Ranker:
    """UT is ITCAM with one λ for everyone and one interval, whose context is overall popularity."""
    settings = replace(
        settings, usual_mixing=1 - BACKGROUND, mixing_prior=_FIXED, mixture_prior=MIXTURE_PRIOR
    )
    timeless = fold.training._replace(interval=np.zeros_like(fold.training.interval))
    return ranker_of(RefitJob(timeless, settings, Variant.ITCAM, seed, fixed_context=True), fold.shape[2])


def train_time_topics(fold: Fold, settings: TcamSettings, seed: int) -> Ranker:
    """TT is UT with intervals in the place of users."""
    by_interval = fold._replace(training=fold.training._replace(user=fold.training.interval))
    rank = train_user_topics(by_interval, replace(settings, interest_themes=settings.context_themes), seed)
    return lambda queries, k: rank(queries._replace(user=queries.interval), k)


def ranker_of(job: RefitJob, items: int) -> Ranker:
    """Ranks as the worker does, by the Threshold Algorithm, but with each user's fitted θ and λ."""
    fit = job.fit()
    themes = Themes.of(fit, job.variant)
    serving = serving_of(themes, themes.item_keys.astype(np.int32), items, job.settings)
    # The last row is for users who have no training items.
    interests = np.vstack(
        [fit.interest.mixtures(), np.full(fit.interest.count, 1 / fit.interest.count, "f4")]
    )
    mixing = np.append(fit.terms.mixing, job.settings.usual_mixing)

    def rank(queries: Queries, k: int) -> np.ndarray:
        lists = np.full((len(queries.user), k), -1, np.int32)
        fitted = queries._replace(user=positions(queries.user, fit.cuboid.user_keys).astype(np.int64))
        _rank(serving, fitted, interests, mixing, np.zeros(items, np.uint8), lists, np.empty(k, np.float32))
        return lists

    return rank


@kernel
def _rank(
    serving: Serving,
    queries: Queries,
    interests: np.ndarray,
    mixing: np.ndarray,
    banned: np.ndarray,
    lists: np.ndarray,
    scores: np.ndarray,
) -> None:
    for query, user in enumerate(queries.user):
        for theme in range(interests.shape[1]):
            serving.query.interests[theme] = interests[user, theme]
        aim(serving, mixing[user], min(queries.interval[query], serving.contexts.intervals[-1]))
        excluded = queries.excluded[queries.excluded_from[query] : queries.excluded_to[query]]
        for item in excluded:
            banned[item] = 1
        top_items(serving, banned, lists[query], scores)
        for item in excluded:
            banned[item] = 0
