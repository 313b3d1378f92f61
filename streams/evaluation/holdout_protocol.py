"""The holdout protocol: train each model on all folds but one, and score it on that one."""

import time
from typing import Any

import msgspec
import numpy as np

from models.evaluation.holdout import Holdout
from models.posts import Posts
from models.tcam.job import TooManyIntervalsError
from streams.errors import UserError
from streams.evaluation.plan import Run
from streams.evaluation.results import HoldoutEvaluation, HoldoutResult
from streams.evaluation.running import Advance, run_all
from streams.evaluation.settings import EvaluationSettings

_STUDENT_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)
"""Student's t by degrees of freedom. The last serves for more, and errs on the wide side."""


def evaluate_holdout(
    posts: Posts, runs: list[Run], evaluation: EvaluationSettings, facts: dict[str, Any]
) -> HoldoutEvaluation:
    folds = evaluation.folds
    try:
        holdouts = {
            settings: Holdout(posts, settings, settings.seed, folds)
            for settings in {run.settings for run in runs}
        }
    except ValueError as error:
        raise UserError(str(error)) from None

    def work(run: Run, advance: Advance) -> HoldoutResult:
        # A fit with several threads spends its time outside the one that asks for it.
        timer = time.thread_time if run.settings.fit_threads == 1 else time.perf_counter
        try:
            scored = holdouts[run.settings].score(
                run.model, run.settings.k, timer, lambda: advance(1 / folds)
            )
        except TooManyIntervalsError as refusal:
            raise UserError(str(refusal)) from None
        precision, ndcg, f1 = (
            by_fold.mean(axis=0).tolist() for by_fold in (scored.precision, scored.ndcg, scored.f1)
        )
        error = scored.ndcg[:, -1].std(ddof=1) / np.sqrt(folds)
        return HoldoutResult(
            model=run.model,
            setting=run.setting or msgspec.UNSET,
            seconds=scored.train_seconds if evaluation.timed else msgspec.UNSET,
            precision=precision[-1],
            ndcg=ndcg[-1],
            f1=f1[-1],
            margin=float(_STUDENT_95[: folds - 1][-1] * error),
            precision_at=precision,
            ndcg_at=ndcg,
            f1_at=f1,
        )

    return HoldoutEvaluation(**facts, folds=folds, results=run_all(runs, work))
