"""The studies behind docs/papers.md.

    python -m benchmarks.tcam_claims FOLDER [STUDY...]

FOLDER holds the streams as NAME.csv.gz. The studies are those of `STUDIES`; all of them take ten minutes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from models.durations import DAY
from models.evaluation.holdout import HOLDOUT_MODELS, Holdout, measure
from models.evaluation.holdout_split import Fold
from models.evaluation.holdout_topics import ranker_of
from models.posts import Posts
from models.tcam.fitting import fit_posts, label_cells
from models.tcam.job import RefitJob
from models.tcam.settings import TcamSettings, Variant
from models.tcam.summary import summarise
from models.tcam.themes import NO_THEMES
from streams.reading.files import read_file
from streams.reading.settings import FileSettings

INTERVAL_DAYS = {"congress-2020": 3, "stocknet": 3, "movielens-small": 30, "movietweetings": 3}
Rows = Iterator[tuple[str, Iterable[float]]]


def ndcg(posts: Posts, settings: TcamSettings, model: str) -> float:
    return float(Holdout(posts, settings, 0).score(model, 5, time.process_time).ndcg[:, 4].mean())


def models(posts: Posts, settings: TcamSettings) -> Rows:
    holdout = Holdout(posts, settings, 0)
    for model in HOLDOUT_MODELS:
        result = holdout.score(model, 5, time.process_time)
        means = [part[:, 4].mean() for part in (result.ndcg, result.precision, result.f1)]
        spread = result.ndcg[:, 4].std(ddof=1) / np.sqrt(len(result.ndcg))
        yield (
            f"{model}: NDCG, Precision, F1, NDCG's standard error, seconds",
            [*means, spread, result.train_seconds],
        )


def exponents(posts: Posts, settings: TcamSettings) -> Rows:
    for model in ("w-itcam", "w-ttcam"):
        yield (
            f"{model}, exponent 0.1, 1",
            [ndcg(posts, replace(settings, weighting_exponent=e), model) for e in (0.1, 1)],
        )


def intervals(posts: Posts, settings: TcamSettings) -> Rows:
    lengths = [settings.interval * factor for factor in (1 / 12, 1 / 3, 1, 3, 10)]
    for model in ("itcam", "ttcam"):
        yield (
            f"{model}, interval x 1/12, 1/3, 1, 3, 10",
            [ndcg(posts, replace(settings, interval=s), model) for s in lengths],
        )


def theme_counts(posts: Posts, settings: TcamSettings) -> Rows:
    counts = (10, 20, 40, 60, 100)
    yield (
        f"K1 = {counts}",
        [ndcg(posts, replace(settings, interest_themes=count), "ttcam") for count in counts],
    )
    yield (
        f"K2 = {counts}",
        [ndcg(posts, replace(settings, context_themes=count), "ttcam") for count in counts],
    )


def evergreens(posts: Posts, settings: TcamSettings) -> Rows:
    """Of the context themes' top ten items, the share that is evergreen, and the share with one user.

    An evergreen is one of the twenty items that are used in the most intervals.
    """
    cells = label_cells(posts, settings.interval).cells
    spans, users = (
        np.bincount(np.unique(np.column_stack([cells.item.astype(int), other.astype(int)]), axis=0)[:, 0])
        for other in (cells.interval, cells.user)
    )
    evergreen = np.lexsort((users, spans))[-20:]
    for exponent in (0, 0.25, 1):
        fit = fit_posts(posts, replace(settings, weighting_exponent=exponent), Variant.W_TTCAM, 0)
        top = np.concatenate(
            [theme.item_keys for theme in summarise(fit.themes, 10) if theme.kind == "context"]
        )
        yield (
            f"exponent {exponent}: evergreen, one user",
            [np.isin(top, evergreen).mean(), (users[top] == 1).mean()],
        )


def mixing(posts: Posts, settings: TcamSettings) -> Rows:
    """Among users with at least 50 events, whose λ owes little to its prior."""
    fit = fit_posts(posts, settings, Variant.TTCAM, 0)
    users, events = np.unique(posts.user.repeat(posts.items.lengths), return_counts=True)
    active = set(users[events >= 50])
    yield "quartiles of λ", np.quantile(fit.mixing[[user in active for user in fit.users]], [0.25, 0.5, 0.75])


def refits(posts: Posts, settings: TcamSettings) -> Rows:
    """A refit follows a cold fit, or two other refits; each adds `refit_share` of later cells."""
    folds = Holdout(posts, settings, 0).folds
    for steps in (0, 1, 3):
        yield (
            f"{steps} refits: NDCG, seconds",
            np.mean([_refitted(fold, settings, steps) for fold in folds], 0),
        )


def _refitted(fold: Fold, settings: TcamSettings, steps: int) -> tuple[float, float]:
    cells, themes = fold.training.take(np.argsort(fold.training.interval, kind="stable")), NO_THEMES
    for left in range(steps, -1, -1):
        seen = np.arange(int(cells.size / (1 + settings.refit_share) ** left))
        job, started = RefitJob(cells.take(seen), settings, Variant.TTCAM, 0, themes), time.process_time()
        themes = job.run()
    seconds = time.process_time() - started
    return measure(ranker_of(job, fold.shape[2])(fold.queries, 5), fold)[1, 4], seconds


STUDIES = {
    study.__name__: study
    for study in (models, exponents, intervals, theme_counts, evergreens, mixing, refits)
}


def main(folder: str, *studies: str) -> None:
    for stream, days in INTERVAL_DAYS.items():
        posts = read_file(Path(folder, f"{stream}.csv.gz"), FileSettings())
        for study in studies or STUDIES:
            for label, values in STUDIES[study](posts, TcamSettings(interval=days * DAY)):
                print(f"{stream:16}{label:60}", *(f"{value:.4f}" for value in values), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
